"""The software as one more input of every result."""

import hashlib
from functools import cache
from pathlib import Path

from netsvm.io.provenance import versions

PACKAGE = Path(__file__).parents[2]
_PRESENTATION = ("report", "cli")


@cache
def software(*, with_report: bool) -> str:
    """Hash netsvm's source and the libraries' versions.

    The source counts, and not the version alone, since installs from git share a version.
    """
    digest = hashlib.sha256(repr(versions()).encode())
    for file in sorted(PACKAGE.rglob("*")):
        name = file.relative_to(PACKAGE)
        wanted = with_report or name.parts[0] not in _PRESENTATION
        if wanted and file.suffix in (".py", ".html", ".css", ".js"):
            digest.update(name.as_posix().encode() + b"\0" + file.read_bytes())
    return digest.hexdigest()
