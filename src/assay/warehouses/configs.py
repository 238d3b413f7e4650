"""Configs whose values name a node's columns."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

STORED = frozenset({"table", "incremental", "snapshot", "materialized_view", "dynamic_table"})


@dataclass(frozen=True)
class ColumnConfig:
    path: str  # its key, then those inside its value, with dots between
    used_by: Collection[str] = STORED  # the materializations that read it
    is_sql: bool = True  # the adapter puts it into SQL as it is. If not, it is a name in any letter case.
    keywords: Collection[str] = ()  # values that are no columns, in lower case
    pattern: str = ""  # whose group finds each column, if the value is more than that
    is_ignored: Callable[[Mapping[str, Any]], object] = lambda _: False  # given the node's other configs

    @property
    def key(self) -> str:
        return self.path.partition(".")[0]

    def texts(self, config: Mapping[str, Any]) -> Iterator[str]:
        values: list[Any] = [config]
        for key in self.path.split("."):
            inner = [each.get(key) for each in values if isinstance(each, Mapping)]
            values = [item for each in inner for item in (each if isinstance(each, list) else [each])]
        for value in values:
            if isinstance(value, str) and value.strip().lower() not in ("", *self.keywords):
                yield from re.findall(self.pattern, value) if self.pattern else [value.strip()]


INDEXES = ColumnConfig("indexes.columns", STORED | {"seed"})
