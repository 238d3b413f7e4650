"""Sort keys, and the OVER clause."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlglot import exp

from assay.engine.translate.binder import Binder
from assay.engine.translate.runtime import not_volatile
from assay.engine.translate.scope import Scope
from assay.engine.translate.typed import REFERENCE, Typed
from assay.sql.constructs import Construct
from assay.sql.problems import SqlError, UnsupportedSql
from assay.sql.syntax.nodes import offset_of, only, unsupported
from assay.sql.types import INSTANTS, Kind

_UNORDERED = {"RANGE": Construct.UNORDERED_RANGE, "ROWS": Construct.UNORDERED_ROWS}


@dataclass(frozen=True, slots=True)
class SortKey:
    value: Typed
    key: str
    direction: str
    is_unsure: bool  # warehouses disagree on where its NULLs go


def sort_key(binder: Binder, node: exp.Expr, value: Typed) -> SortKey:
    only(node, "this", "desc", "nulls_first", "with_fill")
    direction = "DESC" if node.args.get("desc") else "ASC"
    nulls = "FIRST" if node.args.get("nulls_first") else "LAST"
    is_unsure = not (binder.dialect.null_order_is_known or node.args.get("with_fill"))
    value = binder.settled(value)
    around, binder.node = binder.node, node if offset_of(node) is not None else binder.node
    key = binder.key(value, ordered=True)
    binder.node = around
    if key.startswith("'") or key == "NULL":  # DuckDB refuses to sort by a bare literal
        key = f"CAST({key} AS VARCHAR)"
    return SortKey(value, key, f"{direction} NULLS {nulls}", is_unsure)


def sort_keys(scope: Scope, order: exp.Expr | None) -> list[SortKey]:
    return (
        [sort_key(scope.binder, item, scope.bind(item.this)) for item in order.expressions] if order else []
    )


def order_by(keys: Sequence[SortKey]) -> str:
    return " ORDER BY " + ", ".join(f"{key.key} {key.direction}" for key in keys) if keys else ""


def guarded(binder: Binder, sql: str, keys: Sequence[SortKey], over: str) -> str:
    """Makes the SQL fail if its value may hang on where the warehouse sorts NULLs."""
    mixed = [f"count({key.key}){over} NOT IN (0, count(*){over})" for key in keys if key.is_unsure]
    if not mixed:
        return sql
    problem = UnsupportedSql(
        "Sorting NULLs is not supported when the warehouse is not known. Write NULLS FIRST or NULLS LAST, "
        "or give --adapter."
    )
    return f"(CASE WHEN {' OR '.join(mixed)} THEN {binder.failure(problem, sql)} ELSE {sql} END)"


@dataclass(frozen=True, slots=True)
class Window:
    partition: str
    keys: list[SortKey]
    frame: str

    @property
    def sql(self) -> str:
        return f" OVER ({self.partition}{not_volatile(order_by(self.keys))}{self.frame})"


def bind_window(scope: Scope, node: exp.Expr) -> Window:
    binder = scope.binder
    parts = _window_parts(scope, node, list(scope.windows))
    keys = sort_keys(scope, parts.get("order"))
    values = [binder.settled(scope.bind(item)) for item in parts.get("partition_by", ())]
    if any(value.type.kind is Kind.FLOAT for value in values):
        binder.allow(Construct.FLOAT_PARTITION, "Cast it.")
    partition = ", ".join(map(binder.key, values))
    frame = _frame(scope, parts["spec"], keys) if "spec" in parts else ""
    return Window(f"PARTITION BY {not_volatile(partition)}" if partition else "", keys, frame)


def window_name(node: exp.Expr, scope: Scope) -> str:
    return scope.binder.dialect.name_key(scope.binder.name(node))


def _window_parts(scope: Scope, node: exp.Expr, earlier: list[str]) -> dict[str, Any]:
    only(node, "this", "partition_by", "order", "spec", "alias", "over")
    parts = {part: node.args[part] for part in ("partition_by", "order", "spec") if node.args.get(part)}
    if not node.args.get("alias"):
        return parts
    name = window_name(node.args["alias"], scope)
    if name not in earlier:
        raise SqlError(f"The window '{name}' does not exist.")
    base = _window_parts(scope, scope.windows[name], earlier[: earlier.index(name)])
    if "partition_by" in parts or (parts and "spec" in base) or ("order" in parts and "order" in base):
        raise scope.binder.dialect.refusal(f"The window '{name}' cannot be overridden.")
    return base | parts


def _distance(spec: exp.Expr, part: str) -> float:
    edge = spec.args.get(part) or "CURRENT ROW"
    size = 0 if str(edge).upper() == "CURRENT ROW" else math.inf
    if isinstance(edge, exp.Literal) and edge.is_number:
        size = float(edge.name)
    return -size if spec.text(f"{part}_side").upper() == "PRECEDING" else size


def _frame(scope: Scope, spec: exp.Expr, keys: Sequence[SortKey]) -> str:
    only(spec, "kind", "start", "start_side", "end", "end_side", "exclude")
    kind = str(spec.args["kind"]).upper()
    if kind != "ROWS":
        scope.binder.allow(Construct.RANGE_FRAME if kind == "RANGE" else Construct.GROUPS_FRAME)
    if (
        kind in _UNORDERED
        and not keys
        and (spec.args.get("start"), spec.args.get("end")) != ("UNBOUNDED", "UNBOUNDED")
    ):
        scope.binder.allow(_UNORDERED[kind])

    def bound(part: str) -> str:
        edge, side = spec.args.get(part) or "CURRENT ROW", str(spec.args.get(f"{part}_side") or "").upper()
        if isinstance(edge, str):
            return f"{edge.upper()} {side}"
        distance = scope.bind(edge)
        sorted_kind = keys[0].value.type.kind if len(keys) == 1 else None
        if kind == "RANGE" and sorted_kind in INSTANTS:
            scope.binder.allow(Construct.RANGE_OVER_TIMES, "Sort by a number, such as unix_date(d).")
            if distance.type.kind not in (Kind.INTERVAL, Kind.UNKNOWN) or "interval" not in families:
                raise unsupported(spec)
            distance = scope.binder.cast(distance, families["interval"])
        elif not (isinstance(edge, exp.Literal) and distance.type.kind is Kind.INTEGER) or (
            kind == "RANGE" and sorted_kind not in (Kind.INTEGER, Kind.FLOAT)
        ):
            raise unsupported(spec)
        if REFERENCE.search(distance.sql):
            raise unsupported(spec)
        return f"{distance.sql} {side}"

    if _distance(spec, "start") > _distance(spec, "end"):
        scope.binder.allow(Construct.BACKWARD_FRAME)
    families = scope.binder.dialect.families
    exclude = f" EXCLUDE {spec.args['exclude'].name}" if spec.args.get("exclude") else ""
    return f" {kind} BETWEEN {bound('start')} AND {bound('end')}{exclude}"
