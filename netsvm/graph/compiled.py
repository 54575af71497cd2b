"""The decorator of every function that Numba compiles."""

from collections.abc import Callable
from typing import Any

from numba import njit


def compiled(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Compile a function that releases the GIL, and keep its machine code on disk if possible.

    Write ``@compiled``, or give Numba's options as in ``@compiled(fastmath=True)``. In a read-only
    install without a writable home, as in a container, each process compiles for itself.
    """
    if function is None:
        return lambda function: compiled(function, **options)
    try:
        return njit(cache=True, nogil=True, **options)(function)
    except RuntimeError:  # Numba found no folder for its cache.
        return njit(nogil=True, **options)(function)
