"""Tests that are made by the names of seeds: TEST_OUTPUT_<model>, and TEST_INPUT_<parent>."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

from assay.core.errors import AssayError, Position
from assay.core.names import name_key
from assay.core.suggest import did_you_mean
from assay.execution.given import Mock, Rows, Unmocked, seed_rows
from assay.project.model import INPUT, OUTPUT, Node, Project
from assay.render.interface import Overrides
from assay.templating.tokens import without_comments
from assay.unit.case import Case, Listing
from assay.workspace.reads import Read, note

_TEXT = r"""\s*(?:\w+\s*=\s*)?['"]([^'"]+)['"]\s*"""
_CUSTOM_REF = re.compile(rf"\bcustom_ref\s*\({_TEXT},{_TEXT}\)")

Equalities = dict[str, list[Mapping[str, Any]]]


def list_seed_pairs(project: Project) -> list[Listing]:
    if not (outputs := _seeds(project, OUTPUT)):
        return []
    latest = (
        n for n in project.nodes.values() if n.resource_type == "model" and n.version == n.latest_version
    )
    models = {node.name.upper(): node for node in reversed(list(latest))}
    disabled = {node.name.upper() for node in project.disabled}
    inputs, equalities = _seeds(project, INPUT), cache(partial(_equalities, project))
    listings = []
    for name, seed in outputs.items():
        model = models.get(name)
        listings.append(
            Listing(
                unique_id=f"unit_test.{seed.package}.{seed.name}",
                name=seed.name,
                model=model.name if model else seed.name[len(OUTPUT) :],
                package=seed.package,
                position=Position(seed.path, 1),
                fqn=seed.fqn,
                tags=seed.tags,
                parents=(model.unique_id,) if model else (),
                load=partial(_read, project, seed, model, inputs, equalities),
                why_disabled="Its model is disabled." if model is None and name in disabled else "",
            )
        )
    return listings


def _seeds(project: Project, prefix: str) -> dict[str, Node]:
    """By the rest of their names, in upper case."""
    seeds = (node for node in project.nodes.values() if node.resource_type == "seed")
    return {seed.name[len(prefix) :].upper(): seed for seed in seeds if seed.name.upper().startswith(prefix)}


def _read(
    project: Project,
    output: Node,
    model: Node | None,
    inputs: Mapping[str, Node],
    equalities: Callable[[], Equalities],
) -> Case:
    note(Read.ENTRY, output.unique_id)
    if model is None:
        name = output.name[len(OUTPUT) :]
        models = (node.name for node in project.nodes.values() if node.resource_type == "model")
        raise AssayError(f"There is no model '{name}'.{did_you_mean(name, models)}")
    mocks = tuple(
        Mock(node, _rows(project, seed), types=seed.config.get("column_types") or {})
        for node, seed in _inputs(project, model, inputs)
    )
    meta = output.config.get("meta") or output.entry.get("meta") or {}
    note(Read.DATA_TESTS)
    expected = _compared(_rows(project, output), equalities().get(output.unique_id, [meta]))
    return Case(model, mocks, Overrides({"is_incremental": False}), expect=expected, unmocked=Unmocked.RUN)


def _rows(project: Project, seed: Node) -> Rows:
    rows = seed_rows(project, seed)
    if not rows.columns:
        raise AssayError("The seed is empty. It needs at least a header.", Position(seed.path, 1))
    return rows


def _inputs(project: Project, model: Node, by_name: Mapping[str, Node]) -> Iterator[tuple[Node, Node]]:
    """The nearest ancestors that have an input seed, each with that seed. Those in between run."""
    running, seen = [model], {model.unique_id}
    for child in running:
        note(Read.ENTRY, child.unique_id)
        swaps = _swaps(project, child)
        for parent in (project.nodes[key] for key in child.parents if key not in seen):
            seen.add(parent.unique_id)
            if seed := swaps.get(parent.name) or by_name.get(parent.name.upper()):
                note(Read.ENTRY, seed.unique_id)
                yield parent, seed
            elif parent.resource_type == "model":
                running.append(parent)


def _swaps(project: Project, model: Node) -> dict[str, Node]:
    """What the model's custom_ref calls put in place of its parents."""
    text = without_comments(project.read(model.path))
    swaps = {}
    for call in _CUSTOM_REF.finditer(text):
        parent, seed = call.groups()[:: -1 if re.search(r"\(\s*test_input\s*=", call[0]) else 1]
        try:
            swaps[parent] = project.ref(seed, None, None, model.package)
        except AssayError as error:
            raise AssayError(
                error.message, Position(model.path, text.count("\n", 0, call.start()) + 1)
            ) from None
    return swaps


def _equalities(project: Project) -> Equalities:
    """By each node that it compares, from either side, the arguments of each `equality` test."""
    found: Equalities = {}
    for test in project.load_rest()["nodes"].values():
        about = test.get("test_metadata") or {}
        if about.get("name") == "equality":
            for unique_id in test["depends_on"]["nodes"]:
                found.setdefault(unique_id, []).append(about["kwargs"])
    return found


def _compared(rows: Rows, tests: Sequence[Mapping[str, Any]]) -> Rows:
    """With the columns that any of the tests compares."""
    wanted = {name for settings in tests for name in _compared_names(rows, settings)}
    kept = [index for index, name in enumerate(rows.columns) if name.lower() in wanted]
    return replace(
        rows,
        columns={name: place for name, place in rows.columns.items() if name.lower() in wanted},
        rows=[(line, [cells[index] for index in kept]) for line, cells in rows.rows],
    )


def _compared_names(rows: Rows, settings: Mapping[str, Any]) -> set[str]:
    names = {name.lower() for name in rows.columns}

    def listed(key: str) -> list[str]:
        value = settings.get(key) or []
        return [name_key(name.strip()) for name in (value.split(",") if isinstance(value, str) else value)]

    for name in listed("compare_columns"):
        if name not in names:
            message = (
                f"'compare_columns' names '{name}', which the seed lacks.{did_you_mean(name, rows.columns)}"
            )
            raise AssayError(message, rows.position)
    return set(listed("compare_columns") or names) - set(listed("exclude_columns"))
