"""Fetch a remote input into the cache."""

from pathlib import Path

from netsvm.io.downloads import fetch


def run(source: str, cache: Path) -> None:
    fetch(source, cache)
