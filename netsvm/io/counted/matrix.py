"""From sparse counts to the matrix that an analysis holds."""

from netsvm.data.features import Counts
from netsvm.errors import NetsvmError
from netsvm.io.expression.request import ExpressionRequest
from netsvm.io.text.limits import LIMITS, check_limit
from netsvm.io.text.matrices import Matrix


def counted_matrix(
    request: ExpressionRequest,
    samples: list[str],
    counts: Counts,
    kind: str,
    options: dict,
    remedy: str,
) -> Matrix:
    """Fill in the zeros, and record how the features were counted, to do the same for new samples.

    `kind` names the features, and `remedy` says how to get fewer.
    """
    path = request.path
    width = len(counts.features)
    check_limit(path, "samples", len(samples))
    if len(samples) * width > LIMITS["counts"]:
        raise NetsvmError(
            f"{path} gives {width:,} {kind} in {len(samples):,} samples. A table of more than "
            f"{LIMITS['counts']:,} counts would not fit in memory. {remedy}"
        )
    request.logbook.note(f"{path.name} gives {width:,} {kind} in {len(samples):,} samples.")
    values = counts.matrix.toarray()
    counting = {"kind": kind, **options}
    return Matrix(values, samples, counts.features, genes_in="columns", counting=counting)
