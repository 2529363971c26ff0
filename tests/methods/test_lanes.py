"""Launches that the checks of every kernel do not reach: more samples than lanes, and a swarm in flight."""

import numpy as np
import pytest

import fewgenes_gpu as fg

from ..gpu_free.stand_in import StandIn
from ..gpu_free.test_lanes import assert_same_answer
from ..studies import planted


@pytest.mark.parametrize(
    ("ranker", "classifier", "name"),
    [
        ("mrbpso", "knn", "move_particles"),
        ("forward", "knn", "add_genes"),
        ("cosine", "knn", "unlike_genes"),
        ("bmi", "knn", "log_identifiers"),
        ("su", "rbf-svm", "fit_radial_pairs"),
        ("su", "fuzzy-knn", "neighbour_votes"),
    ],
)
def test_the_last_launch(ranker, classifier, name):
    (X, y), device = planted(samples=(20, 19), genes=4, informative=3, effect=3, missing=0.02), StandIn(1, record=True)
    fg.sweep(np.exp(X / 2), y, splits=1, sizes=[2, 3], rankers=ranker, classifiers=classifier, device=device)
    kernel, problems, teams, _, args, scratch = [launch for launch in device.launches if launch[0].__name__ == name][-1]
    assert_same_answer(kernel, min(problems, 2), teams, 32, args, scratch, backwards=True)
