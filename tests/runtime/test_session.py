import numpy as np
import pytest

from logoscope.runtime.session import DotProducts


@pytest.mark.parametrize("count", [8, 40, 300])
@pytest.mark.parametrize("form", [np.asfortranarray, np.float64, lambda rows: np.broadcast_to(rows, rows.shape)])
def test_an_input_that_must_be_copied_gives_the_same_result(form, count):
    matrix, vectors = np.split(np.random.default_rng(0).standard_normal((5 + count, 64), np.float32), [5])
    products = DotProducts(matrix)
    for _ in range(3):
        np.testing.assert_allclose(products.run(form(vectors))[0], vectors @ matrix.T, atol=1e-4)
