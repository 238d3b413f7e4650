"""What a rule is, and what it reports."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias, TypeVar

from assay.core.errors import Position
from assay.edit.changes import Change
from assay.lint.presets import PRESETS
from assay.project.model import Node

# As in the guides' tables: error, warning, offered but off, and not in that guide.
Level: TypeAlias = Literal["E", "W", "o", "-"]
Value = TypeVar("Value")


@dataclass(frozen=True)
class Fix:
    """`changes` is called only when fixing, and may raise CannotEdit."""

    changes: Callable[[], Sequence[Change]]
    is_safe: bool  # it changes no relation's name, no compiled SQL and no test's outcome


@dataclass(frozen=True)
class Finding:
    position: Position
    # It says what to write. It holds no line number or count that other edits move, as baselines key on it.
    message: str
    subject: Node | None = None  # the node that it is about, whose files and meta can suppress it
    fix: Fix | None = field(default=None, compare=False)
    needs_warehouse: bool = False  # nothing is known to be wrong, but only the warehouse could tell


Check: TypeAlias = Callable[..., Iterable[Finding]]


@dataclass(frozen=True)
class _ByPreset:
    values: Mapping[str, Any]


def by_preset(*, ona: Value, layered: Value, dbt_labs: Value) -> Value:
    """The default of an option on which the presets differ."""
    chosen: Any = _ByPreset(dict(zip(PRESETS, (ona, layered, dbt_labs), strict=True)))
    default: Value = chosen
    return default


@dataclass(frozen=True)
class Rule:
    name: str
    check: Check
    levels: Mapping[str, Level]
    fix: str | None
    unless: tuple[str, ...]
    default: Level  # with no preset
    remedy_varies: bool

    @property
    def topic(self) -> str:
        return self.check.__module__.removeprefix("assay.lint.rules.").partition(".")[0]

    @property
    def doc(self) -> str:
        return inspect.getdoc(self.check) or ""

    def level(self, preset: str | None) -> Level:
        return self.levels[preset] if preset else self.default

    def defaults(self, preset: str) -> dict[str, Any]:
        parameters = inspect.signature(self.check).parameters.values()
        options = {each.name: each.default for each in parameters if each.kind is each.KEYWORD_ONLY}
        return {name: v.values[preset] if isinstance(v, _ByPreset) else v for name, v in options.items()}


RULES: dict[str, Rule] = {}


def rule(
    ona: Level,
    layered: Level,
    dbt_labs: Level,
    *,
    default: Level = "-",
    remedy_varies: bool = False,
    fix: Literal["safe", "unsafe"] | None = None,
    unless: Sequence[str] = (),
) -> Callable[[Check], Check]:
    """Declares `def rule_name(lint: Lint, *, option=default) -> Iterator[Finding]`.

    Options are booleans, numbers, text, sequences of text or mappings. `fix` is the safest fix that the rule
    may offer. A finding is dropped if one of the rules in `unless` has reported the same subject.

    `default` is for what is likely to be a mistake in any project: the level with no preset, and in a preset
    that would leave the rule off. With `remedy_varies`, a baseline knows a finding by its first sentence.
    """

    def declare(check: Check) -> Check:
        name = check.__name__.replace("_", "-")
        own = zip(PRESETS, (ona, layered, dbt_labs), strict=True)
        levels = {preset: level if level in "EW" or default == "-" else default for preset, level in own}
        RULES[name] = Rule(name, check, levels, fix, tuple(unless), default, remedy_varies)
        return check

    return declare
