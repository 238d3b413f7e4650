"""Finds the tests that a model lacks, in each of its renderings."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from assay.adequacy.coverage import named_branches
from assay.adequacy.examples.failures import failures_in
from assay.adequacy.examples.findings import Findings, Found, Known, Raised
from assay.adequacy.examples.rendering import Checked, RenderingSearch
from assay.adequacy.examples.targets import Name
from assay.adequacy.hopeless import hopeless_among
from assay.adequacy.mutants import Mutant, mutants_of
from assay.adequacy.source_map import SourceMap
from assay.adequacy.survey import (
    WHOLE_MODEL,
    Branch,
    Key,
    branches_in,
    impossible_branches,
    jinja_arms,
    merge,
)
from assay.core.errors import AssayError
from assay.execution.context import RunContext
from assay.project.model import Node, Project
from assay.synthesis.limit import TimeLimit
from assay.synthesis.renderings import subjects_of
from assay.synthesis.results import with_values
from assay.synthesis.spines import with_short_spines
from assay.synthesis.subject import Subject

SECONDS = 120  # for one model


def examples_for(model: Node, context: RunContext, known: Known, seconds: float = SECONDS) -> Findings:
    if known.problem:
        return Findings(model, problem=known.problem)
    try:
        subjects = with_short_spines(subjects_of(model, context), context)
    except AssayError as error:
        return Findings(model, problem=error)
    limit, project = TimeLimit(seconds), context.project  # the parents' schemas are not this model's cost
    source = project.read(model.path)
    branches = _branches(project, model, subjects)
    mutants = mutants_of(model, source, [each.rendered for each in subjects], context.engine.dialect)
    mutants = [each for each in mutants if each.name not in project.settings.accepted_mutants]
    ledger = _Ledger(branches, mutants, known)
    raised: dict[object, Raised] = {}
    searches: dict[Subject, RenderingSearch] = {}  # a later round reuses what they have built and run
    problem, refusal, opening = None, None, 0.0
    for subject, sought in _in_rounds(subjects, ledger, limit):
        if ledger.found and not limit.has_time_for(0 if subject in searches else 2 * opening):
            continue
        left = limit.left()
        arms = [key for key, arm in jinja_arms(source, subject.rendered.arms) if arm.is_covered]
        try:
            search = searches.get(subject) or RenderingSearch(subject, context, mutants, limit)
        except AssayError as error:
            problem = problem or error
            continue
        searches[subject], opening = search, max(opening, left - limit.left())
        sought |= search.draft(ledger.is_open, sought)
        before = len(ledger.found)
        for checked in search.checked():
            ledger.enter(subject, checked, [WHOLE_MODEL, *arms])
        is_untested = not (ledger.found or known.branches or ledger.is_done)  # `plain` says why, if it fails
        needs_plain = is_untested or any(map(ledger.is_open, [WHOLE_MODEL, *arms]))
        if needs_plain and (plain := search.plain(search.unchecked(ledger.columns))):
            ledger.enter(subject, plain, [WHOLE_MODEL, *arms])
        ledger.leave_out(search.mutant_judge.unviable)
        problem = problem or (search.problem if len(ledger.found) == before else None)
        refusal = refusal or search.refusal
    for subject, search in searches.items():
        is_wanted = ledger.found and not (known.branches or subject.is_timed or limit.is_over())
        about = search.unchecked(ledger.columns) if is_wanted else ()
        if about and (plain := search.plain(about, is_brief=True)):
            ledger.enter(subject, plain, [], is_for_columns=True)
        for each in () if limit.is_over() or subject.is_timed else failures_in(search.search, context):
            raised.setdefault((each.error.position, each.error.message), each)
    problem = problem or (None if ledger.found or ledger.is_done else refusal)
    findings = ledger.counted(Findings(model, ledger.found, list(raised.values()), problem=problem))
    renderings = [each.rendered for each in subjects if each.query.parsed.tree]
    missed = takewhile(lambda _: limit.left() > 0, findings.missed)
    return replace(
        findings,
        hopeless=hopeless_among(missed, project, model, renderings, context.engine.dialect),
        is_cut_short=limit.was_hit,
        seconds_left=limit.left(),
        seconds_a_test=limit.spent / max(len(ledger.found), 1),
    )


def _in_rounds(
    subjects: Sequence[Subject], ledger: _Ledger, limit: TimeLimit
) -> Iterator[tuple[Subject, set[Name]]]:
    """Each with what its like have sought in this round. dbt cannot run a timed test, so those come last.

    With fewer targets the search may find more, which must not be left for the user's next run.
    """
    # A test's `now` does not reach every clock of a template.
    timed = [replace(each, is_timed=True) for each in subjects if each.can_stop_clock and not each.by_clock]
    while True:
        before, sought = len(ledger.found), defaultdict[bool, set[Name]](set)
        for number, subject in enumerate([*subjects, *timed], 1):
            limit.keep_back_for(len(subjects) + len(timed) - number)
            if not (subject.is_timed and ledger.is_done):
                yield subject, sought[subject.is_timed]
        if len(ledger.found) == before or ledger.is_done or limit.is_late():
            return


def _branches(project: Project, model: Node, subjects: Sequence[Subject]) -> dict[Key, Branch]:
    """Those that coverage counts."""
    source, found = project.read(model.path), dict[Key, Branch]()
    for subject in (each for each in subjects if each.query.parsed.tree):
        whole, places = subject.query.outline, SourceMap(subject.rendered, source)
        impossible = impossible_branches(project, model, whole, places)
        for key, branch in (
            *jinja_arms(source, ()),
            *branches_in(whole, places, source, impossible=impossible),
        ):
            merge(found, key, branch)
    named, accepted = named_branches(model, found), project.settings.accepted_branches
    counted = {key: each for key, each in named.items() if each.is_possible and each.name not in accepted}
    return counted or {WHOLE_MODEL: Branch(1, "model", "a run of this model")}


class _Ledger:
    """What is still to be met, and the tests that have met the rest."""

    def __init__(self, branches: dict[Key, Branch], mutants: Sequence[Mutant], known: Known) -> None:
        self._branch_count, self._mutant_count = len(branches), len(mutants)
        self._branches: dict[Name, Branch] = {k: b for k, b in branches.items() if k not in known.branches}
        self._mutants: dict[Name, Mutant] = {m.name: m for m in mutants if m.name not in known.mutants}
        self.found: list[Found] = []

    @property
    def is_done(self) -> bool:
        return not self._branches and not self._mutants

    @property
    def columns(self) -> set[str]:
        """Those in which a test expects a value."""
        return set().union(*(with_values(each.result) for each in self.found))

    def is_open(self, name: Name) -> bool:
        return name in self._branches or name in self._mutants

    def enter(
        self, subject: Subject, test: Checked, also: Sequence[Name], *, is_for_columns: bool = False
    ) -> None:
        """Unless it adds nothing."""
        branches = [self._branches.pop(name) for name in (*test.met, *also) if name in self._branches]
        mutants = [self._mutants.pop(name) for name in test.met if name in self._mutants]
        if branches or mutants or (is_for_columns and with_values(test.expected) - self.columns):
            self.found.append(
                Found(
                    subject,
                    test.example,
                    test.expected,
                    test.words,
                    test.about,
                    branches,
                    mutants,
                    test.cases,
                )
            )

    def leave_out(self, unviable: set[Name]) -> None:
        for name in unviable.intersection(self._mutants):
            del self._mutants[name]
            self._mutant_count -= 1

    def counted(self, findings: Findings) -> Findings:
        return replace(
            findings,
            branches=self._branch_count,
            mutants=self._mutant_count,
            unreached=list(self._branches.values()),
            missed=list(self._mutants.values()),
        )
