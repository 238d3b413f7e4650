"""Finds the models that a branch changed, and compares each."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

from assay.adequacy.survey import Progress
from assay.changes.branch import Branch
from assay.changes.names import ChangedNames
from assay.diff.chains import DEPTH, with_parents_tests, without_moves
from assay.diff.model import Comparer
from assay.diff.result import ModelDiff, Status
from assay.diff.unseen import Unseen
from assay.diff.versions import Versions, has_sql, text_of
from assay.dry_run.baseline import stable_message
from assay.edit.baseline import DIFF_PREFIX, Key, read_baseline
from assay.project.model import Project
from assay.project.selection import reach
from assay.render.names import table_name

_TABLES = ("seed", "source")


class Diff:
    def __init__(self, branch: Branch, seconds: float, *, records: bool = False) -> None:
        """With `records`, each example that no test covers is made into one."""
        self._branch = branch
        before = branch.before if branch.had_project else replace(branch.now, nodes={})
        self.versions = versions = Versions(before, branch.now)
        self._unseen = Unseen(versions, branch)
        accepted = read_baseline(branch.now.workspace, "dry-run")
        self._comparer = Comparer(versions, self._unseen, accepted, seconds, records=records)

    def compare(self, is_wanted: Callable[[str], bool], progress: Progress) -> list[ModelDiff]:
        """The most urgent first, and then by path."""
        versions, comparer = self.versions, self._comparer
        comparer.suspects = suspects = self._suspects()
        # A model that is not selected can still break a selected one, or be the end of its chain.
        wanted = set(filter(is_wanted, {*versions.now.nodes, *suspects}))
        needed = wanted | reach(wanted & suspects, versions.old_children, str(DEPTH))
        starts = sorted((suspects | self._edited_tables()) & (needed | reach(wanted, versions.new_parents)))

        def first(key: str) -> tuple[ModelDiff | None, set[str]]:
            is_compared = key in suspects and key in needed
            return comparer.compare(key) if is_compared else None, self._reshaped_readers(key)

        done = list(progress(versions.spread(first, starts), len(starts), "Comparing"))
        readers = sorted({key for _, keys in done for key in keys if key in wanted} - suspects)
        later = progress(versions.spread(comparer.compare, readers), len(readers), "Checking readers")
        diffs = {each.key: each for each in (*(diff for diff, _ in done), *later) if each}
        found = (
            with_parents_tests(each, diffs, each.example is None or comparer.runs(each.key).is_edited)
            for each in without_moves(diffs, versions)
            if each.key in wanted
        )
        return sorted(found, key=lambda each: (list(Status).index(each.status), each.position.path))

    def _suspects(self) -> set[str]:
        """The models whose SQL may differ. Of the others, only those that `Branch` names are rendered."""
        versions = self.versions
        edited = {versions.key(key) for key in self._branch.edited if not self._describes_the_project(key)}
        readers = {child for key in self._edited_tables() for child in versions.children(key)}
        # Both versions are read with today's packages, and a materialization changes no query.
        own = {*map(versions.key, self._branch.rewritten), *readers}
        with_sql = (key for key in edited | readers if has_sql(versions.node(key)))
        found = {key for key in with_sql if self._may_differ(key, is_edited=key in own)}
        is_ephemeral = {key for key, node in versions.now.nodes.items() if node.materialized == "ephemeral"}
        return reach(found, lambda key: versions.children(key) if key in is_ephemeral else [])

    def _describes_the_project(self, key: str) -> bool:
        """A package's model that reads `graph` and no source has other rows after any edit, by design."""
        versions = self.versions
        old, new = versions.old(key), versions.new(key)
        if not (old and new and has_sql(new)) or new.package == versions.now.name or old.entry != new.entry:
            return False
        if new.path in self._branch.files or any(
            each.startswith("source.") for each in reach([key], versions.new_parents)
        ):
            return False
        text = text_of(versions.now, new)
        return self._branch.names.reached_by(text) and not self._code_names.reached_by(text)

    @cached_property
    def _code_names(self) -> ChangedNames:
        return ChangedNames(self.versions.before, self.versions.now, graph_differs=False)

    def _may_differ(self, key: str, *, is_edited: bool) -> bool:
        old, new = self.versions.old(key), self.versions.new(key)
        if old is None or new is None or old.label != new.label or self._unseen.reasons(old, new):
            return True
        return is_edited and not self._comparer.runs(key).are_plainly_alike()

    def _edited_tables(self) -> set[str]:
        """The seeds and sources whose place, columns or rows may differ."""
        versions = self.versions

        def differs(key: str) -> bool:
            old, new = versions.old(key), versions.now.nodes[key]
            return old is not None and (
                (new.resource_type == "seed" and new.path in self._branch.files)
                or table_name(versions.before, old) != table_name(versions.now, new)
                or _columns(old.entry) != _columns(new.entry)
            )

        tables = (
            key for key in self._branch.edited if (n := versions.new(key)) and n.resource_type in _TABLES
        )
        return set(filter(differs, tables))

    def _reshaped_readers(self, start: str) -> set[str]:
        """The models that read one whose columns or types have changed, as far down as that goes."""
        versions = self.versions

        def readers(key: str) -> list[str]:
            old, new = versions.old(key), versions.new(key)
            if not (old and new and (children := versions.children(key))):
                return []
            is_same = versions.old_context.schemas.of(old) == versions.new_context.schemas.of(new)
            return [] if is_same else children

        return reach([start], readers) - {start}


def _columns(entry: Mapping[str, Any]) -> object:
    declared = {name: column.get("data_type") for name, column in (entry.get("columns") or {}).items()}
    return declared, (entry.get("config") or {}).get("column_types")


def baseline_keys(diffs: Iterable[ModelDiff]) -> Iterator[Key]:
    for diff in (each for each in diffs if each.status is Status.UNSUPPORTED):
        for problem in diff.problems:
            yield diff.position.path, DIFF_PREFIX + diff.status.value, stable_message(problem.message)


def with_baseline(diffs: Collection[ModelDiff], project: Project) -> list[ModelDiff]:
    accepted = read_baseline(project.workspace, "diff")
    return [
        replace(each, in_baseline=True)
        if each.status is Status.UNSUPPORTED and accepted.keys() >= set(baseline_keys([each]))
        else each
        for each in diffs
    ]
