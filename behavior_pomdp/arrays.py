"""Names for the kinds of array that cross module boundaries. Docstrings give the shapes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Picture = NDArray[np.uint8]
"""(height, width) grey, or (height, width, 3) in blue, green, red order."""
Places = NDArray[np.complexfloating[Any, Any]]
"""Points of a picture as x + iy, with y downwards."""
