"""What the data tests of a model's parents promise of their rows."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from assay.core.names import name_key
from assay.project.data_tests import data_tests
from assay.project.model import Node, Project
from assay.render.names import table_name

_DOCUMENTS = ("variant", "json", "jsonb", "super")


@dataclass
class Promises:
    """Names are in lower case."""

    node: str = ""
    columns: set[str] = field(default_factory=set)  # those of which anything is promised
    documents: set[str] = field(default_factory=set)
    not_null: set[str] = field(default_factory=set)
    keys: list[set[str]] = field(default_factory=list)
    accepted: dict[str, list[float | str]] = field(default_factory=dict)
    relationships: set[tuple[str, str, str]] = field(default_factory=set)  # a column, a node and its column


def promises_to(project: Project, model: Node) -> Callable[[Sequence[str]], Promises]:
    parents = [project.nodes[key] for key in model.parents if key in project.nodes]
    names = [([part.lower() for part in table_name(project, node).parts], node) for node in parents]

    def promises_of(path: Sequence[str]) -> Promises:
        found = [node for name, node in names if name == list(path)]
        return (
            _promises(project).get(found[0].unique_id, Promises(found[0].unique_id)) if found else Promises()
        )

    return promises_of


@lru_cache(maxsize=1)
def _promises(project: Project) -> dict[str, Promises]:
    found: dict[str, Promises] = {}
    for test in data_tests(project):
        if test.owner in project.nodes and test.allows_no_failure and not test.entry["config"].get("where"):
            owner = str(test.owner)
            other = next((key for key in test.reads if key != owner), owner)
            _add(found.setdefault(owner, Promises(owner)), test.name, test.arguments, other)
    for key, own in found.items():
        for name, column in (project.nodes[key].entry.get("columns") or {}).items():
            if (column.get("data_type") or "").lower() in _DOCUMENTS:
                own.documents.add(_bare(name))
    return found


def _add(own: Promises, test: str, arguments: Mapping[str, Any], other: str) -> None:
    column = _bare(arguments.get("column_name") or "")
    listed = arguments.get("combination_of_columns") or arguments.get("values")
    if test == "unique_combination_of_columns" and isinstance(listed, list):
        own.keys.append(set(map(_bare, listed)))
    elif test == "unique":
        own.keys.append({column})
    elif test == "not_null":
        own.not_null.add(column)
    elif test == "relationships":
        own.relationships.add((column, other, _bare(arguments.get("field") or "")))
    elif test == "accepted_values" and isinstance(listed, list):
        if all(isinstance(each, int) or (isinstance(each, str) and "{" not in each) for each in listed):
            is_sql = arguments.get("quote") is False and any(isinstance(each, str) for each in listed)
            own.accepted[column] = [] if is_sql else [e if isinstance(e, str) else float(e) for e in listed]
    else:
        return
    own.columns.add(column)


def _bare(name: object) -> str:
    return name_key(str(name))
