"""What a run is asked for: all that a Snakemake job needs to make the same plan."""

import hashlib
import json
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from netsvm.study.engine.software import software
from netsvm.study.inputs import Input, Inputs, checksums


@dataclass(frozen=True)
class Request:
    """`settings` is the config as it was written, and `files` are the inputs that it names."""

    settings: dict[str, Any]
    files: Inputs

    @cached_property
    def fingerprint(self) -> str:
        """Hash all that the published files are made from."""
        settings = {key: value for key, value in self.settings.items() if key != "small_jobs"}
        made_from = [software(with_report=True), settings, checksums(self.files)]
        return hashlib.sha256(json.dumps(made_from).encode()).hexdigest()

    def as_text(self) -> str:
        return json.dumps(asdict(self), default=str)

    @classmethod
    def from_text(cls, text: str) -> "Request":
        """Read a request. An input that a rule has made or changed since is hashed again."""
        fields = json.loads(text)
        files = {
            source: Input(Path(file["path"]), file["checksum"], file["state"]).refreshed()
            for source, file in fields["files"].items()
        }
        return cls(fields["settings"], files)
