"""How a name or a comment is written so that SQL and Jinja read it as it is."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache

from assay.project.model import Node
from assay.templating import as_jinja_text
from assay.warehouses.base import Warehouse

_PLAIN = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
# Words that sqlglot's lists lack, and that some warehouse refuses or reads as a function.
_ALSO_RESERVED = """
    account alter anti asof connect connection constraint current_catalog current_date current_path
    current_role current_schema current_time current_timestamp current_user database deallocate delete
    describe drop execute glob gscluster increment insert issue lambda localtime localtimestamp minus
    organization pivot pivot_longer pivot_wider positional prepare qualify regexp revoke rlike row sample semi
    session_user show start summarize system_user trigger try_cast uescape unpack unpivot update user values
    view whenever
"""


def is_plain(name: str) -> bool:
    return bool(_PLAIN.fullmatch(name))


def source_call(table: Node) -> str:
    return f"source({table.source_name!r}, {table.name!r})"


@dataclass(frozen=True)
class Spelling:
    warehouse: Warehouse

    def fold(self, name: str) -> str:
        return self.warehouse.syntax.fold(name)

    def needs_quotes(self, stored: str) -> bool:
        is_reserved = stored.lower() in _reserved(self.warehouse)
        return is_reserved or not is_plain(stored) or self.fold(stored) != stored

    def in_sql(self, stored: str) -> str:
        """For a model's file."""
        return as_jinja_text(self.name(stored))

    def name(self, stored: str) -> str:
        return self.warehouse.syntax.quote(stored) if self.needs_quotes(stored) else self._bare(stored)

    def fixture_key(self, stored: str) -> str:
        return stored.lower() if self.warehouse.folds_up and stored.isupper() else stored

    def column_entry(self, stored: str) -> dict[str, object]:
        """The start of a model's column in YAML."""
        if self.needs_quotes(stored):
            return {"name": as_jinja_text(stored), "quote": True}
        return {"name": self._bare(stored)}

    def _bare(self, stored: str) -> str:
        return stored.lower() if self.warehouse.folds_up else stored


@cache
def _reserved(warehouse: Warehouse) -> frozenset[str]:
    """More than any one warehouse reserves, since needless quotes do no harm."""
    from assay.sql.syntax.parsing import reserved_words

    names = warehouse.reserved_words_of
    lists = (reserved_words(name) for name in names)
    return frozenset(word.lower() for words in (*lists, _ALSO_RESERVED.split()) for word in words)
