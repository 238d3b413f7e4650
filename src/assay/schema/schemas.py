"""The schema of any node, worked out when it is first asked for."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TypeAlias

from assay.core.errors import AssayError, Position, Unsupported
from assay.engine.base import Engine, ResultSet
from assay.project.model import Node, Project
from assay.render.hooks import Hooks
from assay.render.interface import Overrides, Rendered
from assay.render.names import table_name
from assay.render.no_warehouse import ColumnsOnly, NoWarehouse
from assay.render.renderer import Renderer
from assay.schema.declared import Catalog, has_contracted_types, is_contracted, overrules, yaml_columns
from assay.schema.infer import infer
from assay.schema.listing import Listing
from assay.schema.own_types import own_types
from assay.schema.seeds import read_seed, seed_schema
from assay.sql.rewrites.edits import Edit, edited
from assay.sql.tables import PLACEHOLDER, KnownColumn, Schema, TableName
from assay.sql.types import Column, Kind
from assay.workspace.cache import Memo
from assay.workspace.reads import Read, Reads, note, recording

Learnt: TypeAlias = tuple[Schema, Reads]  # with what was read for it, the schemas of parents aside
_SNAPSHOT_TIMES = ("dbt_updated_at", "dbt_valid_from", "dbt_valid_to")


class SchemaFacts:
    """What threads share. Two may work out the same schema, to the same end."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.catalog = Catalog(project)
        self.own_types = own_types(project)
        self.memo = Memo(project.cache_dir / "schemas")
        self.hooks = Hooks(project)
        self.known: dict[str, Schema] = {}
        self.learnt: dict[str, Learnt] = {}
        # If set, it answers a node's queries, and the columns that come of it are not taken for all.
        self.answer: Callable[[Node, str], ResultSet] | None = None

    @property
    def is_dry(self) -> bool:
        """Whether models are only bound, so that no verdict rests on their values."""
        return self.answer is not None

    def take_learnt(self) -> dict[str, Learnt]:
        """What has been worked out since the last call. Each goes to one caller, also among threads."""
        taken: dict[str, Learnt] = {}
        with suppress(KeyError):
            while True:
                taken.update([self.learnt.popitem()])
        return taken

    @cached_property
    def _by_identifier(self) -> dict[str, list[tuple[TableName, Node]]]:
        found: dict[str, list[tuple[TableName, Node]]] = {}
        for node in self.project.nodes.values():
            if node.resource_type in ("model", "seed", "snapshot", "source"):
                name = table_name(self.project, node)
                found.setdefault(name.identifier.lower(), []).append((name, node))
        return found

    def node_at(self, table: TableName) -> Node | None:
        alike = self._by_identifier.get(table.identifier.lower(), ())
        return next((node for name, node in alike if name.answers_to(table.parts)), None)

    def may_exist(self, table: TableName) -> bool:
        """Whether the table is there before dbt builds anything, for all that is known."""
        node = self.node_at(table)
        return bool(table.schema and table.identifier) and (node is None or node.resource_type == "source")


@dataclass
class _Listed:
    """The warehouse that a template sees while its node's schema is worked out."""

    facts: SchemaFacts
    node: Node
    parents: Mapping[TableName, Schema]
    listing: Listing
    outside: list[TableName] = field(default_factory=list)
    was_queried: bool = False

    def tables(self) -> Sequence[TableName]:
        return list(self.parents)

    def assumes(self, table: TableName) -> bool:
        self.outside += [table] * (self.facts.is_dry and self.facts.may_exist(table))
        return table in self.outside

    def columns(self, table: TableName) -> Sequence[Column]:
        name = next((name for name in self.parents if name.answers_to(table.parts)), table)
        return self.listing.columns(name, self.parents.get(name, Schema()))

    def query(self, sql: str) -> ResultSet:
        self.was_queried = True
        if self.facts.answer is None:
            raise Unsupported("The model's SQL depends on rows in the warehouse.")
        return self.facts.answer(self.node, self.listing.without_guessed_types(sql))


class Schemas:
    """Each column takes its type from the first of: a contract, the node's own file, the catalog, YAML."""

    def __init__(self, facts: SchemaFacts, renderer: Renderer, engine: Engine) -> None:
        self._project, self._catalog, self._memo, self._known = (
            facts.project,
            facts.catalog,
            facts.memo,
            facts.known,
        )
        self._renderer, self._answer = renderer, facts.answer
        self._hooks, self._facts = facts.hooks, facts
        self.engine, self._own_types = engine, sorted(facts.own_types)

    @cached_property
    def _engine_name(self) -> tuple[object, ...]:
        import duckdb
        from sqlglot._version import __version__ as sqlglot_version

        target = self._project.target
        versions, functions = (duckdb.__version__, sqlglot_version), self._project.settings.functions
        return (target.adapter, target.assumed, target.settings, functions, versions, *self._own_types)

    def of(self, node: Node) -> Schema:
        if node.unique_id not in self._known:
            self._learn(node)
        note(Read.SCHEMA, node.unique_id)
        return self._known[node.unique_id]

    def _learn(self, node: Node) -> None:
        # Parents first, and without recursion, as a chain of models can be thousands long.
        waiting, started = [node], set()
        while waiting:
            current = waiting[-1]
            if current.unique_id not in started and current.unique_id not in self._known:
                started.add(current.unique_id)
                parents = () if has_contracted_types(current) else current.parents
                waiting += [self._project.nodes[parent] for parent in parents if parent not in started]
            elif waiting.pop().unique_id not in self._known:
                with recording() as reads:  # the caller depends on the answer, not on what is behind it
                    note(Read.ENTRY, current.unique_id)
                    schema = self._known[current.unique_id] = self._work_out(current)
                self._facts.learnt[current.unique_id] = schema, reads

    def from_sql(self, node: Node) -> Schema:
        """What a model's SQL gives, whatever is stated of the model itself."""
        for parent in node.parents:
            self.of(self._project.nodes[parent])
        return self._own(node)

    def read_by_children(self, node: Node) -> set[str]:
        """In lower case, the columns that any model asks of the node."""
        return {name.lower() for name in self.names_read(node)}

    def names_read(self, node: Node) -> list[str]:
        from assay.sql.query import resolve

        names: list[str] = []
        note(Read.CHILDREN, node.unique_id)
        for child in (self._project.nodes[key] for key in self._project.children[node.unique_id]):
            with suppress(AssayError):
                for parent in child.parents:
                    self.of(self._project.nodes[parent])
                parents = self._parents(child)
                sql = self._renderer.render(child, self._warehouse(child, parents), Overrides()).sql
                inputs = resolve(sql, self.engine.dialect, tuple(parents.items())).inputs
                table = inputs.get(table_name(self._project, node))
                names += [column.name for column in (table.columns if table else ())]
        return list(dict.fromkeys(names))

    def _work_out(self, node: Node) -> Schema:
        dialect = self.engine.dialect
        declared, saved = yaml_columns(node, dialect), self._catalog.columns(node, dialect)
        if has_contracted_types(node):
            return Schema(tuple(declared), is_open=False)
        is_source = node.resource_type == "source"
        own = Schema(tuple(saved), is_open=False) if saved and is_source else self._own(node)
        # A seed that loads a source's table may only stand in for the real one.
        given = {} if is_source else {column.name.lower(): column for column in own.columns}
        if is_contracted(node):
            own, saved = Schema(tuple(declared), is_open=False), []
        elif own.is_open:  # otherwise YAML or the catalog could bring back a column that has been renamed
            listed = {column.name.lower(): column for column in (*declared, *saved, *own.columns)}
            own = replace(own, columns=tuple(c for name, c in listed.items() if name not in own.lacks))
        stated = {column.name.lower(): column.type for column in (*declared, *saved) if column.type}

        def typed(column: KnownColumn) -> KnownColumn:
            said, from_file = stated.get(column.name.lower()), given.get(column.name.lower())
            if from_file and (said is None or overrules(from_file, said)):
                return replace(from_file, name=column.name)
            is_stated = bool(said) and not (is_source or saved or is_contracted(node))
            return KnownColumn(column.name, said or column.type, is_stated=is_stated)

        return replace(own, columns=tuple(map(typed, own.columns)))

    def _own(self, node: Node) -> Schema:
        """What the node's own file says. A broken parent is no reason to stop a test that mocks it."""
        if node.resource_type == "source":
            node = self._seeds.get(_folded(table_name(self._project, node)), node)
            note(Read.ENTRY, node.unique_id)
        try:
            if node.resource_type == "seed":
                return seed_schema(node, read_seed(self._project, node), self.engine.dialect)
            if node.resource_type not in ("model", "snapshot"):
                return Schema()
            parents, listing = self._parents(node), Listing(self.engine.dialect)
            warehouse = _Listed(self._facts, node, parents, listing)
            rendered = listing.settle(lambda: self._renderer.render(node, warehouse, Overrides()), parents)
            rendered, edits = self.after_hooks(node, rendered, Overrides(), parents.values, False)
            sql, engine = edited(rendered.sql, edits), self.engine.under(rendered.session)
        except AssayError:
            return Schema()
        parents |= dict.fromkeys(warehouse.outside, Schema())
        # Rendering is never skipped, so the answer is remembered only for the very same SQL and inputs.
        question = repr((self._engine_name, sql, parents, rendered.session)).encode()
        answer = self._memo.get(node.unique_id, question, lambda: infer(sql, parents, engine).as_data())
        schema = Schema.from_data(answer)
        given = {column.name.lower() for column in schema.columns}
        columns = tuple(column for column in schema.columns if PLACEHOLDER not in column.name.lower())
        added = tuple(self._snapshot_columns(node, schema)) if node.resource_type == "snapshot" else ()
        left_out = {column.name.lower() for each in listing.asked.values() for column in each.columns} - given
        if schema.is_open or len(columns) < len(schema.columns):
            left_out = set()  # they may be among those that are not known
        is_open = warehouse.was_queried or schema.is_open or listing.leaves_open(sql, given)
        return Schema(columns + added, is_open, (*schema.lacks, *sorted(left_out)))

    def after_hooks(
        self,
        node: Node,
        rendered: Rendered,
        overrides: Overrides,
        inputs: Callable[[], Iterable[Schema]],
        needs_values: bool,
    ) -> tuple[Rendered, Sequence[Edit]]:
        """See `Preamble.applied`. `inputs` tells the node's variables from columns."""
        scripts = self._hooks.before(node, overrides)
        if not scripts and "_dbt_" not in rendered.sql:
            return rendered, ()
        from assay.render.preamble import Preamble

        return Preamble(self._project, node, scripts, needs_values).applied(
            rendered, self.engine, lambda: {c.name.lower() for schema in inputs() for c in schema.columns}
        )

    def rendered(self, node: Node, overrides: Overrides) -> Rendered:
        """The node's SQL where its parents and its own table exist, and have no rows."""
        this = {table_name(self._project, node): self.of(node)}
        return self._renderer.render(node, self._warehouse(node, self._parents(node) | this), overrides)

    def listed(self, node: Node, overrides: Overrides) -> tuple[Rendered, bool]:
        """Like `rendered`, but a macro may list a partly known table. It also says whether one queried."""
        for parent in node.parents:
            self.of(self._project.nodes[parent])
        tables = self._parents(node) | {table_name(self._project, node): self.of(node)}
        warehouse = _Listed(self._facts, node, tables, listing := Listing(self.engine.dialect))
        rendered = listing.settle(lambda: self._renderer.render(node, warehouse, overrides), tables)
        return rendered, warehouse.was_queried

    def _parents(self, node: Node) -> dict[TableName, Schema]:
        nodes = self._project.nodes
        for key in node.parents:
            note(Read.NODE, key)
        return {table_name(self._project, nodes[key]): self._known.get(key, Schema()) for key in node.parents}

    def _warehouse(self, node: Node, schemas: Mapping[TableName, Schema]) -> ColumnsOnly:
        def schema_of(table: TableName) -> Schema:
            if table not in schemas or not schemas[table].columns:
                raise Unsupported(f"The columns of {table.identifier} are not known.")
            return schemas[table]

        refuse = NoWarehouse("The model's SQL depends on rows in the warehouse.").query
        answer = partial(self._answer, node) if self._answer else refuse
        return ColumnsOnly(list(schemas), schema_of, self.engine.dialect.type_of(Kind.TEXT), answer)

    def _snapshot_columns(self, node: Node, own: Schema) -> Iterable[KnownColumn]:
        dialect, renamed = self.engine.dialect, node.config.get("snapshot_meta_column_names") or {}
        text, time = (
            KnownColumn("", dialect.type_of(Kind.TEXT), is_guess=True),
            self._snapshot_time(node, own),
        )
        columns = {"dbt_scd_id": text} | dict.fromkeys(_SNAPSHOT_TIMES, time)
        columns |= {"dbt_is_deleted": text} if node.config.get("hard_deletes") == "new_record" else {}
        return (replace(each, name=dialect.fold(renamed.get(name) or name)) for name, each in columns.items())

    def _snapshot_time(self, node: Node, own: Schema) -> KnownColumn:
        """dbt takes the times from `updated_at`, or else from the adapter's clock."""
        time = node.config.get("updated_at") or "{{ snapshot_get_time() }}"
        text, at = f"select {time} as a_time from snapshotted", Position(node.path)
        try:
            sql = self._renderer.render(
                replace(node, resource_type="model"), NoWarehouse(), text=text, at=at
            ).sql
        except AssayError:
            return KnownColumn("", None)
        found = infer(sql, {TableName(None, None, "snapshotted"): own}, self.engine).columns
        return found[0] if found else KnownColumn("", None)

    @cached_property
    def _seeds(self) -> dict[tuple[str, ...], Node]:
        """By table, since a source is often a table that a seed loads."""
        seeds = (node for node in self._project.nodes.values() if node.resource_type == "seed")
        return {_folded(table_name(self._project, seed)): seed for seed in seeds}


def _folded(name: TableName) -> tuple[str, ...]:
    return tuple(part.lower() for part in name.parts)
