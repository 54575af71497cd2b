"""The model file: a zip of one JSON document and NumPy arrays, with no pickle in it.

The document mirrors the dataclasses in `_RECORDS`, so their names and fields are the format.
Changing one needs a new `FORMAT_VERSION`, a migration in `load_model`, and a sample file in the
tests. Loading builds only those types, so a file cannot run code.
"""

import io
import json
import zipfile
import zlib
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from netsvm.data.preprocessing import CovariateEncoder, Scaler
from netsvm.errors import NetsvmError
from netsvm.graph.kernels import KERNELS, GraphKernel
from netsvm.graph.network import GeneNetwork
from netsvm.graph.smoother import Smoother
from netsvm.io.atomic import replacing
from netsvm.io.provenance import versions
from netsvm.learning.model import Calibration, Model, View
from netsvm.learning.sample_kernels import SampleKernel
from netsvm.learning.terms import FourierTerm, KernelTerm, LinearTerm

FORMAT_VERSION = 1
_DOCUMENT = "model.json"
_RECORDS = (
    *(Model, View, Calibration, Scaler, CovariateEncoder),
    *(LinearTerm, KernelTerm, FourierTerm, SampleKernel, Smoother),
)
_BUILDERS: dict[str, Any] = {
    **{record.__name__: record for record in _RECORDS},
    **KERNELS,
    "mapping": dict,
    "table": lambda index, columns: pd.DataFrame(
        columns, pd.Index(index, dtype=object, name="gene")
    ),
    "network": lambda genes, starts, neighbours, weights: GeneNetwork(
        genes, _checked(sparse.csr_array((weights, neighbours, starts), shape=(len(genes),) * 2))
    ),
}


def save_model(model: Any, path: str | Path) -> None:
    """Save a fitted netsvm estimator, or a loaded model, as one file that predicts on its own."""
    model = getattr(model, "model_", model)
    if not isinstance(model, Model):
        raise NetsvmError(f"save_model needs a fitted netsvm estimator or a model, not {model!r}.")
    model = replace(model, provenance={"versions": versions(), **model.provenance})
    arrays: list[np.ndarray] = []
    document = {
        "format": "netsvm model",
        "version": FORMAT_VERSION,
        "model": _encode(model, arrays),
    }
    with replacing(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        archive.writestr(_entry(_DOCUMENT), json.dumps(document))
        for number, array in enumerate(arrays):
            with archive.open(_entry(f"{number}.npy"), "w", force_zip64=True) as file:
                np.save(file, array, allow_pickle=False)


def load_model(path: str | Path) -> Model:
    """Load a model file. The result has `decision_function`, `predict` and `predict_proba`."""
    try:
        with zipfile.ZipFile(path) as archive:
            document = json.loads(archive.read(_DOCUMENT))
            if document["version"] <= FORMAT_VERSION:
                model = _decode(document["model"], archive)
                if not isinstance(model, Model):
                    raise TypeError("it holds no model")
                return model
    except FileNotFoundError:
        raise NetsvmError(f"{path}: there is no such file.") from None
    except (
        *(OSError, EOFError, zipfile.BadZipFile, zlib.error, RuntimeError),
        *(ValueError, LookupError, TypeError, AttributeError),
    ) as error:
        raise NetsvmError(f"{path} is damaged, or is no netsvm model file ({error}).") from None
    raise NetsvmError(
        f"{path} has the model format {document['version']}, and this netsvm reads up to "
        f"{FORMAT_VERSION}. Upgrade netsvm."
    )


def _entry(name: str) -> zipfile.ZipInfo:
    """Give an entry without a date, so that equal models make equal files."""
    entry = zipfile.ZipInfo(name)
    entry.compress_type = zipfile.ZIP_DEFLATED
    return entry


def _encode(value: Any, arrays: list[np.ndarray]) -> Any:
    if isinstance(value, np.ndarray) and value.dtype != object:
        arrays.append(value)
        return {"array": f"{len(arrays) - 1}.npy"}
    if isinstance(value, list | tuple | np.ndarray | pd.Index):
        return [_encode(item, arrays) for item in value]
    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, str | int | float):
        return value
    kind, parts = _take_apart(value)
    return {"type": kind, "fields": {name: _encode(part, arrays) for name, part in parts.items()}}


def _take_apart(value: Any) -> tuple[str, dict[str, Any]]:
    if isinstance(value, dict):
        return "mapping", value
    if isinstance(value, pd.DataFrame):
        columns = {name: column.to_numpy() for name, column in value.items()}
        return "table", {"index": value.index, "columns": columns}
    if isinstance(value, GeneNetwork):
        rows = value.adjacency
        parts = {"starts": rows.indptr, "neighbours": rows.indices, "weights": rows.data}
        return "network", {"genes": value.genes, **parts}
    if isinstance(value, GraphKernel):
        return value.name, value.get_params()
    if isinstance(value, Smoother):
        value = replace(value, dense=None, network=value.network if value.kernel else None)
    return type(value).__name__, {field.name: getattr(value, field.name) for field in fields(value)}


def _decode(value: Any, archive: zipfile.ZipFile) -> Any:
    if isinstance(value, list):
        return [_decode(item, archive) for item in value]
    if not isinstance(value, dict):
        return value
    if "array" in value:
        # Reading the entry whole makes zipfile verify its checksum.
        return np.load(io.BytesIO(archive.read(value["array"])), allow_pickle=False)
    parts = {name: _decode(part, archive) for name, part in value["fields"].items()}
    return _BUILDERS[value["type"]](**parts)


def _checked(matrix: sparse.csr_array) -> sparse.csr_array:
    matrix.check_format()
    return matrix
