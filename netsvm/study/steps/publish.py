"""Put a finished study's files in place, and delete what earlier studies left in work/."""

import re
from pathlib import Path

from netsvm.study.engine.result_files import delete_unused
from netsvm.study.output.folder import OutputFolder


def publish(output: Path, fingerprint: str, hashes: list[str], report: dict[str, bytes]) -> None:
    """`hashes` are those of the study's tags. A result or a log with any other is of no use."""
    folder = OutputFolder(output)
    folder.publish(report, fingerprint)

    def is_unused(path: str) -> bool:
        return not set(hashes).issuperset(re.findall(r"([0-9a-f]{16})(?:/|\.pickle|\.log)", path))

    delete_unused(folder.results, is_unused)
    delete_unused(folder.logs, is_unused)
