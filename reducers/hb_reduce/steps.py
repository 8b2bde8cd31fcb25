"""A fitted model is a chain of steps: each a record, and the Prelude function that applies it.

Model files hold the chain, so the reader in reducers/dotnet needs only this table of names.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from hb_prelude import (
    factor_analysis,
    independent,
    isomap,
    kernel_pca,
    locally_linear,
    metrics,
    nonnegative,
    projection,
    reduction,
    scaling,
    tsne,
    umap,
    units,
)
from hb_runtime.memory import Reals

FUNCTIONS: dict[str, tuple[Any, Callable[[Any, Any], Reals]]] = {
    "placeStandardised": (units.Standardiser, units.place_standardised),
    "cosineTo": (metrics.Reference, metrics.cosine_to),
    "place": (reduction.Reducer, reduction.place),
    "placeProjection": (projection.ProjectionModel, projection.place_projection),
    "placeScaling": (scaling.ScalingModel, scaling.place_scaling),
    "placeGram": (scaling.ScalingModel, scaling.place_gram),
    "placeKernelPca": (kernel_pca.KernelModel, kernel_pca.place_kernel_pca),
    "placeIsomap": (isomap.IsomapModel, isomap.place_isomap),
    "placeIsomapTable": (isomap.IsomapModel, isomap.place_isomap_table),
    "placeLle": (locally_linear.LleModel, locally_linear.place_lle),
    "placeNmf": (nonnegative.NmfModel, partial(nonnegative.place_nmf, is_exact=False)),
    "placeNmfExact": (nonnegative.NmfModel, nonnegative.place_nmf),
    "placeFactorAnalysis": (factor_analysis.FactorModel, factor_analysis.place_factor_analysis),
    "placeFastIca": (independent.IcaModel, independent.place_fast_ica),
    "placeTsne": (tsne.TsneMap, tsne.place_tsne),
    "placeTsneCosine": (tsne.TsneMap, metrics.place_tsne_cosine),
    "placeTsneTable": (tsne.TsneMap, metrics.place_tsne_table),
    "placeUmap": (umap.UmapMap, umap.place_umap),
    "placeUmapCosine": (umap.UmapMap, metrics.place_umap_cosine),
    "placeUmapTable": (umap.UmapMap, metrics.place_umap_table),
}


class Step(NamedTuple):
    function: str
    record: Any


def applied(steps: Sequence[Step], rows: Any) -> Any:
    for step in steps:
        rows = FUNCTIONS[step.function][1](step.record, rows)
    return rows
