"""Databricks and its dbt adapter."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from assay.sql.dialect import Syntax
from assay.warehouses.base import Policy
from assay.warehouses.configs import ColumnConfig
from assay.warehouses.databricks.columns import DatabricksColumn
from assay.warehouses.databricks.language import DatabricksSyntax
from assay.warehouses.spark.warehouse import SparkWarehouse

if TYPE_CHECKING:
    from assay.engine.translate.dialect import TranslatedDialect


def _ignores_zorder(config: Mapping[str, Any]) -> bool:
    is_liquid = config.get("liquid_clustered_by") or config.get("auto_liquid_cluster")
    return bool(is_liquid or config.get("skip_optimize")) or config.get("file_format") not in (None, "delta")


class DatabricksWarehouse(SparkWarehouse):
    name, title = "databricks", "Databricks"
    zone_keys = (("session_properties", "timezone"), ("session_properties", "spark.sql.session.timezone"))
    ansi_keys = (("session_properties", "ansi_mode"), ("session_properties", "spark.sql.ansi.enabled"))
    syntax: Syntax = DatabricksSyntax()
    sqlfluff_dialect = "databricks"

    dummy_login = {"host": "127.0.0.1", "http_path": "/sql/1.0/warehouses/assay", "token": "assay"}
    dummy_drivers = ()
    login_keys = "host http_path"
    aliases = {"catalog": "database"}
    database_key = "catalog"
    default_database = "assay"

    parents = ("spark",)
    column = DatabricksColumn
    quoting = including = Policy()
    lowers_relations = True
    default_strategy = "merge"
    column_configs = (
        *SparkWarehouse.column_configs,
        ColumnConfig("liquid_clustered_by"),
        ColumnConfig("zorder", is_ignored=_ignores_zorder),
    )

    def _load_dialect(self) -> TranslatedDialect:
        from assay.warehouses.databricks.dialect import Databricks

        return Databricks()


WAREHOUSE = DatabricksWarehouse()
