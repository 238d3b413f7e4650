"""The batches of one run of a microbatch model, each with the SQL that the model gives for it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from itertools import groupby
from math import ceil
from typing import Any

from assay.core.batches import SIZES, Batch, batches_until
from assay.core.errors import AssayError, Unsupported
from assay.core.zones import zone_of
from assay.execution.materializations.build import Build
from assay.render.interface import Rendered
from assay.render.names import event_time_of, table_name

_MOST_BATCHES = 100
_PARTS = 16  # that one query looks for rows in


def batches_of(build: Build, config: Mapping[str, Any], is_later: bool) -> Iterator[tuple[Batch, Rendered]]:
    """A first run may have thousands. Those in a row that neither read nor give a row count as one."""
    whole = _whole_run(build, config, is_later)

    def selected(batch: Batch) -> Rendered:
        overrides = build.inputs.scenario.overrides
        macros = {**overrides.macros, "is_incremental": is_later or batch.start > whole.start}
        return build.inputs.render(build.node, build.source, replace(overrides, macros=macros, batch=batch))

    first, *rest = whole.split(1) or [whole]
    yield first, selected(first)
    if len(rest) > 2 and not (second := selected(rest[0])).reads_batch:
        rest = _joined(build, second, Batch(whole.size, whole.numbers[1:]), selected)
    if len(rest) >= _MOST_BATCHES:
        remedy = "Lower 'lookback'." if is_later else "Set 'now' nearer to the model's 'begin'."
        raise Unsupported(
            f"This run has {len(rest) + 1:,} batches that may give rows, "
            f"and assay runs at most {_MOST_BATCHES}. {remedy}"
        )
    yield from ((batch, selected(batch)) for batch in rest)


def _whole_run(build: Build, config: Mapping[str, Any], is_later: bool) -> Batch:
    if (now := build.now) is None:
        raise AssayError("The batches of a microbatch model depend on the clock. Add 'now' to the test.")
    if config.get("batch_size") not in SIZES or not config.get("event_time") or not config.get("begin"):
        raise AssayError("A microbatch model needs 'event_time', 'begin' and 'batch_size'.")
    try:
        begin = datetime.fromisoformat(str(config["begin"]).removesuffix("Z"))
        lookback = int(1 if config.get("lookback") is None else config["lookback"])
        now = now if now.tzinfo else now.replace(tzinfo=zone_of(build.inputs.context.zone))
        return batches_until(now, config["batch_size"], None if is_later else begin, lookback)
    except ValueError:
        raise AssayError("'begin' must be a date or a time, and 'lookback' a whole number.") from None


def _joined(
    build: Build, sample: Rendered, batches: Batch, selected: Callable[[Batch], Rendered]
) -> list[Batch]:
    busy = set(_with_input(build, sample, batches))
    found: list[Batch] = []
    quiet: list[Batch] = []
    for is_busy, group in groupby(batches.numbers, busy.__contains__):
        numbers = list(group)
        stretch = Batch(batches.size, range(numbers[0], numbers[-1] + 1))
        found += stretch.split(1) if is_busy else [stretch]
        quiet += [] if is_busy else [stretch]
    return batches.split(1) if quiet and build.rows(selected(quiet[0])).rows else found


def _with_input(build: Build, sample: Rendered, batches: Batch) -> Iterator[int]:
    """The numbers of those in which a filtered parent has a row."""
    project, parts = build.inputs.context.project, batches.split(ceil(len(batches) / _PARTS))
    within, queries = project.target.warehouse.strategies.within, []
    for parent in (project.nodes[key] for key in sample.reads):
        if column := event_time_of(project, parent):
            arms = " ".join(f"when {within(column, part)} then {n}" for n, part in enumerate(parts))
            table = build.inputs.quoted(table_name(project, parent))
            queries.append(f"select distinct case {arms} end as part from {table}")
    query = replace(sample, sql=" union all ".join(queries), spans=())
    for (n,) in set(build.rows(query).rows) if queries else ():
        if n is not None:
            part = parts[int(str(n))]
            yield from part.numbers if len(part) == 1 else _with_input(build, sample, part)
