"""Puts a fixed time in place of every reading of the clock."""

from __future__ import annotations

from dataclasses import replace
from datetime import datetime, timezone

from assay.core.zones import zone_of
from assay.execution.clauses import reading
from assay.execution.rewrite import spliced
from assay.render.interface import Rendered
from assay.sql.dialect import Dialect
from assay.sql.rewrites.clock import clock_edits
from assay.sql.types import Kind
from assay.warehouses import warehouse_for


def stop_clock(rendered: Rendered, now: datetime, dialect: Dialect, zone: str | None) -> Rendered:
    """A `now` with no offset is on the session's clock. If `zone` is not known, the SQL holds for any."""
    warehouse = warehouse_for(dialect.name)
    if zone and now.tzinfo is None:
        now = now.replace(tzinfo=zone_of(zone))

    def fixed(function: str, usual: Kind) -> str:
        kind = warehouse.clock_kinds.get(function, usual)
        name = warehouse.clock_types.get(kind) or dialect.type_of(kind).name
        in_utc = warehouse.utc_clocks.get(function)
        if kind is Kind.TIMESTAMPTZ:
            return f"cast('{now.astimezone(timezone.utc) if now.tzinfo else now}' as {name})"
        if in_utc or (now.tzinfo and not zone):
            instant = fixed("", Kind.TIMESTAMPTZ)
            return f"cast({(in_utc or '{}').format(instant)} as {name})"
        local = now.astimezone(zone_of(zone)).replace(tzinfo=None) if now.tzinfo else now
        text = {Kind.DATE: local.date(), Kind.TIME: local.time()}.get(kind, local)
        return f"cast('{text}' as {name})"

    with reading(rendered, dialect) as parsed:
        return replace(spliced(rendered, clock_edits(parsed, fixed)), running=rendered)
