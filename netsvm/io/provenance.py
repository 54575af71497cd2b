"""What made a result: the versions of the packages."""

import platform
from functools import cache
from importlib.metadata import version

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
def _versions() -> dict[str, str]:
    own = {"netsvm": __version__, "python": platform.python_version()}
    return own | {name: version(name) for name in PACKAGES}


def versions() -> dict[str, str]:
    return dict(_versions())
