"""Sparse arguments, products and singular values, against SciPy and LAPACK."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import hb_runtime as rt

engines = pytest.mark.parametrize("fused", [False, True])

X = np.array([[0.0, 1, 2, 0], [0, 0, 0, 0], [48, 64, 0, 5]])


def read(value):
    return rt.Arguments("f").sparse("x", value, "n", "p", "entries")


def random(n, p, density=0.03):
    return sparse.random_array((n, p), density=density, format="csr", random_state=0)


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.uint8, np.int64])
@pytest.mark.parametrize("form", ["csr", "csc", "coo", "bsr", "lil", "dok", "dia"])
@pytest.mark.parametrize("kind", ["array", "matrix"])
def test_every_form_gives_one_matrix(kind, form, dtype):
    value = getattr(sparse, f"{form}_{kind}")(X.astype(dtype))
    assert rt.is_sparse(value)
    assert_array_equal(read(value).dense(), X)
    assert_array_equal(rt.Arguments("f").reals("x", value, "n", "p"), X)


def test_duplicates_add_without_wrapping_and_the_argument_is_unchanged():
    value = sparse.csr_array((np.uint8([200, 1, 200]), [2, 0, 2], [0, 3, 3]), (2, 3))
    args = rt.Arguments("f")
    entries = rt.sparse_entries(args.sparse("x", value, "n", "p", "entries"))
    assert [part.tolist() for part in entries] == [[0, 0], [0, 2], [1, 400]]
    assert [args.size(name) for name in ("n", "p", "entries")] == [2, 3, 2]
    assert args.reals("x", value, "n", "p")[0, 2] == 400
    assert (value.indices.tolist(), value.data.tolist()) == ([2, 0, 2], [200, 1, 200])


@pytest.mark.parametrize("bad", [np.nan, -np.inf, 1j])
def test_refusals_are_those_of_a_dense_matrix(bad):
    dense = np.where(X > 40, bad, X)
    messages = []
    for value in (dense, sparse.csc_array(dense)):
        with pytest.raises(rt.InputError, match=r"f: x\[2, 0\] must be") as caught:
            read(value)
        messages.append(str(caught.value))
    assert messages[0] == messages[1]


@pytest.mark.parametrize(
    ("form", "part", "numbers"),
    [
        ("csr", "indices", [1, 2, 0, 1, 4]),
        ("csr", "indices", [1, 2, 0, -1, 3]),
        ("csr", "indices", [1, 2, 0, 1.5, 3]),
        ("csr", "indptr", [0, 3, 2, 5]),
        ("csr", "indptr", [0, 9, 9, 0]),
        ("csr", "indptr", [0, 2, 2, 9]),
        ("csr", "indptr", [0, 5]),
        ("csc", "data", [1.0]),
        ("coo", "row", [0, 0, 2, 2, 3]),
    ],
)
def test_malformed_indices_are_refused(form, part, numbers):
    value = sparse.coo_array(X).asformat(form)
    setattr(value, part, np.array(numbers))
    for convert in (read, lambda value: rt.Arguments("f").reals("x", value, "n", "p")):
        with pytest.raises(rt.InputError, match="f: x is not a valid sparse matrix"):
            convert(value)


@engines
@pytest.mark.parametrize("width", [0, 1, 2, 8, 13, 16, 37])
def test_products(width, fused):
    a = random(300, 70)
    for matrix, transposed in ((a, False), (a.T, True)):
        b = np.random.default_rng(0).normal(size=(width, matrix.shape[1])).T
        assert_allclose(
            rt.sparse_product(read(a), b, transposed, fused=fused), matrix @ b, 0, 1e-14
        )


def scaled_column(scale):
    return random(500, 300) @ sparse.diags_array(np.append(scale, np.ones(299)))


MATRICES = {
    "small": lambda: random(20, 10, 0.4),
    "tall": lambda: random(600, 350),
    "wide": lambda: random(350, 600),
    "narrow": lambda: random(3000, 30),
    "tiny numbers": lambda: 1e-200 * random(3000, 30),
    "low rank": lambda: random(400, 3, 0.2) @ random(3, 300, 0.2),
    "wide low rank": lambda: random(300, 3, 0.2) @ random(3, 400, 0.2),
    "one large column": lambda: scaled_column(1e6),
    "offset": lambda: sparse.hstack([random(3000, 30), 1e9 + np.arange(3000)[:, None] % 2]),
    "constant": lambda: sparse.csr_array(np.full((3000, 30), 0.1) * (np.arange(30) < 2)),
    "zero": lambda: sparse.csr_array((400, 300)),
}


@engines
@pytest.mark.parametrize("name", MATRICES)
def test_singular_values_and_vectors(name, fused, quiet_blas):
    a = MATRICES[name]()
    dense = a.toarray()
    for shift in (dense.mean(axis=0), None)[: 1 if name == "offset" else 2]:
        values, vectors = rt.sparse_svd(read(a), 5, shift, fused=fused)
        expected, axes = rt.svd(dense, 5, shift)
        is_real = expected > 1e-12 * np.abs(dense).max()
        assert_allclose(values[is_real], expected[is_real], rtol=1e-9)
        assert_allclose(vectors[:, is_real], axes[:, is_real], atol=1e-9)
        assert_allclose(vectors.T @ vectors, np.eye(5), atol=1e-10)
        lapack = np.linalg.svd(dense if shift is None else dense - shift, compute_uv=False)
        assert_allclose(values, lapack[:5], atol=1e-11 * np.abs(dense).max())


@engines
def test_a_flat_spectrum_needs_restarts(fused, quiet_blas):
    a = random(1500, 900, 0.01)
    values, vectors = rt.sparse_svd(read(a), 12, fused=fused)
    squares, axes = np.linalg.eigh((a.T @ a).toarray())
    assert_allclose(values**2, squares[:-13:-1], rtol=1e-12)
    assert_allclose(np.abs(vectors), np.abs(axes[:, :-13:-1]), atol=1e-10)


def test_large_primitives_give_the_same_bits_for_any_number_of_threads(monkeypatch, quiet_blas):
    generator, a = np.random.default_rng(0), read(random(3000, 3000, 0.004))
    grid, weights = generator.random((2, 90, 90)), generator.random((179, 179))
    entries, tall = rt.sparse_entries(a), generator.random((1300, 4))
    two_way = [np.append(entries[a], entries[b]) for a, b in ((0, 1), (1, 0), (2, 2))]

    def results(threads):
        monkeypatch.setenv("HB_THREADS", threads)
        parts = [
            rt.convolve(grid, weights, fused=True),
            rt.paths_from(*entries, 3000, np.arange(100), fused=True),
            *rt.lowest_eigen(*two_way, 3000, 2, fused=True),
            *rt.sparse_svd(a, 2, fused=True),
            *rt.eigen(tall @ tall.T, 2, True, fused=True),
        ]
        return [part.tobytes() for part in parts]

    assert results("1") == results("3")
