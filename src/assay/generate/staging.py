"""A staging model, with its YAML, for each source table that has none."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from assay.core.errors import AssayError
from assay.core.suggest import did_you_mean
from assay.execution.context import RunContext
from assay.generate.model_yaml import YamlHomes
from assay.generate.naming import entity_of, simple_name, unused
from assay.generate.plan import Data, Plan
from assay.generate.spelling import Spelling, source_call
from assay.lint.context import Lint
from assay.lint.layers import Layer
from assay.project.model import Node, Project
from assay.templating import as_jinja_text


@dataclass(frozen=True)
class _Column:
    stored: str
    written: str  # in the source's YAML
    description: str = ""
    name: str = ""  # in the staging model


def plan_staging(project: Project, preset: str, patterns: Sequence[str]) -> Plan:
    plan, lint, context = Plan(project), Lint(project, preset), RunContext(project)
    spelling, homes = Spelling(project.target.warehouse), YamlHomes(project, preset)
    taken = {
        node.name.lower() for node in (*project.nodes.values(), *project.disabled) if not node.source_name
    }
    switched_off = {tuple(source) for node in project.disabled for source in node.entry.get("sources") or ()}
    for table in _chosen(lint.every("source"), patterns):
        source = table.source_name or ""
        is_staged = any(lint.layer(child) in (Layer.STAGING, Layer.BASE) for child in lint.children(table))
        if is_staged or (source, table.name) in switched_off:
            continue
        if not (columns := _columns(table, lint, context, spelling)):
            plan.notes.append(
                f"Nothing lists the columns of {source}.{table.name}, so it has no model yet. "
                f"Run `assay generate sources {table.schema}` first."
            )
            continue
        entity = simple_name(table.name, "table")
        name = lint.preset.staging_model_name(source, entity)
        if name.lower() in taken and not lint.preset.staging_names_source:
            name = lint.preset.staging_model_name(source, f"{source}_{entity}")
        name = unused(name, taken)
        folder = lint.preset.staging_folder(source, table.database, table.schema)
        if plan.exists(path := plan.path_in("model", f"{folder}/{name}.sql")):
            plan.notes.append(f"{path} exists, so {source}.{table.name} has no model yet.")
            continue
        columns, key = _renamed(columns, table, lint)
        if key is None:
            plan.notes.append(f"No column looks like the key of {name}. Add unique and not_null tests to it.")
        plan.create(path, _sql(table, columns, spelling, has_leading_commas=lint.preset.has_leading_commas))
        plan.add(homes.for_new(path), "models", _entry(name, table, columns, key, lint, spelling))
    plan.next_step = "assay lint, then dbt build"
    return plan


def _chosen(tables: Sequence[Node], patterns: Sequence[str]) -> list[Node]:
    if not tables:
        raise AssayError("The project has no sources. Run `assay generate sources SCHEMA` first.")
    names = {f"{table.source_name}.{table.name}": table for table in tables}
    chosen: set[str] = set() if patterns else set(names)
    for pattern in patterns:
        glob = pattern.removeprefix("source:").lower()
        found = {name for name in names if fnmatchcase(name.lower(), glob if "." in glob else f"{glob}.*")}
        if not found:
            known = [*(table.source_name or "" for table in tables), *names]
            raise AssayError(f"No source matches '{pattern}'.{did_you_mean(pattern, known)}")
        chosen |= found
    return [table for name, table in names.items() if name in chosen]


def _columns(table: Node, lint: Lint, context: RunContext, spelling: Spelling) -> list[_Column]:
    """Those in YAML, then any others that a saved catalog or a seed has."""
    columns = []
    for written, listed in (table.entry.get("columns") or {}).items():
        if "." in written and not listed.get("quote") and spelling.warehouse.documents_fields:
            continue  # a field of a struct
        has_marks = len(written) > 2 and written[0] == written[-1] and written[0] in '"`'
        stored = written[1:-1] if has_marks else written if listed.get("quote") else spelling.fold(written)
        entry = lint.places.column(table, as_jinja_text(written))
        about = entry.mapping.get("description") if entry and listed.get("description") else None
        columns.append(_Column(stored, written, about.as_text("'description'") if about else ""))
    listed_names = {column.stored.lower() for column in columns}
    others = (
        each.name for each in context.schemas.of(table).columns if each.name.lower() not in listed_names
    )
    return columns + [_Column(name, name) for name in others]


def _renamed(columns: list[_Column], table: Node, lint: Lint) -> tuple[list[_Column], str | None]:
    """Also gives the new name of the key."""
    taken: set[str] = set()
    # A column that is well named already keeps its name, whatever comes before it.
    in_turn = sorted(columns, key=lambda column: simple_name(column.stored, "column") != column.stored)
    names = {column: unused(simple_name(column.stored, "column"), taken) for column in in_turn}
    entity = entity_of(table.name)
    tested = {(test.name, (test.column or "").strip('"`')) for test in lint.tests_of(table)}
    keys = [each for each in columns if {("unique", each.written), ("not_null", each.written)} <= tested]
    keys += [each for name in ("id", f"{entity}_id") for each in columns if names[each] == name]
    if keys:
        usual = lint.preset.staging_key.format(entity=entity)
        if usual and usual not in taken and names[keys[0]] in ("id", f"{entity}_id"):
            names[keys[0]] = usual
    return [replace(column, name=names[column]) for column in columns], names[keys[0]] if keys else None


def _sql(table: Node, columns: Sequence[_Column], spelling: Spelling, *, has_leading_commas: bool) -> str:
    items = []
    for column in columns:
        old, new = spelling.in_sql(column.stored), spelling.in_sql(spelling.fold(column.name))
        items.append(old if old == new else f"{old} as {new}")
    listed = ("\n        , " if has_leading_commas else ",\n        ").join(items)
    return (
        f"with source as (\n\n    select * from {{{{ {source_call(table)} }}}}\n\n),\n\n"
        f"renamed as (\n\n    select\n        {listed}\n    from source\n\n)\n\n"
        "select * from renamed\n"
    )


def _entry(
    name: str, table: Node, columns: Sequence[_Column], key: str | None, lint: Lint, spelling: Spelling
) -> Data:
    """Descriptions are copied as they are written, so that a doc() stays one."""
    source = lint.places.entry(table)
    about = source.mapping.get("description") if source and table.entry.get("description") else None
    origin = f"One row for each row of the source table {table.source_name}.{table.name}."
    listed = []
    for column in columns:
        entry = spelling.column_entry(spelling.fold(column.name))
        entry |= {"description": column.description} if column.description else {}
        listed.append(entry | ({"data_tests": ["unique", "not_null"]} if column.name == key else {}))
    description = about.as_text("'description'") if about else as_jinja_text(origin)
    return {"name": name, "description": description, "columns": listed}
