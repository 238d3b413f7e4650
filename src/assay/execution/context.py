"""What all the queries of one command share."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from importlib import import_module
from typing import TypeAlias, TypeVar

from assay.core.errors import Unsupported
from assay.core.workers import in_parallel
from assay.core.zones import zone_name
from assay.engine.base import Engine, Limits, Session
from assay.execution.convert import Converter
from assay.project.model import Node, Project
from assay.render.renderer import Renderer
from assay.schema.schemas import SchemaFacts, Schemas
from assay.sql.tables import KnownColumn, Schema
from assay.sql.types import Column
from assay.warehouses import warehouse_for

Task = TypeVar("Task")
Done = TypeVar("Done")
RealColumns: TypeAlias = Callable[[Node], Sequence[Column] | None]  # None for a table that does not exist


class RunContext:
    """`engine` runs queries in place of the local one, which still works out parents' schemas."""

    def __init__(
        self,
        project: Project,
        command: str = "test",
        *,
        engine: Engine | None = None,
        real_columns: RealColumns | None = None,
    ) -> None:
        self.project, self.real_columns, self._engine = project, real_columns, engine
        self.renderer = Renderer(project, command)
        self.facts = SchemaFacts(project)
        self._own = threading.local()

    @property
    def schemas(self) -> Schemas:
        """This thread's. It is made on first use, so that a forked worker starts an engine of its own."""
        if not hasattr(self._own, "schemas"):
            self._own.schemas = Schemas(self.facts, self.renderer, _engine_for(self.facts))
        schemas: Schemas = self._own.schemas
        return schemas

    def take_over(self, earlier: RunContext) -> None:
        """Keeps the running engine of a project that has the same target, settings and own types."""
        self.facts.memo = earlier.facts.memo
        self._own.schemas = Schemas(self.facts, self.renderer, earlier.schemas.engine)

    @property
    def engine(self) -> Engine:
        return self._engine or self.schemas.engine

    @cached_property
    def zone(self) -> str | None:
        return session_zone(self.project)

    def converter(self, session: Session, *, is_input: bool) -> Converter:
        zone = session.time_zone or self.zone
        if zone is None and self._engine:
            return Converter(is_input, zone=None)  # the warehouse knows its own
        return Converter.in_zone(zone, self.engine.dialect, is_input=is_input)

    def spread(
        self, work: Callable[[Task], Iterable[Done]], tasks: Sequence[Task], *, in_workers: bool
    ) -> Iterator[Done]:
        """All that `work` gives for each task, in order. What workers learn of schemas is kept."""
        memo = self.facts.memo
        mapping = in_parallel if in_workers else map
        if in_workers:
            import_for_workers(self.project)
        for done, learnt in mapping(lambda task: (list(work(task)), memo.take_new()), tasks):
            memo.update(learnt)
            yield from done
        memo.save()

    def schema_of(self, node: Node, *, prefer_real: bool) -> Schema:
        """A model's own SQL is newer than its table, so the table fills in only what the SQL leaves open."""
        inferred = self.schemas.of(node)
        is_source = node.resource_type == "source"
        if self.real_columns is None or (inferred.is_settled and not is_source and not prefer_real):
            return inferred
        if not (real := self.real_columns(node)):
            return inferred
        if is_source or prefer_real:
            return Schema(tuple(KnownColumn(column.name, column.type) for column in real), is_open=False)
        built = {column.name.lower(): KnownColumn(column.name, column.type) for column in real}
        own = [c if c.type else built.get(c.name.lower(), c) for c in inferred.columns]
        if not inferred.is_open:
            return Schema(tuple(own), is_open=False)
        merged = built | {column.name.lower(): column for column in own}
        return Schema(tuple(c for name, c in merged.items() if name not in inferred.lacks), is_open=False)


def session_zone(project: Project) -> str | None:
    """None if it is not known."""
    target = project.target
    in_profile = zone_name(target.time_zone) if target.time_zone else None
    if target.time_zone and not in_profile and not project.settings.time_zone:
        raise Unsupported(
            f"The profile's time zone '{target.time_zone}' is not supported. "
            "Name the same zone in assay.yml, as in 'time_zone: Europe/Berlin'."
        )
    return in_profile or project.settings.time_zone or target.warehouse.default_zone


def import_for_workers(project: Project) -> None:
    """Or each does so again. Not DuckDB, whose version 1 starts a thread that makes a fork unsafe."""
    from assay.sql.syntax.parsing import can_read

    warehouse = warehouse_for(None if project.target.assumed else project.target.adapter)
    can_read(warehouse.syntax.sqlglot_name)
    warehouse.import_translator()
    for module in ("sql.query", "sql.order.sites", "sql.order.filters", "execution.doubts.exact_types"):
        import_module(f"assay.{module}")


def ansi_mode(project: Project) -> bool | None:
    """None if it is not known."""
    return project.settings.ansi_mode if project.target.ansi_mode is None else project.target.ansi_mode


def _engine_for(facts: SchemaFacts) -> Engine:
    project = facts.project
    target, limits = project.target, Limits(**project.settings.limits)
    home = (target.database or "memory", target.schema)
    adapter, settings = None if target.assumed else target.adapter, project.settings
    return warehouse_for(adapter).local_engine(
        limits,
        home,
        target.settings,
        settings.functions,
        Session(
            settings.collation, ansi_mode(project), own_types=facts.own_types, time_zone=session_zone(project)
        ),
    )
