"""How DuckDB writes SQL and finds names in it."""

from __future__ import annotations

from assay.sql.dialect import Calls, Guarantees, Planning, Syntax


class DuckDBSyntax(Syntax):
    name = sqlglot_name = "duckdb"
    guarantees = Guarantees(bad_values_raise=True, numbers_are_ordered=True, aggregates_keep_json_null=True)
    calls = Calls(
        subscripts_start_at=1,
        like_escapes_with_backslash=False,
        greatest_skips_nulls=True,
        concat_skips_nulls=True,
        no_match_is_empty=True,
        similar_to_is_regexp=True,
        json_types_are_sql=True,
    )
    planning = Planning(
        cheap_operators=("=", "<>", "!=", "<", "<=", ">", ">="),
        keeps_subquery_order=True,
        safe_forms="use `try_cast`, or put the guard in a CTE that is `as materialized`",
    )
    repeated_hour = "later"
    has_bare_date_parts = recurses_without_keyword = False
    system_columns = "rowid"
