"""Snowflake and its dbt adapter."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING

from assay.sql.dialect import Syntax
from assay.sql.types import Kind, SqlType
from assay.warehouses.base import UNQUOTED, NestedCells, Pairs, Warehouse
from assay.warehouses.configs import ColumnConfig
from assay.warehouses.shared import texts
from assay.warehouses.snowflake.columns import SnowflakeColumn
from assay.warehouses.snowflake.language import SnowflakeSyntax
from assay.warehouses.snowflake.scripting import SCRIPTING

if TYPE_CHECKING:
    from assay.engine.translate.dialect import TranslatedDialect


class SnowflakeWarehouse(Warehouse):
    name, title = "snowflake", "Snowflake"
    scripting = SCRIPTING
    clock_types = {Kind.TIMESTAMPTZ: "timestamp_ltz"}
    utc_clocks = {"sysdate": "convert_timezone('UTC', {})"}
    syntax: Syntax = SnowflakeSyntax()
    tables_keep_case = escapes_with_backslash = mappings_are_json = True
    sqlfluff_dialect = "snowflake"

    dummy_login = {"account": "assay", "user": "assay", "password": "assay"}
    login_keys = "account user role warehouse"

    column = SnowflakeColumn
    quoting = UNQUOTED
    sql_now = "CURRENT_TIMESTAMP()"
    time_as_number = "date_part(epoch_millisecond, {})"
    writes_snapshots_by = "merge"
    default_strategy = "merge"
    column_configs = (ColumnConfig("cluster_by"),)
    nested_cells = NestedCells.PRINTED
    quotes_seed_columns = False

    json_parser = "parse_json"
    array_literal = "[{}]"
    bytes_literal = "to_binary('{}', 'hex')"
    starter_login = """
account: "{{ env_var('DBT_ACCOUNT') }}"
user: "{{ env_var('DBT_USER') }}"
private_key_path: "{{ env_var('DBT_PRIVATE_KEY_PATH') }}"
role: "{{ env_var('DBT_ROLE') }}"
warehouse: "{{ env_var('DBT_WAREHOUSE') }}"
database: "{{ env_var('DBT_DATABASE', 'warehouse') }}"
"""

    def contract_type(self, type_: SqlType) -> Hashable:
        if type_.kind in (Kind.JSON, Kind.TIMESTAMPTZ):
            return type_.name.partition("(")[0]
        return Kind.DECIMAL if type_.kind is Kind.INTEGER else type_.kind  # both are FIXED

    def _load_dialect(self) -> TranslatedDialect:
        from assay.warehouses.snowflake.dialect import Snowflake

        return Snowflake()

    def bytes_text(self, value: bytes) -> str:
        return value.hex()

    def text_literal(self, text: str) -> str:
        # The adapter takes comments out of a statement, and would lose its place at a \'.
        return texts.with_backslashes(text, "''")

    def mapping_literal(self, pairs: Pairs, is_map: bool) -> str:
        return f"object_construct_keep_null({', '.join(map(', '.join, pairs))})"

    def cast_name(self, type_: SqlType) -> str:
        return {Kind.ARRAY: "array", Kind.JSON: "variant", Kind.STRUCT: "variant"}.get(type_.kind, type_.name)


WAREHOUSE = SnowflakeWarehouse()
