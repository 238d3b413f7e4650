"""How sources are declared."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from assay.core.errors import Position
from assay.edit.changes import CannotEdit, Change
from assay.edit.yaml.edits import YamlFile
from assay.files import yaml_tree
from assay.lint.context import Lint
from assay.lint.facts.source_calls import rename_source
from assay.lint.facts.source_readers import reader_of_any_table, unread_tables
from assay.lint.rule import Finding, Fix, rule
from assay.project.model import Node
from assay.warehouses.base import PARTS


@rule("E", "-", "W", fix="unsafe")
def source_unused(lint: Lint) -> Iterator[Finding]:
    """Nothing reads a source table.

    It shows in the documentation as if the project relied on it. Stage it, or delete its entry. Snapshots,
    exposures, analyses, macros, disabled models and tests count as readers, but not the table's own tests.
    So does a call with a computed name, such as `source('raw', name)`, for each table that it may name.
    """
    for table in unread_tables(lint):
        fix = Fix(partial(_without_table, lint, table), is_safe=False)
        message = f"Nothing reads {table.call}. Stage it, or delete its entry."
        yield Finding(lint.places.of_entry(table), message, table, fix)


@rule("W", "-", "-", fix="unsafe")
def source_name_not_schema(lint: Lint) -> Iterator[Finding]:
    """A source's name is not its schema's.

    With one name, a reader of `source('crm', 'people')` knows where the table is. A schema that Jinja
    computes passes, and so does one whose name two sources would have to share.
    """
    claims: dict[str, set[str | None]] = {}
    for table in lint.project.nodes.values():
        for claimed in (table.source_name, table.schema) if table.source_name else ():
            claims.setdefault((claimed or "").lower(), set()).add(table.source_name)
    for table, *_ in _by_source(lint.sources):
        name, schema, source = table.source_name or "", table.schema or "", lint.places.source_entry(table)
        if name.lower() == schema.lower() or len(claims[schema.lower()]) > 1 or source is None:
            continue
        if isinstance(written := source.mapping.get("schema"), yaml_tree.Scalar) and written.text == schema:
            is_plain = re.fullmatch(r"\w+", schema)
            fix = Fix(partial(rename_source, lint, name, schema), is_safe=False) if is_plain else None
            message = f"The source '{name}' is in the schema '{schema}'. Rename the source to '{schema}'."
            yield Finding(source.position, message, table, fix)


@rule("o", "-", "-")
def manual_upload_schema(
    lint: Lint,
    *,
    schema: str = "manual_upload",
    loaders: Sequence[str] = ("manual", "manually", "hand"),
    seeds: bool = False,
) -> Iterator[Finding]:
    """Data that people load by hand is outside the schema for it.

    Such data is not refreshed by itself, and its schema should say so. A source counts if a word of its
    `loader`, or of `loader` in its `meta`, is in `loaders`. With `seeds`, seeds count too.
    """
    words = {word.lower() for word in loaders}
    by_hand = [table for table in lint.sources if not words.isdisjoint(_loader_words(table))]
    for table, *_ in _by_source(table for table in by_hand if (table.schema or "").lower() != schema.lower()):
        message = (
            f"'{table.source_name}' has data that is loaded by hand. Load it into the schema '{schema}'."
        )
        yield Finding(_of_source(lint, table), message, table)
    for seed in lint.asked("seed") if seeds else ():
        if schema.lower() not in ((seed.schema or "").lower(), (seed.config.get("schema") or "").lower()):
            message = f"The seed '{seed.name}' is loaded by hand. Give it `schema: {schema}`."
            yield Finding(lint.places.setting(seed, "schema").position, message, seed)


@rule("-", "-", "W", default="W")
def source_duplicated(lint: Lint) -> Iterator[Finding]:
    """Two source tables are the same table in the warehouse.

    The lineage then shows two origins where there is one. Keep one entry, and use it in every model.
    """
    first: dict[tuple[str, ...], Node] = {}
    for table in sorted(lint.every("source") if lint.sources else (), key=lambda each: each.path):
        if (twin := first.setdefault(_stored_name(lint, table), table)) is not table and lint.is_asked(table):
            message = f"{table.call} is the same table as {twin.call}. Keep one of them."
            yield Finding(lint.places.of_entry(table), message, table)


@rule("-", "-", "W")
def source_freshness_missing(lint: Lint) -> Iterator[Finding]:
    """A source has no freshness threshold.

    Without one, nothing tells you that a load has stopped. Set `freshness` with `warn_after` or `error_after`
    on the source or the table, or `freshness: null` for data that does not change.
    """
    remedy = "Set `freshness` under `config`, or `freshness: null` if the data does not change."
    for tables in _by_source(lint.sources):
        lacking = [table for table in tables if not _has_threshold(table) and not _opts_out(lint, table)]
        if len(lacking) == len(tables):
            message = f"The source '{tables[0].source_name}' has no freshness threshold. {remedy}"
            yield Finding(_of_source(lint, tables[0]), message, tables[0])
        else:
            for table in lacking:
                message = f"{table.call} has no freshness threshold. {remedy}"
                yield Finding(lint.places.of_entry(table), message, table)


def _by_source(tables: Iterable[Node]) -> Iterable[list[Node]]:
    grouped: dict[tuple[str, str | None], list[Node]] = {}
    for table in tables:
        grouped.setdefault((table.path, table.source_name), []).append(table)
    return grouped.values()


def _of_source(lint: Lint, table: Node) -> Position:
    source = lint.places.source_entry(table)
    return source.position if source else Position(table.path, 1)


def _without_table(lint: Lint, table: Node) -> Sequence[Change]:
    if reader := reader_of_any_table(lint):
        raise CannotEdit(
            "This may read any source. If it does not need the table, delete it by hand.", reader
        )
    entry = lint.places.entry(table)
    if entry is None or entry.mapping.value().get("name") != table.name:
        raise CannotEdit("Jinja writes this table's name. Delete it by hand.", lint.places.of_entry(table))
    return YamlFile(table.path, lint.places.text(table.path)).remove_item(entry.siblings, entry.mapping)


def _meta(table: Node) -> dict[str, object]:
    layers = (table.entry.get("source_meta"), table.entry.get("meta"), table.config.get("meta"))
    return {key: value for layer in layers for key, value in (layer or {}).items()}


def _loader_words(table: Node) -> list[str]:
    return re.findall(r"[a-z0-9]+", str(_meta(table).get("loader") or table.entry.get("loader")).lower())


def _stored_name(lint: Lint, table: Node) -> tuple[str, ...]:
    warehouse = lint.project.target.warehouse
    quoting = warehouse.quoting.replace_dict(table.entry.get("quoting") or {})
    parts = []
    for part in PARTS:
        name = getattr(table, part) or ""
        parts.append(warehouse.table_key(name if quoting.get_part(part) else warehouse.syntax.fold(name)))
    location = str(_meta(table).get("external_location") or table.config.get("external_location") or "")
    return (*parts, location.replace("{name}", table.name))


def _has_threshold(table: Node) -> bool:
    settings = (table.entry.get("freshness") or {}, table.config.get("freshness") or {})
    limits = (each.get(key) or {} for each in settings for key in ("warn_after", "error_after"))
    return any(limit.get("count") is not None for limit in limits)


def _opts_out(lint: Lint, table: Node) -> bool:
    """The manifest does not tell `freshness: null` from silence in every version of dbt."""
    entries = (lint.places.entry(table), lint.places.source_entry(table))
    owners = [
        owner for entry in entries if entry for owner in (entry.mapping.entries.get("config"), entry.mapping)
    ]
    for owner in (*owners, lint.places.setting(table, "freshness").owner):
        for key in ("freshness", "+freshness"):
            if isinstance(owner, yaml_tree.Mapping) and key in owner.entries:
                return owner.entries[key].is_null
    return False
