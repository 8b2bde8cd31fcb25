import pytest

from hb_runtime.blas import one_blas_thread


@pytest.fixture
def quiet_blas():
    """On a busy machine, BLAS's own threads make many small calls very slow."""
    with one_blas_thread():
        yield
