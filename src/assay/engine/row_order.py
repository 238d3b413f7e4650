"""A last sort key, which notes the rows that tie and puts them in a chosen order.

The key is a Python function, so one text of SQL serves for every order.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TypeAlias

PLACE = "assay_place"
Tie: TypeAlias = tuple[int, int]  # a site's number, and a hash of the keys on which the rows agree
Cells: TypeAlias = tuple[str | None, ...]


@dataclass(frozen=True, eq=False)
class RowOrder:
    chosen: Mapping[Tie, Sequence[Cells]] = field(default_factory=dict)  # the others stay as they come
    known: Mapping[Tie, Sequence[Cells]] = field(default_factory=dict)  # the same rows, as they came
    met: defaultdict[Tie, Counter[Cells]] = field(default_factory=lambda: defaultdict(Counter))
    _places: dict[Tie, dict[Cells, list[int]]] = field(default_factory=dict)

    def place(self, tie: Tie, row: Cells) -> int:
        """The copies of a row take its places in turn."""
        met = self.met[tie]
        met[row] += 1
        if tie not in self.chosen:
            return 0
        if tie not in self._places:
            self._places[tie] = {}
            for place, each in enumerate(self.chosen[tie]):
                self._places[tie].setdefault(each, []).append(place)
        if not (places := self._places[tie].get(row)):
            # It has changed, as one with a new UUID does. So it stands for the row that came at its turn.
            known = self.known[tie]
            turn = (met.total() - 1) % len(known)
            return self._places[tie][known[turn]][known[:turn].count(known[turn])]
        return places[(met[row] - 1) % len(places)]


_current: ContextVar[RowOrder | None] = ContextVar("row_order", default=None)


@contextmanager
def following(order: RowOrder | None) -> Iterator[None]:
    if order:
        order.met.clear()
    token = _current.set(order)
    try:
        yield
    finally:
        _current.reset(token)


def start_again() -> None:
    """Forgets the rows of a run that is given up."""
    if order := _current.get():
        order.met.clear()


def place(site: int, keys: int, cells: list[str | None]) -> int:
    """What DuckDB calls. It has one thread, which is the caller's."""
    order = _current.get()
    assert order is not None
    return order.place((site, keys), tuple(cells))


def place_sql(site: str, keys: Sequence[str], cells: Sequence[str] | str) -> str:
    """In DuckDB's SQL. `cells` may also be the SQL of a whole list."""
    texts = cells if isinstance(cells, str) else f"[{', '.join(f'CAST({c} AS VARCHAR)' for c in cells)}]"
    return f"{PLACE}({site}, hash({', '.join(keys) or 0}), {texts})"
