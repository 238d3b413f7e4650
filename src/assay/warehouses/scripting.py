"""What a warehouse lets a header or a hook set."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

# Limits, labels and roles, under the names that most warehouses give them.
_ALWAYS_HARMLESS = r".*(timeout|query_?(tag|group|label)|application_name).*|role|authorization|transaction"


@dataclass(frozen=True)
class Scripting:
    """Names and values are patterns, in lower case. A setting that is not listed may change any result."""

    variables: Literal["", "name", "dollar", "call"] = ""  # see sql/preamble/statements.py
    has_sessions: bool = True  # what a hook sets lasts until the model runs
    harmless: str = "(?!)"
    followed: Mapping[str, str] = field(default_factory=dict)  # by name, the values that the engine takes
    shared: Sequence[str] = ()  # those that one connection sets for all
    assumed: Mapping[str, str] = field(default_factory=dict)  # by name, the values that it has anyway
    only_for: Mapping[str, str] = field(default_factory=dict)  # by name, what a query needs for it to matter

    def is_listed(self, name: str) -> bool:
        """As one that can change a result."""
        is_limited = any(name in names.split("|") for names in self.only_for)
        return is_limited or name in self.followed or name in self.assumed

    def is_harmless(self, name: str, value: str | None, sql: str) -> bool:
        return bool(
            re.fullmatch(f"{_ALWAYS_HARMLESS}|{self.harmless}", name)
            or (value and re.fullmatch(self.assumed.get(name, "(?!)"), value.lower()))
            or any(
                re.fullmatch(names, name) and not re.search(needed, sql, re.IGNORECASE)
                for names, needed in self.only_for.items()
            )
        )
