"""Record what Weka computes on the demo and on a made-up set: python -m tests.recorded.record"""

import gzip
import json
from pathlib import Path

import numpy as np

from benchmarks.opponents import weka
from fewgenes_gpu.demo_data import load_demo

from ..studies import planted

SIZES = [1, 2, 3, 5, 10, 20, 50, 100, 200]


def studies():
    demo = load_demo()
    X, y = planted(samples=(26, 21, 17, 12), genes=300, informative=24, effect=1.5, missing=0.02, seed=7)
    return {"golub": (demo.X, demo.y), "four-classes": (X.round(4), y)}


def path_of(name):
    return Path(__file__).with_name(f"{name}.json.gz")


if __name__ == "__main__":
    for name, (X, y) in studies().items():
        tests = [np.arange(start, len(y), 9).tolist() for start in range(4)]
        options = ["--sizes", ",".join(map(str, SIZES)), "--smo-tol", "1e-10", "--smo-eps", "1e-25"]
        run = weka(X, y, tests, options)
        kept = ("ranking", "predictions")
        splits = [
            {"test_rows": s["test_rows"], **{r: {k: v[k] for k in kept} for r, v in s["rankers"].items()}}
            for s in run["splits"]
        ]
        record = {"weka": run["weka"], "classes": run["classes"], "splits": splits}
        path_of(name).write_bytes(gzip.compress(json.dumps(record).encode(), mtime=0))
