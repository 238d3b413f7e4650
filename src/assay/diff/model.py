"""Compares the two versions of one model."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property

from assay.adequacy.survey import tests_that_may_run
from assay.core.english import listed
from assay.core.errors import AssayError, Position, own_fault
from assay.diff.chains import Chains
from assay.diff.examples import breaches_of, example_of, recorded_of
from assay.diff.result import ModelDiff, Problem, Status
from assay.diff.runs import Run, Runs
from assay.diff.search import Search, Searched
from assay.diff.tests import ModelTests
from assay.diff.unseen import Unseen
from assay.diff.versions import Versions, text_of
from assay.dry_run.baseline import keys_of
from assay.dry_run.outcome import Outcome
from assay.dry_run.run import DryRun
from assay.edit.baseline import Key
from assay.lineage.changes import Change, ColumnChanges, column_changes
from assay.lineage.graph import ColumnGraph
from assay.project.model import Node, Project
from assay.render.names import table_name
from assay.synthesis.apart.compare import NO_ROWS
from assay.synthesis.switches import vars_in
from assay.unit.case import Listing
from assay.unit.suite import list_tests

_SAME_ROWS = "assay gave both the same rows."


class Comparer:
    """`accepted` is the baseline of `dry-run`."""

    def __init__(
        self, versions: Versions, unseen: Unseen, accepted: Counter[Key], seconds: float, *, records: bool
    ) -> None:
        self._versions, self._unseen, self._accepted = versions, unseen, accepted
        self._seconds, self._records = seconds, records
        self.suspects: Collection[str] = ()  # the models whose own SQL may differ
        self._chains = Chains(versions, cache(self._is_edited))
        self._old_graph = ColumnGraph(versions.old_context, versions.renamed)
        self._new_graph = ColumnGraph(versions.new_context)
        self._dry_run = cache(DryRun)
        self.runs = cache(self._runs)
        self._rendered = cache(lambda key: self.runs(key).rendered())

    def compare(self, key: str) -> ModelDiff | None:
        """None if nothing about it has changed."""
        _ = (
            self._versions.new_context.schemas
        )  # bad settings stop the run here, instead of failing each model
        old, new = self._versions.old(key), self._versions.new(key)
        node = self._versions.node(key)
        renamed = old.label if old and new and old.label != new.label else None
        diff = ModelDiff(key, node.label, Position(node.path), Status.UNSUPPORTED, renamed)
        try:
            if new is None:
                return replace(diff, status=Status.REMOVED)
            if old is None:
                return self._if_broken(diff, None, new) or replace(diff, status=Status.ADDED)
            return self._compare(replace(diff, position=self._first_change(old, new)), old, new)
        except Exception as error:  # not even a fault of ours may stop the other models
            message = own_fault(error, "model")
            return replace(diff, problems=[Problem(diff.position, message)])

    def _compare(self, diff: ModelDiff, old: Node, new: Node) -> ModelDiff | None:
        if broken := self._if_broken(diff, old, new):
            return broken
        unseen = self._unseen.reasons(old, new)
        is_touched = bool(self.runs(diff.key).is_edited or diff.renamed_from or unseen)
        try:
            runs: Sequence[Run] = self._rendered(diff.key)
        except AssayError as error:
            return self._failed(diff, old, error) if is_touched or diff.key in self.suspects else None
        if (old.materialized == "incremental") == (
            new.materialized == "incremental"
        ):  # or that is the reason
            unseen += self.runs(diff.key).unrendered(runs)
        differing = runs if self._chains.inlined(diff.key) else [run for run in runs if run.differs]
        differing = [run for at, run in enumerate(differing) if all(run.sql != e.sql for e in differing[:at])]
        if differing:
            diff = self._searched(diff, old, new, differing)
        elif is_touched or unseen or any(run.sql[0] != run.sql[1] for run in runs):
            diff = replace(diff, status=Status.SAME)
        else:
            return None
        if not unseen or diff.example:
            return replace(diff, notes=[*diff.notes, *unseen])
        problems = [*diff.problems, *(Problem(diff.position, each) for each in unseen)]
        return replace(diff, status=Status.UNSUPPORTED, problems=problems)

    def _searched(self, diff: ModelDiff, old: Node, new: Node, runs: Sequence[Run]) -> ModelDiff:
        versions = self._versions
        diff = replace(diff, changes=self._changes(old, new))
        own = tests_that_may_run(versions.now, self._tests, [new])
        usable = [t for t in own if diff.key in t.parents or set(t.parents).isdisjoint(self.suspects)]
        tests = ModelTests(versions, new, usable)
        kinds = {each.change for each in diff.changes.columns}
        only_adds = kinds == {Change.ADDED} and not diff.changes.rows
        search = Search(versions, self._chains, new, list(tests.jobs()), self._seconds, only_adds)
        searched = search.best(runs, may_end_a_move=self._may_end_a_move(diff.key))
        through = {key: versions.node(key).label for key in sorted(searched.chain)}
        notes = [*self._notes(old, searched), *self._dates_behind(diff.key, searched)]
        diff = replace(diff, through=through, notes=notes)
        if found := searched.found:
            added = [each.name for each in diff.changes.columns if each.change is Change.ADDED]
            telling = dict(tests.telling(added))
            return replace(
                diff,
                status=Status.CHANGED,
                example=example_of(found),
                differing=found.comparison.differing,
                breaches=list(breaches_of(found)),
                tested_by=list(telling),
                failing=[name for name, passes in telling.items() if not passes],
                recorded=recorded_of(found, searched.chain, versions, tests)
                if self._records and not telling
                else None,
            )
        lost = {each.name for each in diff.changes.columns if each.change is Change.REMOVED}
        if lost and lost >= {each.name.lower() for each in versions.old_context.schemas.of(old).columns}:
            return replace(diff, status=Status.CHANGED)  # no column is left to compare
        if not searched.is_clean:
            return self._failed(diff, old, min(searched.failed, key=lambda each: not each[0].is_usual)[1])
        uncompared = {name for each in searched.covered for name in each.uncompared}
        computed = (each.name for each in diff.changes.columns if each.change is Change.COMPUTED)
        if unknown := sorted(uncompared if diff.changes.unread else uncompared.intersection(computed)):
            message = f"The SQL of {listed(unknown)} has changed, and its values cannot be known offline."
            return replace(diff, status=Status.UNSUPPORTED, problems=[Problem(diff.position, message)])
        status = Status.EXTENDED if Change.ADDED in kinds else Status.NO_DIFFERENCE_FOUND
        is_reshaped = kinds & {Change.REMOVED, Change.RETYPED}
        return replace(diff, status=Status.CHANGED if is_reshaped else status, covered=searched.covered)

    def _notes(self, old: Node, searched: Searched) -> Iterator[str]:
        versions = self._versions
        for run, error in searched.failed if searched.is_clean else ():
            yield f"It was not compared {run.words}: {error.message}"
        for source in (versions.before.nodes[key] for key in old.parents if key.startswith("source.")):
            today = versions.new(versions.key(source.unique_id))
            was, now = table_name(versions.before, source), today and table_name(versions.now, today)
            if now and was != now:
                yield f"It reads {'.'.join(now.parts)} in place of {'.'.join(was.parts)}. {_SAME_ROWS}"

    def _dates_behind(self, key: str, searched: Searched) -> Iterator[str]:
        """A date var often has a dummy default, which a scheduler replaces. That may explain the result."""
        runs = self.runs(key)
        was, now = (set(vars_in(text)) for text in runs.texts)
        gave_no_rows = any(error.message == NO_ROWS for _, error in searched.failed)
        names = was ^ now if searched.found else was | now if gave_no_rows and not searched.is_clean else ()
        if dates := [f"{name} as {value}" for name, value in runs.dates(sorted(names))]:
            yield f"The SQL ran with {listed(dates)}. If your runs use other dates, pass them with --vars."

    def _may_end_a_move(self, key: str) -> bool:
        """Whether it has a changed parent that only changed models read."""
        parents = filter(self.suspects.__contains__, self._versions.old_parents(key))
        return any(set(self._versions.old_children(each)) <= set(self.suspects) for each in parents)

    def _failed(self, diff: ModelDiff, old: Node, error: AssayError) -> ModelDiff:
        before, now = self._versions.before, self._versions.now
        outcome = self._bound(now, now.nodes[diff.key])
        faults = [each for each in self._bound(before, old).problems if each.is_error and each.about == "sql"]
        if faults and not outcome.problems:
            note = (
                "It is fixed. The old SQL had an error, so there are no old rows to compare: "
                f"{faults[0].message}"
            )
            return replace(diff, status=Status.CHANGED, notes=[*diff.notes, note])
        problems = [Problem(error.position or diff.position, error.message)]
        is_accepted = self._is_accepted(outcome) and any(each.about == "sql" for each in outcome.problems)
        return replace(diff, status=Status.UNSUPPORTED, problems=problems, in_baseline=is_accepted)

    def _if_broken(self, diff: ModelDiff, old: Node | None, new: Node) -> ModelDiff | None:
        outcome = self._bound(self._versions.now, new)
        if not (errors := _errors(outcome)) or self._is_accepted(outcome):
            return None
        if old is None:
            return replace(diff, status=Status.BROKEN, problems=errors)
        earlier = {each.message for each in _errors(self._bound(self._versions.before, old))}
        if fresh := [each for each in errors if each.message not in earlier]:
            return replace(diff, status=Status.BROKEN, problems=fresh)
        return None  # it is not this change that broke it

    def _is_accepted(self, outcome: Outcome) -> bool:
        return bool(outcome.problems) and not Counter(keys_of([outcome])) - self._accepted

    def _bound(self, project: Project, node: Node) -> Outcome:
        """Its SQL and configs. A model still builds if its YAML lists a column that is gone."""
        outcome = self._dry_run(project).check(node)
        return replace(outcome, problems=[each for each in outcome.problems if each.about != "docs"])

    def _changes(self, old: Node, new: Node) -> ColumnChanges:
        return column_changes(self._old_graph, old, self._new_graph, new)

    def _first_change(self, old: Node, new: Node) -> Position:
        was, now = (
            text_of(self._versions.before, old).split("\n"),
            text_of(self._versions.now, new).split("\n"),
        )
        differing = (line for line, (a, b) in enumerate(zip(was, now, strict=False), 1) if a != b)
        return Position(new.path, next(differing, None))

    def _runs(self, key: str) -> Runs:
        old = self._versions.old(key)
        assert old is not None
        return Runs(self._versions, self._unseen, old, self._versions.now.nodes[key])

    def _is_edited(self, key: str) -> bool:
        if not (self._versions.old(key) and self._versions.new(key)):
            return True
        try:
            return key in self.suspects and any(run.differs for run in self._rendered(key))
        except AssayError:
            return True

    @cached_property
    def _tests(self) -> list[Listing]:
        return list_tests(self._versions.now)


def _errors(outcome: Outcome) -> list[Problem]:
    return [Problem(each.position, each.message) for each in outcome.problems if each.is_error]
