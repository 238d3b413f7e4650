"""How Trino writes SQL and finds names in it."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from assay.sql.constructs import Clause, Construct
from assay.sql.dialect import Calls, CheckedSyntax, Guarantees
from assay.sql.types import SqlType
from assay.warehouses.trino.grammar import GRAMMAR

if TYPE_CHECKING:
    from sqlglot import exp
    from sqlglot.tokenizer_core import Token

_READS_TEXT = re.compile(r"from_iso8601_|date_parse|parse_d|regexp_|split|to_utf8|to_date|to_timestamp|url_")


class TrinoSyntax(CheckedSyntax):
    name = sqlglot_name = "trino"
    guarantees = Guarantees(bad_values_raise=True, aggregates_keep_json_null=True)
    calls = Calls(subscripts_start_at=1, like_escapes_with_backslash=False, json_value_is_scalar=True)
    repeated_hour = "earlier"
    grammar = GRAMMAR
    refused_syntax = frozenset(
        {
            Construct.DOUBLE_COLON,
            Construct.TRAILING_COMMA,
            Construct.SHORT_NAME_LIST,
            Construct.PREFIXED_STRING,
            Construct.ANY_OF_ARRAY,
            Construct.CHAINED_COMPARISON,
            Construct.ALIAS_IN_GROUP_BY,
            Construct.ALIAS_IN_HAVING,
            Construct.COLLATE,
            Construct.DISTINCT_ON,
            Construct.QUALIFY,
        }
    )
    has_structs = keeps_json_as_text = looks_up_only_in_maps = True
    has_bare_date_parts = False
    word_arguments = {"normalize": 1}  # noqa: RUF012
    alias_clauses = aliases_before_columns = frozenset({Clause.ORDER_BY})
    aggregate_modifiers = frozenset({"NULLS", "WITHIN GROUP"})
    bare_keywords = frozenset(
        {"current_catalog", "current_path", "current_role", "current_schema", "current_user", "localtime"}
    )
    system_columns = r"\$\w+"
    reserves_system_columns = True

    def fold(self, name: str) -> str:
        return name.lower()

    def parse_type(self, text: str) -> SqlType:
        from assay.warehouses.trino import types

        return types.parse_type(text)

    def argument_type(self, function: str, count: int, place: int | None) -> SqlType | None:
        if place == 0 and _READS_TEXT.match(function):
            return self.parse_type("varchar")
        return self.parse_type("json") if (function, place) == ("json_format", 0) else None

    def correct_tokens(self, tokens: list[Token], sql: str) -> None:
        from assay.warehouses.trino import reading

        reading.correct_tokens(tokens, sql)

    def correct_tree(self, tree: exp.Expr) -> None:
        from assay.warehouses.trino import reading

        reading.correct_tree(tree)
