"""Which upstream models must run with a model, and which changes end inside such a chain."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache

from assay.core.english import listed
from assay.diff.result import ModelDiff, Status
from assay.diff.versions import Versions, text_of
from assay.lineage.changes import Change
from assay.project.selection import reach

DEPTH = 3  # how many models up a change is looked for
_LONGEST = 8
_Parents = Callable[[str], list[str]]


class Chains:
    """A chain is the keys of the models that run before one. `is_edited` is of a model's own SQL."""

    def __init__(self, versions: Versions, is_edited: Callable[[str], bool]) -> None:
        self._versions, self._is_edited = versions, is_edited
        self._sides = (versions.old_parents, versions.new_parents)
        self._ancestors = cache(lambda key, side: reach([key], self._sides[side]))

    def inlined(self, key: str) -> frozenset[str]:
        """The ephemeral parents that changed, which are part of the model's own SQL."""

        def ephemeral(child: str) -> list[str]:
            both = (each for each in self._sides[1](child) if each in self._sides[0](child))
            return [each for each in both if self._versions.node(each).materialized == "ephemeral"]

        above = reach([key], ephemeral) - {key}
        return frozenset(each for each in above if any(map(self._is_edited, reach([each], ephemeral))))

    def own_inputs(self, key: str, chain: Collection[str]) -> tuple[set[str], set[str]]:
        """Those that only the old SQL reads, and those that only the new SQL does."""
        old, new = (self._inputs(key, chain, parents) for parents in self._sides)
        return old - new, new - old

    def aligned(self, key: str, chain: frozenset[str]) -> frozenset[str]:
        """With the models that lead from what one version reads to what the other does."""
        first = self.own_inputs(key, chain)  # these count even once the other version reads them too
        while len(chain) < _LONGEST:
            own = [(a | b) - chain for a, b in zip(first, self.own_inputs(key, chain), strict=True)]
            options = [
                (len(above), each)
                for side, other in ((0, 1), (1, 0))
                for each in filter(self._can_run, own[side])
                if (above := self._ancestors(each, side) - {each})
                & self._inputs(key, chain, self._sides[other])
                or any(above & self._ancestors(theirs, other) for theirs in own[other])
            ]
            if not options:
                break
            chain |= {max(options)[1]}
        return chain

    def with_changes(self, key: str, chain: frozenset[str]) -> frozenset[str]:
        """With the changed models above it and those in between, the nearest first."""

        def runnable(child: str) -> list[str]:
            return [each for side in self._sides for each in side(child) if self._can_run(each)]

        for depth in range(1, DEPTH + 1):
            above = reach([key, *chain], runnable, str(depth)) - {key}
            edited = set(filter(self._is_edited, above))
            between = (e for e in above if edited & (self._ancestors(e, 0) | self._ancestors(e, 1)))
            if len(longer := chain.union(between)) <= _LONGEST:
                found = longer
            elif depth == 1:
                return chain
        return self.aligned(key, found)

    def _can_run(self, key: str) -> bool:
        nodes = filter(None, (self._versions.old(key), self._versions.new(key)))
        return all(node.resource_type == "model" and node.path.endswith(".sql") for node in nodes)

    def _inputs(self, key: str, chain: Collection[str], parents: _Parents) -> set[str]:
        above = reach([key], lambda each: parents(each) if each == key or each in chain else [])
        return {each for each in above if each != key and each not in chain}


def without_moves(diffs: Mapping[str, ModelDiff], versions: Versions) -> Iterator[ModelDiff]:
    """A model's change is no finding if it only gave work to its readers, or took work from them."""
    ends = [each for each in diffs.values() if each.status in (Status.NO_DIFFERENCE_FOUND, Status.EXTENDED)]
    for diff in diffs.values():
        chains = {end.key: end for end in ends if diff.key in end.through}
        is_inside = diff.status is Status.CHANGED and chains and _ends_in(diff.key, chains, versions)
        if is_inside and _is_all_read(diff, chains.values(), versions):
            names = listed(sorted(end.model for end in chains.values()))
            note = (
                f"Its own result changed, as logic moved between it and {names}. "
                "No other model or exposure reads it, so they were compared as a chain."
            )
            covered = [each for end in chains.values() for each in end.covered]
            diff = ModelDiff(
                diff.key,
                diff.model,
                diff.position,
                Status.NO_DIFFERENCE_FOUND,
                diff.renamed_from,
                diff.changes,
                covered=covered,
                notes=[*diff.notes, note],
            )
        yield diff


def _is_all_read(diff: ModelDiff, ends: Iterable[ModelDiff], versions: Versions) -> bool:
    """A change to a column that the chain never reads is no move, and the chain says nothing of it."""
    keys = {key for end in ends for key in (end.key, *end.through)} - {diff.key}
    sides = ((versions.before, versions.old), (versions.now, versions.new))
    texts = (text_of(project, node) for project, find in sides for node in map(find, keys) if node)
    read = set(re.findall(r"\w+", " ".join(texts).lower()))
    kept = (each for each in diff.changes.columns if each.change is not Change.REMOVED)
    read.update(each.name for each in kept if each.reach.columns or each.reach.rows)
    reshaped = (each.name for each in diff.changes.columns if each.change in (Change.REMOVED, Change.RETYPED))
    return read.issuperset([*diff.differing, *reshaped])


def _ends_in(key: str, chains: Mapping[str, ModelDiff], versions: Versions) -> bool:
    """Whether every way down from the model leads to the end of one of the chains."""
    inside = {each for end in chains.values() for each in end.through}

    def readers(parent: str) -> list[str]:
        still = (each for each in versions.old_children(parent) if versions.new(each) or each in inside)
        return [] if parent in chains else [*still]

    below = reach([key], readers) - chains.keys()
    return all(each in inside and each not in versions.exposed for each in below)


def with_parents_tests(diff: ModelDiff, diffs: Mapping[str, ModelDiff], is_edited: bool) -> ModelDiff:
    """A model that changed only through ephemeral parents is tested if they are."""
    parents = [diffs[key] for key in diff.through if key in diffs and diffs[key].example]
    tested = [each for each in parents if each.tested_by]
    if (
        is_edited
        or not diff.is_untested
        or not tested
        or any(e.is_untested and not e.through for e in parents)
    ):
        return diff
    return replace(diff, tested_by=[name for each in tested for name in each.tested_by])
