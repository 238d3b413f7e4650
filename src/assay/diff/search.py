"""Looks for rows that tell a model's versions apart: on its own inputs, and at the end of a chain."""

from __future__ import annotations

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from assay.core.errors import AssayError, Unsupported
from assay.diff.chains import Chains
from assay.diff.data_tests import own_tests
from assay.diff.runs import Run
from assay.diff.unreached import unreached
from assay.diff.versions import Versions
from assay.execution.job import Job
from assay.project.model import Node
from assay.synthesis.apart.compare import INPUTS, compare
from assay.synthesis.apart.findings import Comparison, Covered
from assay.synthesis.apart.pair import Pair, pair_of
from assay.synthesis.apart.sides import Side
from assay.synthesis.limit import TimeLimit

_LEAST_SHARE = 0.25  # of the model's time, for a search that starts late


@dataclass(frozen=True)
class Found:
    run: Run
    pair: Pair
    comparison: Comparison


@dataclass
class Searched:
    """Of each run with one chain, up to the first difference."""

    chain: frozenset[str]
    found: Found | None = None
    covered: list[Covered] = field(default_factory=list)
    failed: list[tuple[Run, AssayError]] = field(default_factory=list)

    @property
    def is_clean(self) -> bool:
        return bool(self.covered) and not self.found and not any(run.is_usual for run, _ in self.failed)

    @property
    def is_thorough(self) -> bool:
        return all(
            each.places_reached == each.places and (each.inputs >= INPUTS or not each.hit_limit)
            for each in self.covered
        )


class Search:
    def __init__(
        self,
        versions: Versions,
        chains: Chains,
        model: Node,
        fixtures: Sequence[Job],
        seconds: float,
        only_adds: bool,
    ) -> None:
        self._versions, self._chains, self._model, self._fixtures = versions, chains, model, fixtures
        self._seconds = self._left = seconds
        self._only_adds = only_adds

    def best(self, runs: Sequence[Run], *, may_end_a_move: bool) -> Searched:
        """The shortest chain that shows no difference, or else the one with the most believable example."""
        key, chains = self._model.unique_id, self._chains
        own = chains.inlined(key)
        aligned = chains.aligned(key, own)
        # Two inputs that stand in for each other would differ on any rows.
        is_swap = all(chains.own_inputs(key, own))
        options = list(
            dict.fromkeys([aligned if is_swap else own, aligned, chains.with_changes(key, aligned)])
        )
        best = self._with(options[0], runs)
        if best.is_clean:
            whole = self._with(options[-1], runs) if may_end_a_move and options[1:] else best
            return whole if whole.is_clean and whole.is_thorough else best
        for chain in options[1:]:
            other = self._with(chain, runs, with_tests=not self._is_believable(best))
            if other.is_clean and (other.is_thorough or not self._is_believable(best)):
                return other
            if other.found and not self._is_believable(best):
                best = other
        return best

    def _is_believable(self, searched: Searched) -> bool:
        """Not if the example rests on a model, or on a parent's column, that only one version has."""
        if (found := searched.found) is None or (difference := found.comparison.difference) is None:
            return False
        pair, versions = found.pair, self._versions
        lacking = pair.old.lacks | pair.new.lacks
        own = self._chains.own_inputs(self._model.unique_id, searched.chain)
        models = (key for keys in own for key in keys if versions.node(key).resource_type == "model")
        return all(versions.old(key) and versions.new(key) for key in models) and not any(
            (table, column) in lacking for table, _, column, _ in difference.given.cells()
        )

    def _with(self, chain: frozenset[str], runs: Sequence[Run], *, with_tests: bool = True) -> Searched:
        searched = Searched(chain)
        for run in runs:
            try:
                found = self._in(run, chain, with_tests)
            except AssayError as error:
                searched.failed.append((run, error))
                continue
            if found.comparison.difference:
                searched.found = found
                break
            searched.covered.append(found.comparison.covered)
        return searched

    def _in(self, run: Run, chain: frozenset[str], with_tests: bool) -> Found:
        versions, model = self._versions, self._model
        before = versions.old(model.unique_id)
        assert before is not None
        old = Side(before, versions.old_context, run.overrides, {versions.old_ids.get(k, k) for k in chain})
        pair = pair_of(old, Side(model, versions.new_context, run.overrides, chain), versions.old_ids)
        seeds = []
        for job in self._fixtures:
            with suppress(AssayError):
                seeds.append(pair.seed_from(job))
        tests = list(own_tests(versions, model, pair)) if with_tests else []
        started = time.thread_time()
        limit = TimeLimit(max(self._left, self._seconds * _LEAST_SHARE))
        only_adds = self._only_adds and run.is_usual and not chain
        comparison = compare(pair, seeds, tests, limit, only_adds=only_adds, unreached=unreached)
        self._left -= time.thread_time() - started
        if not comparison.could_compare:
            raise Unsupported(comparison.covered.obstacle or "")
        return Found(run, pair, comparison)
