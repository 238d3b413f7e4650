"""What assay knows of a warehouse. Importing one loads neither sqlglot, DuckDB nor its functions."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from assay.engine.base import UNSETTLED, Session
from assay.engine.literals import quote_text
from assay.sql.dialect import Syntax
from assay.sql.types import Kind, SqlType
from assay.warehouses.columns import Column
from assay.warehouses.configs import ColumnConfig
from assay.warehouses.scripting import Scripting

if TYPE_CHECKING:
    from assay.engine.base import Engine, Limits
    from assay.engine.translate.dialect import TranslatedDialect
    from assay.engine.user_functions import Definition
    from assay.warehouses.strategies import Strategies

Pairs = Sequence[tuple[str, str]]
PARTS = ("database", "schema", "identifier")


@dataclass(frozen=True, slots=True)
class Policy:
    """A yes or no for each part of a relation's name."""

    database: bool = True
    schema: bool = True
    identifier: bool = True

    def get_part(self, key: str) -> Any:
        return getattr(self, key)

    def replace(self, **parts: Any) -> Policy:
        return self.replace_dict(parts)

    def replace_dict(self, parts: Any) -> Policy:
        if isinstance(parts, Policy):
            return parts
        return replace(self, **{part: parts[part] for part in PARTS if parts.get(part) is not None})


class NestedCells(Enum):
    """How a fixture's cell must hold an array or a struct, for dbt's own unit tests to read it."""

    REFUSED = auto()
    ARRAY_TEXT = auto()  # '{1,2}', and no structs
    PRINTED = auto()  # YAML, since what Python prints of it is the warehouse's SQL
    PRINTED_OR_JSON = auto()  # the same, or else JSON text, which a cast reads
    STRUCTS_AS_SQL = auto()  # a YAML list for an array, and struct(...) for a struct
    SQL = auto()  # array(...) and struct(...)


UNQUOTED = Policy(False, False, False)


class Warehouse:
    """Each warehouse's `warehouse.py` states where it departs from these defaults."""

    name: str  # of its dbt adapter
    title: str
    syntax: Syntax
    is_local = False  # it needs no server and no login

    # Names and tables
    tables_keep_case = False  # two stored names of tables may differ in case alone
    reads_other_databases = True
    enforces_keys = False  # most only record a primary key, and let duplicates in
    reserved_words_of: Sequence[str] = ("duckdb", "bigquery")  # sqlglot's lists, which cover its own
    sqlfluff_dialect = "ansi"

    # Values
    escapes_with_backslash = False  # in any string
    mappings_are_json = False  # in a fixture, where nothing states the column's type
    clock_kinds: Mapping[str, Kind] = {}  # what functions that read the clock give, where it is unusual
    clock_types: Mapping[Kind, str] = {}  # and their types, where a kind has several
    utc_clocks: Mapping[str, str] = {}  # those that read it in UTC, with SQL that puts an instant there
    default_zone: str | None = None  # of a session, if the vendor fixes it
    keeps_trailing_zeros = False  # in a decimal of no stated scale
    stores_any_array = True  # also a NULL one, or one that holds NULL
    selects_no_columns = False  # `select from t` is a query
    refuses_ambiguous_merge = True  # rather than take whichever new row it meets first

    scripting = Scripting()

    # Its profile
    dummy_login: Mapping[str, Any] = {"host": "127.0.0.1", "port": 1, "user": "assay", "password": "assay"}
    dummy_drivers: Sequence[
        str
    ] = ()  # modules that its adapter must find to accept that login, and never uses
    login_keys = ""  # those that `target` always has in dbt, but that only a full profile can tell
    zone_keys: Sequence[tuple[str, ...]] = ()  # where it may set the time zone, in lower case
    ansi_keys: Sequence[tuple[str, ...]] = ()  # and ANSI mode
    aliases: Mapping[str, str] = {}  # other names that `target` has for database and schema
    database_key = "database"
    default_database: str | None = "assay"
    default_schema = "assay"

    # Its adapter, as templates see it
    parents: Sequence[str] = ()  # adapters whose macros it inherits
    column: type[Column] = Column
    quoting = Policy()
    including = Policy()
    lowers_relations = False
    relations_have_aliases = False
    sql_now: str | None = None
    counts_selected_rows = False  # in its response to a query
    decodes_json = False  # most drivers hand it over as text
    days_in_a_year = 360  # where the driver turns an interval into days

    # What its adapter builds
    default_strategy: str | None = None  # for an incremental model with a unique_key
    column_configs: Sequence[ColumnConfig] = ()  # besides those of dbt itself
    writes_snapshots_by: Literal["merge", "update and insert"] | None = None  # None: in a way of its own
    time_as_number = ""  # for hashing a time, where its text rests on settings
    quotes_seed_columns = True
    seed_integer_bits = 32  # the fewest
    seed_nulls: tuple[str, ...] = ()  # the cells that load as NULL, if the warehouse reads the CSV itself
    documents_fields = False  # in YAML, a column named a.b is a field of a struct
    casts_fixtures_safely = True  # dbt's own unit tests make NULL of a value that does not fit
    kinds_unnamed_in_catalog: Sequence[Kind] = ()  # so dbt's own unit tests cannot cast a cell to them
    kinds_dbt_cannot_compare: Sequence[Kind] = ()  # as its driver hands them over
    nested_cells = NestedCells.REFUSED
    json_cells_are_mappings = False  # dbt's own unit tests take a JSON value only as a YAML mapping
    lists_materialized_columns = True  # its adapter can look up those of a materialized view
    finds_log_columns = True  # in dbt's own unit tests, the package's log macros need no `columns`

    # A query that is sent to it. `macros.sql` runs that.
    cte_keyword = "as"
    has_values = False  # VALUES in FROM, with names for its columns
    json_parser = ""  # the function that reads JSON, where a cast of text gives a JSON string
    array_literal = "array[{}]"
    bytes_literal = "from_hex('{}')"
    row_form: Literal["texts", "record", "json", "native"] = "texts"  # as `assay_rows` gives each

    # A project that `assay init` writes
    starter_login = ""  # lines of profiles.yml
    starter_extra = ""  # of its adapter's Python package
    starter_file_format = ""  # one that can merge, if its default cannot
    starter_types: Mapping[str, str] = {"text": "varchar", "float": "double precision"}

    @property
    def folds_up(self) -> bool:
        return self.syntax.fold("a") == "A"

    @property
    def has_databases(self) -> bool:
        return self.including.database

    @property
    def macros(self) -> str:
        """The Jinja that runs a query and reads the catalog, from its package and those that it builds on."""
        modules = (sys.modules[each.__module__] for each in type(self).__mro__[:-1])
        files = (Path(str(module.__file__)).with_name("macros.sql") for module in modules)
        return "\n".join(file.read_text("utf-8") for file in files if file.is_file())

    def table_key(self, stored: str) -> str:
        """Equal for two names of one table, schema or database."""
        return stored if self.tables_keep_case else stored.lower()

    def locate(self, setting: Callable[[str], str | None]) -> tuple[str | None, str | None]:
        """The database that a target's other settings imply, and the file that holds it."""
        return None, None

    def default_settings(self, version_of: Callable[[str], str | None]) -> dict[str, str]:
        """Those in which the engine that dbt runs, if it is a Python package, differs from assay's own."""
        return {}

    def dummy_place(self, database: str | None) -> dict[str, str]:
        return {self.database_key: database} if database else {}

    def view_is_in_schema(self, view: str | None) -> bool:
        """Whether each schema has this view of INFORMATION_SCHEMA, and not each database."""
        return False

    def own_variables(self, config: Mapping[str, Any], this: str) -> dict[str, str | None]:
        """The SQL of each that its adapter declares before a model. Their names start with _dbt_."""
        return {}

    def text_literal(self, text: str) -> str:
        return quote_text(text)

    def bytes_text(self, value: bytes) -> str:
        """Text that a cast turns into these bytes."""
        return value.decode() if re.fullmatch(rb"\w+", value) else self._escaped_bytes(value)

    def _escaped_bytes(self, value: bytes) -> str:
        return "".join(f"\\x{byte:02x}" for byte in value)

    def mapping_literal(self, pairs: Pairs, is_map: bool) -> str:
        return f"{'map' if is_map else 'named_struct'}({', '.join(map(', '.join, pairs))})"

    def contract_type(self, type_: SqlType) -> Hashable:
        """Equal for two scalar types that its adapter takes for one when it checks a contract."""
        return Kind.TIMESTAMP if type_.kind is Kind.TIMESTAMPTZ else type_.kind

    def cast_name(self, type_: SqlType) -> str:
        return type_.name

    @cached_property
    def dialect(self) -> TranslatedDialect:
        """Its types and functions, which are slow to import."""
        return self._load_dialect()

    @cached_property
    def strategies(self) -> Strategies:
        """What its adapter does to the table of an incremental model."""
        own = f"{__package__}.{self.name}"
        package = own if type(self).__module__ == f"{own}.warehouse" else __package__
        found: Strategies = import_module(f"{package}.strategies").STRATEGIES
        return found

    def _load_dialect(self) -> TranslatedDialect:
        from assay.warehouses.portable.dialect import Core

        core = Core()
        core.name = self.name or core.name
        return core

    def import_translator(self) -> None:
        import_module("assay.engine.translated")
        _ = self.dialect

    def local_engine(
        self,
        limits: Limits,
        home: tuple[str, str],
        settings: Mapping[str, Any],
        functions: Sequence[Definition] = (),
        session: Session = UNSETTLED,
    ) -> Engine:
        from assay.engine.translated import TranslatingEngine

        return TranslatingEngine(self.dialect, limits, functions, session)
