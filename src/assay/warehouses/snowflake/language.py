"""How Snowflake writes SQL and finds names in it."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from assay.sql.constructs import Clause, Construct
from assay.sql.dialect import Calls, CheckedSyntax, Guarantees
from assay.sql.problems import Code
from assay.sql.types import SqlType
from assay.warehouses.snowflake.grammar import GRAMMAR

if TYPE_CHECKING:
    pass


_ESCAPE = re.compile(r"''|\\([0-3][0-7]{2}|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|.)", re.DOTALL)
_ESCAPED = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "0": "\0"}


def _unescaped(body: str) -> str:
    """The text of a constant in single quotes. A backslash before any other character is dropped."""

    def meaning(match: re.Match[str]) -> str:
        code = match[1] or "'"
        if len(code) == 1:
            return _ESCAPED.get(code, code)
        return chr(int(code, 8) if code[0].isdigit() else int(code[1:], 16))

    return _ESCAPE.sub(meaning, body).encode("utf-16", "surrogatepass").decode("utf-16")


class SnowflakeSyntax(CheckedSyntax):
    name = sqlglot_name = "snowflake"
    guarantees = Guarantees(bad_values_raise=True, numbers_are_ordered=True)
    calls = Calls(like_escapes_with_backslash=False, abbreviates_names=True, regexp_matches_whole=True)
    random_is_fraction = False
    grammar = GRAMMAR
    word_arguments = dict.fromkeys(
        (
            "date_part",
            "date_trunc",
            *(f"{a}{b}" for a in ("date", "time", "timestamp") for b in ("add", "diff")),
        ),
        0,
    ) | {"last_day": 1}
    refused_syntax = frozenset(
        {
            Construct.GROUPS_FRAME,
            Construct.UNORDERED_RANGE,
            Construct.UNORDERED_ROWS,
            Construct.BACKWARD_FRAME,
            Construct.ANY_OF_ARRAY,
            Construct.DISTINCT_ON,
            Construct.COMPLEX_RECURSIVE_STEP,
            Construct.RECURSIVE_DISTINCT,
            Construct.FILTER,
        }
    )
    is_complete = False
    doubt = "is not known offline"  # it accepts far more than other warehouses
    sure_faults = frozenset({Code.BAD_VALUE, Code.MISPLACED_CALL})
    marks_subscripts = False
    star_modifiers = frozenset({"except", "replace", "rename", "ilike"})
    alias_clauses = frozenset(Clause)
    aggregate_modifiers = frozenset({"NULLS", "DISTINCT", "WITHIN GROUP"})
    joins_without_condition = "any"
    recurses_without_keyword = True
    bare_keywords = frozenset({"current_user", "localtime", "localtimestamp"})
    system_columns = r"metadata\$\w+"

    def parse_type(self, text: str) -> SqlType:
        from assay.warehouses.snowflake import types

        return types.parse_type(text)

    def name_key(self, name: str) -> str:
        return name

    def fold(self, name: str) -> str:
        return name.upper()

    def string_text(self, written: str) -> str | None:
        return _unescaped(written[1:-1]) if written.startswith("'") else None
