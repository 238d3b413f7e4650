"""Chooses the materialization that says what one run makes of a table."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from assay.core.errors import Position, Unsupported
from assay.execution.materializations.build import Build
from assay.execution.materializations.incremental import incremental_step
from assay.execution.materializations.snapshot import snapshot_step
from assay.project.model import Node, Project
from assay.render.interface import Rendered


def _replaced(_build: Build, selected: Rendered) -> Rendered:
    return selected


# Each is given what the node selects, and gives a query for the whole table after the run.
_STEPS: Mapping[str, Callable[[Build, Rendered], Rendered]] = {
    "table": _replaced,
    "view": _replaced,
    "incremental": incremental_step,
    "snapshot": snapshot_step,
}


def table_after(build: Build, selected: Rendered) -> Rendered:
    """`build.rows` of it is the next stored table."""
    check_materialization(build.inputs.context.project, build.node)
    return _STEPS[build.node.materialized](build, selected)


def check_materialization(project: Project, node: Node) -> None:
    if node.materialized not in _STEPS:
        message = f"assay cannot follow what the materialization '{node.materialized}' does to a table"
        raise Unsupported(message, Position(node.path))
