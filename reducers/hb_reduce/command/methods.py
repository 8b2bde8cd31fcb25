"""The methods by their names on the command line, and the estimator that each stands for."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import hb_reduce
from hb_prelude import bandwidth
from hb_runtime.memory import Reals

MANY_ROWS = 10_000  # past this, an n×n table takes gigabytes, so landmarks stand in for it
_LANDMARKS = 500
_NEIGHBOURS = 15

_METRIC = {"metric": "metric"}
_NEAR = {"neighbours": "n_neighbors"}
_TURNS = {"iterations": "max_iter"}
_SAMPLED = {"landmarks": "n_landmarks"}


class Method(NamedTuple):
    estimator: str
    title: str
    parameters: Mapping[str, str] = {}  # the estimator's name for each option that it takes
    fixed: Mapping[str, Any] = {}


METHODS = {
    "pca": Method("PCA", "PCA"),
    "svd": Method("TruncatedSVD", "Truncated SVD"),
    "mds": Method("ClassicalMDS", "Classical scaling", _METRIC),
    "kernel-pca": Method(
        "KernelPCA", "Kernel PCA", _SAMPLED | {"gamma": "gamma"}, {"kernel": "rbf"}
    ),
    "isomap": Method("Isomap", "Isomap", _METRIC | _NEAR | _SAMPLED),
    "lle": Method("LocallyLinearEmbedding", "Locally linear embedding", _NEAR),
    "tsne": Method("TSNE", "t-SNE", _METRIC | _TURNS | {"perplexity": "perplexity"}),
    "umap": Method(
        "UMAP", "UMAP", _METRIC | _NEAR | {"min-dist": "min_dist", "iterations": "n_epochs"}
    ),
    "nmf": Method("NMF", "NMF", _TURNS),
    "factor": Method("FactorAnalysis", "Factor analysis", _TURNS),
    "ica": Method("FastICA", "Independent components", _TURNS),
    "random": Method("GaussianRandomProjection", "Random projection"),
}


def taking(option: str) -> list[str]:
    return [name for name, method in METHODS.items() if option in method.parameters]


def name_of(model: Any) -> str:
    return next(name for name, x in METHODS.items() if x.estimator == type(model).__name__)


def create_estimator(
    name: str, axes: int, seed: int, settings: Mapping[str, Any], rows: Reals
) -> Any:
    """A new estimator, with those of the settings that it takes, and defaults that suit `rows`."""
    method = METHODS[name]
    defaults: dict[str, float] = {"neighbours": min(_NEIGHBOURS, len(rows) - 1)}
    if len(rows) > MANY_ROWS and settings.get("metric", "euclidean") == "euclidean":
        defaults["landmarks"] = _LANDMARKS
    if "gamma" in method.parameters and "gamma" not in settings:
        defaults["gamma"] = bandwidth.gaussian_gamma(rows)
    chosen = {**defaults, **settings}
    given = {own: chosen[option] for option, own in method.parameters.items() if option in chosen}
    model = getattr(hb_reduce, method.estimator)(n_components=axes, **method.fixed, **given)
    return model.set_params(random_state=seed) if hasattr(model, "random_state") else model


def in_own_words(name: str, message: object) -> str:
    """An estimator's message, with the command's options in place of its parameters."""
    method = METHODS[name]
    text = str(message).removeprefix(method.estimator).lstrip(": ")
    text = text.replace("n_components", "-k").replace("max_iter or tol", "max_iter")
    for option, own in method.parameters.items():
        text = text.replace(f"{own} must", f"--{option} must")
        text = text.replace(f"raise {own}", f"raise --{option}")
    return text
