"""Writing a file or a folder so that a failure or a kill leaves the old one whole."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from behavior_pomdp.errors import OutputError
from behavior_pomdp.storage.files import writing


@contextmanager
def replacing(path: Path, folder: bool = False) -> Iterator[Path]:
    """Yield a scratch path of the same name, which becomes `path` if the block succeeds.

    The block makes a file there or, with `folder`, a folder.
    """
    with writing(path):
        # Renaming would put a file in the place of a link, or of a device such as /dev/null.
        if path.exists() and not (path.is_file() or (folder and path.is_dir())):
            raise OutputError(f"cannot write {path}: it is not an ordinary file")
        target = Path(os.path.realpath(path))
        with TemporaryDirectory(prefix=".partial-", dir=target.parent) as temporary:
            scratch = Path(temporary) / (path.name or target.name)
            try:
                yield scratch
            except OutputError as error:
                raise OutputError(str(error).replace(str(scratch), str(path))) from error
            if folder:
                _swap(scratch, target)
            else:
                with scratch.open("rb") as written:
                    os.fsync(written.fileno())
                scratch.replace(target)


def _swap(new: Path, target: Path) -> None:
    """One rename cannot replace a folder, so the old one steps aside, and returns on a failure."""
    old = new.with_name(f"{new.name}.old")
    try:
        if target.exists():
            target.rename(old)
        new.rename(target)
    finally:
        if old.exists() and not target.exists():
            old.rename(target)
