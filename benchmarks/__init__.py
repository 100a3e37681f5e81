"""Measurements of accuracy and speed, beside the peers."""

import sys
from pathlib import Path

# The rigs for real processes and recordings belong to the tests, in test/support.
sys.path.append(str(Path(__file__).parents[1] / "test"))
