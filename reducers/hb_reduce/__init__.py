"""Estimators, model files and plots, over the generated Prelude."""

# ruff: noqa: F405 (`__getattr__` gives these names)

from importlib import import_module
from typing import TYPE_CHECKING, Any

from hb_reduce.archive import ModelFileError

if TYPE_CHECKING:
    from hb_reduce.estimators import *  # noqa: F403
    from hb_reduce.reduce import dimension_reduce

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
    "ModelFileError",
    "TruncatedSVD",
    "dimension_reduce",
    "load",
]


def __getattr__(name: str) -> Any:
    """Lazy, since scikit-learn is optional, and `hb_reduce.tables` needs no Prelude either."""
    if name == "dimension_reduce":
        return import_module("hb_reduce.reduce").dimension_reduce
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    try:
        return getattr(import_module("hb_reduce.estimators"), name)
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] != "sklearn":
            raise
        message = f"hb_reduce.{name} needs scikit-learn: run `pip install scikit-learn`"
        raise ModuleNotFoundError(message, name="sklearn") from None


def __dir__() -> list[str]:
    return __all__
