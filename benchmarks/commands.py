"""What a command costs when it is run as users run it: in a new process."""

import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass

# Linux counts a parent's memory into its child's peak, so a small process stands in between.
_STOPWATCH = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status)
"""


@dataclass(frozen=True)
class Cost:
    """Wall-clock time, the peak memory of the largest process, and its standard error."""

    seconds: float
    megabytes: float
    messages: str

    def __str__(self) -> str:
        return f"{self.seconds:.{2 if self.seconds < 1 else 1}f} s, {self.megabytes:.0f} MB"


def python(*words: object, environment: Mapping[str, str] | None = None) -> Cost:
    """Run Python with these arguments. It must succeed."""
    line = [sys.executable, "-S", "-c", _STOPWATCH, sys.executable, *map(str, words)]
    done = subprocess.run(line, capture_output=True, text=True, env=environment, check=False)
    if done.returncode:
        raise RuntimeError(f"{' '.join(map(str, words))} failed:\n{done.stderr}")
    seconds, kibibytes = map(float, done.stdout.split())
    return Cost(seconds, kibibytes * 1024 / 1e6, done.stderr)


def command(*words: object, environment: Mapping[str, str] | None = None) -> Cost:
    """Run `behavior-pomdp` with these arguments."""
    return python("-m", "behavior_pomdp", *words, environment=environment)
