import numpy as np
import pytest

from hb_runtime.contraction import einsum
from hb_runtime.errors import InputError
from hb_runtime.products import best_order, chain, matmul

pytestmark = pytest.mark.usefixtures("quiet_blas")


def normal(*shape):
    return np.random.default_rng(shape).normal(size=shape)


def assert_new_and_close(actual, expected, *operands):
    np.testing.assert_allclose(actual, expected, rtol=1e-11, atol=1e-10, strict=True)
    assert actual.flags.c_contiguous
    assert not any(np.shares_memory(actual, operand) for operand in operands)


@pytest.mark.parametrize("fused", [False, True])
@pytest.mark.parametrize("orders", ["CC", "CF", "FC", "FF"])
@pytest.mark.parametrize(
    "sizes",
    [
        (0, 3, 2),
        (3, 0, 2),
        (0, 100_000, 2),
        (2, 3, 4),
        (301, 203, 157),
        (20_011, 50, 3),
        (3, 50, 20_011),
        (5, 100_003, 4),
        (40, 5_003, 30),
        (1_001, 1_001, 1),
        (1, 1_001, 1_001),
    ],
)
def test_matmul_matches_numpy(sizes, orders, fused):
    a = np.asarray(normal(*sizes[:2]), order=orders[0])
    b = np.asarray(normal(*sizes[1:]) + 1, order=orders[1])
    assert_new_and_close(matmul(a, b, fused=fused), a @ b, a, b)


@pytest.mark.parametrize("shape", [(1_101, 40), (301, 290), (30_001, 9)])
def test_a_product_with_its_own_transpose_is_exactly_symmetric(shape):
    a = normal(*shape)
    for left in (a.T, a) if len(a) < 2_000 else (a.T,):
        product = matmul(left, left.T, fused=True)
        assert_new_and_close(product, left @ left.T)
        assert np.array_equal(product, product.T)


def test_products_too_large_for_memory_are_refused():
    a = np.ones((2_000_000, 1))
    for call in (matmul, lambda a, b: matmul(a, b, fused=True)):
        with pytest.raises(InputError, match="GB"):
            call(a, a.T)
    with pytest.raises(InputError, match="GB"):
        einsum("ic,jc->ij", a, a)


def test_chain_takes_the_cheapest_order():
    assert best_order(30, 35, 15, 5, 10, 20, 25) == ((0, (1, 2)), ((3, 4), 5))
    a = normal(500_000, 2)
    assert_new_and_close(chain(a, a.T, a) / len(a), a @ (a.T @ a) / len(a))
    assert_new_and_close(chain(a.T), a.T, a)


@pytest.mark.parametrize("scale", [0, 1, 9])
@pytest.mark.parametrize(
    "spec",
    [
        "ij->ij",
        "ij->ji",
        "ij->",
        "ii->i",
        "ij,jk->ik",
        "ij,kj->ki",
        "ijk,ijk->",
        "ijk,k->ji",
        "ij,ijd->id",
        "bij,bjk->bik",
        "ijb,kjb->kbi",
        "iij,jkd->ik",
        "ij,kd->idjk",
        "ij,jk,kd->id",
        "ij,jk,ki->",
        "id,jd,kd->ijk",
        "ij,,jk->ik",
    ],
)
def test_einsum_matches_numpy(spec, scale):
    sizes = {"i": 3 * scale, "j": 4 * scale, "k": 5 * scale, "b": 2, "d": 2 * scale}
    inputs = spec.split("->")[0].split(",")
    operands = [np.asarray(normal(*[sizes[letter] for letter in term])) for term in inputs]
    assert_new_and_close(einsum(spec, *operands), np.einsum(spec, *operands), *operands)
