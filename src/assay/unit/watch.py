"""Keeps a project loaded between runs, and runs a test again when something that it read has changed."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field
from importlib import import_module

from assay.core.errors import AssayError
from assay.dbt.layout import find_root
from assay.dbt.options import ProjectOptions
from assay.project.model import Project
from assay.project.named_selectors import default_selection
from assay.project.selection import reach
from assay.reparse.load import load_project
from assay.schema.declared import catalog_path
from assay.schema.schemas import Learnt
from assay.unit.case import Listing
from assay.unit.impact import Snapshot, outdated_reads
from assay.unit.result import Result, Status
from assay.unit.runner import TESTS_WORTH_WORKERS, Runner, by_model
from assay.unit.suite import select_tests
from assay.workspace.disk import FrozenDisk
from assay.workspace.reads import Read, Reads, Recorded, note, recording

_PATCHERS = ("edits", "registering", "properties.patching", "properties.data_tests", "templates.macros")


@dataclass(frozen=True)
class _Verdict:
    test: Listing
    reads: Reads
    has_passed: bool


@dataclass
class _Memory:
    """What still holds of earlier runs."""

    verdicts: dict[str, _Verdict] = field(default_factory=dict)  # by test
    schemas: dict[str, Learnt] = field(default_factory=dict)  # by node
    words: set[str] = field(default_factory=set)  # those that were searched for

    def keep_words(self, reads: Reads) -> None:
        self.words.update(word for what, word in reads if what is Read.WORD)


class _RecordingRunner(Runner):
    def __init__(self, project: Project, memory: _Memory, *, keep_sql: bool) -> None:
        super().__init__(project, keep_sql=keep_sql)
        self.memory = memory

    def run_all(self, tests: Sequence[Listing]) -> Iterator[Result]:
        is_large = len(tests) >= TESTS_WORTH_WORKERS
        done = self.context.spread(self._recorded, by_model(tests), in_workers=is_large)
        for result, reads, schemas in done:
            has_passed = result.status is Status.PASS
            test = copy(result.test)  # which, as in a pickle, lets go of the project
            self.memory.verdicts[test.unique_id] = _Verdict(test, reads, has_passed)
            self.memory.keep_words(reads)
            self.memory.schemas.update(schemas)
            yield result

    def _recorded(self, tests: Sequence[Listing]) -> Iterator[tuple[Result, Reads, dict[str, Learnt]]]:
        for test in tests:
            with recording() as reads:
                note(Read.FILE, test.position.path)
                for parent in test.parents:
                    note(Read.ENTRY, parent)
                result = self.run(test)
            yield result, reads, self.context.facts.take_learnt()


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
        self._last: tuple[Snapshot, _RecordingRunner, Plan] | None = None
        self._broken: set[str] = set()  # the files that were saved while the project did not load

    def plan(self) -> Plan:
        """What to run for the files as they are now. The first time, every test."""
        last, self._last = self._last, None
        try:
            now = self._snapshot()
        except AssayError:
            contents = last[0].contents if last else {}
            self._broken |= {path for path, content in contents.items() if self._content(path) != content}
            self._last = last if self._broken else None
            raise
        broken, self._broken = self._broken, set()
        runner = _RecordingRunner(now.project, _Memory(), keep_sql=self._keep_sql)
        changed, is_wanted = set[str](), None
        choice = default_selection(now.project, *self._choice), self._choice[1]
        if last:
            before, earlier, plan = last
            changed = now.changed_since(before) | broken
            unfinished = [test for test in plan.tests if test.unique_id not in earlier.memory.verdicts]
            dropped = _carry_over(before, earlier, now, runner, changed)
            if dropped is not None and not any(choice):
                models = {test.model for test in (*dropped, *unfinished, *plan.disabled)}
                is_wanted = lambda path, name, model: path in changed or model in models  # noqa: E731
        selection = select_tests(now.project, *choice, is_wanted=is_wanted, with_seeds=True)
        held = runner.memory.verdicts
        tests = [t for t in selection.tests if t.unique_id not in held or held[t.unique_id].test != t]
        if broken and not tests:  # or the error would stay the last word
            return self.plan()
        self._last = now, runner, Plan(runner, tests, selection.disabled, sorted(changed))
        return self._last[2]

    def prepare(self) -> None:
        """Does what can be done before the next save."""
        for memo in self._workspace.memos.values():
            memo.flush()
        # Workers do a large run, and leave this process with no engine and little imported.
        if self._last and len(tests := self._last[2].tests) >= TESTS_WORTH_WORKERS:
            self._last[1].run(tests[0])
        for module in _PATCHERS:
            import_module(f"assay.reparse.{module}")

    def _snapshot(self) -> Snapshot:
        # Frozen, so that a file which is saved during a run still counts as changed at the next.
        self._workspace.beneath = FrozenDisk(self._workspace.root)
        with recording() as reads:
            project = load_project(self._options, self._on_parse, workspace=self._workspace)
        packages = project.packages.values()
        roles = {file.path: file.role for each in packages for file in (*each.files, *each.assay_files)}
        files = (path for what, path in reads if what is Read.FILE)
        paths = {*roles, *files, *filter(None, [catalog_path(project)])}
        return Snapshot(project, {path: self._content(path) for path in paths}, roles)

    def _content(self, path: str) -> bytes | None:
        try:
            return self._workspace.beneath.read_bytes(path)
        except AssayError:
            return None  # the tests that need it say so


def _carry_over(
    before: Snapshot, earlier: _RecordingRunner, now: Snapshot, runner: _RecordingRunner, changed: set[str]
) -> list[Listing] | None:
    """Hands on what still holds, and gives the tests whose verdicts do not. None if nothing holds."""
    stale = outdated_reads(before, now, changed)
    if stale is None or earlier.context.facts.own_types != runner.context.facts.own_types:
        return None
    memory = runner.memory = earlier.memory
    runner.context.take_over(earlier.context)
    memory.schemas.update(earlier.context.facts.take_learnt())
    texts = [each.contents.get(path) or b"" for path in changed for each in (before, now)]
    stale |= {(Read.WORD, word) for word in memory.words if any(word.encode() in text for text in texts)}
    stale |= {(Read.SCHEMA, key) for key in _changed_schemas(runner, stale)}
    # An error may say that a name is missing, or suggest another.
    has_other_names = before.project.nodes.keys() != now.project.nodes.keys()
    dropped = [
        verdict.test
        for verdict in memory.verdicts.values()
        if not stale.isdisjoint(verdict.reads) or (has_other_names and not verdict.has_passed)
    ]
    for test in dropped:
        del memory.verdicts[test.unique_id]
    return dropped


def _changed_schemas(runner: _RecordingRunner, stale: Reads) -> set[str]:
    """Works out again those that rest on a change, and goes on to children only where one differs."""
    project, context, kept = runner.project, runner.context, runner.memory.schemas
    edited = {key for key, (_, reads) in kept.items() if not stale.isdisjoint(reads)}
    differing = {key for key in edited if key not in project.nodes}
    unsure = reach(edited - differing, project.children.__getitem__)
    context.facts.known.update((key, each[0]) for key, each in kept.items() if key not in unsure)
    for key in differing:
        del kept[key]
    waiting = list(edited - differing)
    for key in waiting:
        if key not in differing and context.schemas.of(project.nodes[key]) != kept[key][0]:
            differing.add(key)
            waiting += [child for child in project.children[key] if child in kept]
    kept.update(context.facts.take_learnt())
    context.facts.known.update((key, each[0]) for key, each in kept.items())
    return differing
