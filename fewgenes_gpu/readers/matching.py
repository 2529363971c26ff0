"""Matching sample ids that tools have spelt differently."""

import re
from collections import Counter
from collections.abc import Sequence

_FILE_PARTS = re.compile(r"^.*[/\\](?=[^/\\]*\.(?:bam|sam|cel)\b)|\.(?:bam|sam|cel)(?:\.gz)?$", re.IGNORECASE)
_ADDED_BY_R = re.compile(r"^X(?=[\d\W_])")
_PUNCTUATION = re.compile(r"\W")


def loose(name: str) -> str:
    """An id without what R's `make.names`, stray spaces, or the path of an alignment or array file add to it."""
    name = _ADDED_BY_R.sub("", _FILE_PARTS.sub("", " ".join(name.split())))
    return _PUNCTUATION.sub(".", name).casefold()


def match(samples: Sequence[str], ids: Sequence[str]) -> list[str | None]:
    """For each sample, the id that is the same, or else the only one that is loosely the same."""
    exact = set(samples).intersection(ids) - {""}
    spare_ids, spare_samples = set(ids) - exact - {""}, set(samples) - exact
    id_counts, sample_counts = Counter(map(loose, spare_ids)), Counter(map(loose, spare_samples))
    by_key = {key: name for name in spare_ids if id_counts[key := loose(name)] == sample_counts[key] == 1}
    return [sample if sample in exact else by_key.get(loose(sample)) for sample in samples]
