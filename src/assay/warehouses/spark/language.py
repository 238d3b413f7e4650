"""How Spark writes SQL and finds names in it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from assay.sql.constructs import Clause, Construct
from assay.sql.dialect import Calls, CheckedSyntax, Guarantees
from assay.sql.types import SqlType
from assay.warehouses.spark.grammar import GRAMMAR

if TYPE_CHECKING:
    from sqlglot import exp
    from sqlglot.tokenizer_core import Token


class SparkSyntax(CheckedSyntax):
    name = sqlglot_name = "spark"
    guarantees = Guarantees(numbers_are_ordered=True, aggregates_keep_json_null=True)
    calls = Calls(greatest_skips_nulls=True, sunday_is=1, regexp_extracts_group=True, no_match_is_empty=True)
    repeated_hour = "earlier"
    grammar = GRAMMAR
    refused_syntax = frozenset(
        {
            Construct.GROUPS_FRAME,
            Construct.UNORDERED_RANGE,
            Construct.BACKWARD_FRAME,
            Construct.SHORT_NAME_LIST,
            Construct.PREFIXED_STRING,
            Construct.ANY_OF_ARRAY,
            Construct.AGGREGATE_ONLY_IN_ORDER,
            Construct.COLLATE,
            Construct.ROW_COMPARISON,
            Construct.DISTINCT_ON,
            Construct.COMPLEX_RECURSIVE_STEP,
            Construct.QUALIFY,
            Construct.TRAILING_COMMA,
        }
    )
    aliases_in_conditions = True
    is_complete = has_whole_rows = False
    doubt = "depends on its version or ANSI mode"
    has_structs = keeps_json_as_text = True
    alias_clauses = frozenset({Clause.SELECT, Clause.GROUP_BY, Clause.HAVING, Clause.ORDER_BY})
    aliases_before_columns = frozenset({Clause.ORDER_BY})
    star_modifiers = frozenset({"except"})
    aggregate_modifiers = frozenset({"NULLS", "WITHIN GROUP"})
    joins_without_condition = "any"
    bare_keywords = frozenset({"current_user", "grouping__id", "session_user"})
    system_columns = "_metadata|_file|_pos|_partition|_spec_id"  # all but the first are Iceberg's

    def parse_type(self, text: str) -> SqlType:
        from assay.warehouses.spark import types

        return types.parse_type(text)

    def quote(self, name: str) -> str:
        return "`" + name.replace("`", "``") + "`"

    def correct_tokens(self, tokens: list[Token], sql: str) -> None:
        from assay.warehouses.spark import reading

        reading.correct_tokens(tokens, sql)

    def correct_tree(self, tree: exp.Expr) -> None:
        from assay.warehouses.spark import reading

        reading.correct_tree(tree)
