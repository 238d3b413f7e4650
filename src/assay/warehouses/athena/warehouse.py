"""Athena and its dbt adapter."""

from __future__ import annotations

from typing import TYPE_CHECKING

from assay.sql.dialect import Syntax
from assay.warehouses.athena.columns import AthenaColumn
from assay.warehouses.athena.language import AthenaSyntax
from assay.warehouses.base import Warehouse
from assay.warehouses.configs import ColumnConfig
from assay.warehouses.scripting import Scripting

if TYPE_CHECKING:
    from assay.engine.translate.dialect import TranslatedDialect


class AthenaWarehouse(Warehouse):
    name, title = "athena", "Athena"
    column_configs = (
        ColumnConfig("partitioned_by"),
        ColumnConfig("bucketed_by", is_ignored=lambda config: config.get("table_type") == "iceberg"),
    )
    scripting = Scripting(has_sessions=False)
    default_zone = "UTC"
    syntax: Syntax = AthenaSyntax()
    sqlfluff_dialect = "athena"

    dummy_login = {"s3_staging_dir": "s3://assay/", "region_name": "us-east-1"}
    login_keys = "region_name s3_staging_dir s3_data_dir work_group"

    default_strategy = "insert_overwrite"
    column = AthenaColumn
    sql_now = "now()"

    def _load_dialect(self) -> TranslatedDialect:
        from assay.warehouses.athena.dialect import Athena

        return Athena()


WAREHOUSE = AthenaWarehouse()
