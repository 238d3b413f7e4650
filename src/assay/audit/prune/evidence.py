"""Evidence that the project once built a relation. Nothing is dropped without it."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from assay.audit.prune.history import read_history
from assay.audit.prune.naming import Naming, PastNode
from assay.core.errors import AssayError, Position
from assay.project.model import Project

Entry = Mapping[str, Any]
_BUILDERS = ("model", "seed")


@dataclass(frozen=True)
class Evidence:
    relations: Sequence[Mapping[str, Any]]  # as `_evidence_for` in cleanup/evidence.sql takes them
    notes: Sequence[str]  # why it may prove little


def read_state(given: Path, project_name: str) -> list[tuple[PastNode, tuple[str, str, str]]]:
    """What an earlier manifest built, and where."""
    file = given / "manifest.json" if given.is_dir() else given
    try:
        manifest = json.loads(file.read_bytes())
        name = manifest["metadata"].get("project_name") or project_name
        built = [
            (PastNode.of(node, f"{node['unique_id']} in {file}"), _place(node))
            for node in manifest["nodes"].values()
            if node["resource_type"] in _BUILDERS or node["config"].get("store_failures")
        ]
    except OSError as error:
        raise AssayError(f"The manifest {file} cannot be read: {error.strerror}.") from None
    except (ValueError, LookupError, TypeError, AttributeError):
        raise AssayError("This is not a manifest. `dbt parse` writes one.", Position(str(file))) from None
    if name != project_name:
        message = f"This is a manifest of the project '{name}'. Give --state one of '{project_name}'."
        raise AssayError(message, Position(str(file)))
    return built


def gather(
    project: Project, manifest: Entry, state: Sequence[tuple[PastNode, tuple[str, str, str]]]
) -> Evidence:
    live = [node for node in manifest["nodes"].values() if node["resource_type"] in _BUILDERS]
    target = project.target.context
    own_macros = {
        each["name"] for each in manifest["macros"].values() if each["package_name"] in project.packages
    }
    naming = Naming([node for node in live if node["package_name"] == project.name], target, own_macros)
    context = {
        "target": target,
        "var": _lookup(variables_of(project)),
        "env_var": _lookup(project.env),
    }
    history = read_history(project.root, project.name, context)
    # A model that moved to another project of the repository may still build the same table.
    moved_out = {node.asks_for("alias") for node in history.neighbours}
    past = [*(node for node, _ in state), *history.nodes]
    places = [*state, *((node, naming.place_of(node)) for node in past)]
    fold, current = _folding(project, live), {_place(node) for node in live if node["relation_name"]}
    found: dict[tuple[str, str, str], Mapping[str, Any]] = {}
    for node, place in places:
        if place and node.is_built and place not in current and node.asks_for("alias") not in moved_out:
            relation = {"database": place[0], "schema": place[1], "identifier": fold(place[2])}
            found.setdefault(place, relation | {"reason": f"built by {node.seen}"})
    by_name = [{"identifier": fold(name), "reason": reason} for name, reason in _former_names(live)]
    notes = [
        f"{history.gap} Without the git history, assay has little evidence of what the project built. "
        "To give it more, pass an older manifest with --state."
    ]
    return Evidence([*found.values(), *by_name], notes if history.gap else [])


def variables_of(project: Project) -> dict[str, Any]:
    shared = project.packages[project.name].config.get("vars") or {}
    scoped = [value for name, value in shared.items() if name in project.packages and isinstance(value, dict)]
    return {name: value for each in (shared, *scoped, project.cli_vars) for name, value in each.items()}


def _former_names(live: Sequence[Entry]) -> Iterator[tuple[str, str]]:
    """What a live node leaves behind when it gets a schema, an alias or versions, or turns ephemeral."""
    for entry in live:
        node = PastNode.of(entry)
        now = f"now builds {entry['schema']}.{entry['alias']}" if node.is_built else "is now ephemeral"
        for name in dict.fromkeys((entry["alias"], node.default_alias, node.name)):
            yield name, f"the {node.kind} {node.default_alias} {now}"


def _place(node: Entry) -> tuple[str, str, str]:
    return node["database"] or "", node["schema"], node["alias"]


def _folding(project: Project, live: Sequence[Entry]) -> Callable[[str], str]:
    """How the warehouse stores an identifier that dbt writes."""
    if any((node["relation_name"] or "").endswith(('"', "`")) for node in live):
        return str
    return str.upper if project.target.warehouse.folds_up else str.lower


def _lookup(values: Mapping[str, Any]) -> Callable[..., Any]:
    def look_up(name: str, *default: Any) -> Any:
        return values[name] if name in values else default[0]

    return look_up
