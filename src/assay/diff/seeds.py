"""The rows that a branch adds to its seeds, and those that it removes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from assay.diff.versions import Versions, text_of


@dataclass(frozen=True)
class SeedDiff:
    """Lines of its file. An edited row is in both, and a row that only moved is in neither."""

    seed: str
    added: Sequence[str]
    removed: Sequence[str]


def edited_seeds(versions: Versions, files: Collection[str]) -> Iterator[SeedDiff]:
    seeds = (each for each in versions.now.nodes.values() if each.resource_type == "seed")
    for new in sorted(seeds, key=lambda each: each.name):
        if new.path in files and (old := versions.old(new.unique_id)):
            was, now = (
                Counter(filter(None, text_of(project, node).split("\n")))
                for project, node in ((versions.before, old), (versions.now, new))
            )
            if was != now:
                yield SeedDiff(new.name, list((now - was).elements()), list((was - now).elements()))
