"""Chooses the materialization that says what one run makes of a table."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from assay.core.errors import Position, Unsupported
from assay.execution.materializations.build import Build
from assay.execution.materializations.column_types import in_stored_types
from assay.execution.materializations.incremental import incremental_step
from assay.execution.materializations.snapshot import snapshot_step
from assay.project.model import Node, Project
from assay.render.interface import Rendered
from assay.workspace.reads import Read, note

_INSTEAD = "Test the rows that the model selects, without 'runs' or 'table_after_run'."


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
    return in_stored_types(build, _STEPS[str(build.node.materialized)](build, selected))


def check_materialization(project: Project, node: Node) -> None:
    if node.materialized not in _STEPS:
        message = f"assay cannot follow what the materialization '{node.materialized}' does to a table"
        raise Unsupported(f"{message}. {_INSTEAD}", Position(node.path))
    names = [
        f"materialization_{node.materialized}_{each}"
        for each in ("default", project.target.adapter, *project.target.warehouse.parents)
    ]
    flags = project.packages[project.name].config.get("flags") or {}
    # As in dbt, a package's own takes the place of a built-in one only if the project allows that.
    is_open = flags.get("require_explicit_package_overrides_for_builtin_materializations") is False
    for package in project.packages if is_open else [project.name]:
        for name in names:
            note(Read.MACRO, name)
            if (macro := project.macros.get(f"macro.{package}.{name}")) and macro.path:
                message = f"assay cannot follow the project's own materialization '{node.materialized}'"
                raise Unsupported(f"{message}. {_INSTEAD}", Position(macro.path))
