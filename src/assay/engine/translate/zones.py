"""Follows the session's time zone. An instant is held in UTC, and casts and functions are written for UTC.

In another zone, they run on the time that the zone's clocks show. A function that takes or gives an instant,
and for which its dialect has no `ZoneRule`, is unsupported there.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from assay.engine.translate.binder import Binder
from assay.engine.translate.clocks import (
    as_if_utc,
    instant,
    local,
    matters,
    refused,
    to_clock,
    zone_argument,
)
from assay.engine.translate.typed import Typed
from assay.engine.translate.wire import storage
from assay.sql.types import Kind, SqlType


@dataclass(frozen=True, slots=True)
class ZonedCall:
    """A call in a session that is not in UTC."""

    binder: Binder
    name: str
    args: Sequence[Typed]
    result: SqlType
    emit: Callable[[Sequence[Typed]], Typed]  # as the function is written, for these arguments

    def in_utc(self, args: Sequence[Typed]) -> Typed:
        with as_if_utc(self.binder):
            return self.emit(args)


ZoneRule: TypeAlias = Callable[[ZonedCall], Typed]


def as_written(call: ZonedCall) -> Typed:
    """For a function that never reads a clock, or does so only through casts and other functions."""
    return call.emit(call.args)


def on_the_clock(call: ZonedCall) -> Typed:
    return instant(call.binder, call.in_utc([local(call.binder, arg) for arg in call.args]))


def reading_now(call: ZonedCall) -> Typed:
    now = Typed("CAST(now() AS TIMESTAMP)", call.binder.dialect.type_of(Kind.TIMESTAMPTZ))
    clock = call.binder.python(to_clock, [now, zone_argument(call.binder)], now.type)
    return Typed(f"CAST({clock} AS {storage(call.result)})", call.result)


def keeping_offset(call: ZonedCall) -> Typed:
    """For truncating to less than a day, which stays in the same pass of an hour that is repeated."""
    (moment,) = (arg for arg in call.args if arg.type.kind is Kind.TIMESTAMPTZ)
    clock = local(call.binder, moment)
    start = call.in_utc([clock if arg is moment else arg for arg in call.args])
    return Typed(f"({moment.sql} - ({clock.sql} - {start.sql}))", start.type)


def not_followed(call: ZonedCall) -> Typed:
    return refused(call.binder, f"{call.name}()", call.in_utc(call.args))


def extracting(call: ZonedCall) -> Typed:
    """For a function whose first argument names a field. The epoch is the same in every zone."""
    if (unit := call.args[0].literal) is None:
        return not_followed(call)
    return as_written(call) if unit.lower().startswith("epoch") else on_the_clock(call)


def truncating(call: ZonedCall) -> Typed:
    is_short = (call.args[0].literal or "").lower().endswith(("hour", "minute", "second"))
    return keeping_offset(call) if is_short else on_the_clock(call)


def rules(rule: ZoneRule, names: str) -> dict[str, ZoneRule]:
    return dict.fromkeys(names.split(), rule)


_USUAL_RULES = rules(
    as_written,
    "current_timestamp now min max min_by max_by count any_value greatest least nullif if iff ifnull nvl "
    "nvl2 first last first_value last_value nth_value lag lead mode percentile_disc",
) | rules(reading_now, "current_date")


def call(zoned: ZonedCall, parameters: Sequence[str]) -> Typed:
    """A function that takes values of any one type, T, only moves or compares them."""
    binder = zoned.binder
    if binder.dialect.follows_zone_itself:
        return as_written(zoned)
    rule = binder.dialect.zone_rules.get(zoned.name) or _USUAL_RULES.get(zoned.name)
    given = (arg.type for arg, each in zip(zoned.args, parameters, strict=False) if each not in ("T", "T[]"))
    is_zoned = any(type_.holds(Kind.TIMESTAMPTZ) for type_ in given)
    gives_instant = zoned.result.holds(Kind.TIMESTAMPTZ) and not {"T", "T[]"} & set(parameters)
    if (is_zoned or gives_instant or zoned.name in binder.dialect.zone_readers) and matters(binder):
        return (rule or not_followed)(zoned)
    return as_written(zoned)
