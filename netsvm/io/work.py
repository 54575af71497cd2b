"""The files that one step of a run leaves for the next.

They are pickles, private to the run that made them and remade after an upgrade. What is meant
to be kept or shared (models, tables, the report) never is.
"""

import pickle
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from netsvm.account import Account
from netsvm.io.atomic import replacing


@dataclass
class Product:
    """A step's result: a `value` for later steps, and tables and an account for the summary."""

    value: Any = None
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    account: Account = field(default_factory=Account)
    provenance: dict[str, Any] = field(default_factory=dict)


def save(product: Product, path: Path) -> None:
    with replacing(path) as scratch, scratch.open("wb") as file:
        pickle.dump(product, file, protocol=pickle.HIGHEST_PROTOCOL)


def load(path: Path) -> Product:
    with path.open("rb") as file:
        product: Product = pickle.load(file)
    return product
