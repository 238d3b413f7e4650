"""The table that an earlier run left, as an input."""

from __future__ import annotations

from dataclasses import dataclass

from assay.core.errors import Position
from assay.engine.base import ResultSet
from assay.execution.given import Mock, Rows
from assay.execution.job import Made
from assay.project.model import Node


@dataclass(frozen=True)
class StoredMock(Mock):
    made: Made | None = None  # the run that left it, by which its doubts are followed


def stored_mock(node: Node, table: ResultSet, made: Made | None = None) -> Mock:
    place = Position(node.path)
    names = Rows(place, {column.name: place for column in table.columns}, ())
    return StoredMock(node, names, stored=table, made=made)
