"""Redshift and its dbt adapter."""

from __future__ import annotations

from typing import TYPE_CHECKING

from assay.sql.dialect import Syntax
from assay.sql.types import Kind
from assay.warehouses.base import Warehouse
from assay.warehouses.configs import ColumnConfig
from assay.warehouses.redshift.columns import RedshiftColumn
from assay.warehouses.redshift.language import RedshiftSyntax
from assay.warehouses.scripting import Scripting
from assay.warehouses.shared import texts

if TYPE_CHECKING:
    from assay.engine.translate.dialect import TranslatedDialect


class RedshiftWarehouse(Warehouse):
    name, title = "redshift", "Redshift"
    scripting = Scripting(harmless=r"wlm_.*|search_path|enable_result_cache.*|analyze_.*|mv_.*|statement_mem")
    syntax: Syntax = RedshiftSyntax()
    reserved_words_of = (*Warehouse.reserved_words_of, "redshift")
    sqlfluff_dialect = "redshift"
    escapes_with_backslash = mappings_are_json = True
    clock_kinds = {"getdate": Kind.TIMESTAMP}

    login_keys = "host port user"
    aliases = {"dbname": "database"}

    parents = ("postgres",)
    column = RedshiftColumn
    sql_now = "getdate()"
    writes_snapshots_by = "update and insert"
    default_strategy = "delete+insert"
    column_configs = (
        ColumnConfig("sort", keywords=("auto",)),
        ColumnConfig("dist", keywords=("all", "even", "auto")),
    )
    casts_fixtures_safely = False
    json_parser = "json_parse"

    def _load_dialect(self) -> TranslatedDialect:
        from assay.warehouses.redshift.dialect import Redshift

        return Redshift()

    def text_literal(self, text: str) -> str:
        return texts.with_backslashes(text, "''")


WAREHOUSE = RedshiftWarehouse()
