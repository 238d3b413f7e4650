"""Plain words for a test, for readers who do not know dbt."""

from __future__ import annotations

import re

from assay.english import count_of
from assay.report.graph import Entry, config_of

# What a test expects, and what one failure or several mean.
_KNOWN = {
    "not_null": ("{column} is always filled in", "{n} row has no {column}", "{n} rows have no {column}"),
    "unique": (
        "{column} is never repeated",
        "{n} value of {column} appears more than once",
        "{n} values of {column} appear more than once",
    ),
    "accepted_values": (
        "{column} has only allowed values",
        "{n} value of {column} is not on the allowed list",
        "{n} values of {column} are not on the allowed list",
    ),
    "relationships": (
        "Every {column} is in {other}",
        "{n} row's {column} is not in {other}",
        "{n} rows' {column} is not in {other}",
    ),
}
_OTHER = ("{title}", "{n} row fails the check “{title}”", "{n} rows fail the check “{title}”")
_UNITS = (("day", 86400), ("hour", 3600), ("minute", 60))


def duration(seconds: float) -> str:
    for unit, size in _UNITS:
        if seconds >= 2 * size:
            return count_of(int(seconds // size), unit)
    return "under 2 minutes"


def counts_rows(test: Entry) -> bool:
    """Otherwise its number of failures is whatever its `fail_calc` works out."""
    return "".join((config_of(test).get("fail_calc") or "count(*)").lower().split()) == "count(*)"


def expectation(test: Entry) -> str:
    phrases, words = _phrases(test)
    return phrases[0].format(**words)


def finding(test: Entry, failures: int | None) -> str:
    phrases, words = _phrases(test)
    if not failures or not counts_rows(test):
        result = "" if failures is None else f", with a result of {failures:,}"
        return f"The check “{expectation(test)}” is not met{result}"
    at_least = "At least " * (failures == config_of(test).get("limit"))
    return phrases[1 if failures == 1 else 2].format(n=f"{at_least}{failures:,}", **words)


def _phrases(test: Entry) -> tuple[tuple[str, str, str], dict[str, str]]:
    generic = test.get("test_metadata") or {}
    arguments = generic.get("kwargs") or {}
    column = str(test.get("column_name") or arguments.get("column_name") or "")
    title = (generic.get("name") or test["name"]).replace("_", " ")
    words = {
        "column": column,
        "title": title[:1].upper() + title[1:] + f" ({column})" * bool(column),
        "other": ".".join(re.findall(r"""['"]([^'"]+)['"]""", str(arguments.get("to")))) or "the other table",
    }
    is_dbts = column and generic.get("namespace") in (None, "dbt")
    return _KNOWN.get(generic.get("name", "") if is_dbts else "", _OTHER), words
