"""How time and memory grow from 10,000 to 100,000 rows: python -m benchmarks.scale [METHOD…]"""

import resource
import sys
import time
import timeit
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from statistics import median

import hb_runtime as rt
from benchmarks import data
from hb_prelude import isomap, layout, tsne

METHODS = {
    "tsne": tsne.tsne,
    "umap, 200 turns": lambda x: layout.umap(x, turns=200),
    "fitLandmarkIsomap": lambda x: isomap.fit_landmark_isomap(x, 10, 2),
}


def measured(name, x):
    """The seconds of the search and of the rest, and the process's peak in GB.

    The search runs once, and the rest is the median of three calls.
    """
    searches, nearest = [], rt.nearest

    def timed(*arguments, **options):
        if arguments[0] is not arguments[1]:  # for a bridge between pieces
            return nearest(*arguments, **options)
        if not searches:
            start = time.perf_counter()
            searches.append((nearest(*arguments, **options), time.perf_counter() - start))
        return searches[0][0].copy()

    METHODS[name](x[:5000])  # loads the kernels
    rt.nearest = timed
    first, *later = timeit.repeat(lambda: METHODS[name](x), number=1, repeat=3)
    search = searches[0][1]
    return (
        search,
        median([first - search, *later]),
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6,
    )


def main(names):
    x = data.shifted_mnist([(i, j) for i in range(-2, 3) for j in range(-2, 2)])
    print("| Method | 10,000 rows | 100,000 rows | Growth apart from the search | Peak memory |")
    print("|---|--:|--:|--:|--:|")
    # A forked server holds none of this process's memory, so each peak is the call's own.
    with ProcessPoolExecutor(1, get_context("forkserver"), max_tasks_per_child=1) as pool:
        for name in [x for x in METHODS if not names or x.partition(",")[0] in names]:
            small, large = (
                pool.submit(measured, name, rows.copy()).result() for rows in (x[::10], x)
            )
            times = [f"{search:.2f} + {rest:.3g} s" for search, rest, _ in (small, large)]
            growth = large[1] / small[1]
            print(
                f"| {name} | {' | '.join(times)} | {growth:.1f}× | {large[2]:.2f} GB |", flush=True
            )


if __name__ == "__main__":
    main(sys.argv[1:])
