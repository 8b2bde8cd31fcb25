"""`make demo` maps the real digits on the fused path."""

import runpy

import numpy as np
import pandas as pd
from matplotlib.image import imread
from scipy.spatial import procrustes
from sklearn.datasets import load_digits
from sklearn.manifold import Isomap

from harness import ROOT
from hb_runtime import Fused


def test_the_demo(tmp_path, monkeypatch):
    monkeypatch.delenv("HB_ENGINE", raising=False)
    fused, run = [], Fused.run
    monkeypatch.setattr(Fused, "run", lambda *args: fused.append(run(*args)) or fused[-1])
    runpy.run_path(ROOT / "demo" / "digits.py")["main"](tmp_path)

    assert fused and all(fused)
    pixels, digits = load_digits(return_X_y=True)
    table = pd.read_csv(tmp_path / "digits.csv")
    assert table["digit"].tolist() == digits.tolist()
    # scikit-learn breaks the ties among whole-number distances, so the maps are close, not equal.
    peer = Isomap(n_neighbors=10).fit_transform(pixels)
    assert procrustes(peer, table[["x", "y"]])[2] < 0.01
    assert np.ptp(imread(tmp_path / "digits.png")) > 0.5
