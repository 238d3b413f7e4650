"""The YAML entries that models and their columns lack."""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Sequence
from functools import partial

from assay.execution.context import RunContext
from assay.generate.inherited import Inherited
from assay.generate.plan import Data, Plan
from assay.generate.spelling import Spelling
from assay.lint.presets import PRESETS
from assay.project.model import Node, Project
from assay.project.places import Places, entries, name_of
from assay.sql.tables import KnownColumn
from assay.sql.types import Kind
from assay.templating import as_jinja_text


class YamlHomes:
    """The file for a model's entry. A folder's own habit comes before the preset's."""

    def __init__(self, project: Project, preset: str) -> None:
        self._project, self._preset = project, PRESETS[preset]
        self._habits: dict[str, Counter[str | None]] = {}  # None counts the files that are for one model
        for model in filter(partial(is_own_model, project), project.nodes.values()):
            folder, (_, *described) = posixpath.dirname(model.path), project.files_of(model)
            for path in (path for path in described if posixpath.dirname(path) == folder):
                is_own = posixpath.splitext(path)[0] == posixpath.splitext(model.path)[0]
                self._habits.setdefault(folder, Counter())[None if is_own else path] += 1

    def of(self, model: Node) -> str:
        _, *described = self._project.files_of(model)
        return described[0] if described else self.for_new(model.path)

    def for_new(self, model_path: str) -> str:
        habits = self._habits.get(posixpath.dirname(model_path))
        if not habits or not self._preset.allows_folder_files:
            return self._preset.model_yaml_path(model_path)
        return habits.most_common(1)[0][0] or f"{posixpath.splitext(model_path)[0]}.yml"


def plan_yaml(project: Project, preset: str, chosen: Sequence[Node]) -> Plan:
    models = {model.name: model for model in chosen}
    plan, homes, context = (
        Plan(project, extended=("config", "tags", "meta", "policy_tags")),
        YamlHomes(project, preset),
        RunContext(project),
    )
    places, partly_known = Places(project), []
    inherited = Inherited(context, places)
    for name, model in sorted(models.items()):
        versions = [each for each in project.versions_of(model) if each.resource_type == "model"]
        if any(context.schemas.of(version).is_open for version in versions):
            partly_known.append(name)
        entry = places.entry(model)
        in_versions = {
            (name_of(column) or "").lower()
            for version in entries(entry.mapping if entry else None, "versions")
            for column in entries(version.mapping, "columns")
        }
        shared = (each for each in _shared_columns(versions, context) if each.name.lower() not in in_versions)
        columns = [_column(column, context) | inherited.of(versions, column.name) for column in shared]
        plan.add(homes.of(model), "models", {"name": name, **({"columns": columns} if columns else {})})
    if partly_known:
        more = f" and {len(partly_known) - 3} more" * (len(partly_known) > 3)
        plan.notes.append(
            f"Not every column of {', '.join(partly_known[:3])}{more} is known offline. "
            "Keep the catalog.json of `dbt docs generate` to list the rest."
        )
    plan.next_step = "write the missing descriptions, then assay lint"
    return plan


def is_own_model(project: Project, node: Node) -> bool:
    return node.resource_type == "model" and node.package == project.name


def _shared_columns(versions: Sequence[Node], context: RunContext) -> list[KnownColumn]:
    """Every version inherits what is listed for the model, so only what they agree on is."""
    first, *others = (
        {each.name: each.type for each in context.schemas.of(node).columns} for node in versions
    )
    return [
        KnownColumn(name, type_ if all(other[name] == type_ for other in others) else None)
        for name, type_ in first.items()
        if name and all(name in other for other in others)
    ]


def _column(column: KnownColumn, context: RunContext) -> Data:
    target = context.project.target
    entry = Spelling(target.warehouse).column_entry(column.name)
    if column.type and column.type.kind is not Kind.UNKNOWN and not target.assumed:
        entry["data_type"] = as_jinja_text(column.type.name)
    return entry
