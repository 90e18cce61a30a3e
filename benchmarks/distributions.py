"""`ldl` beside python-ldl, each at its defaults, on one fold of three published sets. Needs their data.

python-ldl's LDLogitBoost cannot be imported from its wheel, and it has no SCE-LDL.
"""

import os
import sys
import warnings

os.environ.setdefault("KERAS_BACKEND", "torch")

import numpy as np
from pyldl import algorithms

from harness import SEED, duration, header, one_thread, peak_megabytes, race, row, versus
from opinionlab import datasets, ldl

PEERS = {"SA-BFGS": "SA_BFGS", "SA-IIS": "SA_IIS", "AA-BP": "AA_BP", "CPNN": "CPNN", "LDSVR": "LDSVR"}
PEERS |= {"AA-kNN": "AA_KNN", "PT-Bayes": "PT_Bayes", "PT-SVM": "PT_SVM"}
# These take python-ldl from many minutes to hours.
TOO_SLOW = {("Movie", name) for name in ("SA-IIS", "LDSVR", "PT-SVM", "CPNN")}


def side_by_side(data: str) -> None:
    X, D = datasets.label_distributions(data)
    test = np.arange(len(D)) % 10 == SEED % 10
    features, labels, new = X[~test], D[~test], X[test]
    for name, peer in PEERS.items():

        def ours(name: str = name) -> np.ndarray:
            return ldl.ten_algorithms()[name].fit(features, labels).predict(new)

        def theirs(peer: str = peer) -> np.ndarray:
            model = getattr(algorithms, peer)(random_state=0)
            model.fit(features, labels)
            return np.asarray(model.predict(new))

        ours()
        times, results = race(*[ours, theirs][: 2 - ((data, name) in TOO_SLOW)], seconds=1)
        scores = [f"{ldl.score(D[test], P, floor=2**-52).kl:.4g}" for P in results]
        if len(times) == 2:
            versus(f"{data}, {name}", "", times, *scores)
        else:
            row(f"{data}, {name}", duration(times[0]), "not run", "", *scores, "")


def main() -> None:
    warnings.simplefilter("ignore")
    header("fit and predict", "ours", "python-ldl", "ratio", "our KL", "its KL")
    for data in sys.argv[1:] or ["SJAFFE", "SBU_3DFE", "Movie"]:
        side_by_side(data)
    header("50,000 rows of 20 features", "time", "peak")
    rng = np.random.default_rng(0)
    X = rng.normal(size=(50_000, 20))
    D = ldl.from_counts(np.exp(np.sin(X[:, :5] + X[:, 5:10])))
    for model in (ldl.LDSVR(), ldl.PTSVM()):
        peaks = []
        (time,), _ = race(
            lambda m=model, peaks=peaks: peaks.append(peak_megabytes(lambda: m.fit(X, D).predict(X))), seconds=0
        )
        row(type(model).__name__, duration(time), f"{peaks[0]:.0f} MB")


if __name__ == "__main__":
    with one_thread():
        main()
