"""The study's design, its groups and batches, from the user's settings and from the data."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..support.errors import InputError, listing
from .arrays import per_sample
from .batches import Batches, given_batches, recognised_batches
from .dataset import Dataset
from .grouping import (
    Grouping,
    declared_groups,
    donor_columns,
    patient_columns,
    ungrouped,
    with_identical,
    with_individuals,
    with_patients,
)
from .likeness import PROFILE_GENES, profiles_of
from .matrix import Floats, typical_columns
from .names import column_names, find_annotation
from .preparation import Learnt, Preparation
from .single_cells import are_single_cells
from .splits import Ints, are_large, classes_in_groups

_FEWEST_GROUPS = 3  # one to test, one to choose the panel on, and one to learn from
_MOST_COMPARED_CELLS = 5000  # no other sparse study is so large, and among cells near twins are only chance
_NO_DONORS = (
    "If these are single cells, the estimate is for new cells of the same donors, since no column tells several "
    "donors apart; --groups names one."
)


def is_off(setting: Any, data: Dataset) -> bool:
    """Whether `groups` or `batch` is turned off. A column may be called "none" too."""
    says_none = isinstance(setting, str) and setting.lower() == "none"
    return setting is False or (says_none and find_annotation(setting, data) is None)


def given_columns(option: str, setting: Any, X: Any, data: Dataset, rows: Ints) -> dict[str, Any]:
    """The values in `rows` of each column that `groups` or `batch` gives or names, by the column's name."""
    if setting is None or is_off(setting, data):
        return {}
    if not isinstance(setting, str):
        return {str(getattr(setting, "name", None) or option): per_sample(option, setting, X, data)[rows]}
    available = {**data.annotations, data.label: data.y} if data.label else data.annotations
    several = option == "batch" and setting not in available
    columns = {}
    for name in column_names(setting) if several else [setting]:
        found = name if name in available else find_annotation(name, data)
        if found is None:
            raise InputError(
                f"There is no column {name!r} for --{option}. The data have: {listing(available) or 'none'}."
            )
        columns[found] = available[found][rows]
    return columns


def find_groups(
    given: dict[str, Any],
    search: bool,
    batch_columns: list[str],
    data: Dataset,
    rows: Ints,
    labels: Ints,
    classes: list[str],
    preparation: Preparation,
    learnt: Learnt,
) -> Grouping:
    """The `given` groups and identical samples; with `search`, also the individuals that the data show."""
    cells = are_single_cells(preparation.stored, np.arange(len(rows)))
    grouping = ungrouped(len(rows))
    for source, values in given.items():
        grouping = declared_groups(values, source, labels, classes)
    if search:
        if not given:
            grouping = _recognised_groups(data, rows, labels, classes, cells, batch_columns)
        grouping = with_patients(grouping, data, rows, batch_columns)
    # Cells have the same barcode or the same few counts by chance, and joining those would merge their donors.
    if not (are_large(grouping.groups) and (cells or grouping.source in patient_columns(data, rows))):
        grouping = with_identical(grouping, preparation.stored)
        if search and not (cells and len(rows) > _MOST_COMPARED_CELLS):
            profiles = profiles_of(_some_values(preparation, learnt))
            grouping = with_individuals(grouping, data, rows, labels, classes, profiles, batch_columns)
    if are_large(grouping.groups) and grouping.source and grouping.groups.max() + 1 < _FEWEST_GROUPS:
        raise InputError(
            f"An estimate for new groups needs {_FEWEST_GROUPS} of them, and {listing(grouping.columns)} gives "
            f"{grouping.groups.max() + 1}. Use --groups none to estimate for new samples of the same groups."
        )
    if (classes_in_groups(labels, grouping.groups).sum(0) > 1).sum() < 2 or grouping.groups.max() + 1 < _FEWEST_GROUPS:
        raise InputError(
            "Too few samples: a sweep needs two classes with at least two samples each, and three samples in all, "
            "that are neither identical nor of one group."
        )
    return grouping


def _recognised_groups(
    data: Dataset, rows: Ints, labels: Ints, classes: list[str], cells: bool, not_these: list[str]
) -> Grouping:
    """By the first column that is named for patients, or among `cells` for donors or specimens."""
    for name in donor_columns(data, rows) if cells else patient_columns(data, rows):
        if name not in not_these:
            return declared_groups(data.annotations[name][rows], name, labels, classes)
    return replace(ungrouped(len(rows)), notes=[_NO_DONORS] if cells else [])


def _some_values(preparation: Preparation, learnt: Learnt) -> Floats:
    """Transformed values of a sample of the candidates, or of all genes if the user has left few."""
    stored = preparation.stored
    few_are_allowed = len(preparation.candidates.allowed) < min(PROFILE_GENES, stored.shape[1] / 2)
    pool = np.arange(stored.shape[1]) if few_are_allowed else learnt.columns
    columns = typical_columns(stored, np.arange(len(stored)), pool, PROFILE_GENES)
    return preparation.values(Learnt(np.sort(columns), learnt.reference, learnt.unit))[:]


def find_batches(
    given: dict[str, Any], search: bool, data: Dataset, rows: Ints, labels: Ints, grouping: Grouping
) -> tuple[Batches | None, list[str]]:
    """The `given` batches, or with `search` those that technical columns show; and notes."""
    batches = None
    unused: list[str] = []
    if given:
        batches = given_batches(given)
    elif search:
        batches, unused = recognised_batches(data, rows, labels, grouping.columns)
    if batches is None:
        return None, []
    notes = [f"The {len(batches.names)} batches are from {batches.source!r}; --batch decides by hand."]
    if unused:
        notes.append(f"Also technical, but not used, as within the batches they show no effect: {listing(unused)}.")
    return batches, notes
