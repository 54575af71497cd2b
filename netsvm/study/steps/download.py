"""Fetch a remote input."""

from pathlib import Path

from netsvm.io.downloads import fetch


def download(source: str, cache: Path) -> None:
    fetch(source, cache)
