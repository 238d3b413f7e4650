"""Checks nodes one by one, each against the columns that its parents' SQL gives."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from graphlib import TopologicalSorter

from assay.core.errors import AssayError, Position, Unsupported, own_fault
from assay.core.zones import UTC
from assay.dry_run.binding import Bound, bind_under
from assay.dry_run.configs import stale_configs
from assay.dry_run.documented import stale_columns
from assay.dry_run.generic_tests import GenericTests
from assay.dry_run.inputs import DryRunInputs
from assay.dry_run.outcome import Outcome, Problem
from assay.dry_run.stated_types import contract_breaches, stale_types
from assay.execution.context import RunContext
from assay.execution.storable import check_storable
from assay.project.model import Node, Project
from assay.project.places import Places
from assay.render.interface import Rendered
from assay.render.names import table_name
from assay.schema.declared import is_contracted, yaml_columns
from assay.schema.listing import Listing
from assay.schema.own_types import own_functions
from assay.sql.problems import Code, QueryProblem
from assay.sql.tables import PLACEHOLDER, Schema, TableName
from assay.sql.types import Column
from assay.unit.result import Status

_MOST_BINDINGS = 8
_MODELS_A_TASK = 10
_TESTS_A_TASK = 50
_MODELS_WORTH_WORKERS = 40
_WITH_SQL = ("model", "snapshot")


class DryRun:
    def __init__(self, project: Project) -> None:
        # Only a template's queries run, such as a date spine's, and any zone's answer gives SQL to bind.
        project = replace(
            project, settings=replace(project.settings, time_zone=project.settings.time_zone or UTC)
        )
        self._project = project
        self._context = RunContext(project, "run")
        self._functions = own_functions(project)
        self._inputs = DryRunInputs(self._context)
        self._context.facts.answer = self._inputs.answer
        self._places = Places(project)
        self._generic_tests = GenericTests(project, self._places, self._inputs.built)
        self._sound_shapes: set[Hashable] = set()

    def check_all(self, nodes: Sequence[Node]) -> Iterator[Outcome]:
        """Parents first, and data tests last. A generic test comes from `data_test_nodes`."""
        tests = [node for node in nodes if node.resource_type == "test"]
        chosen = {node.unique_id for node in nodes if node.resource_type != "test"}
        order = TopologicalSorter({key: node.parents for key, node in self._project.nodes.items()})
        ordered = [self._project.nodes[key] for key in order.static_order() if key in chosen]
        tasks = [*_batches(ordered, _MODELS_A_TASK), *_batches(tests, _TESTS_A_TASK)]
        work = sum(node.resource_type in _WITH_SQL for node in ordered) + len(tests) // 5
        return self._context.spread(
            lambda task: map(self.check, task), tasks, in_workers=work >= _MODELS_WORTH_WORKERS
        )

    def check(self, node: Node) -> Outcome:
        assumed: dict[str, list[str]] = {}
        found: list[Problem] = []
        warnings: list[Problem] = []
        try:
            if node.resource_type == "test":
                found += self._test_problems(node, assumed)
            else:
                found += self._problems(node, assumed) if node.resource_type in _WITH_SQL else ()
                for problem in self._stale_names(node):
                    (found if problem.is_error else warnings).append(problem)
            if node.resource_type == "model" and is_contracted(node):
                found += [Problem(*each) for each in contract_breaches(node, self._context)]
            elif node.resource_type == "model":
                warnings += [Problem(*each) for each in stale_types(node, self._context)]
        except Exception as error:  # not even a fault of ours may stop the other nodes
            message = own_fault(error, node.resource_type)
            found.append(Problem(Position(node.path), message))
        problems = sorted(dict.fromkeys(found), key=lambda problem: not problem.is_error)
        failed = Status.ERROR if any(problem.is_error for problem in problems) else Status.UNSUPPORTED
        assumed = {} if any(problem.about == "sql" for problem in problems) else assumed
        status = failed if problems else Status.PASS
        return Outcome(node.title, node.path, status, problems, assumed, warnings, node.resource_type)

    def _stale_names(self, node: Node) -> Iterator[Problem]:
        """In its configs and its documented columns."""
        engine = self._context.engine
        if node.resource_type == "source" and not self._context.facts.catalog.columns(node, engine.dialect):
            return  # a seed that loads its table may only stand in for the real one
        schema = self._inputs.built(node)
        yield from stale_configs(self._project, node, schema, engine, self._places)
        yield from stale_columns(node, schema, engine.dialect, self._places)

    def _test_problems(self, test: Node, assumed: dict[str, list[str]]) -> list[Problem]:
        if not test.is_generic_test:
            return list(self._problems(test, assumed))
        shape = self._generic_tests.shape(test, self._context.engine.dialect)
        if shape in self._sound_shapes:
            return []
        found = list(self._problems(test, assumed))
        if shape and not found and not assumed:
            self._sound_shapes.add(shape)
        return found

    def _located(self, node: Node, error: AssayError) -> tuple[Position, str]:
        if not node.is_generic_test:
            return error.position or Position(node.path), error.message
        if isinstance(error, QueryProblem) and error.code is Code.UNKNOWN_COLUMN and error.name:
            position, message = self._generic_tests.unknown_column(node, error.name)
            return position, message or error.message
        return self._generic_tests.position(node), error.message

    def _problems(self, model: Node, assumed: dict[str, list[str]]) -> Iterator[Problem]:
        """Of both runs of an incremental model. It adds to `assumed`."""
        first_sql = None
        unknown: set[tuple[Position, str]] = set()
        for is_incremental in (False, True) if model.materialized == "incremental" else (False,):
            queries: list[str] = []
            try:
                checked = self._bound(model, is_incremental, queries)
                sql = checked.bound.query.parsed.sql
                errors = [] if sql == first_sql else self._errors(model, checked, assumed)
                first_sql = sql
            except AssayError as raised:
                errors = [raised]
            for error in errors:
                place, message = self._located(model, error)
                if isinstance(error, QueryProblem) and error.code is Code.UNKNOWN_COLUMN and error.name:
                    if (place, error.name.lower()) in unknown:
                        continue
                    if unknown and not model.is_generic_test:
                        message = f"There is no column '{error.name}' here either."
                    unknown.add((place, error.name.lower()))
                if queries and not isinstance(error, Unsupported):
                    yield Problem(
                        place,
                        "Its SQL depends on rows in the warehouse. assay tried it with no rows, "
                        f"and got: {message}",
                    )
                    break
                yield Problem(place, message, not isinstance(error, Unsupported))

    def _bound(self, model: Node, is_incremental: bool, queries: list[str]) -> _Checked:
        """What other models read of a source is only a guess at its columns, so it may cause no problem."""
        for with_other_reads in (not is_contracted(model), False):
            listing = self._inputs.listing(with_other_reads=with_other_reads)
            for _ in range(_MOST_BINDINGS):
                rendered = self._render(model, is_incremental, queries, listing)
                schemas, sql = self._inputs.schemas(model, is_incremental, rendered.reads), rendered.sql
                bound = bind_under(rendered.session, sql, schemas, self._context.engine, self._functions)
                if not listing.learn(sql, bound.problems):  # the engine follows more than the resolver does
                    break
            if not (bound.problems and with_other_reads and any(listing.assumed.values())):
                break
        for problem in bound.problems:
            problem.position = rendered.position(problem.offset)
        return _Checked(bound, schemas, listing)

    def _render(self, node: Node, is_incremental: bool, queries: list[str], listing: Listing) -> Rendered:
        try:
            return self._inputs.render(node, is_incremental, queries, listing)
        except AssayError as error:
            if node.resource_type != "test" or not listing.assumed or isinstance(error, Unsupported):
                raise
            # Many tests refuse a table that lacks a column, and an open table may have it.
            cause = "A macro lists a table's columns. assay gave it only the declared ones, and got:"
            raise Unsupported(f"{cause} {error.message}", error.position) from error

    def _errors(self, model: Node, checked: _Checked, assumed: dict[str, list[str]]) -> Sequence[AssayError]:
        bound = checked.bound
        if checked.listing.was_empty and all(p.code is not Code.UNKNOWN_COLUMN for p in bound.problems):
            cause = "A macro lists columns that nothing declares. assay gave it no columns, and got:"
            if errors := [p for p in bound.problems if not isinstance(p, Unsupported)]:
                return [Unsupported(f"{cause} {p.message}", p.position) for p in errors]
        if bound.problems:
            return bound.problems
        tables = checked.assumed()
        for table, names in tables.items():
            node = self._node_at(model, table)
            assumed[node.call if node else ".".join(table.parts)] = names
        assumed |= {f"{name}()": [] for name in bound.functions}
        is_stored = model.materialized != "ephemeral" and model.resource_type != "test"
        if is_stored and not tables:  # a star repeats what is assumed
            check_storable(model, checked.columns, self._context.engine.dialect)
        return list(self._breaches(model, checked)) if is_contracted(model) else ()

    def _node_at(self, model: Node, table: TableName) -> Node | None:
        parents = (self._project.nodes[key] for key in model.parents)  # two nodes may name one table
        own = next((node for node in parents if table_name(self._project, node) == table), None)
        return own or self._context.facts.node_at(table)

    def _breaches(self, model: Node, checked: _Checked) -> Iterator[AssayError]:
        given = {column.name.lower() for column in checked.columns}
        promised = {column.name.lower() for column in yaml_columns(model, self._context.engine.dialect)}
        for name in sorted(given - promised):
            yield AssayError(f"The model gives '{name}', which its contract lacks. Add it there, or drop it.")
        for name in () if checked.may_give_more else sorted(promised - given):
            yield AssayError(f"The contract promises '{name}', which the model does not give.")


def is_checked(node: Node) -> bool:
    is_enabled = node.config.get("enabled", True)  # a test of a disabled model is not
    return bool(is_enabled) and node.resource_type in (*_WITH_SQL, "test", "seed", "source")


def _batches(nodes: Sequence[Node], size: int) -> list[Sequence[Node]]:
    return [nodes[start : start + size] for start in range(0, len(nodes), size)]


@dataclass(frozen=True)
class _Checked:
    bound: Bound
    schemas: Mapping[TableName, Schema]  # before anything was assumed
    listing: Listing

    @property
    def columns(self) -> list[Column]:
        return [column for column in self.bound.columns if PLACEHOLDER not in column.name.lower()]

    @property
    def may_give_more(self) -> bool:
        """Under a star, an open table may give more than is known."""
        bound = self.bound
        is_open = bound.functions or not all(schema.is_settled for schema in bound.schemas.values())
        return bool(is_open and bound.query.shape.rests) or self.listing.leaves_open(
            bound.query.parsed.sql, (column.name for column in bound.columns)
        )

    def assumed(self) -> dict[TableName, list[str]]:
        """The columns that nothing declares. A table that was taken on trust is listed even with none."""
        listed = self.listing.assumed
        assumed = {t: names for t, names in listed.items() if names or not self.listing.asked[t].columns}
        for table, read in self.bound.query.inputs.items():
            known = {c.name.lower() for c in self.schemas.get(table, Schema()).columns} | {PLACEHOLDER}
            names = [column.name for column in read.columns if column.name.lower() not in known]
            if names or table not in self.schemas:
                assumed[table] = names
        return assumed
