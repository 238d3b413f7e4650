"""What the solver knows of a function: how to compute it, and how to guess its operands from its result.

A guess may be wrong, or raise. Each is checked by computing the function again.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, TypeAlias

from assay.synthesis.solve.values import ERROR, MISFITS, Unknown

Guess: TypeAlias = Callable[..., Iterable[Any]]
TELLS = "tells "  # starts the name of the condition that a function matters to its result


@dataclass(frozen=True, slots=True)
class Rule:
    compute: Callable[..., Any]
    # For each operand, its guesses from (wanted, *operands). The operand itself may still be NULL.
    inverses: Sequence[Guess] = ()
    any_inverse: Guess | None = None  # from (wanted, place, *operands), for any number of operands
    usual: Guess | None = None  # results to aim for when any would do, from (nth, *operands)
    is_strict: bool = True  # a NULL operand makes it NULL

    def guesses(self, wanted: Any, at: int, operands: Sequence[Any]) -> Iterator[Any]:
        if self.any_inverse:
            return guessed(self.any_inverse, wanted, at, *operands)
        return guessed(self.inverses[at], wanted, *operands) if at < len(self.inverses) else iter(())


RULES: dict[str, Rule] = {}


def rule(name: str, compute: Callable[..., Any], *inverses: Guess, **traits: Any) -> None:
    RULES[name] = Rule(compute, inverses, **traits)


def telling(name: str, guess: Guess, matters: Callable[..., bool] | None = None) -> None:
    """Guesses a first operand on which the function matters. By default, that is one that it changes."""
    compute = RULES[name].compute
    rule(
        TELLS + name,
        matters or (lambda first, *rest: compute(first, *rest) != first),
        lambda _, *operands: guess(*operands),
    )


def guessed(guess: Guess, *given: Any) -> Iterator[Any]:
    try:
        yield from guess(*given)
    except MISFITS:
        return


def itself(wanted: Any, *_: Any) -> list[Any]:
    return [wanted]


def anything(nth: int, word: str = "value") -> list[Any]:
    """One value of each kind, for a place whose type only the cell knows."""
    return [f"{word}_{nth + 1}", nth + 1, date(2024, 1, nth % 28 + 1), True, {"id": nth + 1}, [nth + 1]]


def applied(name: str, operands: Sequence[Any]) -> Any:
    found = RULES.get(name)
    is_known = found is not None
    has_null = False
    for each in operands:
        if each is ERROR:
            return None if name == "try" else ERROR
        has_null = has_null or each is None
        is_known = is_known and type(each) is not Unknown
    if has_null and (found is None or found.is_strict):
        return None
    if found is None or not is_known:
        return _unknown(name, operands)
    try:
        return found.compute(*operands)
    except MISFITS:
        return ERROR


def _unknown(name: str, operands: Sequence[Any]) -> Any:
    if name == "is_null":
        return False
    if name in ("=", "same"):
        left, right = operands
        if left is None or right is None:
            return False
        if isinstance(left, Unknown) and isinstance(right, Unknown) and left.function == right.function:
            return left == right
    return Unknown(name, repr(operands))
