import numpy as np

from logoscope.core.boxes import as_boxes
from logoscope.recognition.naming import distinct


def test_one_box_a_logo():
    boxes = as_boxes([[0, 0, 100, 40], [2, 0, 100, 42], [5, 5, 35, 35], [60, 5, 90, 35], [200, 0, 300, 40]])
    brands = np.array([0, 1, 0, 1, 0])
    # Box 1 is another name for box 0's place and box 2 is a part of it; box 3 is another brand inside it.
    assert distinct(boxes, brands, np.array([5.0, 4, 3, 2, 1])).tolist() == [0, 3, 4]
