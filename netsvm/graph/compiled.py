"""The decorator of every function that Numba compiles."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from numba import njit

PACKAGE = Path(__file__).parents[1]


def compiled(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Compile a function that releases the GIL, and keep its machine code on disk if possible.

    Write ``@compiled``, or give Numba's options as in ``@compiled(fastmath=True)``. In a read-only
    install without a writable home, as in a container, each process compiles for itself.
    """
    if function is None:
        return lambda function: compiled(function, **options)
    # Numba notices a change to the function's own file alone, though its machine code includes the
    # functions that it calls. It files that code under this name.
    function.__qualname__ += f"_{_compiled_sources()}"
    try:
        return njit(cache=True, nogil=True, **options)(function)
    except RuntimeError:  # Numba found no folder for its cache.
        return njit(nogil=True, **options)(function)


@cache
def _compiled_sources() -> str:
    """Hash the files that have compiled functions."""
    sources = (file.read_bytes() for file in sorted(PACKAGE.rglob("*.py")))
    return hashlib.sha256(b"".join(s for s in sources if b"@compiled" in s)).hexdigest()[:12]
