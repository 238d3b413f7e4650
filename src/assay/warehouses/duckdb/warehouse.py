"""DuckDB and its dbt adapter."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Mapping, Sequence
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any

from assay.engine.base import UNSETTLED, Session
from assay.sql.dialect import Syntax
from assay.sql.types import SqlType
from assay.warehouses.base import NestedCells, Pairs, Warehouse
from assay.warehouses.configs import INDEXES
from assay.warehouses.duckdb.columns import DuckDBColumn
from assay.warehouses.duckdb.language import DuckDBSyntax
from assay.warehouses.duckdb.scripting import SCRIPTING

if TYPE_CHECKING:
    from assay.engine.base import Engine, Limits
    from assay.engine.user_functions import Definition


class DuckDBWarehouse(Warehouse):
    name, title = "duckdb", "DuckDB"
    scripting = SCRIPTING
    syntax: Syntax = DuckDBSyntax()
    is_local = enforces_keys = True
    sqlfluff_dialect = "duckdb"
    refuses_ambiguous_merge = False

    dummy_login: Mapping[str, Any] = {}
    zone_keys = (("settings", "timezone"), ("config_options", "timezone"))
    login_keys = "path external_root"
    default_database, default_schema = "memory", "main"

    column = DuckDBColumn
    sql_now = "now()"
    writes_snapshots_by = "update and insert"
    default_strategy = "delete+insert"
    seed_nulls = ("", "null", "NULL", "Null")
    column_configs = (INDEXES,)
    nested_cells = NestedCells.PRINTED_OR_JSON
    casts_fixtures_safely = False

    has_values = True
    row_form = "native"
    starter_login = "path: warehouse.duckdb"

    def contract_type(self, type_: SqlType) -> Hashable:
        return type_.name  # as DESCRIBE prints it, with a decimal's digits

    def import_translator(self) -> None:
        """Its SQL runs as it is."""

    def local_engine(
        self,
        limits: Limits,
        home: tuple[str, str],
        settings: Mapping[str, Any],
        functions: Sequence[Definition] = (),
        session: Session = UNSETTLED,
    ) -> Engine:
        from assay.warehouses.duckdb.engine import NativeEngine

        if session.time_zone:
            settings = {"timezone": session.time_zone} | {k.lower(): v for k, v in settings.items()}

        def make(settings: Mapping[str, Any], functions: Sequence[Definition]) -> NativeEngine:
            if functions:
                from assay.warehouses.duckdb.user_functions import NativeEngineWithFunctions

                engine: NativeEngine = NativeEngineWithFunctions(limits, home, settings, functions)
            else:
                engine = NativeEngine(limits, home, settings)
            engine.own_types, engine.make_other = session.own_types or frozenset(), make
            return engine

        return make(settings, functions)

    def locate(self, setting: Callable[[str], str | None]) -> tuple[str | None, str | None]:
        path = setting("path")
        if path is None or path == ":memory:":
            return None, None
        # A MotherDuck path is md:name?token=...
        place = path.partition("?")[0].removeprefix("md:").removeprefix("motherduck:")
        file = None if re.match(r":memory:|\w{2,}:", path) else path  # an address may hold a token
        return PurePosixPath(place.replace("\\", "/")).stem or "my_db", file

    def default_settings(self, version_of: Callable[[str], str | None]) -> dict[str, str]:
        # DuckDB 2 refuses `x -> x + 1` unless it is told otherwise.
        accepts_arrows = (version_of("duckdb") or "1.").startswith(("0.", "1."))
        return {"lambda_syntax": "ENABLE_SINGLE_ARROW"} if accepts_arrows else {}

    def dummy_place(self, database: str | None) -> dict[str, str]:
        return {"path": ":memory:" if database == "memory" else f"{database}.duckdb"}

    def mapping_literal(self, pairs: Pairs, is_map: bool) -> str:
        return "map " * is_map + "{" + ", ".join(map(": ".join, pairs)) + "}"


WAREHOUSE = DuckDBWarehouse()
