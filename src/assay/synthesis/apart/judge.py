"""Runs both sides on an example, and says whether they differ: quickly, or for sure."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from assay.core.errors import AssayError
from assay.engine.base import ResultSet
from assay.execution.doubts.doubt import Question
from assay.execution.doubts.settle import sure_rows
from assay.sql.problems import Code, SqlError
from assay.synthesis.apart.findings import Difference
from assay.synthesis.apart.pair import Pair
from assay.synthesis.apart.rows import in_order, paired
from assay.synthesis.columns import columns_in
from assay.synthesis.limit import TimeLimit
from assay.synthesis.results import bag_of, computed, names_of
from assay.synthesis.space.example import Example
from assay.synthesis.stable import sure_among
from assay.synthesis.trials import Trials

_OF_VALUES = (Code.BAD_VALUE, Code.OUT_OF_RANGE)
_MOST_DOUBTS = 12  # a column that only ever differs by chance, as a uuid does, is then left out


class Judge:
    def __init__(self, pair: Pair, old: Trials, new: Trials, limit: TimeLimit) -> None:
        self.space, self.old, self.new, self.limit = pair.space, old, new, limit
        self.now = old.now or new.now
        self.shared: dict[str, None] = {}  # the columns that both sides have
        self.uncompared: dict[str, None] = {}
        self.doubted = 0
        self._doubts: Counter[str] = Counter()

    def seeming(self, example: Example, among: Sequence[str] | None = None) -> Difference | None:
        """Under the likeliest answer to each doubt."""
        old, new = self.old.of(example), self.new.of(example)
        if old and new:
            names = self._compared(old.result, new.result) if among is None else among
            before, after = in_order(old.result, names), in_order(new.result, names)
            rows = bag_of(before) != bag_of(after) and paired(before, after)
            if not rows or all(pair.is_same for pair in rows):
                return None
            return Difference(example, before, after, rows, self.now)
        if (old or new) and self._is_real((self.new if old else self.old).failed[example], example):
            return Difference(
                example,
                old.result if old else self.old.failed[example],
                new.result if new else self.new.failed[example],
                now=self.now,
            )
        return None

    def sure(self, example: Example, *, is_counted: bool = False) -> Difference | None:
        """On those columns that rest on no doubt."""
        if not (found := self.seeming(example)):
            return None
        sides = ((self.old, found.before), (self.new, found.after))
        if not (isinstance(found.before, ResultSet) and isinstance(found.after, ResultSet)):
            holds = (
                is_sure(trials, example, ()) if isinstance(got, ResultSet) else _always_fails(trials, example)
                for trials, got in sides
            )
            return self._with_guesses(found) if all(holds) else None

        def passes(among: Sequence[str]) -> bool:
            return all(is_sure(trials, example, among) for trials, _ in sides)

        if passes(names := names_of(found.after)):
            return self._with_guesses(found)
        kept = (sure_among(names, passes) if names[1:] else []) if passes(()) else None
        rest = None if kept is None else self.seeming(example, [name for name in names if name in kept])
        if is_counted and not rest:
            self.doubted += 1
            self._doubts.update(name for name in found.columns if kept is not None and name not in kept)
        return rest and self._with_guesses(rest)

    def _compared(self, old: ResultSet, new: ResultSet) -> list[str]:
        theirs, known = set(names_of(old)), set(computed(old)) & set(computed(new))
        self.shared = dict.fromkeys(name for name in names_of(new) if name in theirs)
        left_out = [name for name in self.shared if name not in known or self._doubts[name] >= _MOST_DOUBTS]
        self.uncompared |= dict.fromkeys(left_out)
        return [name for name in self.shared if name not in left_out]

    def _is_real(self, error: AssayError, example: Example) -> bool:
        """Text that a cast refuses shows nothing, if it is only a guess that the column holds text."""
        texts = (
            v for t, _, c, v in example.cells() if isinstance(v, str) and self.space.field(t, c).is_guess
        )
        return (
            isinstance(error, SqlError)
            and error.code in _OF_VALUES
            and not any(f"{quote}{text}{quote}" in error.message for text in texts for quote in "'\"")
        )

    def _with_guesses(self, found: Difference) -> Difference:
        guessed = (each for each in sorted(columns_in(found.given)) if self.space.field(*each).is_guess)
        return replace(found, guessed=tuple(guessed))


def is_sure(trials: Trials, example: Example, names: Sequence[str]) -> bool:
    """At one time on the clock. A second run must agree with the first, in case that cannot be stopped."""
    if not (trial := trials.of(example)):
        return False
    try:
        again = sure_rows(Question(trial.job, trials.subject.engine, names))
    except AssayError:
        return False
    return bag_of(again, names) == bag_of(trial.result, names)


def _always_fails(trials: Trials, example: Example) -> bool:
    try:
        sure_rows(Question(trials.subject.job(example, trials.now), trials.subject.engine))
    except AssayError as error:
        return isinstance(error, SqlError)
    return False
