"""dbt's Relation, as templates see it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any

from assay.core.errors import unanswerable
from assay.sql.tables import TableName
from assay.warehouses import warehouse_for
from assay.warehouses.base import PARTS, Policy, Warehouse

EPHEMERAL_PREFIX = "__dbt__cte__"

_TYPES = {
    "Table": "table",
    "View": "view",
    "CTE": "cte",
    "MaterializedView": "materialized_view",
    "External": "external",
    "PointerTable": "pointer_table",
    "Function": "function",
    "DynamicTable": "dynamic_table",
}
_TYPE_TESTS = {f"is_{kind}": kind for kind in _TYPES.values()} | {"is_pointer": "pointer_table"}
# Any other attribute that dbt's relations have starts with one of these. The rest are undefined there too.
_UNANSWERED = (
    "is_",
    "can_",
    "render_",
    "get_",
    "create_",
    "to_",
    "from_",
    "location",
    "table_format",
    "catalog",
)
_FIELDS = ("path", "type", "quote_character", "include_policy", "quote_policy", "dbt_created")


@dataclass(frozen=True, eq=False, repr=False)
class Relation(Mapping[str, Any]):
    """A mapping because packages recognise a relation by `is mapping` and its "metadata" key."""

    _adapter: str
    database: str | None
    schema: str | None
    identifier: str | None
    quote_policy: Policy
    include_policy: Policy
    type: str | None = None
    information_schema_view: str | None = None
    dbt_created: bool = False
    _filter: str | None = None  # keeps the rows of one batch

    @property
    def _warehouse(self) -> Warehouse:
        return warehouse_for(self._adapter)

    def render(self) -> str:
        named = [
            self.quoted(name) if self.quote_policy.get_part(part) else str(name)
            for part in PARTS
            if (name := getattr(self, part)) is not None and self.include_policy.get_part(part)
        ]
        text = ".".join([*named, self.information_schema_view] if self.information_schema_view else named)
        return text.lower() if self._warehouse.lowers_relations else text

    render_limited = render

    def __str__(self) -> str:
        if self._filter is None:
            return self.render()
        alias = self._warehouse.strategies.filter_alias.format(self.identifier)
        return f"(select * from {self.render()} where {self._filter}){alias}"

    def quoted(self, identifier: object) -> str:
        return self._warehouse.syntax.quote(str(identifier))

    def quote(self, database: Any = None, schema: Any = None, identifier: Any = None) -> Relation:
        policy = self.quote_policy.replace(database=database, schema=schema, identifier=identifier)
        return replace(self, quote_policy=policy)

    def include(self, database: Any = None, schema: Any = None, identifier: Any = None) -> Relation:
        policy = self.include_policy.replace(database=database, schema=schema, identifier=identifier)
        return replace(self, include_policy=policy)

    def replace_path(self, **parts: Any) -> Relation:
        return replace(self, **parts)

    def without_identifier(self) -> Relation:
        return self.include(identifier=False).replace_path(identifier=None)

    def incorporate(self, **changes: Any) -> Relation:
        if changes.get("limit") is not None or changes.get("event_time_filter"):
            raise unanswerable("a relation with a limit or an event time filter")
        path = changes.get("path", {})
        return replace(
            self,
            **(path if isinstance(path, dict) else vars(path)),
            type=changes.get("type", self.type),
            quote_policy=self.quote_policy.replace_dict(changes.get("quote_policy", {})),
            include_policy=self.include_policy.replace_dict(changes.get("include_policy", {})),
        )

    def create(
        self, database: Any = None, schema: Any = None, identifier: Any = None, type: Any = None, **rest: Any
    ) -> Relation:
        warehouse = self._warehouse
        return Relation(
            self._adapter, database, schema, identifier, warehouse.quoting, warehouse.including, type
        ).incorporate(**rest)

    def information_schema(self, view_name: Any = None) -> Relation:
        view = view_name if isinstance(view_name, str) else None
        in_dataset = self._warehouse.view_is_in_schema(view)
        return replace(
            self.quote(identifier=False),
            schema=self.schema if in_dataset else None,
            identifier="INFORMATION_SCHEMA",
            include_policy=Policy(identifier=not (in_dataset and view == "__TABLES__")),
            type="view",
            information_schema_view=view,
        )

    def information_schema_only(self) -> Relation:
        return self.information_schema()

    def matches(self, database: Any = None, schema: Any = None, identifier: Any = None) -> bool:
        asked = zip(PARTS, (database, schema, identifier), strict=True)
        return all(name is None or name == getattr(self, part) for part, name in asked)

    def add_ephemeral_prefix(self, name: str) -> str:
        return EPHEMERAL_PREFIX + name

    def __getattr__(self, name: str) -> Any:
        if name in ("name", "table"):
            return self.identifier
        if name.isalpha() and self._warehouse.relations_have_aliases and name in self._warehouse.aliases:
            return getattr(self, self._warehouse.aliases[name])
        if name == "path":
            return SimpleNamespace(database=self.database, schema=self.schema, identifier=self.identifier)
        if name == "quote_character":
            return self.quoted("")[0]
        if name == "replace":
            return self.incorporate
        if name in _TYPE_TESTS:
            return self.type == _TYPE_TESTS[name]
        if name in _TYPES:
            return _TYPES[name]
        if name.startswith(_UNANSWERED):
            raise unanswerable(f"a relation's {name}")
        raise AttributeError(name)

    def get(self, key: str, default: Any = None) -> Any:
        if key == "metadata":
            return {"type": f"{self._adapter.title()}Relation"}
        return super().get(key, default)

    def __getitem__(self, key: str) -> Any:
        if not isinstance(key, str) or key.startswith("_") or not hasattr(self, key):
            raise KeyError(key)
        return getattr(self, key)

    def __iter__(self) -> Iterator[str]:
        return iter(_FIELDS)

    def __len__(self) -> int:
        return len(_FIELDS)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Relation) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(self.render())

    def __repr__(self) -> str:
        return f"<{self.get('metadata')['type']} {self}>"


class RelationApi:
    """`api.Relation`, which makes relations with the project's quoting."""

    def __init__(self, warehouse: Warehouse, quoting: Policy) -> None:
        self._blank = Relation(warehouse.name, None, None, None, quoting, warehouse.including)

    def create(self, *args: Any, **kwargs: Any) -> Relation:
        quoting = self._blank.quote_policy.replace_dict(kwargs.pop("quote_policy", {}))
        return self._blank.create(*args, quote_policy=quoting, **kwargs)

    def scd_args(self, primary_key: Any, updated_at: Any) -> list[Any]:
        return [*(primary_key if isinstance(primary_key, list) else [primary_key]), updated_at]

    def __getattr__(self, name: str) -> Any:
        return getattr(self._blank, name)


def table_of(relation: Relation) -> TableName:
    """The name that SQL reads where the relation is printed."""

    def written(part: str) -> str | None:
        name = getattr(relation, part)
        if name is None or not relation.include_policy.get_part(part):
            return None
        # Users put quotes into a name to keep its case where dbt adds none.
        return (
            str(name) if relation.quote_policy.get_part(part) else str(name).strip(relation.quote_character)
        )

    return TableName(written("database"), written("schema"), written("identifier") or "")
