"""Spark and its dbt adapter."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from assay.sql.dialect import Syntax
from assay.warehouses.base import UNQUOTED, NestedCells, Policy, Warehouse
from assay.warehouses.configs import ColumnConfig
from assay.warehouses.shared import texts
from assay.warehouses.spark.columns import SparkColumn
from assay.warehouses.spark.language import SparkSyntax
from assay.warehouses.spark.scripting import SCRIPTING

if TYPE_CHECKING:
    from assay.engine.translate.dialect import TranslatedDialect


class SparkWarehouse(Warehouse):
    name, title = "spark", "Spark"
    scripting = SCRIPTING
    zone_keys: tuple[tuple[str, ...], ...] = (("server_side_parameters", "spark.sql.session.timezone"),)
    ansi_keys: tuple[tuple[str, ...], ...] = (("server_side_parameters", "spark.sql.ansi.enabled"),)
    syntax: Syntax = SparkSyntax()
    sqlfluff_dialect = "sparksql"
    escapes_with_backslash = True

    dummy_login = {"method": "session", "host": "127.0.0.1"}
    dummy_drivers: tuple[str, ...] = ("pyspark",)  # every method needs an optional driver
    login_keys = "host port"
    default_database: str | None = None

    column: type[SparkColumn] = SparkColumn
    quoting = UNQUOTED
    including = Policy(database=False)
    sql_now = "current_timestamp()"
    writes_snapshots_by = "merge"
    default_strategy = "append"
    column_configs: Sequence[ColumnConfig] = (
        ColumnConfig("partition_by"),
        ColumnConfig("clustered_by", is_ignored=lambda config: config.get("buckets") is None),
    )
    nested_cells = NestedCells.SQL
    seed_integer_bits = 64

    has_values = True
    array_literal = "array({})"
    bytes_literal = "unhex('{}')"
    row_form = "json"
    starter_extra = "[PyHive]"
    starter_file_format = "delta"
    starter_types = {"text": "string", "float": "double"}
    starter_login = """
method: "{{ env_var('DBT_METHOD', 'thrift') }}"
host: "{{ env_var('DBT_HOST', 'localhost') }}"
port: "{{ env_var('DBT_PORT', '10000') | int }}"
"""

    def _load_dialect(self) -> TranslatedDialect:
        from assay.warehouses.spark.dialect import Spark

        return Spark()

    def text_literal(self, text: str) -> str:
        return texts.with_code_points(text)


WAREHOUSE = SparkWarehouse()
