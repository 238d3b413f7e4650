"""From what a user calls a table to the names under which the warehouse stores it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from assay.core.errors import AssayError
from assay.core.suggest import did_you_mean
from assay.project.model import REFABLE, Node, Project
from assay.render.names import own_relation
from assay.warehouses.base import PARTS

_PART = re.compile(r'"(?:[^"]|"")+"|`[^`]+`|[^."`]+')
_PLAIN = re.compile(r"[^\W\d][\w$]*")
_CALL = re.compile(r"(?:ref|source)\((.*)\)")


@dataclass(frozen=True)
class Table:
    label: str  # for people
    database: str | None
    schema: str
    identifier: str
    node: Node | None = None

    @property
    def names(self) -> dict[str, str | None]:
        """What the macro `_stored_table` takes."""
        return {part: getattr(self, part) for part in PARTS}

    @property
    def parts(self) -> list[str]:
        return list(filter(None, self.names.values()))

    @property
    def place(self) -> str:
        return ".".join(self.parts)


def label_of(node: Node) -> str:
    return ".".join(filter(None, [node.source_name, node.name, node.version and f"v{node.version}"]))


def stored_table(project: Project, node: Node) -> Table:
    """Where dbt builds or reads the node."""
    relation = own_relation(project, node)

    def stored(part: str) -> str:
        name = getattr(relation, part) or ""
        return name if relation.quote_policy.get_part(part) else _stored_name(project, name)

    database = (stored("database") or None) if project.target.warehouse.has_databases else None
    return Table(label_of(node), database, stored("schema"), stored("identifier"), node)


def find_table(project: Project, written: str) -> Table:
    """A model, seed or snapshot; SOURCE.TABLE; or [DATABASE.]SCHEMA.TABLE, whose parts may be in quotes."""
    if nodes := list(_nodes_named(project, written)):
        node = min(nodes, key=lambda node: node.package != project.name)
        if node.package != project.name and len(nodes) > 1:
            raise AssayError(f"Several packages have a '{written}'. Write it as PACKAGE.{written}.")
        if node.materialized == "ephemeral":
            raise AssayError(f"'{written}' is ephemeral, so it has no table or view in the warehouse.")
        return stored_table(project, node)
    parts = _PART.findall(written)
    if ".".join(parts) != written or len(parts) not in (2, 3):
        if any(node.name == written for node in project.disabled):
            raise AssayError(f"'{written}' is disabled. If its table is still there, write SCHEMA.TABLE.")
        known = (name for node in project.nodes.values() for name in _spellings(node)[:1])
        raise AssayError(
            f"There is no model, seed, snapshot or source '{written}'.{did_you_mean(written, known)} "
            "For any other table, write SCHEMA.TABLE."
        )
    *given, schema, identifier = (_stored_name(project, part) for part in parts)
    warehouse = project.target.warehouse
    if given and not warehouse.has_databases:
        raise AssayError(f"{warehouse.title} has no database above a schema. Write SCHEMA.TABLE.")
    table = Table(written, given[0] if given else _home(project), schema, identifier)
    namesakes = (node for node in project.nodes.values() if node.identifier.lower() == identifier.lower())
    built = (stored_table(project, node) for node in namesakes if is_stored(node))
    key = warehouse.table_key
    return next((each for each in built if key(each.place) == key(table.place)), table)


def is_stored(node: Node) -> bool:
    return node.resource_type in (*REFABLE, "source") and node.materialized != "ephemeral"


def _home(project: Project) -> str | None:
    """Where SQL cannot choose the database, the login does, and that folds no name."""
    database = project.target.database
    return database and (
        _stored_name(project, database) if project.target.warehouse.reads_other_databases else database
    )


def _nodes_named(project: Project, written: str) -> Iterator[Node]:
    if call := _CALL.fullmatch(written):
        written = ".".join(re.findall(r"""['"]([^'"]+)['"]""", call[1]))
    return (node for node in project.nodes.values() if written in _spellings(node))


def _spellings(node: Node) -> list[str]:
    if node.source_name is not None:
        name = f"{node.source_name}.{node.name}"
        return [name, f"source:{name}"]
    if node.resource_type not in REFABLE:
        return []
    names = [f"{node.name}{mark}v{node.version}" for mark in "._" if node.version]
    if node.version == node.latest_version:
        names.insert(0, node.name)
    return [*names, *(f"{node.package}.{name}" for name in names)]


def _stored_name(project: Project, written: str) -> str:
    """A name that SQL could not hold without quotes is taken as it is, which saves quoting for the shell."""
    if len(written) > 1 and written[0] in '"`' and written[-1] == written[0]:
        return written[1:-1].replace(written[0] * 2, written[0])
    return project.target.warehouse.syntax.fold(written) if _PLAIN.fullmatch(written) else written
