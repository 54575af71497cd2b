"""What made a result: input checksums and package versions."""

import hashlib
import platform
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path

from netsvm import __version__

PACKAGES = (
    "numpy",
    "scipy",
    "pandas",
    "scikit-learn",
    "numba",
    "networkx",
    "statsmodels",
    "snakemake",
)


def checksums(files: Mapping[str, Path]) -> dict[str, str]:
    """Give the SHA-256 of each file, under the name that the config has for it."""
    digests = {}
    for source, path in files.items():
        with path.open("rb") as file:
            digests[source] = hashlib.file_digest(file, "sha256").hexdigest()
    return digests


def versions() -> dict[str, str]:
    own = {"netsvm": __version__, "python": platform.python_version()}
    return own | {name: version(name) for name in PACKAGES}
