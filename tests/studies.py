"""Made-up studies."""

import numpy as np


def planted(samples=(20, 20), genes=60, informative=6, effect=2.0, missing=0.0, seed=0):
    """Normal noise in which gene g < `informative` is raised in class g mod the classes. Rows are shuffled."""
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.repeat(np.arange(len(samples)), samples))
    X = rng.normal(size=(len(labels), genes))
    X[:, :informative] += effect * (labels[:, None] == np.arange(informative) % len(samples))
    X[rng.random(X.shape) < missing] = np.nan
    return X, np.array([f"c{label:02}" for label in labels], object)


def everything(result):
    """Every ranking and prediction of a sweep, for comparing with another's."""
    plan, splits = result.experiment.plan, range(len(result.experiment.splits))
    return [
        {
            **{ranker: result.ranking(ranker, split).tolist() for ranker in plan.rankers},
            **{(*m, size): result.predictions(*m, size, split).tolist() for m in plan.methods for size in plan.sizes},
        }
        for split in splits
    ]
