"""Source YAML for the tables of a schema."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from assay.core.errors import AssayError
from assay.files import yaml_tree
from assay.generate.catalog import StoredColumn, StoredSchema, StoredTable
from assay.generate.naming import simple_name, unused
from assay.generate.plan import Data, Plan
from assay.generate.spelling import Spelling, is_plain
from assay.lint.presets import PRESETS
from assay.project.model import Project
from assay.project.places import entries
from assay.templating import as_jinja_text

_SAYS_WHERE = ("name", "database", "schema", "quoting")


@dataclass(frozen=True)
class _Declared:
    """An entry of `sources:` that the project has already."""

    entry: yaml_tree.Mapping
    name: str
    is_here: bool  # it points at the schema that was read
    tables: dict[str, str]  # each name, as it is written, by the name that the warehouse has for the table


def plan_sources(project: Project, preset: str, schema: StoredSchema, name: str | None) -> Plan:
    plan, spelling = Plan(project), Spelling(project.target.warehouse)
    declared = list(_declared(plan, schema, spelling))
    here = [source for source in declared if source.is_here]
    name = name or (here[0].name if here else simple_name(schema.name, "source"))
    namesakes = [source for source in declared if source.name == name]
    for other in (source for source in namesakes if not source.is_here):
        raise other.entry.error(f"The source '{name}' is for another schema. Pass another name with --name.")
    head = _head(name, schema, spelling)
    if namesakes:
        head = {key: item.value() for key in _SAYS_WHERE if (item := namesakes[0].entry.get(key))}
    taken = {plan.rendered(table).lower() for source in namesakes for table in source.tables.values()}
    files: dict[tuple[str, str], Data] = {}
    for table in sorted(schema.tables, key=lambda table: not is_plain(table.name)):
        stored = _identifier(table.name, spelling)
        if owner := next(
            (source for source in here if spelling.warehouse.table_key(stored) in source.tables), None
        ):
            path, source = owner.entry.path, {"name": owner.entry.entries["name"].as_text("'name'")}
            start: Data = {"name": owner.tables[spelling.warehouse.table_key(stored)]}
        else:
            start = _new_table(table.name, spelling, taken)
            database = schema.database or project.target.database
            usual = plan.path_in(
                "model", PRESETS[preset].source_yaml_path(name, start["name"], database, schema.name)
            )
            shares_file = namesakes and not PRESETS[preset].mirrors_warehouse
            path, source = namesakes[0].entry.path if shares_file else usual, head
        listed = files.setdefault((path, source["name"]), {**source, "tables": []})["tables"]
        listed.append(start | _contents(table, spelling))
    for (path, _), source in files.items():
        plan.add(path, "sources", source)
    plan.next_step = f"assay generate staging {name}"
    return plan


def _declared(plan: Plan, schema: StoredSchema, spelling: Spelling) -> Iterator[_Declared]:
    """From the files, as a project whose models name a missing source has no manifest."""
    project = plan.project
    for file in project.packages[project.name].files:
        if not file.is_yaml or "sources" not in (text := project.read(file.path)):
            continue
        for source in (each.mapping for each in entries(yaml_tree.parse_yaml(text, file.path), "sources")):
            name = _setting(plan, source, "name") or ""
            own_database = project.target.database or ""
            database = _setting(plan, source, "database") or _setting(plan, source, "project") or own_database
            place = _setting(plan, source, "schema") or _setting(plan, source, "dataset") or name
            is_here = database.lower() == (schema.database or own_database).lower() and (
                _stored(place, "schema", spelling, source)
                == spelling.warehouse.table_key(_identifier(schema.name, spelling))
            )
            tables = {}
            for table in (each.mapping for each in entries(source, "tables")):
                identifier = _setting(plan, table, "identifier") or _setting(plan, table, "name") or ""
                written = table.require("name", "A table").as_text("'name'")
                tables[_stored(identifier, "identifier", spelling, source, table)] = written
            yield _Declared(source, name, is_here, tables)


def _setting(plan: Plan, entry: yaml_tree.Mapping, key: str) -> str | None:
    if (item := entry.get(key)) is None:
        return None
    try:
        return plan.rendered(item.as_text(f"'{key}'"))
    except AssayError as error:
        raise item.error(error.message) from None


def _stored(written: str, part: str, spelling: Spelling, *entries: yaml_tree.Mapping) -> str:
    policy = spelling.warehouse.quoting
    for quoting in filter(None, (entry.get("quoting") for entry in entries)):
        policy = policy.replace_dict(quoting.as_mapping("'quoting'").value())
    if policy.get_part(part):
        return spelling.warehouse.table_key(written)
    return spelling.warehouse.table_key(written[1:-1] if written.startswith('"') else spelling.fold(written))


def _identifier(stored: str, spelling: Spelling) -> str:
    """dbt puts quotes around a name, and escapes none inside it."""
    return spelling.warehouse.syntax.quote(stored)[1:-1]


def _quoting(part: str, stored: str, spelling: Spelling) -> Data:
    is_quoted_anyway = spelling.warehouse.quoting.get_part(part)
    return {"quoting": {part: True}} if not is_quoted_anyway and spelling.needs_quotes(stored) else {}


def _head(name: str, schema: StoredSchema, spelling: Spelling) -> Data:
    head: Data = {"name": name}
    quoting = _quoting("schema", schema.name, spelling).get("quoting", {})
    if schema.database:
        head["database"] = as_jinja_text(schema.database)
        if not is_plain(schema.database.replace("$", "_")):
            quoting |= _quoting("database", schema.database, spelling).get("quoting", {})
    head["schema"] = as_jinja_text(_identifier(schema.name, spelling))
    return head | ({"quoting": quoting} if quoting else {})


def _new_table(stored: str, spelling: Spelling, taken: set[str]) -> Data:
    """dbt builds selectors and the names of tests from `name`, so that is always a plain word."""
    name = unused(stored if is_plain(stored) else simple_name(stored, "table"), taken)
    identifier = {} if name == stored else {"identifier": as_jinja_text(_identifier(stored, spelling))}
    return {"name": name, **identifier, **_quoting("identifier", stored, spelling)}


def _contents(table: StoredTable, spelling: Spelling) -> Data:
    has_simple_key = sum(column.is_in_key for column in table.columns) == 1
    columns = [_column(column, spelling, has_simple_key) for column in table.columns]
    return _described(table.comment) | ({"columns": columns} if columns else {})


def _column(column: StoredColumn, spelling: Spelling, has_simple_key: bool) -> Data:
    entry: Data = {"name": as_jinja_text(column.name)}
    if spelling.needs_quotes(column.name):
        entry["quote"] = True
    if column.type:
        entry["data_type"] = as_jinja_text(column.type)
    entry |= _described(column.comment)
    # dbt renders a test's column name a second time, and escapes no quote in it.
    is_testable = entry["name"] == column.name == _identifier(column.name, spelling)
    if column.is_in_key and has_simple_key and is_testable:
        entry["data_tests"] = ["unique", "not_null"]
    return entry


def _described(comment: str | None) -> Data:
    return {"description": as_jinja_text(comment)} if comment and comment.strip() else {}
