"""The table in which a dialect declares its functions and operators.

A signature reads `name(parameter, ...) -> result`, in the dialect's type families. Also:

    a|b     one overload for each; `$` elsewhere in the signature is the one chosen
    T, T[]  any one type, and an array of it          any     each argument keeps its own type
    x...    one or more                               x?      may be left out

A template is DuckDB SQL in which {0} is an argument, {all} is all of them, {key0} is an argument's sort key,
{error:Message} and {unsupported:Message} fail the query, and f<<{0}>> is a call of an aggregate or window
function, to which DISTINCT, ORDER BY, FILTER and OVER are added.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import Any, TypeVar

_Function = TypeVar("_Function", bound=Callable[..., Any])
_SIGNATURE = re.compile(r"(.+?)\((.*)\) -> (.+)")


class Role(Enum):
    SCALAR = "scalar"
    AGGREGATE = "aggregate"  # in Python, it gets one list for each argument
    ORDERED_SET = "ordered-set aggregate"  # its last argument is that of WITHIN GROUP
    WINDOW = "window"
    ROWS = "set-returning"  # its result is an array, with an element for each row


class Known(Enum):
    """What is known of a function's value, where it cannot be computed."""

    TYPE = "type"  # nothing else, not even whether it is NULL
    PRESENT = "present"  # it is NULL only if the function is strict and an argument is
    HASH = "hash"  # also, two are equal exactly if their arguments are
    HASH_WITHOUT_NULLS = "hash without nulls"  # the same, once the arguments that are NULL are dropped
    UNIQUE = "unique"  # it is never NULL, and each call gives another


@dataclass(frozen=True, slots=True)
class Overload:
    name: str
    parameters: tuple[str, ...]
    result: str
    variadic: bool = False
    role: Role = Role.SCALAR
    strict: bool = True  # a NULL argument makes the result NULL
    only_binds: bool = False  # for the support page: its code always raises UnsupportedSql
    only_adds: bool = False  # an aggregate in Python that may be given subtotals in place of the values
    known: Known | None = None  # if it has no code
    template: str | None = None
    python: Callable[..., Any] | None = None
    builder: Callable[..., Any] | None = None  # (binder, *arguments) -> Typed, or SQL of the result type
    columns: tuple[tuple[str, str], ...] = ()  # in FROM: each column's name, and the function that gives it

    def parameters_for(self, count: int) -> tuple[str, ...] | None:
        extra = count - len(self.parameters)
        if extra == 0 or (extra > 0 and self.variadic):
            return self.parameters + self.parameters[-1:] * extra
        return None


class Catalog:
    def __init__(self, *parts: Catalog) -> None:
        self._entries: list[tuple[str, dict[str, Any]]] = [e for part in parts for e in part._entries]

    def without(self, *signatures: str) -> Catalog:
        """A copy that lacks the entries which were declared with exactly these signatures."""
        copy = Catalog()
        copy._entries = [entry for entry in self._entries if entry[0] not in signatures]
        return copy

    def only(self, names: str, lacking: str = "") -> Catalog:
        """A copy with the entries whose first name is among these, less those that name a type `lacking`."""
        copy = Catalog()
        copy._entries = [
            (signature, options)
            for signature, options in self._entries
            if re.split(r"\(|, ", signature)[0] in names.split()
            and lacking not in re.findall(r"\w+", signature)
        ]
        return copy

    def sql(self, signature: str, template: str, **options: Any) -> None:
        self._entries.append((signature, {"template": template, **options}))

    def unsupported(self, *signatures: str, known: Known = Known.TYPE, **options: Any) -> None:
        """Functions whose values cannot be computed. A query fails if it needs more than is known."""
        self._entries.extend((signature, {"known": known, **options}) for signature in signatures)

    def python(self, *signatures: str, **options: Any) -> Callable[[_Function], _Function]:
        return self._declaring("python", signatures, options)

    def builder(self, *signatures: str, **options: Any) -> Callable[[_Function], _Function]:
        return self._declaring("builder", signatures, options)

    def _declaring(
        self, how: str, signatures: tuple[str, ...], options: dict[str, Any]
    ) -> Callable[[_Function], _Function]:
        def declare(function: _Function) -> _Function:
            self._entries.extend((signature, {how: function, **options}) for signature in signatures)
            return function

        return declare

    @cached_property
    def overloads(self) -> dict[str, list[Overload]]:
        by_name: dict[str, list[Overload]] = {}
        for signature, options in self._entries:
            for overload in _expanded(signature, options):
                by_name.setdefault(overload.name, []).append(overload)
        return by_name


def _expanded(signature: str, options: dict[str, Any]) -> Iterator[Overload]:
    match = _SIGNATURE.fullmatch(signature)
    assert match, signature
    names, listed, result = match.groups()
    choice = re.search(r"\w+(\|\w+)+", listed)
    for family in choice[0].split("|") if choice else [""]:
        chosen = (listed.replace(choice[0], "$") if choice else listed).replace("$", family)
        written = chosen.split(", ") if chosen else []
        parameters = tuple(parameter.rstrip(".?") for parameter in written)
        for count in range(len(written) - chosen.count("?"), len(written) + 1):
            for name in names.split(", "):
                yield Overload(
                    name, parameters[:count], result.replace("$", family), chosen.endswith("..."), **options
                )
