"""Runs one data test on given rows, and judges it as `dbt test` does."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace

from assay.core.errors import AssayError
from assay.engine.base import ResultSet
from assay.engine.values import show
from assay.execution.context import RunContext
from assay.execution.doubts.doubt import Outcome, Question
from assay.execution.doubts.settle import settle
from assay.execution.given import Scenario
from assay.execution.rewrite import wrapped
from assay.execution.run import inputs_for
from assay.project.model import Node
from assay.render.interface import Overrides, Rendered

_MOST_ROWS = 5


@dataclass(frozen=True)
class Breach:
    """A data test of which dbt would say FAIL or WARN."""

    message: str
    is_error: bool


class _Fails(AssayError):
    pass


def with_whole_rows(overrides: Overrides) -> Overrides:
    """Or not_null selects only its column of NULLs, which tells no row from another."""
    return replace(overrides, macros={"should_store_failures": True, **overrides.macros})


def run_data_test(scenario: Scenario, context: RunContext, *, is_of_mutant: bool = False) -> Breach | None:
    """The scenario's `model` is the test. None if it passes, under every doubt."""
    test, inputs = scenario.model, inputs_for(scenario, context)
    job = inputs.job(_counting(test, inputs.render(test)))
    warnings: list[str] = []

    def check(outcome: Outcome) -> None:
        failures, should_warn, should_error = outcome.rows().rows[0]
        if failures is None:
            raise AssayError("The test's fail_calc gives NULL, which dbt refuses. Wrap it in coalesce(…, 0).")
        if should_error and str(test.config.get("severity") or "error").lower() == "error":
            raise _Fails(_counted(test, show(failures), "error_if"))
        if should_warn:
            warnings.append(_counted(test, show(failures), "warn_if"))

    try:
        settle(Question(job, context.engine, is_of_mutant=is_of_mutant), check)
    except _Fails as fails:
        rows = [] if is_of_mutant else _found_rows(scenario, context)
        return Breach("\n".join([fails.message, *rows]), is_error=True)
    if warnings and not is_of_mutant:
        return Breach("\n".join([warnings[0], *_found_rows(scenario, context)]), is_error=False)
    return None


def _setting(test: Node, key: str) -> str:
    return str(test.config.get(key) or ("count(*)" if key == "fail_calc" else "!= 0"))


def _counting(test: Node, rendered: Rendered) -> Rendered:
    """The query of dbt's test materialization."""
    calc, limit = _setting(test, "fail_calc"), test.config.get("limit")
    cells = (
        f"{calc} as failures, {calc} {_setting(test, 'warn_if')} as should_warn, "
        f"{calc} {_setting(test, 'error_if')} as should_error"
    )
    limited = "" if limit is None else f"limit {limit}"
    return wrapped(rendered, f"select {cells} from (", f"{limited}) dbt_internal_test")


def _counted(test: Node, failures: str, key: str) -> str:
    calc, condition = _setting(test, "fail_calc"), _setting(test, key)
    found = f"finds {failures} row{'s' * (failures != '1')}"
    found = found if calc == "count(*)" else f"gives {failures} for {calc}"
    return f"{test.name} {found}" + f", and its {key} is {condition}" * (condition != "!= 0") + "."


def _found_rows(scenario: Scenario, context: RunContext) -> list[str]:
    # A whole row may hold a value that cannot be computed. The verdict stands even with no rows to show.
    for overrides in (with_whole_rows(scenario.overrides), scenario.overrides):
        with suppress(AssayError):
            inputs = inputs_for(replace(scenario, overrides=overrides), context)
            question = Question(inputs.job(inputs.render(scenario.model)), context.engine)
            return _lines(settle(question, lambda _: None).rows())
    return []


def _lines(found: ResultSet) -> list[str]:
    names = [column.name for column in found.columns]
    rows = sorted(
        ", ".join(f"{name}: {show(value)}" for name, value in zip(names, row, strict=True))
        for row in found.rows
    )
    more = len(rows) - _MOST_ROWS
    return [f"  {{{row}}}" for row in rows[:_MOST_ROWS]] + [f"  and {more:,} more"] * (more > 0)
