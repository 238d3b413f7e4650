"""Postgres and its dbt adapter."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING

from assay.sql.dialect import Syntax
from assay.sql.types import Kind, SqlType
from assay.warehouses.base import NestedCells, Warehouse
from assay.warehouses.configs import INDEXES
from assay.warehouses.postgres.columns import PostgresColumn
from assay.warehouses.postgres.language import PostgresSyntax
from assay.warehouses.postgres.scripting import SCRIPTING
from assay.warehouses.shared import texts

if TYPE_CHECKING:
    from assay.engine.translate.dialect import TranslatedDialect


class PostgresWarehouse(Warehouse):
    name, title = "postgres", "Postgres"
    scripting = SCRIPTING
    syntax: Syntax = PostgresSyntax()
    tables_keep_case = enforces_keys = mappings_are_json = True
    reads_other_databases = False
    sqlfluff_dialect = "postgres"

    login_keys = "host port user"
    aliases = {"dbname": "database"}

    column = PostgresColumn
    sql_now = "now()"
    counts_selected_rows = decodes_json = True
    days_in_a_year = 365
    writes_snapshots_by = "update and insert"
    default_strategy = "delete+insert"
    selects_no_columns = keeps_trailing_zeros = True
    column_configs = (INDEXES,)
    nested_cells = NestedCells.ARRAY_TEXT
    casts_fixtures_safely = finds_log_columns = lists_materialized_columns = False
    kinds_unnamed_in_catalog = (Kind.ARRAY, Kind.STRUCT, Kind.OTHER)  # it says ARRAY or USER-DEFINED
    kinds_dbt_cannot_compare = (Kind.BINARY,)

    # It would fold one row's values into the query, and divide by a zero that WHERE leaves out.
    cte_keyword = "as materialized"
    has_values = True
    bytes_literal = "decode('{}', 'hex')"
    row_form = "record"
    starter_login = """
host: "{{ env_var('DBT_HOST', 'localhost') }}"
port: "{{ env_var('DBT_PORT', '5432') | int }}"
user: "{{ env_var('DBT_USER') }}"
password: "{{ env_var('DBT_ENV_SECRET_PASSWORD') }}"
dbname: "{{ env_var('DBT_DATABASE', 'warehouse') }}"
"""

    def contract_type(self, type_: SqlType) -> Hashable:
        # psycopg2 has one name for smallint and integer, and one for both floats.
        is_bigint = type_.kind is Kind.INTEGER and type_.size == 64
        return type_.name if is_bigint or type_.kind is Kind.JSON else type_.kind

    def _load_dialect(self) -> TranslatedDialect:
        from assay.warehouses.postgres.dialect import Postgres

        return Postgres()

    def _escaped_bytes(self, value: bytes) -> str:
        return "\\x" + value.hex()

    def text_literal(self, text: str) -> str:
        escaped = texts.with_code_points(text)
        return escaped if escaped[1:-1] == text else f"E{escaped}"


WAREHOUSE = PostgresWarehouse()
