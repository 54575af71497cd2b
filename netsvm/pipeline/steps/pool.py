"""Pool several training cohorts."""

from pathlib import Path

from netsvm.account import Account
from netsvm.data.pooling import pool
from netsvm.io import work
from netsvm.io.work import Product


def run(cohorts: dict[str, Path], shared: Path | None) -> Product:
    members = {name: work.load(path) for name, path in cohorts.items()}
    pairs = work.load(shared).value if shared else None
    data, account = pool({name: member.value for name, member in members.items()}, pairs), Account()
    account.note(
        f"Used: {len(data.labelled_rows):,} labelled samples of {', '.join(cohorts)}, on the "
        f"{data.expression.shape[1]:,} genes that they have in common."
    )
    provenances = [member.provenance for member in members.values()]
    provenance = {
        "inputs": {name: digest for p in provenances for name, digest in p["inputs"].items()},
        "network": provenances[0]["network"],
        "pool": {name: member.provenance["cohort"] for name, member in members.items()},
    }
    return Product(data, account=account, provenance=provenance)
