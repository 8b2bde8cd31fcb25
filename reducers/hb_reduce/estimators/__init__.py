"""scikit-learn estimators over the Prelude. They choose its functions, and compute nothing."""

import os

from hb_reduce.archive import ModelFileError, Path
from hb_reduce.estimators.base import Estimator
from hb_reduce.estimators.factors import NMF, FactorAnalysis, FastICA
from hb_reduce.estimators.layouts import TSNE, UMAP
from hb_reduce.estimators.linear import PCA, GaussianRandomProjection, TruncatedSVD
from hb_reduce.estimators.manifolds import Isomap, LocallyLinearEmbedding
from hb_reduce.estimators.scaling import ClassicalMDS, KernelPCA
from hb_reduce.model_file import read_model

__all__ = [
    "NMF",
    "PCA",
    "TSNE",
    "UMAP",
    "ClassicalMDS",
    "FactorAnalysis",
    "FastICA",
    "GaussianRandomProjection",
    "Isomap",
    "KernelPCA",
    "LocallyLinearEmbedding",
    "TruncatedSVD",
    "load",
]

KINDS: dict[str, type[Estimator]] = {x: globals()[x] for x in __all__ if x != "load"}


def load(path: Path) -> Estimator:
    """The fitted estimator that `save` wrote. Nothing in the file is run as code.

    Raises:
        ModelFileError: if the file is damaged, is not a model, or is of a newer version.
    """
    try:
        saved = read_model(path)
        if saved.kind not in KINDS:
            raise ModelFileError(f"this hb does not know its kind {saved.kind!r:.60}; upgrade hb")
        return KINDS[saved.kind]._from_saved(saved)
    except ModelFileError as error:
        raise ModelFileError(f"cannot load {os.fspath(path)}: {error}") from None
