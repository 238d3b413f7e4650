"""Finds the tests of one rendering of a model, and checks each as it will be written."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import takewhile
from time import thread_time
from timeit import repeat

from assay.adequacy.examples.agenda import Agenda
from assay.adequacy.examples.branch_judge import BranchJudge
from assay.adequacy.examples.drafts import MOST_EXPECTED, Draft, Drafter
from assay.adequacy.examples.finishing import finish
from assay.adequacy.examples.mutant_judge import MutantJudge
from assay.adequacy.examples.packing import packed
from assay.adequacy.examples.sweep import MOST_SHOWN, Sweeper
from assay.adequacy.examples.switchboard import Switchboard
from assay.adequacy.examples.targets import Judge, Name, Target
from assay.adequacy.mutants import Mutant
from assay.core.errors import AssayError
from assay.engine.base import ResultSet, RowsTable
from assay.engine.translated import TranslatingEngine
from assay.execution.context import RunContext
from assay.execution.inputs import Inputs
from assay.execution.job import Job
from assay.execution.run import inputs_for
from assay.synthesis.columns import columns_behind, inputs_of
from assay.synthesis.limit import TimeLimit
from assay.synthesis.results import bag_of, computed, names_of, with_values
from assay.synthesis.search import Effort, Search
from assay.synthesis.shrink import with_fewer_columns
from assay.synthesis.space.believable import identifies
from assay.synthesis.space.example import Example
from assay.synthesis.stable import Written, as_written, is_sure, sure_among
from assay.synthesis.subject import CLOCKS, Subject
from assay.synthesis.trials import Trial

_MOST_PLAIN_COLUMNS = 8
_USUAL_MOST_TESTS = 20  # once drafts are packed
_A_GLANCE = Effort(3, 0)
_MUCH_WORK = 100_000  # targets times characters of SQL
_MANY_BRANCHES = 100  # to probe them all costs more than to run a mutant
_RUNS_A_TEST = 100  # of a kept plan, which cost as much as to check and write one
_FEW_UNMET = 8  # mutants, which can be tried on every test
_IN_TWO_PASSES = (Effort(10, 0), Effort(16, 20))  # so that hard targets cannot use up the time of easy ones


@dataclass(frozen=True)
class Checked:
    example: Example
    expected: ResultSet
    words: Sequence[str]
    about: Sequence[str]
    met: Sequence[Name]
    cases: Sequence[str] = ()


class RenderingSearch:
    """Raises an `AssayError` if the model runs on no rows at all."""

    def __init__(
        self, subject: Subject, context: RunContext, mutants: Sequence[Mutant], limit: TimeLimit
    ) -> None:
        assert subject.model is not None
        self.search, self._context, self._limit = Search(subject), context, limit
        self._subject, self._trials = subject, self.search.trials
        self._source = context.project.read(subject.model.path)
        self._mutants: Mapping[Name, Mutant] = {mutant.name: mutant for mutant in mutants}
        self._plain = self._plain_trial()
        inputs = inputs_for(subject.scenario(Example(), self._trials.now), context)
        self._branch_judge = BranchJudge(self._trials, self._plain.job.rendered, self._source)
        start = thread_time()
        self._branch_judge.reached(self._plain)
        probed = thread_time()  # which is to translate, plan and run a query of twice the model's size
        # The faster of two, since one that collects garbage would leave no time for the search.
        a_run = min(repeat(lambda: self._trials.run(self._plain.job), timer=thread_time, repeat=2, number=1))
        self._a_test = max(0.7 * (probed - start), _RUNS_A_TEST * a_run)  # in seconds
        self.mutant_judge = self._mutant_judge(inputs, self._plain.job)
        columns = names_of(self._plain.result)
        self._agenda = Agenda(self.search, self._source, self._mutants, columns, self._outputs)
        self._drafter = Drafter(self.search, self._outputs, self._labels, limit.is_late)
        self._unmet: Sequence[Target] = ()  # mutants that rows may still catch, once they are packed
        self.problem: AssayError | None = None  # why a draft could not be written

    def draft(self, wanted: Callable[[Name], bool], sought: Collection[Name] = ()) -> set[Name]:
        """Gives what it looked for. What another rendering has `sought` in vain gets only a glance.

        Branches come first while they are cheap, since their rows catch most mutants.
        """
        self._drafter.drafts.clear()
        branches = [each for each in self._agenda.branches if wanted(each.name)]
        mutants = self.mutant_judge.planned([each for each in self._agenda.mutants if wanted(each.name)])
        is_large = (len(branches) + len(mutants)) * len(self._subject.sql) > _MUCH_WORK
        targets = [*mutants, *branches] if len(branches) > _MANY_BRANCHES else [*branches, *mutants]
        targets.sort(key=lambda each: each.name in sought)
        efforts = _IN_TWO_PASSES if is_large else [Effort()]
        fresh = [each for each in (*mutants, *branches) if each.name not in sought]
        sweeper = Sweeper(self._trials, self._drafter, self._judge)
        met = sweeper.sweep(fresh, lambda target: self._seek(target, efforts[0]))
        for effort in efforts:
            waiting = [target for target in targets if target.name not in met]
            for target in self._agenda.hard_ones_last(waiting, met) if is_large else waiting:
                if self._seek(target, _A_GLANCE if target.name in sought else effort):
                    met.add(target.name)
        unmet = [target for target in mutants if target.name not in met]
        if self._limit.was_hit:
            self._reuse(unmet)
        self._unmet = unmet if len(unmet) <= _FEW_UNMET and not is_large else []
        return {target.name for target in targets}

    def _reuse(self, mutants: Sequence[Target]) -> None:
        """With no time to seek them, the rows that were found for others may still catch them."""
        for target in mutants if self._drafter.drafts else ():
            if self._limit.is_time_to_check():
                return
            if self._can_be_met(target):
                self._drafter.is_met_already(target, self._agenda.topic(target), self.mutant_judge)

    def _seek(self, target: Target, effort: Effort) -> bool:
        self._limit.owed = self._a_test * min(len(self._drafter.drafts), _USUAL_MOST_TESTS)
        if self._limit.is_late() or not self._can_be_met(target):
            return False
        return self._drafter.seek(target, self._agenda.topic(target), self._judge(target), effort)

    @property
    def refusal(self) -> AssayError | None:
        """Why the model fails on every example that has rows, if it does."""
        return None if self._plain.example.size else next(iter(self._trials.failed.values()), None)

    def checked(self) -> Iterator[Checked]:
        self._limit.owed /= 2  # since packing leaves fewer to check
        drafts = packed(self._drafter, self._trials, self._meets, self._limit.is_time_to_check)
        self._limit.owed = 0
        if self._limit.was_hit:  # there may not be time for all
            drafts.sort(key=lambda draft: -len(draft.targets))
        for at, draft in enumerate(drafts):
            if at and self._limit.is_over():
                return
            if found := self._check(self._narrowed(draft)):
                self._limit.spent += 0.6 * self._a_test  # by its writer
                yield found

    def catching(self, mutant: Mutant) -> Checked | None:
        """A test for this mutant alone."""
        self.draft(lambda name: name == mutant.name)
        return next((test for test in self.checked() if mutant.name in test.met), None)

    def unchecked(self, checked: Collection[str]) -> list[str]:
        """The other outputs that the model works out, and that a plain row gives a value."""
        shape, valued = self._subject.query.shape, with_values(self._plain.result)
        others = (shape.find(name) for name in self._outputs if name in valued and name not in checked)
        names = [each.name.lower() for each in others if each and each.made_from and not each.passes]
        return names[:MOST_SHOWN]

    def plain(self, about: Sequence[str], *, is_brief: bool = False) -> Checked | None:
        """For a rendering or for columns that need a test, though nothing in their SQL asks for one."""
        if (count := len(self._plain.result.rows)) > MOST_EXPECTED:
            self.problem = AssayError(
                f"The model gives {count:,} rows, which is too many for a test to list."
            )
            return None
        first = self._labels if is_brief else self._outputs[:_MOST_PLAIN_COLUMNS]
        shown = list(dict.fromkeys([*first, *about]))
        wanted = bag_of(self._plain.result, shown)
        example = with_fewer_columns(
            self._plain.example,
            self._subject.space,
            lambda other: self._trials.bag(other, shown) == wanted,
            inputs_of(self._subject, shown),
        )
        draft = Draft(None, example, shown, [])
        finish(draft, self._trials, self._outputs, lambda other: is_sure(self._trials, other, shown))
        return self._check(draft)

    def _mutant_judge(self, inputs: Inputs, job: Job) -> MutantJudge:
        is_large = len(self._mutants) * len(self._subject.sql) > _MUCH_WORK
        can_switch = is_large and isinstance(self._subject.engine, TranslatingEngine)
        board = Switchboard(job.rendered, self._source, self._subject.dialect) if can_switch else None
        return MutantJudge(self._trials, inputs, self._source, self._mutants, board)

    def _plain_trial(self) -> Trial:
        examples = [example for each in self.search.plain() if (example := self.search.made(each))]
        trials = [trial for each in (*examples, Example()) if (trial := self._trials.of(each))]
        if not trials:
            raise self._trials.failed[Example()]
        return next((trial for trial in trials if trial.result.rows), trials[0])

    @cached_property
    def _outputs(self) -> Sequence[str]:
        """Without those that are in doubt even on a plain row, as a reading of the clock is."""
        names, example = computed(self._plain.result), self._plain.example
        if is_sure(self._trials, example, names) or not is_sure(self._trials, example, ()):
            return names
        return sure_among(names, lambda some: is_sure(self._trials, example, some))

    @cached_property
    def _labels(self) -> Sequence[str]:
        """At best an id, made of one input column that the tests need anyway."""
        deciding = columns_behind(self._subject, self._subject.query.shape.filtered_by)

        def cost(name: str) -> float:
            inputs = inputs_of(self._subject, [name])
            return (len(inputs) or 9) + len(inputs - deciding) / 2 + (not identifies(name)) * 1.5

        return sorted(self._outputs, key=cost)[:1]

    def _can_be_met(self, target: Target) -> bool:
        return self._agenda.can_show(target) and (
            not self._is_mutant(target) or self.mutant_judge.can_run(target, self._plain)
        )

    def _is_mutant(self, target: Target) -> bool:
        return target.name in self._mutants

    def _judge(self, target: Target) -> Judge:
        return self.mutant_judge if self._is_mutant(target) else self._branch_judge

    def _narrowed(self, draft: Draft) -> Draft:
        """Some columns that might decide on rows do not, such as most keys of a long `group by`."""
        wanted = self._trials.bag(draft.example, draft.shown)
        meets = partial(self._meets, draft)

        def holds(other: Example) -> bool:
            return (
                not self._limit.is_late() and self._trials.bag(other, draft.shown) == wanted and meets(other)
            )

        kept = inputs_of(self._subject, draft.shown) | self._drafter.columns_near(draft)
        draft.example = with_fewer_columns(draft.example, self._subject.space, holds, kept)
        # The time that is left is for the check, which tries each target again anyway.
        spare = () if self._limit.is_late() else self._outputs
        finish(draft, self._trials, spare, lambda other: self._limit.is_late() or meets(other))
        return draft

    def _meets(self, draft: Draft, example: Example) -> bool:
        trial = self._trials.of(example)
        return (
            trial is not None
            and all(self._judge(each).showing(each, trial, draft.shown) is not None for each in draft.targets)
            and is_sure(self._trials, example, draft.shown)
        )

    def _check(self, draft: Draft) -> Checked | None:
        try:
            written = as_written(self._trials, draft.example, draft.shown, self._context)
            met = list(self._met(draft, written))
        except AssayError as error:
            self.problem = self.problem or error
            return None
        shown = names_of(written.expected)
        topics = (each.effect.outputs[0] for each in draft.targets if each.effect.outputs)
        about = [name for name in dict.fromkeys(topics) if name in shown]
        is_of_rows = bool(draft.targets) and not draft.targets[0].effect.outputs
        own = [each for each in draft.targets if each.case and bool(each.effect.outputs) != is_of_rows]
        own.sort(key=lambda each: self._agenda.topic(each) != draft.topic)
        return Checked(
            draft.example,
            written.expected,
            list(dict.fromkeys(draft.words)),
            [] if is_of_rows else about,
            met,
            list(dict.fromkeys(each.case for each in own if each.name in met)),
        )

    def _met(self, draft: Draft, written: Written) -> Iterable[Name]:
        """A test's types are guessed from its rows. Where they are the space's own, the kept plans serve."""
        shown, trial = names_of(written.expected), self._trials.of(draft.example)
        mutants = [target for target in draft.targets if self._is_mutant(target)]
        mutants += (each for each in self._unmet if each not in mutants and self._can_be_met(each))
        branch_judge, mutant_judge = self._branch_judge, self.mutant_judge
        if trial is None or not _is_alike(trial, written):
            trial = Trial(draft.example, written.job, self._trials.run(written.job))
            branch_judge = BranchJudge(self._trials, written.job.rendered, self._source)
            mutant_judge = self._mutant_judge(written.inputs, written.job)
            mutants = mutant_judge.planned(mutants)
        yield from sorted(branch_judge.reached(trial), key=str)
        caught = self._caught(mutants, mutant_judge, trial, shown)
        # A row that is 15 days old today will not be so tomorrow.
        if caught and self._trials.now and not self._subject.is_timed:
            assert self._subject.model is not None
            inputs = inputs_for(self._subject.scenario(draft.example, CLOCKS[1]), self._context)
            job = inputs.job(inputs.render(self._subject.model))
            judge = self._mutant_judge(inputs, job)
            later = Trial(draft.example, job, self._trials.run(job))
            caught = self._caught(judge.planned(caught), judge, later, shown)
        yield from (target.name for target in caught)

    def _caught(
        self, mutants: Sequence[Target], judge: MutantJudge, trial: Trial, shown: Sequence[str]
    ) -> list[Target]:
        in_time = takewhile(lambda _: not self._limit.is_over(), mutants)
        return [each for each in in_time if judge.showing(each, trial, shown) is not None]


def _is_alike(trial: Trial, written: Written) -> bool:
    """Whether the test has the trial's SQL and result, and its type in each column that has a value."""

    def types(tables: Iterable[object]) -> set[object]:
        return {
            (table.name, column.name.lower(), column.type.kind)
            for table in tables
            if isinstance(table, RowsTable)
            for at, column in enumerate(table.columns)
            if any(row[at] is not None for row in table.rows)
        }

    return (
        trial.job.rendered.sql == written.job.rendered.sql
        and types(trial.job.tables) == types(written.job.tables)
        and bag_of(trial.result, names_of(written.expected)) == bag_of(written.expected)
    )
