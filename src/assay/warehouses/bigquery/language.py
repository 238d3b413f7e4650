"""How BigQuery writes SQL and finds names in it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from assay.sql.constructs import Clause, Construct
from assay.sql.dialect import Calls, CheckedSyntax, Guarantees, Planning
from assay.sql.types import Kind, SqlType
from assay.warehouses.bigquery.grammar import GRAMMAR

if TYPE_CHECKING:
    from sqlglot.tokenizer_core import Token


_PSEUDO_COLUMNS = {"_partitiontime": Kind.TIMESTAMPTZ, "_partitiondate": Kind.DATE, "_file_name": Kind.TEXT}
WORD_ARGUMENTS = {"normalize": 1, "normalize_and_casefold": 1}


class BigQuerySyntax(CheckedSyntax):
    name = sqlglot_name = "bigquery"
    guarantees = Guarantees(bad_values_raise=True, aggregates_keep_json_null=True, casts_keep_json_null=True)
    calls = Calls(sunday_is=1, regexp_extracts_group=True, json_value_is_scalar=True)
    planning = Planning(safe_forms="use `safe_cast` or `safe_divide`")
    repeated_hour = "earlier"
    grammar = GRAMMAR
    keeps_instants_apart = True
    function_prefixes = frozenset({"safe", "net", "hll_count"})
    word_arguments = WORD_ARGUMENTS
    takes_any_space = True
    bare_keywords: frozenset[str] = frozenset()
    aliases_in_conditions = True
    has_structs = has_value_tables = has_array_paths = True
    star_modifiers = frozenset({"except", "replace"})
    alias_clauses = frozenset({Clause.HAVING, Clause.QUALIFY, Clause.ORDER_BY})
    aliases_before_columns = alias_clauses | {Clause.GROUP_BY}
    aggregate_modifiers = frozenset({"NULLS", "LIMIT", "HAVING", "DISTINCT"})
    joins_without_condition = "lateral"
    refused_syntax = frozenset(
        {
            Construct.DOUBLE_COLON,
            Construct.GROUPS_FRAME,
            Construct.RANGE_OVER_TIMES,
            Construct.UNORDERED_RANGE,
            Construct.CLAUSES_WITHOUT_FROM,
            Construct.CHAINED_COMPARISON,
            Construct.ARRAY_COMPARISON,
            Construct.MIXED_SET_OPERATIONS,
            Construct.ANY_OF_ARRAY,
            Construct.AGGREGATE_ONLY_IN_ORDER,
            Construct.COLLATE,
            Construct.ROW_ORDER,
            Construct.DISTINCT_ON,
            Construct.COMPLEX_RECURSIVE_STEP,
            Construct.FILTER,
            Construct.GROUPING_OF_SEVERAL,
            Construct.HAVING_ALONE,
            Construct.LAG_IGNORING_NULLS,
            Construct.IN_SEVERAL_COLUMNS,
            Construct.FLOAT_PARTITION,
        }
    )
    foreign_types = frozenset(
        {
            "char",
            "double",
            "float",
            "long",
            "number",
            "real",
            "text",
            "timestamp_ntz",
            "timestamptz",
            "varchar",
        }
    )

    def pseudo_columns(self, identifier: str) -> Mapping[str, Kind]:
        return _PSEUDO_COLUMNS | ({"_table_suffix": Kind.TEXT} if identifier.endswith("*") else {})

    def parse_type(self, text: str) -> SqlType:
        from assay.warehouses.bigquery import types

        return types.parse_type(text)

    def quote(self, name: str) -> str:
        return "`" + name.replace("\\", "\\\\").replace("`", "\\`") + "`"

    def correct_tokens(self, tokens: list[Token], sql: str) -> None:
        from assay.warehouses.bigquery import reading

        reading.check_spelling(tokens, sql)
