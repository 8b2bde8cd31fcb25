"""Small fitted models of every kind and option, and damaged copies of their files."""

import io
import json
import random
import warnings
import zipfile

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

import hb_reduce
from harness import ROOT

KEPT = ROOT / "tests" / "reduce" / "version1"
METRICS = ("euclidean", "cosine", "precomputed")
KERNELS = ("linear", "rbf", "poly", "sigmoid", "cosine", "precomputed")

# Each is a kind and its options, beside n_components=2.
MODELS = {
    "PCA": {},
    "PCA-whiten": {"whiten": True},
    "PCA-standardised": {},
    "TruncatedSVD": {},
    "GaussianRandomProjection": {"compute_inverse_components": True},
    **{f"ClassicalMDS-{x}": {"metric": x} for x in METRICS},
    **{f"KernelPCA-{x}": {"kernel": x, "gamma": 0.3, "coef0": 0.5} for x in KERNELS},
    "KernelPCA-landmarks": {"kernel": "rbf", "n_landmarks": 9, "fit_inverse_transform": True},
    **{f"Isomap-{x}": {"metric": x} for x in METRICS},
    "Isomap-landmarks": {"n_landmarks": 9},
    "Isomap-standardised": {"metric": "cosine"},
    "LocallyLinearEmbedding": {},
    "NMF": {},
    "NMF-exact": {"init": "nndsvda"},
    "FactorAnalysis": {},
    "FactorAnalysis-varimax": {"rotation": "varimax"},
    "FastICA": {},
    **{f"TSNE-{x}": {"metric": x, "max_iter": 40} for x in METRICS},
    **{f"UMAP-{x}": {"metric": x, "n_epochs": 20, "n_neighbors": 6} for x in METRICS},
}


def fitted(name):
    """The estimator, and rows to place: five new ones and two that it has seen."""
    rows = np.random.default_rng(0).random((25, 4)) * [1, 2, 3, 0.5]
    known, new = rows[:20], rows[18:]
    if name.endswith("precomputed"):
        known, new = (cdist(x, known, "cityblock") for x in (known, new))
        if name.startswith("KernelPCA"):
            known, new = np.exp(-known), np.exp(-new)
    model = getattr(hb_reduce, name.partition("-")[0])(n_components=2, **MODELS[name])
    if "random_state" in model.get_params():
        model.set_params(random_state=0)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".* did not converge")
        if name.endswith("standardised"):
            known, new = (
                pd.DataFrame(x, columns=["a", "größe", '"c"', "長"]) for x in (known, new)
            )
            model.fit_standardised(known)
        else:
            model.fit(known)
    return model, new


def members(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(parts, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", compression) as archive:
        for name, data in parts.items():
            archive.writestr(zipfile.ZipInfo(name), data, compression)
    return file.getvalue()


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def with_header(parts, **changes):
    return zipped(parts | {"model.json": json.dumps(json.loads(parts["model.json"]) | changes)})


def bad_files():
    """For each fault: a file, and words that both readers' errors must hold."""
    good = (KEPT / "PCA.npz").read_bytes()
    parts, axes = members(good), "steps/0/axes.npy"
    at = good.index(parts[axes]) + len(parts[axes]) - 8
    endless = parts[axes].replace(b"(4, 2), }" + b" " * 16, b"(999999999, 999999999), }")

    def with_axes(data):
        return zipped(parts | {axes: data})

    return {
        "empty": (b"", "not a model file"),
        "text": (b"a,b\n1,2\n" * 9, "not a model file"),
        "foreign": (zipped({"x.npy": npy(np.eye(2))}), "has no model.json"),
        "format": (with_header(parts, format="other"), "its format is not hb-model"),
        "cut": (good[: len(good) // 2], "damaged"),
        "bit": (good[:at] + bytes([good[at] ^ 1]) + good[at + 1 :], "CRC-32"),
        "newer": (with_header(parts, version=2), "version 2, and this .* reads 1; upgrade"),
        "step": (with_header(parts, steps=["system"]), "does not know its step 'system'"),
        "steps": (with_header(parts, steps=[]), "no valid steps"),
        "inputs": (with_header(parts, inputs=10**9), "no valid inputs"),
        "outputs": (with_header(parts, outputs=3), "no valid outputs"),
        "names": (with_header(parts, feature_names=["a"]), "no valid feature_names"),
        "nested": (zipped(parts | {"model.json": "[" * 100_000}), "damaged"),
        "bomb": (zipped(parts | {axes: bytes(10**7)}, zipfile.ZIP_DEFLATED), "compressed"),
        "endless": (with_axes(endless), "not as long as its shape says"),
        "pickle": (with_axes(npy(np.array([{}]))), "not a plain array"),
        "missing": (zipped({k: x for k, x in parts.items() if k != axes}), "has no .*axes"),
        "number": (with_header(parts, feature_names=7), "no valid feature_names"),
        "shape": (with_axes(npy(np.ones((3, 2)))), "must be equal"),
        "nan": (with_axes(npy(np.full((4, 2), np.nan))), "NaN"),
    }


def mutants(count, seed=0):
    """Yields a kept model's name, a changed copy of its file, and whether its checksums were kept.

    If they were not, a reader must refuse the copy, or else give the answers of the original.
    """
    draw = random.Random(seed)
    files = {name: (KEPT / f"{name}.npz").read_bytes() for name in MODELS}
    odd = [
        None,
        True,
        -1,
        0,
        3,
        2**31,
        2**70,
        1.5,
        "",
        "place",
        "\ud800",
        [],
        [[]],
        ["cosineTo"],
        {},
    ]
    numbers = [0, -1, 1, 7, 2**31, 2**62, 0.5, -1e308, 1e308, np.nan, True]

    def scrambled(data):
        data, at = bytearray(data), draw.randrange(len(data))
        width = draw.choice([1, 1, 2, 4, 8, len(data)])
        data[at : at + width] = draw.choice([b"", b"\xff" * width, draw.randbytes(width)])
        return bytes(data)

    for _ in range(count):
        name = draw.choice(sorted(files))
        parts = members(files[name])
        header, part = json.loads(parts["model.json"]), draw.choice(sorted(parts))
        match draw.randrange(6):
            case 0 | 1:
                yield name, scrambled(files[name]), False
            case 2:
                yield name, zipped(parts | {part: scrambled(parts[part])}), True
            case 3:
                changed = draw.choice([header, header, header["parameters"]])
                changed[draw.choice(sorted(changed))] = draw.choice(odd)
                yield name, with_header(parts, **header), True
            case 4:
                shape = draw.choices([0, 1, 2, 4, 20], k=draw.randrange(4))
                yield name, zipped(parts | {part: npy(np.full(shape, draw.choice(numbers)))}), True
            case 5 if part != "model.json":
                array = np.load(io.BytesIO(parts[part]))
                with np.errstate(all="ignore"):
                    array[...] = np.array(draw.choice(numbers)).astype(array.dtype)
                yield name, zipped(parts | {part: npy(array)}), True
            case _:
                yield name, zipped({k: x for k, x in parts.items() if k != part}), True
