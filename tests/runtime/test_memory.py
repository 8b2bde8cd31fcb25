import numpy as np
import pytest

from hb_runtime.errors import InputError
from hb_runtime.memory import empty, room


@pytest.mark.parametrize(("dtype", "name"), [(float, "float64"), (int, "int64"), (bool, "bool")])
@pytest.mark.parametrize("shape", [(), (0, 3), (2, 3)])
def test_empty_has_the_shape_and_dtype(shape, dtype, name):
    array = empty(shape, dtype)
    assert (array.shape, array.dtype.name) == (shape, name)


def test_refusal_gives_the_memory_needed():
    with pytest.raises(InputError, match=r"2000000×2000000 elements needs 32000\.0 GB"):
        room(2_000_000, 2_000_000)
    with pytest.raises(InputError, match=r"needs 4000\.0 GB"):
        empty((2_000_000, 2_000_000), bool)


def test_a_product_of_sizes_does_not_wrap():
    with pytest.raises(InputError, match="GB"):
        room(np.int64(2**32), np.int64(2**32))


def test_negative_sizes_are_refused():
    with pytest.raises(InputError, match="negative size -2"):
        empty((-2, -3))
