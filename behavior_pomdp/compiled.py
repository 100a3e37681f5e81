"""The decorator that turns a numeric loop into machine code."""

import logging
import warnings
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered so that they vectorise, but infinities and NaNs keep their meaning:
# log-probabilities of -inf are ordinary values here.
_OPTIONS: dict[str, Any] = {
    "fastmath": {"reassoc", "contract", "nsz", "arcp"},
    "error_model": "numpy",
    "nogil": True,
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


def kernel(function: Function) -> Function:
    """Compile `function` on its first call, and keep the code on disk where that is possible."""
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
