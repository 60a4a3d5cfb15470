"""Names for the arrays that pass between packages.

| name | shape | holds |
|---|---|---|
| `Pixels` | (height, width, 3 or 4) or (height, width) | RGB, RGBA with straight alpha, or a mask; 0 to 255 |
| `Boxes` | (count, 4) | x0, y0, x1, y1 in pixels, measured from the picture's top-left corner |
| `Lines` | (count, 5) | lettering: x0, y0, x1, y1 of its centre line, and its height, in pixels |
| `Floats` | any | scores, embeddings, and pictures while they are worked on |
"""

from typing import Any, TypeAlias

from numpy.typing import NDArray

# OpenCV's stubs return arrays of any number type, so a narrower type would only add casts.
Pixels: TypeAlias = NDArray[Any]
Boxes: TypeAlias = NDArray[Any]
Lines: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[Any]
Indices: TypeAlias = NDArray[Any]
