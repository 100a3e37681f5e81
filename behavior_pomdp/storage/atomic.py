"""Writing a file so that a failure or a kill leaves the old one whole."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from behavior_pomdp.errors import OutputError
from behavior_pomdp.storage.files import writing


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path of the same name, which becomes `path` if the block succeeds."""
    with writing(path):
        # Renaming would put a file in the place of a link, or of a device such as /dev/null.
        if path.exists() and not path.is_file():
            raise OutputError(f"cannot write {path}: it is not an ordinary file")
        target = Path(os.path.realpath(path))
        with TemporaryDirectory(prefix=".partial-", dir=target.parent) as folder:
            scratch = Path(folder) / path.name
            yield scratch
            with scratch.open("rb") as written:
                os.fsync(written.fileno())
            scratch.replace(target)
