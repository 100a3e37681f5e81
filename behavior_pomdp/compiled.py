"""The decorator that turns a numeric loop into machine code."""

import inspect
import logging
import sys
import warnings
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

# numba extends `coverage` if it finds one, and fails on those before 7.6.1, such as Ubuntu 24.04's.
# An entry of None hides a package from `import`.
_coverage = sys.modules.get("coverage")
sys.modules["coverage"] = None  # type: ignore[assignment]
try:
    import numba
    from numba.core import event
finally:
    del sys.modules["coverage"]
    if _coverage:
        sys.modules["coverage"] = _coverage

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered so that they vectorise, but infinities and NaNs keep their meaning:
# log-probabilities of -inf are ordinary values here.
_OPTIONS: dict[str, Any] = {
    "fastmath": {"reassoc", "contract", "nsz", "arcp"},
    "error_model": "numpy",
    "nogil": True,
    "no_cfunc_wrapper": True,  # Only a kernel that is passed as a value needs one.
}


class _Announcer(event.Listener):
    """Explains the wait, once, when a kernel is not in the cache."""

    _said = False

    def on_start(self, _: object) -> None:
        if not self._said:
            self._said = True
            logging.getLogger(__name__).warning("Compiling for this machine, which happens once.")

    def on_end(self, _: object) -> None:
        pass


event.register("numba:compile", _Announcer())


@cache
def _checksum(folder: Path) -> int:
    return zlib.crc32(b"".join(path.read_bytes() for path in sorted(folder.glob("*.py"))))


def kernel(function: Function) -> Function:
    """Compile `function` on its first call, and keep the code on disk where that is possible."""
    # numba watches only a kernel's own file, but compiles in what it uses from the files beside it.
    # Its cache goes by this name.
    function.__qualname__ += f"_{_checksum(Path(inspect.getfile(function)).parent):08x}"
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:
        # numba refuses to cache when neither the install nor the home folder is writable.
        warnings.warn(
            "No folder is writable for compiled code, so every start compiles it again. "
            "Set NUMBA_CACHE_DIR to a writable folder.",
            stacklevel=1,
        )
        return cast(Function, numba.njit(**_OPTIONS)(function))
