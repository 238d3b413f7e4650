"""`@record` is `@dataclass(frozen=True)`, made cheap enough for a command that starts at each edit.

A frozen dataclass compiles six methods when it is defined, and is slow to fill. A record compiles only
`__init__`, and leaves it to mypy to refuse an assignment to a field.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from operator import attrgetter
from reprlib import recursive_repr
from typing import TYPE_CHECKING, Any, TypeVar, overload

if TYPE_CHECKING:
    from typing_extensions import dataclass_transform
else:  # Python 3.10 lacks it, and only mypy reads it

    def dataclass_transform(**_):
        return lambda function: function


Class = TypeVar("Class", bound=type)


@overload
def record(cls: Class, /) -> Class: ...
@overload
def record(*, eq: bool = True, slots: bool = False, kw_only: bool = False) -> Callable[[Class], Class]: ...
@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def record(cls: Any = None, /, *, eq: bool = True, slots: bool = False, kw_only: bool = False) -> Any:
    def make(cls: Any) -> Any:
        cls.__doc__ = cls.__doc__ or cls.__name__  # or `dataclass` spells out the signature
        cls = dataclass(repr=False, eq=False, slots=slots, kw_only=kw_only)(cls)
        for name, method in {"__repr__": _repr, **(_comparing(cls) if eq else {})}.items():
            if vars(cls).get(name) is None:
                setattr(cls, name, method)
        return cls

    return make if cls is None else make(cls)


@recursive_repr()
def _repr(self: Any) -> str:
    shown = (f"{each.name}={getattr(self, each.name)!r}" for each in fields(self) if each.repr)
    return f"{type(self).__qualname__}({', '.join(shown)})"


def _comparing(cls: Any) -> dict[str, Callable[..., Any]]:
    compared = _values_of([each.name for each in fields(cls) if each.compare])
    hashed = _values_of(
        [each.name for each in fields(cls) if each.hash or (each.compare and each.hash is None)]
    )

    def equals(self: object, other: object) -> Any:
        return compared(self) == compared(other) if type(self) is type(other) else NotImplemented

    return {"__eq__": equals, "__hash__": lambda self: hash(hashed(self))}


def _values_of(names: Sequence[str]) -> Callable[[object], tuple[Any, ...]]:
    """`attrgetter` is quick, but gives a tuple only for several names."""
    return attrgetter(*names) if len(names) > 1 else lambda self: tuple([getattr(self, n) for n in names])
