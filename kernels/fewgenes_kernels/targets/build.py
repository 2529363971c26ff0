"""Give a kernel, and every helper that it calls, one target's primitives."""

import hashlib
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any

from .. import team

Kernel = Callable[..., None]


@cache
def source_digest() -> str:
    sources = sorted(Path(team.__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]


class Builder:
    """Copies functions with their global names rebound.

    `primitives` replace `team`'s functions of the same names, and `compile_helper` makes a copy callable
    from compiled code.
    """

    def __init__(self, primitives: Mapping[str, Any], compile_helper: Callable[[Any, bool], Any]) -> None:
        self._primitives = primitives
        self._compile_helper = compile_helper
        self._helpers: dict[Any, Any] = {}

    def kernel(self, function: Kernel, target: str) -> Any:
        copy = self._rebound(function)
        # Numba names cache files after __qualname__, and watches only the function's own file for changes.
        copy.__qualname__ += f"_{target}_{source_digest()}"
        return copy

    def _helper(self, function: Any) -> Any:
        if function not in self._helpers:
            primitive = function.__module__ == team.__name__
            body = self._primitives.get(function.__name__, function) if primitive else function
            if isinstance(body, FunctionType):
                body = self._compile_helper(self._rebound(body), primitive or hasattr(body, "inline"))
            self._helpers[function] = body
        return self._helpers[function]

    def _rebound(self, function: Any) -> FunctionType:
        names = dict(function.__globals__)
        for name in names.keys() & function.__code__.co_names:
            if isinstance(names[name], FunctionType):
                names[name] = self._helper(names[name])
        return FunctionType(function.__code__, names, function.__name__)
