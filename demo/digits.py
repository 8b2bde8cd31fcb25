"""Compiles Digits.hb and maps 1,797 handwritten digits with it: python demo/digits.py [FOLDER]

The data is the test set of "Optical Recognition of Handwritten Digits", by E. Alpaydin and
C. Kaynak (UCI Machine Learning Repository, 1998), as scikit-learn ships it.
"""

import sys
import time
from pathlib import Path

import numpy as np
from matplotlib import colormaps, patheffects
from matplotlib.figure import Figure
from sklearn.datasets import load_digits

import hb
from hb_reduce.tables import Table, write_table

SOURCE = Path(__file__).with_name("Digits.hb")
CREDIT = "Data: E. Alpaydin and C. Kaynak, UCI Machine Learning Repository"


def picture(coordinates, digits):
    figure = Figure(figsize=(8, 7.5), layout="constrained")
    axes = figure.subplots()
    outline = [patheffects.withStroke(linewidth=4, foreground="white")]
    for digit, colour in enumerate(colormaps["tab10"].colors):
        own = coordinates[digits == digit]
        axes.scatter(*own.T, s=12, color=colour, alpha=0.7, linewidths=0, label=digit)
        centre = np.median(own, axis=0)
        axes.text(*centre, digit, size=18, weight="bold", ha="center", path_effects=outline)
    title = f"{len(digits):,} handwritten digits, from 64 pixels to 2 axes by Isomap"
    axes.set(title=title, xlabel="first axis", ylabel="second axis", aspect="equal")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(title="digit", loc="outside right center", markerscale=2, frameon=False)
    figure.supxlabel(CREDIT, size=8, color="dimgrey")
    return figure


def timed(label, work):
    start = time.perf_counter()
    result = work()
    print(f"{label:<56}{time.perf_counter() - start:6.2f} s")
    return result


def main(out):
    pixels, digits = load_digits(return_X_y=True)
    print(SOURCE.read_text(encoding="utf-8"))
    module = timed(f"Compiling {SOURCE.name}", lambda: hb.load(SOURCE))
    # A call this large runs the fused kernels, which are compiled once and then kept on disk.
    timed("First call, which compiles or loads the kernels", lambda: module.flatten(pixels))
    coordinates = timed(f"Mapping {len(pixels):,} digits", lambda: module.flatten(pixels))

    out.mkdir(parents=True, exist_ok=True)
    table = Table(coordinates, ["x", "y"], {"digit": [str(digit) for digit in digits]})
    write_table(out / "digits.csv", table)
    picture(coordinates, digits).savefig(out / "digits.png", dpi=130)
    print(f"\nWrote {out / 'digits.csv'} and {out / 'digits.png'}\n{CREDIT}")


if __name__ == "__main__":
    sys.stdout.reconfigure(errors="replace")
    main(Path(sys.argv[1] if sys.argv[1:] else "build/demo"))
