from pathlib import Path


def run(summary: Path) -> None:
    o = summary.parent.parent
    (o / "figures").mkdir(exist_ok=True)
    (o / "report.html").touch()
    (o / "methods.txt").touch()
