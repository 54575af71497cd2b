"""Write the figures, the methods paragraph and the page."""

from pathlib import Path

from netsvm.io import work
from netsvm.report.page import write_report


def run(summary: Path) -> None:
    results = work.load(summary).value
    write_report(results, Path(results.config.output))
