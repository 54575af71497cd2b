"""Read a cohort."""

from pathlib import Path

from netsvm.account import Account
from netsvm.config.inputs import CohortSpec
from netsvm.io.provenance import checksums
from netsvm.io.work import Product
from netsvm.pipeline.cohorts import read_cohort


def run(name: str, spec: CohortSpec, files: dict[str, Path]) -> Product:
    account = Account()
    data = read_cohort(name, spec, files, account)
    provenance = {"inputs": checksums(files), "cohort": spec.model_dump(mode="json")}
    provenance["features"] = {name: table.shape[1] for name, table in data.tables.items()}
    return Product(data, account=account, provenance=provenance)
