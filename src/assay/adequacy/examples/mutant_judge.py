"""Tells whether an example catches a mutant.

Reading and planning a mutant costs as much as dozens of runs. So mutants that can change only different
output columns are planted together, in one query, and each is judged by its own columns.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from assay.adequacy.examples.targets import Name, Target
from assay.adequacy.mutants import Mutant
from assay.core.errors import AssayError, Position
from assay.engine.base import ResultSet
from assay.execution.given import Query
from assay.execution.inputs import Inputs
from assay.render.interface import Rendered
from assay.sql.problems import Code, LimitExceeded, SqlError
from assay.synthesis.results import bag_of, computed, names_of
from assay.synthesis.trials import Trial, Trials

_MOST_TOGETHER = 250


@dataclass(eq=False)
class _Batch:
    targets: Sequence[Target]
    rendered: Rendered | None = None
    endless: LimitExceeded | None = None
    results: dict[Trial, ResultSet | AssayError] = field(default_factory=dict)


class MutantJudge:
    def __init__(self, trials: Trials, inputs: Inputs, source: str, mutants: Mapping[Name, Mutant]) -> None:
        self._trials, self._inputs, self._source, self._mutants = trials, inputs, source, mutants
        self._batches: dict[Target, _Batch] = {}
        self._alone: dict[Target, _Batch] = {}
        self.unviable: set[Name] = set()

    def planned(self, targets: Sequence[Target]) -> list[Target]:
        """In the order to ask about them, which keeps those of one query together."""
        batches = [_Batch(group) for group in self._groups(t for t in targets if t not in self._batches)]
        self._batches |= {target: batch for batch in batches for target in batch.targets}
        wanted, in_order = set(targets), dict.fromkeys(self._batches.values())
        return [target for batch in in_order for target in batch.targets if target in wanted]

    def can_run(self, target: Target, trial: Trial) -> bool:
        """A query that does not bind is halved, until the mutant that is at fault is alone."""
        while target.name not in self.unviable and (batch := self._batches[target]).rendered is None:
            if not self._binds(batch, trial):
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
        if is_whole and len(batch.targets) > 1:  # it may be another's doing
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

    def _binds(self, batch: _Batch, trial: Trial) -> bool:
        model, source = self._trials.subject.model, self._source
        assert model is not None
        for target in batch.targets:
            source = self._mutants[target.name].applied_to(source)
        try:
            rendered = self._inputs.render(model, Query(Position(model.path), source))
            job = replace(trial.job, rendered=rendered, session=self._trials.answers.over(trial.job.session))
            job.describe(self._trials.subject.engine)
        except AssayError:
            return False
        batch.rendered = rendered
        return True

    def _result(self, batch: _Batch, trial: Trial) -> ResultSet | AssayError:
        if batch.endless:  # each further run would take as long
            return batch.endless
        if trial not in batch.results:
            assert batch.rendered is not None
            try:
                result = self._trials.run(replace(trial.job, rendered=batch.rendered))
                is_alike = names_of(result) == names_of(trial.result)
                batch.results[trial] = result if is_alike else AssayError("It gives other columns.")
            except AssayError as error:
                batch.results[trial] = error
                batch.endless = error if isinstance(error, LimitExceeded) else None
        return batch.results[trial]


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
