"""The values given to cells so far, and what terms come to under them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from assay.synthesis.solve import arithmetic, comparisons, documents, patterns, strings  # noqa: F401
from assay.synthesis.solve.rules import applied
from assay.synthesis.solve.terms import Cell, Const, Op, Term
from assay.synthesis.solve.values import ERROR, Unknown

_HOPED = Unknown("condition", "")


class State:
    """It never changes, so that going back to an earlier choice costs nothing."""

    __slots__ = ("_known", "changes", "default", "values")

    def __init__(
        self,
        default: Callable[[Cell], Any],
        values: dict[Cell, Any] | None = None,
        changes: tuple[Cell, ...] = (),
    ) -> None:
        self.default = default  # for a cell that has been given nothing
        self.values = values or {}
        self.changes = changes  # the cells in the order in which they were set
        self._known: dict[Op, Any] = {}

    def with_value(self, cell: Cell, value: Any) -> State:
        return State(self.default, {**self.values, cell: value}, (*self.changes, cell))

    def value(self, term: Term) -> Any:
        if isinstance(term, Op):
            if (found := self._known.get(term, self)) is self:
                found = self._known[term] = self._computed(term)
            return found
        if isinstance(term, Const):
            return term.value
        return self.values[term] if term in self.values else self.default(term)

    def _computed(self, term: Op) -> Any:
        name, args = term.name, term.args
        if name in ("and", "or"):
            return self._connected(args, decisive=name == "or")
        if name == "case":
            for at in range(0, len(args) - 1, 2):
                if (condition := self.value(args[at])) is ERROR:
                    return ERROR
                if isinstance(condition, Unknown):
                    return Unknown(name, repr([self.value(each) for each in args]))
                if condition:
                    return self.value(args[at + 1])
            return self.value(args[-1])
        return applied(name, [self.value(each) for each in args])

    def _connected(self, conditions: tuple[Term, ...], decisive: bool) -> Any:
        found: Any = not decisive
        for each in conditions:
            if (value := self.value(each)) is ERROR:
                return ERROR
            if value is None:
                found = None
            elif isinstance(value, Unknown):
                found = None if found is None else _HOPED
            elif bool(value) is decisive:
                return decisive
        return found
