"""How Postgres writes SQL and finds names in it."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from assay.sql.constructs import Construct
from assay.sql.dialect import Calls, CheckedSyntax, Guarantees, Planning
from assay.sql.problems import SqlError
from assay.sql.types import SqlType
from assay.warehouses.postgres.grammar import GRAMMAR
from assay.warehouses.postgres.types import FOREIGN

if TYPE_CHECKING:
    from sqlglot.tokenizer_core import Token


_LONGEST_NAME = 63
_LINE_BREAK = re.compile(r"[ \t]*(?:--.*)?[\r\n](?:\s|--.*\n)*")
_RUN_TOGETHER = re.compile(r"(?:!=|\|\||[%^&|~])(?:\+|-(?!-))")


class PostgresSyntax(CheckedSyntax):
    name = sqlglot_name = "postgres"
    guarantees = Guarantees(
        bad_values_raise=True,
        numbers_are_ordered=True,
        aggregates_keep_json_null=True,
        casts_keep_json_null=True,
    )
    calls = Calls(subscripts_start_at=1, greatest_skips_nulls=True, concat_skips_nulls=True)
    planning = Planning(
        cheap_operators=("=", "<>", "!=", "<", "<=", ">", ">=", "~", "~*", "!~", "LIKE", "ILIKE"),
        keeps_subquery_order=True,
        stores_shared_ctes=True,
        sorts_for_distinct=True,
        safe_forms="put the guard in a CTE that is `as materialized`",
    )
    repeated_hour = "later"
    grammar = GRAMMAR
    flat_operators = frozenset({"->", "->>", "#>", "#>>", "#-", "@>", "<@", "?", "?|", "?&", "&&", "~", "~*"})
    refused_syntax = frozenset(
        {Construct.CHAINED_COMPARISON, Construct.QUALIFY, Construct.TRY_CAST, Construct.TRAILING_COMMA}
    )
    foreign_types = FOREIGN
    intervals_are_casts = True
    has_bare_date_parts = False
    bare_keywords = frozenset(
        {
            "current_catalog",
            "current_role",
            "current_schema",
            "current_user",
            "session_user",
            "system_user",
            "user",
        }
    )
    system_columns = "ctid|tableoid|[cx]min|[cx]max"
    reserves_system_columns = True

    def parse_type(self, text: str) -> SqlType:
        from assay.warehouses.postgres import types

        return types.parse_type(text)

    def name_key(self, name: str) -> str:
        return name

    def fold(self, name: str) -> str:
        return name.encode().lower().decode()  # only ASCII letters

    def stored_name(self, name: str, quoted: bool) -> str:
        return (name if quoted else self.fold(name)).encode()[:_LONGEST_NAME].decode(errors="ignore")

    def correct_tokens(self, tokens: list[Token], sql: str) -> None:
        for run in _RUN_TOGETHER.finditer(sql):
            if any(token.start == run.end() - 1 for token in tokens):  # it is not in a string or a comment
                raise SqlError(f"There is no operator {run[0]}. Put a space before the sign.", run.start())
        for at in reversed(range(1, len(tokens))):  # a string goes on in the next, after a line break
            one, other = tokens[at - 1], tokens[at]
            if sql[one.start] == sql[other.start] == "'" and _LINE_BREAK.fullmatch(
                sql, one.end + 1, other.start
            ):
                one.text, one.end = one.text + tokens.pop(at).text, other.end
