"""A model's SQL with some input rows, on which any part of it can run."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from assay.engine.base import Engine, ResultSet
from assay.execution.job import Job
from assay.project.model import Node
from assay.render.interface import Rendered
from assay.sql.tables import TableName
from assay.unit.case import Listing


@dataclass(frozen=True)
class Sample:
    model: Node
    rendered: Rendered  # all that the model selects
    engine: Engine
    job_of: Callable[[Rendered], Job]
    inputs: Mapping[str, TableName]  # by what a test calls each
    notes: Sequence[str]  # where the rows come from
    test: Listing | None = None
    cte: str | None = None  # the one that the test is about
    table_after: Callable[[], Rendered] | None = None  # if the test is about the stored table
    generated: Mapping[str, ResultSet] = field(default_factory=dict)
