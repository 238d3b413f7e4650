"""The edits that make one failing test expect what its model gives."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache

from assay.edit.changes import CannotEdit, Replace
from assay.edit.yaml.layout import Layout
from assay.engine.values import Value
from assay.execution.given import Rows
from assay.execution.spell import csv_cell, yaml_cell
from assay.files.csv_table import parse_csv
from assay.files.yaml_tree import Item, Mapping, Scalar
from assay.project.model import Node, Project
from assay.schema.seeds import read_seed
from assay.sql.types import SqlType
from assay.templating import as_jinja_text, has_jinja
from assay.unit.case import ExpectedError, Listing
from assay.unit.result import Result
from assay.unit.runner import Runner
from assay.update.csv_rows import CsvRows
from assay.update.row_changes import RowChanges, difference_despite_misfits, row_changes
from assay.update.yaml_rows import YamlRows

layout_of = lru_cache(maxsize=8)(Layout)


def rewrite(result: Result, runner: Runner) -> list[Replace]:
    """Raises an AssayError that says why, if the test must be left as it is."""
    project, test, case = runner.project, result.test, result.test.load()
    if test.position.path.endswith(".sql"):
        raise CannotEdit("It is written in Jinja.")
    if case.expect is None or (result.difference and result.difference.is_of_full_refresh):
        raise CannotEdit("Its expected rows are not the reason that it fails.")
    if isinstance(fixture := case.expect, ExpectedError):
        raise CannotEdit("It expects an error, not rows.")
    if not isinstance(fixture, Rows):
        raise CannotEdit("Its expected rows are written as SQL.")
    if test.package != project.name:
        raise CannotEdit(f"It belongs to the package '{test.package}'.")
    difference = result.difference or difference_despite_misfits(case, fixture, runner.context)
    if difference is None:
        raise CannotEdit("Its expected rows are not the reason that it fails.")
    changes = row_changes(fixture, difference, lowers_names=project.target.warehouse.folds_up)
    text = project.read(fixture.position.path)
    return [replace(edit, basis=text) for edit in _edits(project, test, fixture, changes)]


def _edits(project: Project, test: Listing, fixture: Rows, changes: RowChanges) -> list[Replace]:
    path, warehouse = fixture.position.path, project.target.warehouse
    text, seed = project.read(path), _seed_at(project, path)
    is_ours = any(file.path == test.position.path for file in project.packages[test.package].assay_files)

    def in_csv(value: Value, type_: SqlType) -> str:
        return csv_cell(value, type_, warehouse, for_dbt=not (is_ours or seed))

    def in_yaml(value: Value, type_: SqlType) -> str:
        return yaml_cell(value, type_, warehouse, for_dbt=not is_ours)

    if path != test.position.path or seed:
        table = read_seed(project, seed) if seed else parse_csv(text, replace(fixture.position, line=1))
        return list(CsvRows(text, fixture, table.delimiter, in_csv).edits(changes))
    layout = layout_of(path, text)
    expect = _expect(layout.document, test)
    if "value" in expect.entries:
        if changes.added or changes.removed:
            raise CannotEdit("It expects one value, but the result does not have exactly one row.")
        (cell,) = changes.changed[0].values()
        return list(YamlRows(layout, in_yaml).cell(expect.entries["value"], in_yaml(*cell)))
    if not isinstance(rows := expect.entries["rows"], Scalar):
        return list(YamlRows(layout, in_yaml).edits(expect.keys["rows"], rows, changes))
    if rows.style != "|" or has_jinja(rows.text) or not fixture.columns:
        raise CannotEdit(
            "assay can rewrite CSV only if it is below `rows: |`, has a header and has no Jinja."
        )
    first = next(at for at, line in enumerate(rows.text.split("\n")) if line)
    indent = len(text.split("\n")[rows.line + first]) - len(rows.text.split("\n")[first])
    delimiter = parse_csv(rows.text, rows.text_position, saved=False).delimiter
    return list(
        CsvRows(text, fixture, delimiter, lambda *cell: as_jinja_text(in_csv(*cell)), indent).edits(changes)
    )


def _seed_at(project: Project, path: str) -> Node | None:
    seed = next((n for n in project.nodes.values() if n.path == path and n.resource_type == "seed"), None)
    for child in (project.nodes[key] for key in (project.children[seed.unique_id] if seed else ())):
        if child.resource_type in ("model", "snapshot"):
            raise CannotEdit(f"The model '{child.label}' reads the same seed.")
    return seed


def _expect(document: Item, test: Listing) -> Mapping:
    listed = document.as_mapping("The file").entries["unit_tests"].as_list("'unit_tests'")
    entries = [each.as_mapping("A unit test") for each in listed if each.line == test.position.line]
    named = (each for each in entries if each.entries["name"].value() == test.name)
    return next(named, entries[0]).entries["expect"].as_mapping("'expect'")
