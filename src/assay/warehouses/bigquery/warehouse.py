"""BigQuery and its dbt adapter."""

from __future__ import annotations

import re
from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, Any

from assay.sql.dialect import Syntax
from assay.sql.types import SqlType
from assay.warehouses.base import NestedCells, Pairs, Warehouse
from assay.warehouses.bigquery.columns import BigQueryColumn
from assay.warehouses.bigquery.language import BigQuerySyntax
from assay.warehouses.configs import ColumnConfig
from assay.warehouses.scripting import Scripting
from assay.warehouses.shared import texts

if TYPE_CHECKING:
    from assay.engine.translate.dialect import TranslatedDialect


class BigQueryWarehouse(Warehouse):
    name, title = "bigquery", "BigQuery"
    scripting = Scripting("name", has_sessions=False, harmless=r"@@(dataset_\w+|location|reservation)")
    default_zone = "UTC"
    syntax: Syntax = BigQuerySyntax()
    tables_keep_case = escapes_with_backslash = True
    sqlfluff_dialect = "bigquery"
    stores_any_array = False

    dummy_login = {"method": "oauth-secrets", "token": "assay"}
    login_keys = "location method execution_project"
    aliases = {"project": "database", "dataset": "schema"}

    column = BigQueryColumn
    sql_now = "CURRENT_TIMESTAMP()"
    relations_have_aliases = decodes_json = documents_fields = True
    writes_snapshots_by = "merge"
    default_strategy = "merge"
    column_configs = (ColumnConfig("partition_by.field"), ColumnConfig("cluster_by"))
    nested_cells = NestedCells.STRUCTS_AS_SQL
    json_cells_are_mappings = True

    json_parser = "parse_json"
    array_literal = "[{}]"
    row_form = "json"
    starter_types = {"text": "string", "float": "float64"}
    starter_login = """
method: oauth
project: "{{ env_var('DBT_DATABASE', 'warehouse') }}"
"""

    def contract_type(self, type_: SqlType) -> Hashable:
        return type_.name.partition("(")[0].lower()

    def own_variables(self, config: Mapping[str, Any], this: str) -> dict[str, str | None]:
        if not isinstance(partition := config.get("partition_by"), dict):
            return {}
        is_column = not partition.get("time_ingestion_partitioning")
        return {
            "_dbt_max_partition": f"select max({partition.get('field')}) from {this}" if is_column else None
        }

    def _load_dialect(self) -> TranslatedDialect:
        from assay.warehouses.bigquery.dialect import BigQuery

        return BigQuery()

    def view_is_in_schema(self, view: str | None) -> bool:
        return view not in ("SCHEMATA", "SCHEMATA_OPTIONS", None)

    def text_literal(self, text: str) -> str:
        return texts.with_backslashes(text, "\\'")

    def mapping_literal(self, pairs: Pairs, is_map: bool) -> str:
        return f"struct({', '.join(item for _, item in pairs)})"

    def cast_name(self, type_: SqlType) -> str:
        return re.sub(r"\([\d, ]+\)", "", type_.name)  # its casts take no length or precision


WAREHOUSE = BigQueryWarehouse()
