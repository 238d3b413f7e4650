"""Keeps a project loaded between runs, and runs a test again when something that it read has changed."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import PurePosixPath

from assay.core.errors import AssayError
from assay.dbt.layout import find_root
from assay.dbt.options import ProjectOptions
from assay.project.model import Project
from assay.reparse.load import load_project
from assay.schema.declared import catalog_path
from assay.unit.case import Listing
from assay.unit.result import Result
from assay.unit.runner import TESTS_WORTH_WORKERS, Runner, by_model
from assay.unit.suite import select_tests
from assay.workspace.disk import FrozenDisk
from assay.workspace.reads import Read, Reads, Recorded, note, recording

# These reach a test only through what it reads. Any other file, such as a macro's, may affect every test.
_TRACKED_ROLES = ("model", "seed", "snapshot", "analysis", "test", "fixture", "assay test")


class _RecordingRunner(Runner):
    def __init__(self, project: Project, reads: dict[str, Reads], *, keep_sql: bool) -> None:
        super().__init__(project, keep_sql=keep_sql)
        self._reads = reads

    def run_all(self, tests: Sequence[Listing]) -> Iterator[Result]:
        is_large = len(tests) >= TESTS_WORTH_WORKERS
        for result, reads in self.context.spread(self._recorded, by_model(tests), in_workers=is_large):
            self._reads[result.test.unique_id] = reads
            yield result

    def _recorded(self, tests: Sequence[Listing]) -> Iterator[tuple[Result, Reads]]:
        for test in tests:
            with recording() as reads:
                note(Read.FILE, test.position.path)
                for parent in test.parents:
                    note(Read.NODE, parent)
                result = self.run(test)
            yield result, reads


@dataclass(frozen=True)
class _Snapshot:
    project: Project
    contents: Mapping[str, bytes | None]  # by path; None for a file that cannot be read
    roles: Mapping[str, str]  # by path


@dataclass(frozen=True)
class Plan:
    runner: Runner
    tests: Sequence[Listing]
    disabled: Sequence[Listing]
    changed: Sequence[str]  # the files that differ from the last time


class Watcher:
    def __init__(
        self,
        options: ProjectOptions,
        select: Sequence[str] = (),
        exclude: Sequence[str] = (),
        *,
        keep_sql: bool = False,
        on_parse: Callable[[], None] = lambda: None,
    ) -> None:
        self._options, self._choice = options, (select, exclude)
        self._keep_sql, self._on_parse = keep_sql, on_parse
        self._workspace = Recorded(FrozenDisk(find_root(options.project_dir)))
        self._reads: dict[str, Reads] = {}  # by test, while its last verdict holds
        self._last: tuple[_Snapshot, Runner] | None = None

    def plan(self) -> Plan:
        """What to run for the files as they are now. The first time, and after an error, every test."""
        last, self._last = self._last, None
        now = self._snapshot()
        selection = select_tests(now.project, *self._choice)
        before, runner = last or (now, None)
        paths = before.contents.keys() | now.contents.keys()
        changed = {path for path in paths if before.contents.get(path) != now.contents.get(path)}
        is_local = last is not None and _is_local(changed, before, now)
        if runner is None or not is_local or before.project.parse_key != now.project.parse_key:
            runner = _RecordingRunner(now.project, self._reads, keep_sql=self._keep_sql)
        if not is_local:
            self._reads.clear()
        elif changed:
            self._forget(changed, before, now, runner)
        self._last = now, runner
        tests = [test for test in selection.tests if test.unique_id not in self._reads]
        return Plan(runner, tests, selection.disabled, sorted(changed))

    def _snapshot(self) -> _Snapshot:
        # Frozen, so that a file which is saved during a run still counts as changed at the next.
        self._workspace.beneath = FrozenDisk(self._workspace.root)
        with recording() as reads:
            project = load_project(self._options, self._on_parse, workspace=self._workspace)
        packages = project.packages.values()
        roles = {file.path: file.role for each in packages for file in (*each.files, *each.assay_files)}
        paths = {*roles, *(path for _, path in reads), *filter(None, [catalog_path(project)])}
        return _Snapshot(project, {path: self._content(path) for path in paths}, roles)

    def _content(self, path: str) -> bytes | None:
        try:
            return self._workspace.read_bytes(path)
        except AssayError:
            return None  # the tests that need it say so

    def _forget(self, changed: set[str], before: _Snapshot, now: _Snapshot, runner: Runner) -> None:
        """Drops the verdicts that rest on what has changed."""
        nodes, schemas = now.project.nodes, runner.context.schemas
        edited = {key for key, node in nodes.items() if node.path in changed}
        stale = {(Read.FILE, path) for path in changed}
        stale |= {(Read.FIXTURE, PurePosixPath(path).stem) for path in before.roles.keys() ^ now.roles.keys()}
        if before.project.parse_key != now.project.parse_key:
            stale |= {(Read.NODE, key) for key in edited}
        runner.context.renderer.forget_files()
        unsure = schemas.forget(edited)
        current = cache(lambda key: hash(schemas.of(nodes[key])))
        for test, reads in list(self._reads.items()):
            asked = ((key, answer) for (what, key), answer in reads.items() if what is Read.SCHEMA)
            if not stale.isdisjoint(reads) or any(
                key in unsure and current(key) != was for key, was in asked
            ):
                del self._reads[test]


def _is_local(changed: set[str], before: _Snapshot, now: _Snapshot) -> bool:
    """Whether the change can affect only the tests that read those files, or the nodes in them."""
    old, new, roles = before.project, now.project, {**before.roles, **now.roles}
    if (old.target, old.nodes.keys()) != (new.target, new.nodes.keys()):
        return False
    if any(roles.get(path) not in _TRACKED_ROLES for path in changed):
        return False
    # A node's SQL configures that node alone, but YAML may describe any.
    return old.parse_key == new.parse_key or changed <= {
        node.path for node in new.nodes.values() if node.path.endswith(".sql")
    }
