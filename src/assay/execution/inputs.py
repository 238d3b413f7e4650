"""Decides what stands in for each table that a node reads, and renders the SQL that runs."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial

from assay.core.errors import AssayError, Position, Unsupported
from assay.engine.base import UNSETTLED, QueryTable, Session
from assay.execution.columns import check_spelling, match_columns, without_spares
from assay.execution.context import RunContext
from assay.execution.convert import Converter
from assay.execution.given import Mock, Query, Rows, Scenario, Sql, Unmocked, seed_rows
from assay.execution.job import Job, NotGiven
from assay.execution.mocks import Mocked, TypedMock, type_mocks
from assay.execution.rewrite import spliced, with_some_column
from assay.execution.storable import renamed_twin
from assay.execution.stored import StoredMock
from assay.files.cells import INSTANT
from assay.project.model import Node, Project
from assay.render.interface import Introspection, Overrides, Rendered
from assay.render.names import referenced_relation, table_name
from assay.schema.declared import stated_type
from assay.schema.origins import untyped_origins
from assay.schema.uses import with_types_from_use
from assay.sql.problems import QueryProblem, UnsupportedSql
from assay.sql.shapes import Input
from assay.sql.tables import REAL_TABLE, KnownColumn, Schema, TableName
from assay.sql.types import Column, SqlType
from assay.workspace.reads import Read, note

_VIEWS = ("view", "ephemeral")
_NAMED_STRUCT = re.compile(r"\s*struct\s*\(.*\bas\s+`?\w+`?\s*\)\s*", re.IGNORECASE | re.DOTALL)
_FULL_RUN = {"is_incremental": False}


class Inputs:
    """It grows as templates ask for tables. `warehouse` makes what answers their other questions."""

    def __init__(
        self, scenario: Scenario, context: RunContext, warehouse: Callable[[Inputs], Introspection]
    ) -> None:
        self.scenario, self.context, self._warehouse = scenario, context, warehouse
        self._waiting = {mock.node.unique_id: mock for mock in scenario.given}
        self._given_tables = {table_name(context.project, mock.node) for mock in scenario.given}
        self._own_session: Session | None = None
        self._supplied: set[str] = set()
        self._mocked: dict[TableName, Mocked] = {}
        self._pure: dict[TableName, Mock] = {}
        self._running: dict[TableName, tuple[Node, Rendered]] = {}  # unmocked parents, whose own SQL runs
        self.missing: dict[TableName, tuple[Node, Position]] = {}
        self._sources: dict[TableName, Rendered | None] = {}  # each table after those it reads, with its SQL
        self.read: set[str] = set()  # the unique ids that the model and its running parents ask for
        for mock in scenario.given:
            self._supply(mock.node, mock.fixture.position)
        self._supply_parents(scenario.model)

    def render(self, node: Node, query: Query | None = None, overrides: Overrides | None = None) -> Rendered:
        overrides = overrides or self.scenario.overrides
        if node != self.scenario.model:
            overrides = replace(overrides, macros={**overrides.macros, **_FULL_RUN})
        query = query or self.scenario.sources.get(node.unique_id)
        text, at = (query.text, query.position) if query else (None, None)
        rendered = self.context.renderer.render(node, self._warehouse(self), overrides, text=text, at=at)
        owner = self.scenario.model if node.materialized == "ephemeral" else node  # whose statement it is in
        rendered, edits = self.context.schemas.after_hooks(
            owner, rendered, overrides, lambda: self._schemas(node), not self.context.facts.is_dry
        )
        rendered = spliced(rendered, edits) if edits else rendered
        if node.resource_type == "test" and self.context.project.target.warehouse.selects_no_columns:
            rendered = with_some_column(rendered, self.context.engine.dialect)
        if node == self.scenario.model:
            self._own_session = rendered.session
        self.read.update(rendered.reads)
        return self.prepared(rendered, is_fixture=False)

    def _schemas(self, node: Node) -> Iterator[Schema]:
        yield from (self.schema(self.context.project.nodes[parent]) for parent in node.parents)
        for mocked in self._mocked.values():
            yield Schema(tuple(KnownColumn(name, None) for name in mocked.rows.columns))

    @property
    def session(self) -> Session:
        """The model and the parents that run share one."""
        own = self._own_session or UNSETTLED
        functions = {each[:2]: each for each in own.functions or ()}
        for node, rendered in self._running.values():
            other = rendered.session
            functions |= {each[:2]: each for each in other.functions or ()}
            is_built = node.materialized not in ("view", "ephemeral")
            if (
                self._own_session
                and is_built
                and (other.time_zone, other.settings) != (own.time_zone, own.settings)
            ):
                raise Unsupported(
                    f"{node.call} runs with different session settings from the model. "
                    "Give its rows in the test."
                )
        return replace(own, functions=tuple(functions.values())) if functions else own

    def fixture_sql(self, fixture: Query | Sql) -> Rendered:
        if isinstance(fixture, Sql):
            return self._with_seed_rows(fixture.rendered)
        model, overrides = self.scenario.model, self.scenario.overrides
        rendered = self.context.renderer.render(
            model, self._warehouse(self), overrides, text=fixture.text, at=fixture.position
        )
        return self.prepared(self._with_named_seeds(rendered), is_fixture=True)

    def _with_named_seeds(self, fixture: Rendered) -> Rendered:
        """A fixture that names a seed's table reads the seed's own rows, whatever the test gives for it."""
        if not re.search(r"(?i)\b(from|join)\b", fixture.sql):
            return fixture
        from assay.sql.query import place_of, resolve, written_name

        project, edits = self.context.project, []
        for table in resolve(fixture.sql, self.context.engine.dialect).stored_tables():
            seed = _seed_named(project, written_name(table))
            if seed and seed.unique_id not in fixture.reads and (place := place_of(table)):
                note(Read.NODE, seed.unique_id)
                name = TableName(seed.database, f"{seed.schema}__rows", seed.identifier)
                self._mock(name, Mock(seed, seed_rows(project, seed)))
                edits.append((*place, self.quoted(name)))
        return spliced(fixture, sorted(edits)) if edits else fixture

    @property
    def names(self) -> list[TableName]:
        return list(self._sources)

    @property
    def running(self) -> dict[Node, Rendered]:
        """The parents that are not given, with the SQL that runs for them."""
        return dict(self._running.values())

    def is_mock(self, name: TableName | None) -> bool:
        return name in self._mocked or name in self._pure

    def quoted(self, name: TableName) -> str:
        return ".".join(map(self.context.engine.dialect.quote, name.parts))

    def job(self, rendered: Rendered, *, checks_spelling: bool = False) -> Job:
        """A fixture's column names can be checked only against a query that reads all that will be read."""
        mocks = self._typed(rendered)
        for typed in mocks.values():
            _check_whole_row(typed)
            if checks_spelling and typed.read.is_open:
                check_spelling(typed.mock.rows, typed.read, typed.mock.node, self.context.schemas)
        return self._job(rendered, mocks, self.context.converter(self.session, is_input=True))

    def describe(self, rendered: Rendered, *, pool_namesakes: bool = False) -> tuple[Column, ...]:
        return self._job(rendered, self._typed(rendered, pool_namesakes), None).describe(self.context.engine)

    def _typed(self, rendered: Rendered, pool_namesakes: bool = False) -> dict[TableName, TypedMock]:
        while self._mocked and self._pure:
            self._type_mock(*self._pure.popitem())
        steps = {name: step.sql for name, (_, step) in self._running.items()}
        dialect = self.context.engine.dialect
        return type_mocks(self._mocked, steps, rendered.sql, dialect, pool_namesakes=pool_namesakes)

    def _job(self, rendered: Rendered, mocks: Mapping[TableName, TypedMock], rows: Converter | None) -> Job:
        made = {name: mock.table(self.context.engine.dialect, rows) for name, mock in mocks.items()}
        queries = {
            name: QueryTable(name, sql.sql, name in self._pure) for name, sql in self._sources.items() if sql
        }
        model = self.scenario.model
        absent = {table_name(self.context.project, model): (model, Position(model.path))} | self.missing
        missing = {name: self._not_given(*each) for name, each in absent.items() if name not in self._sources}
        tables = [made.get(name) or queries[name] for name in self._sources]
        parents = {name: node.materialized in _VIEWS for name, (node, _) in self._running.items()}
        return Job(
            rendered,
            tables,
            mocks,
            dict(self._sources),
            missing,
            session=self.session,
            converter=rows,
            parents=parents,
            made={
                table_name(self.context.project, m.node): m.made
                for m in self.scenario.given
                if isinstance(m, StoredMock) and m.made
            },
            run_name=self.scenario.run_name,
        )

    def _not_given(self, node: Node, position: Position) -> NotGiven:
        call = "this" if node is self.scenario.model else node.call
        remedy = f"Add '- input: {call}' under 'given', with its rows or 'rows: []'."
        if self.scenario.unmocked in (Unmocked.RUN_ON_NOTHING, Unmocked.EMPTY):
            remedy = f"Add a mock_ref('{node.name}') block with its rows."
        return NotGiven(f"The model reads {call}, which the test does not give. {remedy}", position)

    def prepared(self, rendered: Rendered, *, is_fixture: bool) -> Rendered:
        """Finds rows for what it reads, and stops its clock."""
        if REAL_TABLE in rendered.sql and self.context.real_columns is None:
            from assay.execution.clauses import reading

            with reading(rendered, self.context.engine.dialect) as parsed:
                tokens = parsed.tokens
            for token in tokens:
                if rendered.sql.endswith(REAL_TABLE, 0, token.start):
                    problem = UnsupportedSql("This SQL uses `builtins` to read the rows of a real table.")
                    problem.position = rendered.position(token.start) if rendered.path else None
                    raise problem
        for unique_id, position in rendered.reads.items():
            self._supply(self.context.project.nodes[unique_id], position, for_fixture=is_fixture)
        if self.scenario.now is None:
            return rendered
        from assay.execution.clock import stop_clock

        zone = None if rendered.session_after_start else rendered.session.time_zone or self.context.zone
        return stop_clock(rendered, self.scenario.now, self.context.engine.dialect, zone)

    def _with_seed_rows(self, fixture: Rendered) -> Rendered:
        """A fixture reads a seed under another name, since the model's is empty, or is this very mock."""
        project, others = self.context.project, dict(fixture.reads)
        for node in (project.nodes[key] for key in fixture.reads):
            mock = self._waiting.get(node.unique_id)
            is_own = mock is None or (
                isinstance(mock.fixture, Sql) and node.unique_id in mock.fixture.rendered.reads
            )
            places = list(
                re.finditer(re.escape(str(referenced_relation(project, node))) + r"(?!\w)", fixture.sql)
            )
            if node.resource_type == "seed" and is_own and places:
                name = replace(table_name(project, node), identifier=f"{node.identifier}__rows")
                self._mock(name, Mock(node, seed_rows(project, node)))
                fixture = spliced(fixture, [(*place.span(), self.quoted(name)) for place in places])
                del others[node.unique_id]
        self.read.update(others)
        return replace(self.prepared(replace(fixture, reads=others), is_fixture=True), reads=fixture.reads)

    def _supply_parents(self, node: Node) -> None:
        note(Read.ENTRY, node.unique_id)
        for parent in node.parents:
            self._supply(self.context.project.nodes[parent], Position(node.path))

    def _supply(self, node: Node, position: Position, *, for_fixture: bool = False) -> None:
        """Finds rows for a node that is read."""
        if node.unique_id in self._supplied:
            return
        self._supplied.add(node.unique_id)
        note(Read.NODE, node.unique_id)
        name, policy = table_name(self.context.project, node), self.scenario.unmocked
        is_table = node.resource_type in ("source", "seed")
        if node.unique_id in self._waiting:
            self._mock(name, self._waiting[node.unique_id])
        elif name in self._given_tables:
            return  # a source may be a seed's or a model's table, and its rows are given
        elif node.resource_type == "seed" and (for_fixture or policy in (Unmocked.REFUSED, Unmocked.RUN)):
            self._mock(name, Mock(node, seed_rows(self.context.project, node)))
        elif (policy is Unmocked.EMPTY and node.materialized != "ephemeral") or (
            policy is Unmocked.RUN_ON_NOTHING and is_table
        ):
            self._mock(name, Mock(node, Rows(position, {}, ())))
        elif node != self.scenario.model and _runs(node, policy):
            self._supply_parents(node)
            self._sources[name] = rendered = self.render(node)
            self._running[name] = (node, rendered)
        else:
            self.missing[name] = (node, position)

    def _mock(self, name: TableName, mock: Mock) -> None:
        if mock.is_pure and not isinstance(mock.fixture, Rows):
            # Its SQL is its table. Its types are worked out only if another table needs them as hints.
            self._sources[name] = self.fixture_sql(mock.fixture)
            self._pure[name] = mock
        else:
            self._type_mock(name, mock)

    def _type_mock(self, name: TableName, mock: Mock) -> None:
        if mock.stored and isinstance(mock.fixture, Rows):
            schema = Schema(tuple(KnownColumn(c.name, c.type) for c in mock.stored.columns), is_open=False)
            self._mocked[name] = Mocked(mock.node, schema, mock.fixture, values=mock.stored.rows)
            self._sources[name] = None
            return
        table = Input(Schema() if mock.is_pure else self.schema(mock.node), name)
        dialect, rendered = self.context.engine.dialect, None
        if isinstance(rows := mock.fixture, Rows):
            stated = {key.lower(): stated_type(text, dialect) for key, text in mock.types.items()}
            own = [stated.get(key.lower()) for key in rows.columns]
        else:
            rendered = self.fixture_sql(rows)
            described = (
                self.describe(rendered) if rendered.reads else Job(rendered).describe(self.context.engine)
            )
            described = described if mock.is_pure else without_spares(described, table)
            unknown = [] if table.is_open else [each for each in described if not table.find(each.name)]
            if twin := renamed_twin(rendered.sql, unknown, dialect):
                message = f"The rows for {mock.node.call} have two columns named '{twin}'. Keep one."
                raise AssayError(message, rows.position)
            rows = Rows(
                rows.position, dict.fromkeys((column.name for column in described), rows.position), ()
            )
            own = [column.type for column in described]
        if any(own):
            for column, type_ in zip(match_columns(rows, table, mock.node, dialect), own, strict=False):
                column.type, column.is_guess = type_ or column.type, column.is_guess and not type_
        schema = replace(table.schema, is_open=False) if mock.is_pure else table.schema
        schema = with_types_from_use(
            self.context.project, self.context.schemas, mock.node, schema, _times(rows)
        )
        origins = partial(untyped_origins, self.context.project, self.context.schemas, mock.node)
        built = dict(self._built_types(rows, schema))
        self._mocked[name] = Mocked(
            mock.node, schema, rows, rendered.sql if rendered else None, origins, built, samples=mock.samples
        )
        self._sources[name] = rendered

    def _built_types(self, rows: Rows, schema: Schema) -> Iterator[tuple[str, SqlType]]:
        """A cell such as struct(1 as a) says its own type, if it names every field."""
        declared = {column.name.lower() for column in schema.columns if column.type}
        for at, name in enumerate(rows.columns):
            cell = next((row[at] for _, row in rows.rows if row[at]), None)
            text = cell[0] if isinstance(cell, list) else cell
            if isinstance(text, str) and _NAMED_STRUCT.fullmatch(text) and name.lower() not in declared:
                with suppress(QueryProblem):
                    type_ = self.context.engine.describe(f"select {text} as built", ())[0].type
                    yield name, type_ if text is cell else self.context.engine.dialect.array_of(type_)

    def schema(self, node: Node) -> Schema:
        return self.context.schema_of(node, prefer_real=self.scenario.unmocked is Unmocked.EMPTY)


def _check_whole_row(typed: TypedMock) -> None:
    """Where there are no structs, a row can only be written out, with every column in the table's order."""
    query = typed.query
    if query and query.syntax.is_checked and not query.syntax.has_structs and typed.name in query.open_rows:
        message = f"The SQL uses a whole row of {typed.mock.node.call}, whose columns are not all known."
        raise Unsupported(
            f"{message} Run `dbt docs generate`, so that assay can read them from the catalog.",
            typed.mock.rows.position,
        )


def _times(rows: Rows) -> Iterator[str]:
    """The columns in which the fixture has a time of day with no zone."""
    for at, name in enumerate(rows.columns):
        matches = (INSTANT.fullmatch(cell) for _, row in rows.rows if isinstance(cell := row[at], str))
        if any(match and match["hour"] and not match["zone"] for match in matches):
            yield name


def _seed_named(project: Project, table: TableName) -> Node | None:
    """A name with no schema means a table in the target's."""
    written = replace(table, schema=table.schema or project.target.schema).parts
    seeds = (node for node in project.nodes.values() if node.resource_type == "seed")
    return next((seed for seed in seeds if table_name(project, seed).answers_to(written)), None)


def _runs(node: Node, policy: Unmocked) -> bool:
    if node.resource_type == "snapshot":  # its query lacks the history that its table has
        return policy is Unmocked.RUN_ON_NOTHING
    return node.resource_type == "model" and (
        node.materialized == "ephemeral" or policy is not Unmocked.REFUSED
    )
