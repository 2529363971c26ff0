"""Which samples must stay on the same side of every split."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..support.errors import InputError, listing
from . import vocabulary
from .dataset import Dataset
from .likeness import Profiles, excess_likeness, near_twins
from .matrix import Values, equal_rows
from .names import first_of_name
from .partitions import FEWEST_SMALL_GROUPS, are_many_and_small, are_nested, by_name, has_repeats, joined, numbered
from .splits import LARGE_GROUP, Ints, Mask, are_large, are_like_donors, classes_in_groups

SAMPLE_ID = "sample id"


@dataclass(frozen=True)
class Grouping:
    """The groups of a study's rows.

    Attributes:
        declared: by the user, or else by a column named for patients; without either, a group for each sample.
        groups: what every split keeps together: `declared`, joined with all that the data show.
        source: the column of `declared`, if there is one.
        notes: a sentence for each reason to group.
        columns: every column that `groups` follows, `source` among them.
    """

    declared: Ints
    groups: Ints
    source: str | None
    notes: list[str]
    columns: tuple[str, ...] = ()

    def joined_with(self, parts: Ints, note: str, column: str | None = None) -> "Grouping":
        """These groups joined with `parts`, and with the note if that changes them."""
        groups = joined(self.groups, parts)
        columns = (*self.columns, column) if column else self.columns
        notes = [*self.notes, note] if groups.max() < self.groups.max() else self.notes
        return replace(self, groups=groups, notes=notes, columns=columns)


def ungrouped(count: int) -> Grouping:
    """A group for each of `count` samples."""
    return Grouping(np.arange(count), np.arange(count), None, [])


def declared_groups(values: Iterable[Any], source: str, labels: Ints, classes: Sequence[str]) -> Grouping:
    """`values` names each sample's group. A sample without a name is a group of its own."""
    groups = by_name(values)
    _require_classes_apart(groups, repr(source), labels, classes)
    return Grouping(groups, groups, source, [_grouped_by(source, groups)], (source,))


def _grouped_by(column: str, groups: Ints, why: str = "") -> str:
    return f"Samples are grouped by {column!r}{why}: each of its {groups.max() + 1} groups stays on one side."


def _confined(groups: Ints, labels: Ints) -> Mask:
    """For each class, whether its several samples lie in a single group."""
    return (classes_in_groups(labels, groups).sum(0) == 1) & (np.bincount(labels) > 1)


def _require_classes_apart(groups: Ints, source: str, labels: Ints, classes: Sequence[str]) -> None:
    confined = _confined(groups, labels)
    if are_like_donors(labels, groups):  # a type of cell can be told from its only donor by the donor's other cells
        holds = classes_in_groups(labels, groups)
        confined &= holds[holds.sum(1) == 1].any(0)
    if confined.any():
        raise InputError(
            f"Class {listing(np.array(classes)[confined])} lies within a single group of {source}, so it "
            "cannot be told from that group. Leave it out, or use --groups none if the samples are independent."
        )


def patient_columns(data: Dataset, rows: Ints) -> list[str]:
    """The annotations that are named for patients or other individuals, and in which one has several samples."""
    found = []
    for name, values in data.annotations.items():
        plainly = vocabulary.key(name) in vocabulary.PATIENTS
        if plainly or vocabulary.names_individuals(name):
            known = [value for value in values[rows] if value is not None]
            count = len(set(known))
            one_donor = count == 1 and len(known) >= LARGE_GROUP  # there is no other to test on
            if count < len(known) and (plainly or count >= FEWEST_SMALL_GROUPS) and not one_donor:
                found.append(name)
    return found


def donor_columns(data: Dataset, rows: Ints) -> list[str]:
    """The annotations that say whose each of these cells is: those named for donors, or else for specimens."""
    specimens = [name for name in data.annotations if vocabulary.key(name) in vocabulary.SPECIMENS]
    parts = {name: by_name(data.annotations[name][rows]) for name in specimens}
    return patient_columns(data, rows) or [name for name in parts if parts[name].any() and are_large(parts[name])]


def with_patients(grouping: Grouping, data: Dataset, rows: Ints, not_these: Collection[str]) -> Grouping:
    """The grouping joined with every column that is named for patients."""
    for name in patient_columns(data, rows):
        if name not in (*grouping.columns, *not_these):
            parts = by_name(data.annotations[name][rows])
            grouping = grouping.joined_with(parts, _grouped_by(name, parts), name)
    return grouping


def with_individuals(
    grouping: Grouping,
    data: Dataset,
    rows: Ints,
    labels: Ints,
    classes: Sequence[str],
    profiles: Profiles,
    not_these: Collection[str],
) -> Grouping:
    """The grouping joined with what the ids and the values show: repeated ids, alike groups, and near twins."""
    ids = numbered(first_of_name([data.samples[row] for row in rows]))
    if are_many_and_small(ids) and has_repeats(ids):
        grouping = grouping.joined_with(ids, "Samples that have the same id stay on the same side.", SAMPLE_ID)

    small = _small_groups(data, rows, {*grouping.columns, *not_these})
    likeness = {name: excess_likeness(profiles, labels, parts) for name, parts in small.items()}
    alike = sorted(filter(likeness.__getitem__, small), key=lambda name: -likeness[name])
    are_named = not set(grouping.columns).isdisjoint(patient_columns(data, rows))
    for name in alike:
        # Columns that cross, such as mouse and day, would join everything. The individual is the one that is named
        # so, or else the most alike.
        leads = name == alike[0] and (not are_named or are_many_and_small(joined(grouping.groups, small[name])))
        if leads or _stay_small(grouping.groups, small[name], labels):
            grouping = grouping.joined_with(
                small[name], _grouped_by(name, small[name], ", whose members are alike"), name
            )
    if len(grouping.columns) > 1:
        _require_classes_apart(grouping.groups, f"{listing(grouping.columns)} together", labels, classes)

    for name, parts in _nested_groups(data, rows, labels, {*grouping.columns, *not_these, *small}).items():
        if are_nested(joined(grouping.groups, parts), labels) and excess_likeness(profiles, labels, parts):
            grouping = grouping.joined_with(parts, _grouped_by(name, parts, ", whose members are alike"), name)

    twins = near_twins(profiles, labels, grouping.groups)
    count = np.count_nonzero(np.bincount(twins)[twins] > 1)
    grouping = grouping.joined_with(twins, f"{count} samples are near twins of another, and stay on its side.")

    for name, parts in small.items():
        if vocabulary.is_technical(name) and name not in alike and _stay_small(grouping.groups, parts, labels):
            grouping = grouping.joined_with(parts, _grouped_by(name, parts, ", whose batches are small"), name)
    return grouping


def _small_groups(data: Dataset, rows: Ints, not_these: Collection[str]) -> dict[str, Ints]:
    """The annotations that form many small groups, with those groups."""
    found = {}
    for name, values in data.annotations.items():
        known = [value for value in values[rows].tolist() if value is not None]
        if name not in not_these and len(set(known)) < len(known) and are_many_and_small(numbered(known)):
            found[name] = by_name(values[rows])
    return found


def _nested_groups(data: Dataset, rows: Ints, labels: Ints, not_these: Collection[str]) -> dict[str, Ints]:
    """The annotations that divide every class into groups, with those groups; neither batches nor subtypes."""
    found = {}
    for name, values in data.annotations.items():
        if name in not_these or vocabulary.is_technical(name) or vocabulary.names_kinds(name):
            continue
        if len(set(values[rows].tolist())) <= len(rows) / 2 and are_nested(parts := by_name(values[rows]), labels):
            found[name] = parts
    return found


def _stay_small(groups: Ints, parts: Ints, labels: Ints) -> bool:
    together = joined(groups, parts)
    return are_many_and_small(together) and not _confined(together, labels).any()


def with_identical(grouping: Grouping, X: Values) -> Grouping:
    """The grouping with equal rows joined."""
    copies = equal_rows(X)
    parts = np.arange(len(X))
    for rows in copies:
        parts[rows] = rows[0]
    note = f"{sum(map(len, copies))} samples are identical to another, and stay on the same side as it."
    return grouping.joined_with(numbered(parts.tolist()), note)
