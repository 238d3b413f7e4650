"""Looks for an example that meets a goal: among those built for the query's aims, then by varying them."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from random import Random

from assay.synthesis.build.aim import Aim, AimKind
from assay.synthesis.build.aims import aims_of, build
from assay.synthesis.goal import Goal
from assay.synthesis.likeness import Likeness
from assay.synthesis.shrink import shrunk
from assay.synthesis.space.example import Example
from assay.synthesis.subject import Subject
from assay.synthesis.trials import Trials
from assay.synthesis.vary import Surroundings, varied

_MOST_PARENTS = 6


@dataclass(frozen=True)
class Candidate:
    """How to make an example. It can be made again with other ids, to stand beside another."""

    aim: Aim | None = None  # with none, each table has a plain row
    seed: int = 0
    changes: tuple[tuple[int | None, int], ...] = ()  # each a place and a seed
    is_spread: bool = False  # columns that the query treats like the aim's own have that one's values
    is_thinned: bool = False  # without the other tables' rows that it can spare, which may hide the aim's own

    @property
    def words(self) -> str:
        return self.aim.words if self.aim else ""


@dataclass(frozen=True)
class Effort:
    """How many candidates to try for one goal."""

    aims: int = 16
    variations: int = 30


class Search:
    """Goals of one subject share what is built and run. The same calls give the same examples."""

    def __init__(self, subject: Subject) -> None:
        self.subject, self.trials = subject, Trials(subject)
        self.aims = list(aims_of(subject))
        self.surroundings = Surroundings(subject)
        self._likeness = Likeness(subject)
        self._made: dict[tuple[Candidate, int], Example | None] = {}

    def smallest(self, goal: Goal, effort: Effort) -> Example | None:
        found = next(self.meeting(goal, effort), None)
        return shrunk(found[1], self.subject.space, goal.is_met_by) if found else None

    def meeting(self, goal: Goal, effort: Effort) -> Iterator[tuple[Candidate, Example]]:
        return (each for each in self.candidates(goal.place, effort) if goal.is_met_by(each[1]))

    def candidates(self, place: int | None, effort: Effort) -> Iterator[tuple[Candidate, Example]]:
        """Each is possible, and differs from those before it."""
        seen: set[Example] = set()

        def new(candidates: Iterator[Candidate]) -> Iterator[tuple[Candidate, Example]]:
            for candidate in candidates:
                if (example := self.made(candidate)) and example not in seen:
                    seen.add(example)
                    yield candidate, example

        near = [
            Candidate(aim, is_spread=is_spread)
            for aim in self._near(place)[: 2 * effort.aims]
            for is_spread in ((True, False) if self._likeness.within(aim.start, aim.end) else (False,))
        ]
        near[1:1] = [replace(each, is_thinned=True) for each in near[:1]]
        built: list[Candidate] = []
        for candidate, example in islice(new(iter(near)), effort.aims):
            built.append(candidate)
            yield candidate, example
        again = [replace(each, seed=seed) for seed in (1, 2) for each in near[: effort.aims // 4]]
        for candidate, example in new(iter([*self.plain(), *again])):
            built.append(candidate)
            yield candidate, example
        parents = [each for each in built if self._gives_rows(each)] or built
        parents = parents if place is None else parents[:_MOST_PARENTS]
        rng = Random(place or 0)

        def children() -> Iterator[Candidate]:
            for seed in range(3 * effort.variations if parents else 0):
                parent = rng.choice(parents)
                yield replace(parent, changes=(*parent.changes, (place, seed)))

        for candidate, example in islice(new(children()), effort.variations):
            yield candidate, example
            if len(candidate.changes) == 1 and rng.random() < 0.25 and self._gives_rows(candidate):
                parents.append(candidate)

    def plain(self) -> list[Candidate]:
        return [*(Candidate(aim) for aim in self.aims if aim.kind is AimKind.PLAIN), Candidate()][:3]

    def made(self, candidate: Candidate, first_id: int = 1) -> Example | None:
        """None if its rows are not possible."""
        if (candidate, first_id) not in self._made:
            example, space = self._make(candidate, first_id), self.subject.space
            self._made[candidate, first_id] = example if example and space.allows(example) else None
        return self._made[candidate, first_id]

    def _make(self, candidate: Candidate, first_id: int) -> Example | None:
        space = self.subject.space
        if candidate.changes:
            *earlier, (place, seed) = candidate.changes
            parent = self.made(replace(candidate, changes=tuple(earlier)), first_id)
            return parent and varied(
                parent, space, self.surroundings.focus(place), Random(seed), first_id - 1
            )
        if candidate.aim is None:
            return space.repaired(Example({t: [space.plain_row(t, first_id - 1)] for t in space.tables}))
        if candidate.is_thinned:
            own = self.made(replace(candidate, is_thinned=False), first_id)
            return own and self._thinned(own, candidate.aim.layout.tables_under(candidate.aim.query))
        if candidate.is_spread:
            own = self.made(replace(candidate, is_spread=False), first_id)
            return own and self._likeness.spread(own, candidate.aim.start, candidate.aim.end)
        return build(candidate.aim, Random(candidate.seed), first_id)

    def _thinned(self, example: Example, kept: Collection[str]) -> Example:
        for table in [name for name in reversed(list(example.tables)) if name not in kept]:
            fewer = example.with_rows(table, ())
            if self.subject.space.allows(fewer) and (trial := self.trials.of(fewer)) and trial.result.rows:
                example = fewer
        return example

    def _gives_rows(self, candidate: Candidate) -> bool:
        trial = (example := self.made(candidate)) and self.trials.of(example)
        return bool(trial and trial.result.rows)

    def _near(self, place: int | None) -> list[Aim]:
        """An aim's offsets leave out the keywords around it, so a short one nearby may beat a long one."""
        if place is None:
            return self.aims

        def distance(aim: Aim) -> float:
            return max(aim.start - place, place - aim.end, 0) + math.sqrt(aim.end - aim.start)

        return sorted((aim for aim in self.aims if aim.kind is not AimKind.PLAIN), key=distance)
