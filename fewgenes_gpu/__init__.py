"""Find the few genes that classify about as well as the best panel of any size."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import InputError

if TYPE_CHECKING:
    from .dataset import Dataset
    from .readers import load

__version__ = "0.1.0"
__all__ = ["Dataset", "InputError", "load"]

# Imported on first use, so that `--help` does not wait for NumPy and Numba.
_HOMES = {"Dataset": "dataset", "load": "readers"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)
