"""One attempt at an example: its input rows, the demands on them, and the choices that led to each demand."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple, TypeAlias

from sqlglot import exp

from assay.sql.shapes import Shape
from assay.synthesis.build.choices import About, Choice, Choices
from assay.synthesis.build.layout import Key, Layout, Step
from assay.synthesis.solve.terms import NULL, Demand, Term, Want, all_of, same


class Slot(NamedTuple):
    """A table, or a function that makes rows, as one lane reads it."""

    name: str | int
    lane: tuple[int, ...]


class World(NamedTuple):
    """Readers of a table get the same row if they are in the same world."""

    lane: tuple[int, ...] = ()  # the readers on the way here that asked for rows of their own
    renewed: tuple[tuple[frozenset[Slot], int], ...] = ()  # for a twin, the slots that hold other rows

    def apart(self, reader: object) -> World:
        return World((*self.lane, id(reader)), self.renewed)

    def seen_by(self, names: frozenset[str | int]) -> World:
        kept = (each for each in self.renewed if any(slot.name in names for slot in each[0]))
        return World(self.lane, tuple(kept)) if self.renewed else self


class Need(IntEnum):
    """Where demands conflict, the lower gives way to none of the higher."""

    HARD = 0
    LAST = 1  # hard, but only to keep two rows from being one
    SOFT = 2


_OF_ROWS = (About.TWIN, About.SHARING)
Causes: TypeAlias = dict[Choice | Slot, None]  # a set that keeps its order


class Traced(NamedTuple):
    term: Term
    causes: Causes


@dataclass
class Draft:
    layout: Layout
    choices: Choices
    steps: dict[int, Step]  # by the id of the reader
    arrange: Callable[[Row], None]  # it is shown each row of a query, before the row is settled
    first_row: int = 0
    demands: list[tuple[Need, Demand, Causes]] = field(default_factory=list)
    numbers: dict[tuple[Slot, tuple[int, ...]], int] = field(default_factory=dict)  # of input rows
    made: dict[tuple[int, World], Row] = field(default_factory=dict)  # of CTEs
    merging: dict[Hashable, list[Callable[[], list[Term]]]] = field(default_factory=dict)  # keys of rows
    entered: list[int] = field(default_factory=list)  # the unions that are being made
    deferred: list[Callable[[], None]] = field(default_factory=list)
    twins: int = 0
    is_copying: bool = False  # twins are to be like their originals in every column that is not set
    contrast: tuple[Term, Term] | None = None  # an aggregate that is only compared, and one of its values
    _counts: Counter[Hashable] = field(default_factory=Counter)
    _keys: dict[Hashable, list[Sequence[Term]]] = field(default_factory=dict)
    _causes: Causes = field(default_factory=dict)  # since the last demand
    _around: tuple[Choice, ...] = ()

    def choose(self, choice: Choice) -> int:
        self._causes[choice] = None
        return self.choices.get(choice, 0)

    def recall(self, causes: Causes) -> None:
        self._causes.update(causes)

    def trace(self, make: Callable[[], Term]) -> Traced:
        before, self._causes = self._causes, {}
        traced = Traced(make(), self._causes)
        self._causes = before
        return traced

    @contextmanager
    def because_of(self, *choices: Choice) -> Iterator[None]:
        before, around = self._causes, self._around
        self._causes, self._around = {}, (*choices, *around)
        yield
        self._causes, self._around = before, around

    def want(self, term: Term, want: Want = Want.TRUE, other: Term = NULL, need: Need = Need.HARD) -> None:
        causes, self._causes = self._causes | dict.fromkeys(self._around), {}
        if need is Need.LAST:  # it is not worth a match or an arm
            causes = {each: None for each in causes if isinstance(each, Choice) and each.about in _OF_ROWS}
        self.demands.append((need, Demand(term, want, other, need is not Need.SOFT), causes))

    def keep_apart(self, what: Hashable, keys: Sequence[Term]) -> None:
        """Two rows that have the same keys would be one group, or break a unique key."""
        earlier = self._keys.setdefault(what, [])
        if keys and keys not in earlier:
            causes = self._causes
            for others in earlier:
                self._causes = causes
                self.want(all_of(map(same, others, keys)), Want.NOT_TRUE, need=Need.LAST)
            earlier.append(keys)

    def number(self, name: str | int, world: World, among: Hashable) -> tuple[Slot, int]:
        """Which row a slot holds in a world, counted from 0."""
        slot = Slot(name, world.lane)
        key = slot, tuple(twin for slots, twin in world.renewed if slot in slots)
        if key not in self.numbers:
            self.numbers[key] = self.count(among)
        return slot, self.numbers[key]

    def count(self, what: Hashable) -> int:
        """How often it was counted before."""
        self._counts[what] += 1
        return self._counts[what] - 1

    def forbid(self, make: Callable[[], object]) -> None:
        """Sees to it that the input rows which are there for other reasons do not happen to give a row."""

        def run() -> None:
            start, numbers, made, counts = len(self.demands), self.numbers, self.made, self._counts
            self.numbers, self.made, self._counts, self._keys = dict(numbers), dict(made), counts.copy(), {}
            make()
            needed = [each.term for need, each, _ in self.demands[start:] if _is_condition(need, each)]
            is_empty = any(isinstance(key[0].name, str) for key in self.numbers.keys() - numbers.keys())
            del self.demands[start:]
            self.numbers, self.made, self._counts = numbers, made, counts
            if needed and not is_empty:
                self.want(all_of(needed), Want.NOT_TRUE, need=Need.LAST)

        self.deferred.append(run)


def _is_condition(need: Need, demand: Demand) -> bool:
    return need is Need.HARD and demand.want is Want.TRUE


class Row(ABC):
    """A symbolic row of a relation. Its terms are made only when they are asked for."""

    def __init__(self, draft: Draft, node: exp.Expr, world: World) -> None:
        self.draft, self.layout, self.node, self.world = draft, draft.layout, node, world
        self.shape = draft.layout.shape_of(node)

    @abstractmethod
    def value(self, key: Key) -> Term: ...

    @abstractmethod
    def slots(self) -> Iterator[Slot]:
        """Those that it is made from, the one that drives it first."""

    def settle(self) -> None:  # noqa: B027
        """Demands all that it takes for the row to be there."""

    def column(self, shape: Shape, key: Key) -> Term:
        """By its key in the shape under which a reader knows this relation."""
        return self.value(self.layout.moved(key, shape, self.shape))

    def choice(self, about: About, of: object, options: int = 2) -> Choice:
        return Choice(about, id(of), self.world.lane, options)
