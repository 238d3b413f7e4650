"""Which macros and vars differ between two projects, and which templates can reach one.

It goes by the words in the Jinja, so it also sees a branch of an `if` that no parse or render takes.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from assay.dbt.skeleton import skeleton
from assay.project.model import Macro, Project

_WORD = re.compile(r"\w+")
_COMPUTED_NAME = re.compile(
    r"""\b(?:var|dispatch)\s*\((?!\s*(?:\w+\s*=\s*)?(['"])[^'"]*\1\s*[,)])|\bcontext\s*(?:\[|\.get\b)"""
)


class ChangedNames:
    def __init__(self, before: Project, now: Project, *, graph_differs: bool) -> None:
        old, new = _vars(before), _vars(now)
        self.names = {
            word
            for key in old.keys() | new.keys()
            if old.get(key) != new.get(key)
            for word in _words(key[-1])
        }
        for key in before.macros.keys() | now.macros.keys():
            was, macro = before.macros.get(key), now.macros.get(key)
            if not (was and macro and was.sql.splitlines() == macro.sql.splitlines()):
                self.names.update(name for each in (was, macro) if each for name in _names_of(each))
        self.names.update(name for macro in _dispatched_anew(before, now) for name in _names_of(macro))
        self.any_differs = bool(self.names)  # a macro or a var
        if graph_differs:
            self.names.add("graph")
        callers = [(_names_of(m), m.sql, m.path is not None) for m in now.macros.values()]
        callers += [(_words(key[-1]), value, True) for key, value in new.items()]
        while found := {
            name
            for names, text, is_own in callers
            if not names <= self.names and self.reached_by(text, is_own=is_own)
            for name in names
        }:
            self.names |= found

    def reached_by(self, template: str, *, is_own: bool = True) -> bool:
        """Unlike a project's own, dbt's macros compute names and read the graph only to build a table."""
        if is_own and self.any_differs and _COMPUTED_NAME.search(template):
            return True
        names = self.names if is_own else self.names - {"graph"}
        if not any(name in template for name in names):
            return False
        return not names.isdisjoint(_words(skeleton(template)))

    def build(self, config: Mapping[str, Any]) -> bool:
        """Whether one of them is the materialization or the strategy that this config names."""
        strategy = f"get_incremental_{config.get('incremental_strategy') or 'default'}_sql"
        return (
            (config.get("materialized") == "incremental" and strategy.replace("+", "_") in self.names)
            or f"snapshot_{config.get('strategy')}_strategy" in self.names
            or f"materialization_{config.get('materialized')}"
            in {name.rpartition("_")[0] for name in self.names}
        )


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text))


def _names_of(macro: Macro) -> set[str]:
    """`postgres__cents` is called as `cents`."""
    return {macro.name, macro.name.partition("__")[2] or macro.name}


def _dispatched_anew(before: Project, now: Project) -> Iterator[Macro]:
    """The macros that a changed `dispatch` rule may put in place of its namespace's own, or take away."""
    old, new = (each.packages[each.name].config.get("dispatch") or [] for each in (before, now))
    for rule in [*old, *new] if old != new else ():
        named = {now.name, *rule["search_order"]} - {rule["macro_namespace"]}
        is_plain = named <= now.packages.keys()  # or else Jinja gives a name
        for macro in now.macros.values():
            if "__" in macro.name and (macro.package in named or not is_plain):
                yield macro


def _vars(project: Project) -> dict[tuple[str, ...], str]:
    """By the package that sets each, the package that it is for if any, and its name."""

    def flat(values: object, *scope: str) -> Iterator[tuple[tuple[str, ...], str]]:
        for name, value in values.items() if isinstance(values, Mapping) else ():
            if len(scope) == 1 and name in project.packages and isinstance(value, Mapping):
                yield from flat(value, *scope, name)
            else:
                yield (*scope, str(name)), repr(value)

    return {k: v for name, each in project.packages.items() for k, v in flat(each.config.get("vars"), name)}
