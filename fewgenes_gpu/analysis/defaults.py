"""The settings that follow from the data, unless the user gives them."""

import math
import re
from typing import Any

import numpy as np

from ..data.labels import find_class
from ..data.study import Study

UNEQUAL = 1.5  # with two classes further apart than 60:40, always naming the larger one looks like skill
LARGE_COHORT, SMALL_COHORT = 1000, 300  # samples
MOST_PAIRWISE_WORK = 3e9  # samples² x genes, at which a validated run of the paper's methods takes 15 s on two cores
PAPER_HOLDOUTS, FEWEST_HOLDOUTS = 50, 5

# Names of the class in which nothing is the matter, the surest first: "non-small cell" is a disease beside "normal".
_UNAFFECTED = [
    re.compile(
        r"\b(normals?|norm|controls?|ctrl|ctl|hc|healthy|benign|unaffected|uninfected|untreated|adjacent|nat|baseline"
        r"|placebo|vehicle|mock|sham|reference|wt|wild ?type)\b"
    ),
    re.compile(r"\b(free|alive|absent|false|no|not|non\w*|never)\b|neg(ative)?\b|^[0n]$|-$"),
]


def positive_class(named: Any, classes: list[str]) -> str | None:
    """Of two classes, the one that is not called normal, control or the like; failing that, the smaller."""
    if named is not None:
        return classes[find_class(named, classes, "the positive one")]
    if len(classes) > 2:
        return None
    words = [re.sub(r"_|(?<=[a-z])(?=[A-Z])|(?<=[a-zA-Z])(?=\d)", " ", name).lower() for name in classes]
    for pattern in _UNAFFECTED:
        affected = [name for name, spelt in zip(classes, words, strict=True) if not pattern.search(spelt)]
        if len(affected) == 1:
            return affected[0]
    return classes[1]


def control_class(named: Any, classes: list[str], positive: str | None) -> int:
    """The number of the class that is named, or else of the largest that is not the positive one."""
    if named is not None:
        return find_class(named, classes, "the control")
    return 1 if positive == classes[0] else 0


def metric_for(study: Study) -> str:
    sizes = np.bincount(study.labels)
    return "balanced-accuracy" if sizes.max() > UNEQUAL * sizes.min() else "accuracy"


def is_too_large_for_pairs(study: Study) -> bool:
    """Whether the methods that compare every pair of samples would keep the user waiting."""
    samples, genes = study.X.shape
    return samples > LARGE_COHORT or (samples > SMALL_COHORT and samples**2 * genes > MOST_PAIRWISE_WORK)


def holdouts_for(study: Study) -> int:
    """The paper's 50. A large cohort gets only as many as make the same number of predictions as 50 do at its limit."""
    return int(np.clip(math.ceil(PAPER_HOLDOUTS * LARGE_COHORT / len(study.labels)), FEWEST_HOLDOUTS, PAPER_HOLDOUTS))
