"""`graph` and `model`. Each rendering gets its own copy, because macros change them."""

from __future__ import annotations

import pickle
from collections.abc import Mapping
from copy import deepcopy
from functools import cached_property
from typing import Any

from assay.project.model import Node, Project
from assay.render.lazy import LazyDict
from assay.render.unusable import Unanswered
from assay.workspace.reads import Read, note

_SECTIONS = (
    "exposures",
    "functions",
    "groups",
    "metrics",
    "nodes",
    "sources",
    "semantic_models",
    "saved_queries",
)
_SECTION_OF = {"source": "sources", "function": "functions"}


class Graph:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._frozen: dict[str, bytes] = {}  # unpickling is several times faster than deepcopy

    def copy(self) -> LazyDict:
        return LazyDict(_SECTIONS, self._section)

    @cached_property
    def _rest(self) -> Mapping[str, Mapping[str, Any]]:
        return self._project.load_rest()

    def _section(self, name: str) -> Any:
        note(Read.ANYTHING)
        if name not in self._frozen:
            entries = {
                node.unique_id: _entry(self._project, node)
                for node in self._project.nodes.values()
                if _SECTION_OF.get(node.resource_type, "nodes") == name
            }
            rest = {} if name in _SECTION_OF.values() else self._rest.get(name, {})
            self._frozen[name] = pickle.dumps({**entries, **rest})
        return pickle.loads(self._frozen[name])


def _entry(project: Project, node: Node) -> dict[str, Any]:
    entry = dict(node.entry)
    if node.resource_type == "seed":
        entry["raw_code"] = ""
        entry["config"] = {**node.config, "materialized": "seed"}  # dbt v2 leaves it out
    elif node.resource_type == "snapshot":
        entry["raw_code"] = Unanswered("a snapshot's raw_code")
    elif node.is_generic_test:
        entry["raw_code"] = Unanswered("a generic test's raw_code")
    elif node.resource_type != "source":
        entry["raw_code"] = project.read(node.path).strip()
    return entry


def model_variable(project: Project, node: Node) -> dict[str, Any]:
    """Unlike an entry of `graph`, it leaves out the fields that are not set."""
    model = _without_nones(deepcopy(_entry(project, node)))
    model["config"] = _without_nones(model.get("config", {}))
    model["columns"] = {name: _without_nones(column) for name, column in model.get("columns", {}).items()}
    if model.get("contract", {}).get("alias_types"):
        for column in model["columns"].values():
            if "data_type" in column:
                column["data_type"] = project.target.warehouse.column.translate_type(column["data_type"])
    return model


def _without_nones(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
