"""Trino and its dbt adapter."""

from __future__ import annotations

from typing import TYPE_CHECKING

from assay.sql.dialect import Syntax
from assay.warehouses.base import Warehouse
from assay.warehouses.configs import ColumnConfig
from assay.warehouses.scripting import Scripting
from assay.warehouses.trino.columns import TrinoColumn
from assay.warehouses.trino.language import TrinoSyntax

if TYPE_CHECKING:
    from assay.engine.translate.dialect import TranslatedDialect


class TrinoWarehouse(Warehouse):
    name, title = "trino", "Trino"
    scripting = Scripting(harmless=r"(?!timezone$|.*legacy).*")  # its session properties tune the plan
    zone_keys = (("timezone",),)
    syntax: Syntax = TrinoSyntax()
    reserved_words_of = (*Warehouse.reserved_words_of, "trino")
    sqlfluff_dialect = "trino"

    dummy_login = {"method": "none", "host": "127.0.0.1", "port": 1, "user": "assay"}
    login_keys = "host port user"
    aliases = {"catalog": "database"}

    column = TrinoColumn
    sql_now = "datenow()"
    writes_snapshots_by = "merge"
    default_strategy = "append"
    column_configs = tuple(
        ColumnConfig(f"properties.{key}", pattern="'([^']+)'")
        for key in ("partitioning", "partitioned_by", "bucketed_by", "sorted_by")
    )

    def _load_dialect(self) -> TranslatedDialect:
        from assay.warehouses.trino.dialect import Trino

        return Trino()


WAREHOUSE = TrinoWarehouse()
