"""Run the benchmarks, each in a process of its own, and write docs/benchmarks.md.

python -m benchmarks [NAME ...]
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import page
from benchmarks.rows import Row, show
from support.recordings import CHECKOUT

_WORKER = """
import dataclasses, importlib, json, pathlib, sys
rows = importlib.import_module(f"benchmarks.{sys.argv[1]}").measure()
plain = json.dumps([dataclasses.astuple(row) for row in rows], default=lambda value: value.item())
pathlib.Path(sys.argv[2]).write_text(plain)
"""


def modules() -> list[str]:
    """The names of the modules here that offer `measure`."""
    paths = sorted(Path(__file__).parent.glob("[a-z]*.py"))
    return [path.stem for path in paths if b"\ndef measure(" in path.read_bytes()]


def _measured(name: str) -> list[Row] | None:
    """The rows, or None if the benchmark failed."""
    environment = {"OPENBLAS_NUM_THREADS": "1", **os.environ}
    with TemporaryDirectory() as folder:
        result = Path(folder) / "rows.json"
        line = [sys.executable, "-c", _WORKER, name, str(result)]
        if subprocess.run(line, cwd=CHECKOUT, env=environment, check=False).returncode:
            return None
        return [Row(*fields) for fields in json.loads(result.read_text())]


def main() -> int:
    """Fail if a benchmark does. A missed target is a result, and is written as one."""
    known = modules()
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(known)}")
    parser.add_argument(
        "--page", type=Path, default=CHECKOUT / "docs" / "benchmarks.md", help="the page to update"
    )
    arguments = parser.parse_args()
    if unknown := sorted(set(arguments.names) - set(known)):
        parser.error(f"there is no benchmark {', '.join(unknown)}; choose from {', '.join(known)}")
    if not arguments.page.is_file():
        parser.error(f"there is no page {arguments.page}: start from a copy of docs/benchmarks.md")
    failed = []
    for name in arguments.names or known:
        print(f"\n## {name}\n", flush=True)
        start, rows = time.monotonic(), _measured(name)
        if rows is None:
            failed.append(name)
        elif rows:
            show(rows)
            page.update(arguments.page, name, rows)
        print(f"{name} took {time.monotonic() - start:.0f} s", file=sys.stderr)
    if failed:
        print(f"Failed, so their tables are unchanged: {', '.join(failed)}", file=sys.stderr)
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
