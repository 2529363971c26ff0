"""Rankers: each maps a chunk of splits to [split, top], every split's best genes in order, then -1."""

from ..classifiers import libraries
from . import (
    bmi,
    class_moments,
    consensus,
    discriminant,
    dispersion,
    embedded,
    entropy,
    fcbf,
    mrmr,
    relieff,
    svm_rfe,
    wrappers,
)
from .base import Ranker, per_gene
from .base import without_context as plain

_SEARCH, _SEARCH_COST = wrappers.search_bytes, 10

RANKERS: dict[str, Ranker] = {
    "discriminant": Ranker(
        discriminant.rank, "embedded", "The gene that adds most to a linear discriminant, in turn", discriminant.memory
    ),
    "relieff": Ranker(plain(relieff.rank), "filter", "Differences to the nearest samples of each class", pairwise=True),
    "gain-ratio": Ranker(
        plain(entropy.gain_ratio), "filter", "Information gain over the entropy of the gene's bins", uses_cuts=True
    ),
    "fcbf": Ranker(plain(fcbf.rank), "subset", "Relevant genes that no better gene makes redundant", uses_cuts=True),
    "svm-rfe": Ranker(
        plain(svm_rfe.rank), "embedded", "Recursive elimination by a linear SVM's weights", pairwise=True
    ),
    "info-gain": Ranker(
        plain(entropy.information_gain), "filter", "The fall in class entropy after cutting the gene", uses_cuts=True
    ),
    "su": Ranker(
        plain(entropy.symmetrical_uncertainty), "filter", "Symmetrical uncertainty with the class", uses_cuts=True
    ),
    "mrmr": Ranker(
        plain(mrmr.rank), "filter", "Information about the class, less that about the genes before", uses_cuts=True
    ),
    "f-statistic": Ranker(plain(class_moments.f_statistic), "filter", "One-way analysis of variance"),
    "fisher": Ranker(plain(class_moments.fisher_ratio), "filter", "Fisher ratio: gaps between means over variances"),
    "cosine": Ranker(plain(class_moments.cosine), "subset", "The F-statistic's order, without near repeats"),
    "variance": Ranker(plain(dispersion.variance), "unsupervised", "The variance"),
    "mean-median": Ranker(plain(dispersion.mean_median), "unsupervised", "The gap from mean to median", per_gene(16)),
    "amgm": Ranker(plain(dispersion.amgm), "unsupervised", "The arithmetic over the geometric mean of exp(x)"),
    "bmi": Ranker(bmi.rank, "filter", "Biomarker Identifier, for two classes and non-negative values", per_gene(24), 3),
    "random-forest": embedded.ranker(libraries.forest(trees=500), "A random forest's importances"),
    "lasso": embedded.ranker(libraries.LASSO, "Sparse logistic regression", embedded.against_rest, subset=True),
    "forward": Ranker(plain(wrappers.forward), "wrapper", "Sequential forward selection", _SEARCH),
    "bpso": Ranker(wrappers.bpso, "wrapper", "Binary particle swarm", _SEARCH, _SEARCH_COST),
    "mrbpso": Ranker(wrappers.mrbpso, "wrapper", "The swarm, started and steered by relevance", _SEARCH, _SEARCH_COST),
    "cdmc": Ranker(wrappers.class_dependent, "wrapper", "A subset for each class", wrappers.class_search_bytes, 20),
    "consensus": Ranker(consensus.rank, "frequency", "How often resamples select a gene", per_gene(40), _SEARCH_COST),
}

OTHER_NAMES = {"entropy": "info-gain"}  # the lowest class entropy after cutting is the largest gain
