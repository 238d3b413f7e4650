"""Reads `runs` and `expect.same_as_full_refresh`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime

from assay.core.errors import AssayError
from assay.execution.given import Scenario, Setting
from assay.files import yaml_tree
from assay.render.interface import Overrides
from assay.unit.case import Case, ExpectedError, FullRefresh
from assay.unit.formats.yaml_case import CaseReader

RUN_KEYS = ("now", "given", "overrides", "description")
FULL_REFRESH = "same_as_full_refresh"
_ReadNow = Callable[[yaml_tree.Item | None], datetime | None]
_MOST_RUNS = 50
_EXAMPLE = "such as '- {now: 2024-01-01, given: [...]}'"


def with_runs(case: Case, entry: yaml_tree.Mapping, reader: CaseReader, read_now: _ReadNow) -> Case:
    """The case itself then has the last run's inputs, overrides and clock."""
    expect = entry.entries["expect"].as_mapping("'expect'")
    full_refresh = read_full_refresh(expect)
    if "runs" not in entry.keys and not full_refresh:
        return case
    key = entry.keys["runs"] if "runs" in entry.keys else expect.keys[FULL_REFRESH]
    _check_subject(case, entry, key)
    items = entry.entries["runs"].as_list("'runs'") if entry.get("runs") else []
    if "runs" in entry.keys and not 0 < len(items) <= _MOST_RUNS:
        raise key.error(f"'runs' is a list of 1 to {_MOST_RUNS} runs, {_EXAMPLE}.")
    start = Scenario(case.model, case.given, case.overrides, case.override_positions, now=case.now)
    runs = tuple(_runs(start, items, reader, read_now)) or (start,)
    last = runs[-1]
    for name in ("is_incremental", "dbt.is_incremental"):
        if position := last.override_positions.get(("macros", name)):
            remedy = "Delete this override. The first run is a full build, unless you give 'this'."
            raise AssayError(f"Each run knows whether it is incremental. {remedy}", position)
    if case.expect is None and (tolerance := expect.keys.get("tolerance")):
        raise tolerance.error("'tolerance' is for expected 'rows'. Delete it, or exclude the column.")
    if full_refresh:
        key = expect.keys[FULL_REFRESH]
        if case.model.resource_type == "snapshot":
            raise key.error("A snapshot keeps history that no full build gives. Expect its 'rows'.")
        if isinstance(case.expect, ExpectedError):
            raise key.error(f"Expect 'error' or '{FULL_REFRESH}', not both.")
        if len(runs) == 1 and all(mock.node != case.model for mock in last.given):
            raise key.error(
                "One run is a full refresh, so this could never fail. List two or more under 'runs'."
            )
    return replace(
        case,
        given=last.given,
        overrides=last.overrides,
        now=last.now,
        runs=runs,
        table_after_run=True,
        full_refresh=full_refresh,
    )


def read_full_refresh(expect: yaml_tree.Mapping) -> FullRefresh | None:
    if (item := expect.entries.get(FULL_REFRESH)) is None or item.value() is False:
        return None
    if item.value() is True:
        return FullRefresh(expect.keys[FULL_REFRESH].position)
    if not isinstance(item, yaml_tree.Mapping):
        raise item.error(f"'{FULL_REFRESH}' is true, without quotes, or {{exclude_columns: [loaded_at]}}.")
    what = f"'{FULL_REFRESH}'"
    listed = item.as_mapping(what, ("exclude_columns",)).require("exclude_columns", what)
    names = [listed] if isinstance(listed, yaml_tree.Scalar) else listed.as_list("'exclude_columns'")
    excluded = tuple(Setting(each.as_text("A column").strip('"`'), each.position) for each in names)
    return FullRefresh(expect.keys[FULL_REFRESH].position, excluded)


def _check_subject(case: Case, entry: yaml_tree.Mapping, key: yaml_tree.Scalar) -> None:
    if case.query or case.cte:
        raise key.error(
            f"'{key.text}' is about a model's table. Name a 'model', with no 'cte', 'sql' or 'macro'."
        )
    if case.model.materialized == "ephemeral":
        raise key.error(
            f"An ephemeral model has no table. Delete '{key.text}', or test a model that reads it."
        )
    if case.comparison.is_ordered:
        raise key.error("A table's rows have no order. Delete 'ordered'.")
    if entry.get("table_after_run") and not case.table_after_run:
        raise entry.keys["table_after_run"].error(f"With '{key.text}', the table is always what is compared.")


def _runs(
    run: Scenario, items: list[yaml_tree.Item], reader: CaseReader, read_now: _ReadNow
) -> Iterator[Scenario]:
    """What a run does not state stays as it was in the run before."""
    for number, item in enumerate(items, 1):
        if not isinstance(item, yaml_tree.Mapping):
            raise item.error(
                f"A run has 'now' or 'given', {_EXAMPLE}. For a run with nothing new, write '- {{}}'."
            )
        entry = item.as_mapping("A run", RUN_KEYS)
        mocks = reader.mocks(entry, run.model)
        if number > 1 and (this := mocks.get(run.model.unique_id)):
            message = (
                f"In run {number}, 'this' holds what run {number - 1} left. Give it only in the first run."
            )
            raise AssayError(message, this.fixture.position)
        now = read_now(entry.get("now")) or run.now
        if number > 1 and _is_before(now, run.now):
            raise entry.entries["now"].error(
                f"Run {number} is before run {number - 1}. List the runs in order of time."
            )
        given = {mock.node.unique_id: mock for mock in run.given} | mocks
        own, positions = reader.overrides(entry.get("overrides"))
        macros = {
            **run.overrides.macros,
            **own.macros,
            "is_incremental": run.model.unique_id in given and run.model.materialized == "incremental",
        }
        overrides = Overrides(
            macros, {**run.overrides.vars, **own.vars}, {**run.overrides.env_vars, **own.env_vars}
        )
        run = Scenario(
            run.model, tuple(given.values()), overrides, {**run.override_positions, **positions}, now=now
        )
        yield run


def _is_before(one: datetime | None, other: datetime | None) -> bool:
    """A time with no offset cannot be compared with one that has an offset."""
    return bool(one and other and bool(one.tzinfo) == bool(other.tzinfo) and one < other)
