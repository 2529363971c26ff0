"""Matching sample ids that programs have spelt differently."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

_FILE_PARTS = re.compile(r"^.*[/\\](?=[^/\\]*\.(?:bam|sam|cel)\b)|\.(?:bam|sam|cel)(?:\.gz)?$", re.IGNORECASE)
_ADDED_BY_R = re.compile(r"^X(?=[\d\W_])")
_PUNCTUATION = re.compile(r"[\W_]")
# A part may also end without punctuation: before a word, as in 1Aligned, or before the vial of a TCGA barcode.
_PART_END = re.compile(r"[\W_]+|(?<=[^\W_])(?=[A-Z][a-z]{3})|(?i:(?<=TCGA.\w\w.\w{4}.\d\d)(?=[A-Z]))")
_MOST_PARTS = 40

Matches = list[str | None]


@lru_cache(maxsize=50_000)
def _loose(name: str) -> str:
    """An id without what R's `make.names`, a spreadsheet, or the path of an alignment or array file do to it."""
    name = _ADDED_BY_R.sub("", _FILE_PARTS.sub("", " ".join(name.split())))
    return name.lstrip("0") if name.isdecimal() else _PUNCTUATION.sub(".", name).casefold()


def match(samples: Sequence[str], ids: Sequence[str]) -> Matches:
    """For each sample, the id that is the same, or else the only one that is loosely the same."""
    exact = set(samples).intersection(ids) - {""}
    spare_samples = set(samples) - exact
    spare_ids = set(ids) - exact - {""} if spare_samples else set()
    id_counts, sample_counts = Counter(map(_loose, spare_ids)), Counter(map(_loose, spare_samples))
    by_key = {key: name for name in spare_ids if id_counts[key := _loose(name)] == sample_counts[key] == 1}
    found = (sample if sample in exact else by_key.get(_loose(sample)) for sample in samples)
    return [
        None if name and _are_opposites(sample, name) else name for sample, name in zip(samples, found, strict=True)
    ]


def _are_opposites(one: str, other: str) -> bool:
    """As CD4+ and CD4- are, though R would spell them alike."""
    return ("+" in one) != ("+" in other) and one.replace("+", "-") == other.replace("+", "-")


def match_within(samples: Sequence[str], ids: Sequence[str]) -> Matches:
    """For each sample, the id that is a part of its name, or has its name as a part, if neither has another match.

    Such are a path or an ending around an id, and the levels of a barcode. A few matches may be chance, and are none.
    """
    samples_by_id = _longest_within(ids, samples)
    pairs = {*_longest_within(samples, ids).items(), *((sample, name) for name, sample in samples_by_id.items())}
    sample_counts, id_counts = Counter(sample for sample, _ in pairs), Counter(name for _, name in pairs)
    found = {sample: name for sample, name in pairs if sample_counts[sample] == id_counts[name] == 1}
    enough = len(found) > len(samples) / 2 or len(found) > max(len(ids) / 2, 2)
    return [found.get(sample) if enough else None for sample in samples]


def _parts(name: str) -> tuple[str, ...]:
    return tuple(part.casefold() for part in _PART_END.split(_ADDED_BY_R.sub("", name))[-_MOST_PARTS:] if part)


def _longest_within(names: Sequence[str], shorter: Sequence[str]) -> dict[str, str]:
    by_parts: dict[tuple[str, ...], list[str]] = {}
    for name in set(shorter):
        by_parts.setdefault(_parts(name), []).append(name)
    lengths, found = sorted(set(map(len, by_parts)) - {0}, reverse=True), {}
    for name in set(names):
        parts, file_parts = _parts(name), _parts(re.split(r"[/\\]", name)[-1])
        for length in lengths:
            spans = {parts[start : start + length] for start in range(len(parts) - length + 1)}
            # A bare number counts only at the start; elsewhere it is a replicate or a lane.
            spans = {span for span in spans if not "".join(span).isdecimal() or span[:1] == file_parts[:1]}
            if within := [other for span in spans for other in by_parts.get(span, ())]:
                if len(within) > 1:  # a sequencer adds its own number to a sample's name, as in S8_S1_L001
                    within = [other for other in within if _parts(other) == file_parts[:length]]
                if len(within) > 1:  # CD4+ is not CD4-
                    within = [other for other in within if other in name]
                if len(within) == 1:
                    found[name] = within[0]
                break
    return found


def count(matches: Matches) -> int:
    return len(set(matches) - {None})


def best_match(samples: Sequence[str], ids: Sequence[str]) -> Matches:
    """The plain matches, unless there are far more within the names."""
    plain = match(samples, ids)
    within = match_within(samples, ids) if ids and count(plain) <= len(samples) / 2 else []
    return within if count(within) > 2 * count(plain) else plain


def count_matches(samples: Sequence[str], ids: Sequence[str]) -> int:
    return count(best_match(samples, ids))
