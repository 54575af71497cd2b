"""The zip file. No array is unpacked before its header agrees with what the document describes."""

import io
import json
import math
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy

DOCUMENT = "model.json"
LARGEST_HEADER = 4096
SMALL, MOST_COMPRESSION = 20_000_000, 200
"""A document past this many bytes must not be this many times its packed size: it has names."""

Reference = dict[str, str]


class ArchiveWriter:
    def __init__(self) -> None:
        self.arrays: list[np.ndarray] = []

    def add(self, array: Any) -> Reference:
        """Keep an array, and give what stands for it in the document."""
        self.arrays.append(np.asarray(array))
        return {"array": f"{len(self.arrays) - 1}.npy"}

    def save(self, document: dict[str, Any], path: Path) -> None:
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr(_entry(DOCUMENT), json.dumps(document, default=_plain))
            for number, array in enumerate(self.arrays):
                with archive.open(_entry(f"{number}.npy"), "w", force_zip64=True) as file:
                    np.save(file, array, allow_pickle=False)


class ArchiveReader:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive

    def document(self) -> Any:
        entry = self.archive.getinfo(DOCUMENT)
        if entry.file_size > max(SMALL, MOST_COMPRESSION * entry.compress_size):
            raise ValueError(f"its document unpacks to {entry.file_size:,} bytes")
        return json.loads(self._read(entry))

    def length(self, reference: Reference) -> int:
        """Give the length of an array that sets a size, such as the number of support vectors.

        Each item of such a size takes some of the file, however well it packs.
        """
        (length,) = self._shape(reference)
        if length > MOST_COMPRESSION * sum(entry.compress_size for entry in self.archive.filelist):
            raise ValueError(f"{reference['array']} claims {length:,} values")
        return int(length)

    def array(self, reference: Reference, *shape: int) -> np.ndarray:
        """Read an array, which must have this shape."""
        name = reference["array"]
        if (found := self._shape(reference)) != shape:
            raise ValueError(f"{name} has the shape {found}, where the model needs {shape}")
        content = self._read(self.archive.getinfo(name))
        return np.asarray(np.load(io.BytesIO(content), allow_pickle=False))

    def _shape(self, reference: Reference) -> tuple[int, ...]:
        entry = self.archive.getinfo(reference["array"])
        with self.archive.open(entry) as file:
            head = io.BytesIO(file.read(LARGEST_HEADER))
        if npy.read_magic(head) != (1, 0):
            raise ValueError(f"{entry.filename} has an unknown header")
        shape, _, dtype = npy.read_array_header_1_0(head)
        if (
            dtype.kind not in "biuf"
            or entry.file_size != head.tell() + math.prod(shape) * dtype.itemsize
        ):
            raise ValueError(f"{entry.filename} does not hold the numbers that its header claims")
        return shape

    def _read(self, entry: zipfile.ZipInfo) -> bytes:
        """Unpack no more than the entry's stated size. Reaching its end verifies the checksum."""
        with self.archive.open(entry) as file:
            return file.read(entry.file_size + 1)


def _entry(name: str) -> zipfile.ZipInfo:
    """Give an entry without a date, so that equal models make equal files."""
    entry = zipfile.ZipInfo(name)
    entry.compress_type = zipfile.ZIP_DEFLATED
    return entry


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise TypeError(f"a model file cannot hold {value!r}")
