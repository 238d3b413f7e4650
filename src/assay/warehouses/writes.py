"""What an incremental strategy is given, and the statements that it can answer with."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from assay.core.batches import Batch
from assay.core.errors import AssayError
from assay.core.suggest import did_you_mean

DEST, SOURCE = "DBT_INTERNAL_DEST", "DBT_INTERNAL_SOURCE"
_NAME = re.compile(r"""\w+|"[^"]+"|`[^`]+`""")


@dataclass(frozen=True)
class Load:
    """The rows that a model selects, on their way into its table."""

    config: Mapping[str, Any]
    flags: Mapping[str, Any]  # of dbt_project.yml
    columns: Sequence[str]
    quote: Callable[[str], str]
    stored: str  # the SQL name of the table
    new: str  # and of the rows
    batch: Batch | None = None

    def listed(self, setting: str) -> list[str]:
        value = self.config.get(setting) or []
        return [str(each) for each in (value if isinstance(value, list | tuple) else [value])]

    def column(self, written: str, setting: str) -> str:
        name = written.strip().strip('"`')
        found = [each for each in self.columns if each.lower() == name.lower()]
        if not found:
            hint = did_you_mean(name.lower(), self.columns)
            raise AssayError(f"'{setting}' names '{written}', which the model does not give.{hint}")
        return name if name in found else found[0]

    def terms(self, setting: str) -> list[str]:
        """The SQL of each column or expression that it lists."""
        return [self.term(each, setting) for each in self.listed(setting)]

    def term(self, written: str, setting: str) -> str:
        return self.quote(self.column(written, setting)) if is_name(written) else written


@dataclass(frozen=True)
class Refusal:
    """Why a statement cannot go ahead, if the query gives a row."""

    query: str
    message: str
    is_error: bool = False  # the warehouse or dbt raises one. If not, it is assay that cannot tell.


@dataclass(frozen=True)
class Replace:
    """Deletes the stored rows that meet one condition, then inserts the new rows that meet another."""

    deleted: str | None = None  # None for no row
    alias: str = ""  # of the stored table
    inserted: str | None = None  # None for every row
    columns: Sequence[str] = ()  # if only these are inserted
    refusals: Sequence[Refusal] = ()


@dataclass(frozen=True)
class Merge:
    on: str
    target: str = DEST
    source: str = SOURCE


APPEND, OVERWRITE = Replace(), Replace("true")


def is_name(written: str) -> bool:
    return bool(_NAME.fullmatch(written.strip()))


def all_of(conditions: Sequence[str]) -> str:
    """With no brackets, as many macros join them: an `or` in one then reaches over the others."""
    return "\nand ".join(conditions) + "\n"


def bracketed(conditions: Sequence[str]) -> list[str]:
    return [f"({each}\n)" for each in conditions]


def is_not(condition: str) -> str:
    """Also where the condition is NULL."""
    return f"case when {condition}\nthen false else true end"


def null_safe(one: str, other: str) -> str:
    return f"({one} = {other} or {one} is null and {other} is null)"


def is_among(terms: Sequence[str], rows: str, *, nulls_match: bool = False) -> str:
    """Whether one of `rows` has the same value for each term as the row at hand."""
    keys = {f"_assay_key_{n}": f"({term})" for n, term in enumerate(terms)}
    cells = ", ".join(f"{term} as {key}" for key, term in keys.items())
    same = (null_safe(key, term) if nulls_match else f"{key} = {term}" for key, term in keys.items())
    return f"exists (select 1 from (select {cells} from {rows}) as _assay_keys where {' and '.join(same)})"
