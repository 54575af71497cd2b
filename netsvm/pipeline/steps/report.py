"""Write the figures, the methods paragraph and the page."""

from pathlib import Path

from netsvm.io import work
from netsvm.io.atomic import write_text
from netsvm.report.methods import methods
from netsvm.report.page import render


def run(summary: Path) -> None:
    results = work.load(summary).value
    output, paragraph = Path(results.config.output), methods(results)
    page = render(results, output / "figures", paragraph)
    write_text(output / "methods.txt", paragraph + "\n")
    write_text(output / "report.html", page)
