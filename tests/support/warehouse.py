"""A warehouse, reached through its real dbt adapter, in a project that has our packages installed."""

import itertools
import json
import re
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import date, datetime, timezone
from decimal import Decimal

from support.projects import write_files
from support.remote import Remote
from support.servers import ROOT, SERVERS, dbt_python, environment

NAMES = ("duckdb", "postgres", "snowflake", "bigquery", "spark")
TYPES = {
    "int": ("integer", "integer", "integer", "int64", "int"),
    "bigint": ("bigint", "bigint", "bigint", "int64", "bigint"),
    "decimal": ("decimal(29, 9)", "numeric(29, 9)", "number(29, 9)", "numeric", "decimal(29, 9)"),
    "float": ("double", "float8", "float", "float64", "double"),
    "text": ("varchar", "text", "varchar", "string", "string"),
    "boolean": ("boolean",) * 3 + ("bool", "boolean"),
    "date": ("date",) * 5,
    "timestamp": ("timestamp", "timestamp", "timestamp_ntz", "datetime", "timestamp_ntz"),
    "timestamptz": ("timestamptz", "timestamptz", "timestamp_tz", "timestamp", "timestamp"),
    "json": ("json", "jsonb", "variant", "json", "string"),
}


class Sql(str):
    """A cell that is SQL, and is used as it is."""


@dataclass
class Outcome:
    success: bool
    log: str
    results: dict  # by node name: status, message and failures


class Warehouse:
    def __init__(self, name, folder, output, stack):
        self.name, self.folder, self._output, self._stack = name, folder, output, stack
        self._dbt = Remote(dbt_python(name), "dbt_worker.py", folder)
        stack.callback(self._dbt.close)
        self._numbers = itertools.count(1)
        self._zetasql = None
        self._contents = {}
        self.home = self.project({})
        self.home.render(
            "{% do adapter.create_schema(api.Relation.create(target.get('database'), target.schema)) %}"
        )

    def project(self, files, schema=None, packages=("assay",), **output):
        """A new project named `demo`, with a schema of its own."""
        number = next(self._numbers)
        schema = schema or f"s{number}"
        profile = {
            "target": "dev",
            "outputs": {"dev": self._output | {"schema": schema, "threads": 1} | output},
        }
        defaults = {
            "dbt_project.yml": "name: demo\nprofile: demo\n",
            "profiles.yml": json.dumps({"demo": profile}),
            "packages.yml": json.dumps(
                {"packages": [{"local": f"dbt_packages/{each}"} for each in packages]}
            ),
            "macros/assay_tests_start.sql": "{% macro assay_tests_start() %}{% endmacro %}",
        }
        folder = write_files(self.folder / f"project{number}", defaults | files)
        (folder / "dbt_packages").mkdir(exist_ok=True)
        for package in packages:
            (folder / "dbt_packages" / package).symlink_to(ROOT / "packages" / package)
        return Project(self._dbt, folder, schema)

    def select(self, columns, rows):
        """SQL for these rows. `columns` maps names, as SQL writes them, to keys of TYPES or own types."""

        def one(row):
            cells = (
                f"{self.literal(value, kind)} as {name}"
                for (name, kind), value in zip(columns.items(), row, strict=True)
            )
            return "select " + ", ".join(cells)

        if not rows:
            return f"select * from ({one([None] * len(columns))}) as nothing where false"
        if self.name == "spark" and len(rows) > 20:  # It runs a task for each branch of a union.
            cells = (", ".join(map(self.literal, row, columns.values())) for row in rows)
            return f"select * from values ({'), ('.join(cells)}) as given({', '.join(columns)})"
        return "\nunion all ".join(map(one, rows))

    def type_name(self, kind):
        return TYPES[kind][NAMES.index(self.name)] if kind in TYPES else kind

    def literal(self, value, kind):
        type_ = self.type_name(kind)
        if isinstance(value, Sql):
            return value
        if value is None:
            return f"cast(null as {type_})"
        text = str(value).lower() if isinstance(value, bool) else str(value)
        escaped = (
            text.replace("'", "''")
            if self.name in ("duckdb", "postgres")
            else re.sub(r"(['\\])", r"\\\1", text)
        )
        is_parsed = kind == "json" and self.name in ("snowflake", "bigquery")
        return f"parse_json('{escaped}')" if is_parsed else f"cast('{escaped}' as {type_})"

    def table(self, columns, rows, name=None):
        """Makes a table in the home project's schema, and gives the Jinja expression for its relation."""
        name = name or f"t{next(self._numbers)}"
        relation = f"api.Relation.create(target.get('database'), target.schema, '{name}')"
        if self.name == "snowflake":
            relation += ".quote(false, false, false)"
        select, written = self.select(columns, rows), self.home.render(f"{{{{ {relation} }}}}")
        self.home.execute(f"create table {written} as {{% raw %}}{select}{{% endraw %}}")
        self._contents[written] = select
        return relation

    def query(self, template):
        """Rows as dicts. On BigQuery the emulator answers the template, and zetasql runs the query."""
        if self.name != "bigquery":
            return self.home.query(template)
        sql = self.home.render(template)
        for written, select in self._contents.items():
            sql = sql.replace(written, f"({select})")
        return self.on_zetasql(sql)

    def on_zetasql(self, sql):
        if self._zetasql is None:
            self._zetasql = Remote(environment("warehouses") / "python", "zetasql_worker.py", self.folder)
            self._stack.callback(self._zetasql.close)
        texts = self._zetasql.call(f"select to_json_string(found) from ({sql}\n) as found")
        return [_plain_row(json.loads(text, parse_float=Decimal)) for text in texts]


class Project:
    def __init__(self, worker, folder, schema):
        self._worker, self.folder, self.schema = worker, folder, schema
        self.log = ""  # of the last template

    def write(self, files):
        write_files(self.folder, files)

    def keep_tables(self):
        """For Spark, whose tables would otherwise live only in the process that made them."""
        profiles = json.loads((self.folder / "profiles.yml").read_text())
        settings = profiles["demo"]["outputs"]["dev"]["server_side_parameters"]
        settings["spark.hadoop.javax.jdo.option.ConnectionURL"] = (
            f"jdbc:derby:{self.folder}/metastore;create=true"
        )
        self.write({"profiles.yml": json.dumps(profiles)})

    def start_batches_at(self, now):
        """What later runs of microbatch models take for the time, in UTC."""
        self._worker.call("start_batches_at", now)

    def dbt(self, *arguments):
        return Outcome(*self._worker.call("invoke", str(self.folder), list(map(str, arguments))))

    def render(self, template):
        """Raises RemoteError with dbt's message."""
        return self._evaluate(template, None)[0].strip()

    def execute(self, template):
        self._evaluate(template, False)

    def query(self, template):
        return [_plain_row(row) for row in self._evaluate(template, True)[1]]

    def _evaluate(self, template, fetch):
        text, rows, self.log = self._worker.call("evaluate", str(self.folder), template, fetch)
        return text, rows


def _plain_row(row):
    return {name.lower(): _plain(value) for name, value in row.items()}


def _plain(value):
    """One form everywhere: numbers are int or Decimal; dates and times are text, in UTC with no zone."""
    if isinstance(value, str) and re.fullmatch(r"\d{4}-\d\d-\d\dT[\d:.]+Z?", value):
        whole, _, fraction = value.removesuffix("Z").partition(".")
        value = datetime.fromisoformat(f"{whole}.{fraction.ljust(6, '0')}")
    if isinstance(value, datetime) and value.tzinfo:
        value = value.astimezone(timezone.utc).replace(tzinfo=None)
    return str(value) if isinstance(value, date) else value


@contextmanager
def running_warehouse(name, folder):
    with ExitStack() as stack:
        yield Warehouse(name, folder, stack.enter_context(SERVERS[name](folder)), stack)
