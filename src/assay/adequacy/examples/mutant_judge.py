"""Tells whether an example catches a mutant.

Reading and planning a mutant costs as much as dozens of runs. So mutants that can change only different
output columns are planted together, in one query, and each is judged by its own columns. Where there are many
such batches, several share a query too, and a switch says which is on.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace

from assay.adequacy.examples.switchboard import Switchboard, Variant
from assay.adequacy.examples.targets import Name, Target
from assay.adequacy.mutants import Mutant
from assay.core.errors import AssayError, Position
from assay.engine.base import ResultSet
from assay.engine.switch import by_setting, switched_to
from assay.execution.given import Query
from assay.execution.inputs import Inputs
from assay.render.interface import Rendered
from assay.sql.problems import Code, LimitExceeded, SqlError
from assay.synthesis.results import bag_of, computed, names_of
from assay.synthesis.trials import Trial, Trials

_MOST_TOGETHER = 250
_FEWEST_SWITCHED = 3  # batches in one query
_MOST_SWITCHED = 150
_MOST_FAILURES = 3  # in a row, to run all of one query's batches at once
_ROOM = 2_000  # characters that they may add, or as many as the model has. Each makes every run slower


@dataclass(eq=False)
class _Batch:
    targets: Sequence[Target]
    rendered: Rendered | None = None
    endless: LimitExceeded | None = None
    results: dict[Trial, ResultSet | AssayError] = field(default_factory=dict)
    variants: Sequence[Variant] = ()
    sharing: Sequence[_Batch] = ()  # those in its query, by their settings of the switch. The first is empty
    failures: int = 0  # of the first: to run them all at once


class MutantJudge:
    """`board` is of the SQL that the trials run. With none, each batch has a query of its own."""

    def __init__(
        self,
        trials: Trials,
        inputs: Inputs,
        source: str,
        mutants: Mapping[Name, Mutant],
        board: Switchboard | None,
    ) -> None:
        self._board = board
        self._trials, self._inputs, self._source, self._mutants = trials, inputs, source, mutants
        self._batches: dict[Target, _Batch] = {}
        self._alone: dict[Target, _Batch] = {}
        self.unviable: set[Name] = set()

    def planned(self, targets: Sequence[Target]) -> list[Target]:
        """In the order to ask about them, which keeps those of one query together."""
        batches = [_Batch(group) for group in self._groups(t for t in targets if t not in self._batches)]
        self._batches |= {target: batch for batch in batches for target in batch.targets}
        self._share(batches)
        wanted, in_order = set(targets), dict.fromkeys(self._batches.values())
        return [target for batch in in_order for target in batch.targets if target in wanted]

    def can_run(self, target: Target, trial: Trial) -> bool:
        """A query that does not bind is halved, until the mutant that is at fault is alone."""
        while target.name not in self.unviable and (batch := self._batches[target]).rendered is None:
            if batch.sharing:
                self._bind_shared(batch.sharing, trial)
            elif not self._binds(batch, trial):
                half = len(batch.targets) // 2
                for part in map(_Batch, (batch.targets[:half], batch.targets[half:])):
                    self._batches |= dict.fromkeys(part.targets, part)
                self.unviable |= set() if half else {target.name}
        return target.name not in self.unviable

    def showing(self, target: Target, trial: Trial, among: Sequence[str]) -> Sequence[str] | None:
        if not self.can_run(target, trial):
            return None
        batch = self._batches[target]
        result = self._result(batch, trial)
        is_whole = isinstance(result, AssayError) or len(result.rows) != len(trial.result.rows)
        is_anothers = is_whole and len(batch.targets) > 1  # it may be
        if is_anothers or (batch.sharing and result != trial.result and not self._is_true(batch, trial)):
            batch = self._alone.setdefault(target, _Batch([target]))
            if batch.rendered is None and not self._binds(batch, trial):
                return None
            result = self._result(batch, trial)
        if isinstance(result, AssayError):
            is_on_a_value = isinstance(result, SqlError) and result.code in (
                Code.BAD_VALUE,
                Code.OUT_OF_RANGE,
            )
            return () if is_on_a_value else None
        if len(result.rows) != len(trial.result.rows):
            return ()
        others = {name for each in batch.targets if each is not target for name in each.effect.outputs}
        known = set(computed(result)).intersection(computed(trial.result)) - others
        own = [name for name in target.effect.outputs if name in known and name in among]
        return _telling(trial.result, result, own, [n for n in among if n in known and n not in own])

    def _groups(self, targets: Iterable[Target]) -> Iterator[list[Target]]:
        groups: list[tuple[list[Target], set[object]]] = []
        for target in targets:
            if target.effect.decides_rows:
                yield [target]
                continue
            needs = {*target.effect.outputs, self._mutants[target.name].line}
            free = (each for each in groups if len(each[0]) < _MOST_TOGETHER and each[1].isdisjoint(needs))
            if (group := next(free, None)) is None:
                groups.append(group := ([], set()))
            group[0].append(target)
            group[1].update(needs)
        yield from (members for members, _ in groups)

    def _share(self, batches: Sequence[_Batch]) -> None:
        if self._board is None:
            return
        group: list[_Batch] = []
        room = whole = max(len(self._trials.subject.sql), _ROOM)
        for batch in batches:
            found = [self._board.variants(self._mutants[target.name]) for target in batch.targets]
            if not all(found):
                continue
            batch.variants = [each for variants in found for each in variants or ()]
            size = sum(len(each.sql) for each in batch.variants)
            if size > room or len(group) == _MOST_SWITCHED:
                _put_together(group)
                group, room = [], whole
            group.append(batch)
            room -= size
        _put_together(group)

    def _bind_shared(self, sharing: Sequence[_Batch], trial: Trial) -> None:
        assert self._board is not None
        rendered = self._board.planted([each.variants for each in sharing[1:]])
        with switched_to(0):
            binds = self._describes(rendered, trial)
        if binds:
            for each in sharing:
                each.rendered = rendered
        else:
            half = (len(sharing) + 1) // 2
            _put_together(sharing[1:half])
            _put_together(sharing[half:])

    def _is_true(self, batch: _Batch, trial: Trial) -> bool:
        """Whether its query is the model while the switch is off. A rival may fail, or widen a type."""
        off = self._result(batch.sharing[0], trial)
        return isinstance(off, ResultSet) and (off == trial.result or bag_of(off) == bag_of(trial.result))

    def _describes(self, rendered: Rendered, trial: Trial) -> bool:
        job = replace(trial.job, rendered=rendered, session=self._trials.answers.over(trial.job.session))
        try:
            job.describe(self._trials.subject.engine)
        except AssayError:
            return False
        return True

    def _binds(self, batch: _Batch, trial: Trial) -> bool:
        model, source = self._trials.subject.model, self._source
        assert model is not None
        for target in batch.targets:
            source = self._mutants[target.name].applied_to(source)
        try:
            rendered = self._inputs.render(model, Query(Position(model.path), source))
        except AssayError:
            return False
        batch.rendered = rendered if self._describes(rendered, trial) else None
        return batch.rendered is not None

    def _result(self, batch: _Batch, trial: Trial) -> ResultSet | AssayError:
        if batch.endless:  # each further run would take as long
            return batch.endless
        if trial not in batch.results and sum(trial in each.results for each in batch.sharing[1:]) == 1:
            self._run_at_once(
                batch.sharing, trial
            )  # rows that a second one asks about are of interest to all
        if trial not in batch.results:
            assert batch.rendered is not None
            try:
                with switched_to(batch.sharing.index(batch)) if batch.sharing else nullcontext():
                    result = self._trials.run(replace(trial.job, rendered=batch.rendered))
                is_alike = names_of(result) == names_of(trial.result)
                batch.results[trial] = result if is_alike else AssayError("It gives other columns.")
            except AssayError as error:
                batch.results[trial] = error
                batch.endless = error if isinstance(error, LimitExceeded) else None
        return batch.results[trial]

    def _run_at_once(self, sharing: Sequence[_Batch], trial: Trial) -> None:
        """If one fails on these rows, they all get no result."""
        first, settings = sharing[0], range(len(sharing))
        assert first.rendered is not None
        first.failures += 1
        if first.failures > _MOST_FAILURES:
            return
        with suppress(AssayError), switched_to(settings):
            results = by_setting(self._trials.run(replace(trial.job, rendered=first.rendered)), settings)
            if bag_of(results[0]) == bag_of(trial.result):
                first.failures = 0
                for batch, result in zip(sharing, results, strict=True):
                    batch.results[trial] = result


def _put_together(batches: Sequence[_Batch]) -> None:
    sharing = [_Batch(()), *batches] if len(batches) >= _FEWEST_SWITCHED else []
    for batch in sharing or batches:
        batch.sharing = sharing


def _telling(one: ResultSet, other: ResultSet, own: Sequence[str], rest: Sequence[str]) -> list[str] | None:
    """Few columns in which they differ. Values that swap rows need a second, to tell the rows apart."""

    def differ(names: Sequence[str]) -> bool:
        return bag_of(one, names) != bag_of(other, names)

    if not differ(names := [*own, *rest]):
        return None
    if alone := next((name for name in names if differ([name])), None):
        return [alone]
    for name in reversed(names):
        if differ(fewer := [each for each in names if each != name]):
            names = fewer
    return names
