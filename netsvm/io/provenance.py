"""What made a result: the versions of the packages, and the checksums of files."""

import hashlib
import platform
from functools import cache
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


@cache
def versions() -> dict[str, str]:
    own = {"netsvm": __version__, "python": platform.python_version()}
    return own | {name: version(name) for name in PACKAGES}


def checksum(path: Path) -> str:
    """Give the SHA-256 of a file, or that of a folder's names and contents."""
    if path.is_dir():
        files = sorted(file for file in path.rglob("*") if file.is_file())
        listing = [(file.relative_to(path).as_posix(), checksum(file)) for file in files]
        return hashlib.sha256(ascii(listing).encode()).hexdigest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
