"""Which files under `output` netsvm wrote, and so may replace."""

import json
import re
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path

from netsvm.io.atomic import write_text
from netsvm.study.inputs import checksum

MANIFEST = "netsvm-files.json"


@dataclass(frozen=True)
class Manifest:
    """The published files, and what they were made from.

    Attributes
    ----------
    fingerprint : str
        That of the request. It is empty while one run's files are replacing another's.
    files : dict
        The checksums that each file may have: during that time the old one and the new one.
    """

    fingerprint: str = ""
    files: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def of(cls, folder: Path) -> "Manifest":
        try:
            return cls(**json.loads((folder / MANIFEST).read_bytes()))
        except (OSError, ValueError, TypeError):
            own = _files_of_first_release(folder)
            return cls("", {path.relative_to(folder).as_posix(): [checksum(path)] for path in own})

    @cached_property
    def replaceable(self) -> dict[str, list[str]]:
        """The files that go with their run. A model stays until one of its name is fitted."""
        return {name: sums for name, sums in self.files.items() if not name.startswith("models/")}

    def save(self, folder: Path) -> None:
        write_text(folder / MANIFEST, json.dumps(asdict(self), indent=1) + "\n")

    def owns(self, folder: Path, name: str) -> bool:
        """Tell whether a file is still as netsvm wrote it."""
        path = folder / name
        if name not in self.files or path.is_symlink() or not path.is_file():
            return False
        inside = not Path(name).is_absolute() and ".." not in Path(name).parts
        return inside and checksum(path) in self.files[name]

    def joined(self, new: "Manifest") -> "Manifest":
        names = {**self.files, **new.files}
        return Manifest("", {n: self.files.get(n, []) + new.files.get(n, []) for n in names})


_FIRST_TABLES = """performance comparisons tuning predictions gene_weights models kernel_weights
stability stability_verdicts controls control_draws transfer external_predictions survival
shared_patients gene_sets signatures modules inputs"""
_FIRST_FIGURES = re.compile(
    r"(performance|differences|transfer|roc|calibration|predictions|tuning|controls|smoothness"
    r"|survival|stability|stability_auc|stability_size|gene_sets|network)(\..+)?\.(svg|tsv|graphml)"
)


def _files_of_first_release(folder: Path) -> list[Path]:
    """Recognise what release 0.1.0 wrote, which kept no list, even in a run that did not end."""
    fits = folder / "work" / "fits"
    models = [fit.relative_to(fits).with_suffix(".netsvm") for fit in fits.glob("*/*/*.pickle")]
    found = [folder / "models" / model for model in models]
    try:
        provenance = json.loads((folder / "provenance.json").read_bytes())
        ours = "netsvm" in provenance["versions"]
        names = set(provenance["models"])
    except (OSError, ValueError, TypeError, KeyError):
        ours = False
    if ours:
        found += [folder / name for name in ("provenance.json", "report.html", "methods.txt")]
        found += [folder / "tables" / f"{name}.tsv" for name in _FIRST_TABLES.split()]
        found.append(folder / "tables" / "gene_weights.xlsx")
        found += [path for path in folder.glob("models/*/*/*.netsvm") if path.stem in names]
        found += [p for p in folder.glob("figures/*/**/*") if _FIRST_FIGURES.fullmatch(p.name)]
    return [path for path in found if path.is_file()]
