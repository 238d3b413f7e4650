"""Runs tests and records which branches of which models their rows reach."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

from assay.adequacy.branches import Branches, branches_of
from assay.adequacy.probes import Prober
from assay.adequacy.source_map import SourceMap
from assay.adequacy.unreachable.promises import promises_to
from assay.adequacy.unreachable.proofs import unreachable_branches
from assay.adequacy.unreachable.rows import Setting
from assay.adequacy.usage import usage_of
from assay.adequacy.words import quoted
from assay.core.errors import AssayError, Unsupported
from assay.engine.base import LIKELIEST, QueryTable
from assay.execution.context import ansi_mode
from assay.execution.given import Unmocked
from assay.project.model import Node, Project
from assay.project.selection import reach
from assay.render.interface import Overrides, Rendered
from assay.render.names import table_name
from assay.render.sandbox import arms_of, dead_arms_of
from assay.sql.dialect import Syntax
from assay.sql.outline.clauses import Query
from assay.sql.outline.elements import Element, spelling
from assay.sql.syntax.parsing import parse
from assay.templating import has_jinja
from assay.templating.tokens import jinja_tags
from assay.unit.attempt import Attempt
from assay.unit.case import Listing
from assay.unit.result import Result, Status
from assay.unit.runner import TESTS_WORTH_WORKERS, Runner, by_model

# A place in the file (or failing that, a description), a kind, and which of that kind a macro wrote there.
Key: TypeAlias = tuple[int | str, str, int]
Progress: TypeAlias = Callable[[Iterable[Any], int, str], Iterable[Any]]
# With the branches reached so far. Two models, or two Jinja arms, may write the same SQL.
_Probers: TypeAlias = dict[tuple[str, frozenset[int], str], tuple[Prober, set[int]]]
WHOLE_MODEL: Key = (0, "model", 0)
_NEVER_BOTH = re.compile(r"(not\s+)?(execute|loop\.\w+)")  # these decide nothing that a test could vary


@dataclass(frozen=True, slots=True)
class Branch:
    line: int
    kind: str
    missing: str  # what no test has, in words
    is_covered: bool = False
    is_measured: bool = True
    is_possible: bool = True  # false if it is proved that no rows which pass the parents' tests reach it
    identity: str = ""  # the same for as long as its line and its CTE are, wherever they move
    name: str = ""  # what users accept it by; only a model's finished coverage has it

    @property
    def message(self) -> str:
        subject = "no test" if self.is_measured else "assay could not tell whether a test"
        return f"{subject} has {self.missing}"


@dataclass(eq=False)
class Reach:
    """What one rendering of a model holds, and how much of it was reached."""

    model: str
    branches: dict[Key, Branch] = field(default_factory=dict)
    rendered: Rendered | None = None
    warm: Sequence[tuple[int, int]] = ()  # the parts of the file that could change this test's result

    def is_warm_at(self, offset: int | None) -> bool:
        return offset is None or any(start <= offset < end for start, end in self.warm)


@dataclass(frozen=True)
class Surveyed:
    result: Result | None  # None for a model that was only rendered
    reaches: Sequence[Reach]
    unreached: Sequence[Reach] = ()  # whole models, of which the test ran only a part or nothing


class Surveyor:
    """With `in_full`, each test is probed for all branches. Otherwise only for those not yet reached."""

    def __init__(self, runner: Runner, models: Collection[Node], *, in_full: bool) -> None:
        self._runner, self._models, self._in_full = runner, dict.fromkeys(models), in_full
        self._proved: dict[tuple[str, str], set[int]] = {}

    def run(self, tests: Sequence[Listing], progress: Progress) -> Iterable[Surveyed]:
        """Each test in order, then each model that may have branches which its tests do not render."""
        tested, read = {key for test in tests for key in test.parents}, self._runner.project.read
        hidden = [
            model for model in self._models if model.unique_id not in tested or "{%" in read(model.path)
        ]
        tasks: list[Node | Sequence[Listing]] = [*by_model(tests), *hidden]
        total = len(tests) + len(hidden)
        in_workers = self._in_full or total >= TESTS_WORTH_WORKERS
        return progress(
            self._runner.context.spread(self._survey, tasks, in_workers=in_workers), total, "Testing"
        )

    def _survey(self, task: Node | Sequence[Listing]) -> Iterator[Surveyed]:
        if isinstance(task, Node):
            yield Surveyed(None, (), list(self._untested(task)))
            return
        probers: _Probers = {}
        for test in task:
            result, attempt = self._runner.attempt(test)
            has_rows = result.status in (Status.PASS, Status.FAIL)
            reaches = [
                self._reach(node, sql, run if has_rows else None, probers)
                for run in (attempt.each_run() if attempt else ())
                for node, sql in self._models_run(run)
                if node in self._models
            ]
            tested = (node for node in self._models if node.unique_id in test.parents)
            is_whole = attempt is not None and attempt.is_of_whole_model
            yield Surveyed(
                result, reaches, [] if is_whole else [r for node in tested for r in self._untested(node)]
            )

    def _models_run(self, attempt: Attempt) -> Iterable[tuple[Node, Rendered]]:
        """Not a parent that only an unused CTE reads, or SQL that the test cuts off or does not render."""
        models, dialect = attempt.models, self._runner.context.engine.dialect
        if not (models and attempt.inputs.running and attempt.rendered and attempt.tables):
            return models.items()
        try:
            read = _tables_read(attempt.rendered.sql, dialect)
            for table in reversed(attempt.tables):  # each stands after those that it reads
                if isinstance(table, QueryTable) and table.name.parts[-1].lower() in read:
                    read |= _tables_read(table.sql, dialect)
        except AssayError:
            return models.items()
        return [
            (node, sql)
            for node, sql in models.items()
            if sql is attempt.subject or table_name(self._runner.project, node).parts[-1].lower() in read
        ]

    def _untested(self, model: Node) -> Iterator[Reach]:
        for is_incremental in (False, True) if model.materialized == "incremental" else (False,):
            try:
                rendered = self._runner.context.schemas.rendered(
                    model, Overrides({"is_incremental": is_incremental})
                )
            except AssayError:
                yield Reach(model.unique_id)
            else:
                yield self._reach(model, rendered, None, {})

    def _reach(
        self,
        model: Node,
        rendered: Rendered,
        attempt: Attempt | None,
        probers: _Probers,
    ) -> Reach:
        source, engine = self._runner.project.read(model.path), self._runner.context.engine
        places = SourceMap(rendered, source)
        try:
            whole = parse(rendered.sql, engine.dialect).outline
        except AssayError:
            unread = Branch(1, "sql", "rows for this SQL", is_measured=False)
            return Reach(model.unique_id, {(0, "sql", 0): unread})
        if self._in_full and attempt is None:  # no rows reach it, and its mutants need only the SQL
            return Reach(model.unique_id, {}, rendered)
        branches = branches_of(whole)
        reached: set[int] = set()
        unmeasured: set[int] = set()
        if attempt:
            key = (model.unique_id, rendered.arms, rendered.sql)
            if key not in probers:
                probers[key] = Prober(whole, branches.probes), set()
            prober, known = probers[key]
            likeliest = replace(LIKELIEST, ansi_mode=ansi_mode(self._runner.project) is not False)
            try:
                reached, unmeasured = prober.run(
                    engine.under(attempt.inputs.session.over(likeliest)),
                    attempt.tables,
                    () if self._in_full else known,
                )
            except AssayError:  # past a limit, which each further probe would reach too
                unmeasured = set(range(1, len(branches.found) + 1))
            known |= reached
        if self._in_full:
            return Reach(
                model.unique_id, {}, rendered, _warm(places, rendered, branches, reached | unmeasured)
            )
        taken = rendered.arms if attempt else frozenset()
        if taken and attempt and rendered is attempt.subject and not attempt.is_of_whole_model:
            taken &= _arms_in_cte(source, whole, places)
        found = dict(jinja_arms(source, taken))
        whole, places = with_running_clock(whole, rendered, source)
        impossible = self._impossible(model, whole, places)
        for place, branch in branches_in(whole, places, source, reached, unmeasured, impossible):
            merge(found, place, branch)
        found[WHOLE_MODEL] = Branch(1, "model", "", is_covered=attempt is not None)
        return Reach(model.unique_id, found)

    def _impossible(self, model: Node, whole: Query, places: SourceMap) -> set[int]:
        if (key := (model.unique_id, whole.sql)) not in self._proved:
            self._proved[key] = impossible_branches(self._runner.project, model, whole, places)
        return self._proved[key]


def with_running_clock(whole: Query, rendered: Rendered, source: str) -> tuple[Query, SourceMap]:
    """A branch that a macro wrote is known by its words, which a test's `now` must not change."""
    if rendered.running:
        other = parse(rendered.running.sql, whole.syntax).outline
        own, theirs = ([branch.kind for branch in branches_of(each).found] for each in (whole, other))
        if own == theirs:
            return other, SourceMap(rendered.running, source)
    return whole, SourceMap(rendered, source)


def keys_of(branches: Branches, places: SourceMap) -> dict[int, Key]:
    """By number, in the order of the SQL."""
    keys: dict[int, Key] = {}
    seen: Counter[tuple[int, str]] = Counter()
    for number, each in sorted(enumerate(branches.found, 1), key=lambda pair: pair[1].offset):
        own, start = places.origin(each.offset)
        seen[start, each.kind] += 1
        place = f"{places.line(each.offset)}: {each.row}" if own is None else own
        keys[number] = place, each.kind, seen[start, each.kind]
    return keys


def branches_in(
    whole: Query,
    places: SourceMap,
    source: str,
    reached: Collection[int] = (),
    unmeasured: Collection[int] = (),
    impossible: Collection[int] = (),
) -> Iterator[tuple[Key, Branch]]:
    branches, lines = branches_of(whole), source.split("\n")
    for number, key in keys_of(branches, places).items():
        each = branches.found[number - 1]
        line = places.line(each.offset)
        identity = spelling(f"{whole.cte_at(each.offset)}:{lines[line - 1]}")
        flags = number in reached, number not in unmeasured, number not in impossible
        yield key, Branch(line, each.kind, each.row, *flags, identity)


def impossible_branches(project: Project, model: Node, whole: Query, places: SourceMap) -> set[int]:
    """The numbers of those that no possible rows reach."""
    return unreachable_branches(whole, branches_of(whole), setting_of(project, model, places))


def setting_of(project: Project, model: Node, places: SourceMap) -> Setting:
    def is_fixed(literal: Element) -> bool:
        own = places.own_range(literal.start, literal.end)
        return own is not None and not has_jinja(project.read(model.path)[own[0] : own[1]])

    return Setting(promises_to(project, model), is_fixed)


def _tables_read(sql: str, syntax: Syntax) -> set[str]:
    parsed = parse(sql, syntax)
    if parsed.tree is None:
        raise Unsupported("The SQL could not be read.")
    return usage_of(parsed.outline).tables_read()


def _warm(
    places: SourceMap, rendered: Rendered, branches: Branches, reached: set[int]
) -> list[tuple[int, int]]:
    """The file's text outside the regions that no row reaches."""
    cold = sorted(
        (phrase[0].start, phrase[-1].end)
        for phrase, numbers in branches.regions
        if reached.isdisjoint(numbers)
    )
    warm: list[tuple[int, int]] = []
    start = 0
    for end, resume in [*cold, (len(rendered.sql), 0)]:
        if start < end:
            warm += places.own_stretches(start, end)
        start = max(start, resume)
    return warm


def merge(branches: dict[Key, Branch], key: Key, branch: Branch) -> None:
    """A branch is covered if any test reaches any of a loop's copies."""
    if (old := branches.get(key)) is None:
        branches[key] = branch
    else:
        is_covered = old.is_covered or branch.is_covered
        branches[key] = replace(
            old,
            is_covered=is_covered,
            is_measured=old.is_measured and branch.is_measured,
            is_possible=old.is_possible or branch.is_possible,
        )


def jinja_arms(source: str, taken: Collection[int]) -> Iterator[tuple[Key, Branch]]:
    tests: dict[int, list[str]] = {}
    for tag in jinja_tags(source, up_to="{%"):
        if tag.keyword in ("if", "elif") and tag.tokens[1:]:
            line = source.count("\n", 0, tag.start) + 1
            tests.setdefault(line, []).append(source[tag.tokens[1].start : tag.tokens[-1].end])
    dead = dead_arms_of(source) if tests else set()
    for number, arm in enumerate(arms_of(source) if tests else ()):
        on_line = tests.get(arm.test_line, [])
        if not on_line or not all(map(_NEVER_BOTH.fullmatch, on_line)):
            test = quoted(on_line[0]) if len(on_line) == 1 else "this `if`"
            missing = f"a run in which {test} is {'true' if arm.is_true else 'false'}"
            flags = number in taken, True, number not in dead
            yield (number, "jinja", 0), Branch(arm.line, "jinja", missing, *flags, spelling(missing))


def _arms_in_cte(source: str, cut: Query, places: SourceMap) -> set[int]:
    """A test of one CTE renders the whole file, but runs neither what follows nor what it does not read."""
    last = places.line(cut.ctes[-1].phrase[-1].end - 1)
    unread = [
        (places.line(phrase[0].start), places.line(phrase[-1].end - 1))
        for phrase in usage_of(cut).unused_ctes
    ]
    return {
        number
        for number, arm in enumerate(arms_of(source))
        if arm.test_line < last and not any(start <= arm.test_line <= end for start, end in unread)
    }


def tests_that_may_run(project: Project, tests: Sequence[Listing], models: Collection[Node]) -> list[Listing]:
    """A model's own tests, and those of its descendants that may leave it unmocked."""
    chosen = {model.unique_id for model in models}
    below = reach(chosen, project.children.__getitem__)
    has_ephemeral = any(model.materialized == "ephemeral" for model in models)

    def may_run(test: Listing) -> bool:
        try:
            return has_ephemeral or test.load().unmocked in (Unmocked.RUN, Unmocked.RUN_ON_NOTHING)
        except AssayError:
            return False

    return [
        t for t in tests if chosen.intersection(t.parents) or (below.intersection(t.parents) and may_run(t))
    ]


def models_of(project: Project, keys: Collection[str]) -> list[Node]:
    """Those that have SQL of their own."""
    nodes = (node for key, node in project.nodes.items() if key in keys)
    return [n for n in nodes if n.resource_type in ("model", "snapshot") and n.path.endswith(".sql")]
