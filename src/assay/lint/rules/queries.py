"""What a model's SQL does."""

from __future__ import annotations

import re
from collections.abc import Iterator

from assay.core.errors import Unsupported
from assay.lint.context import Lint
from assay.lint.facts.comments import comments_in
from assay.lint.layers import Layer
from assay.lint.model_sql.facts import Calculation
from assay.lint.model_sql.models import ModelSql, incremental_sql_of, problem_of, sql_of
from assay.lint.rule import Finding, by_preset, rule

_LATER = "Do that in an intermediate model."
_CHANGES = {
    "join": f"joins. {_LATER}",
    "aggregate": f"aggregates. {_LATER}",
    "distinct": f"drops rows with DISTINCT. {_LATER}",
    "qualify": f"drops rows with QUALIFY. {_LATER} If the loader repeats rows, set `allow_qualify`.",
    "filter": f"filters rows. {_LATER}",
    "limit": "limits its rows. Keep them all.",
}
# A macro's line, which would spoil a baseline when it moves, and advice that is meant for unit tests.
_NOT_FOR_LINT = re.compile(r"(?<=\.sql):\d+| Override the macro [^.]*\.| or override it in the test")
_LINES_ABOVE = 2  # the first name in a calculation is often a line below its CASE or its call


@rule("W", "W", "W", remedy_varies=True, default="W")
def sql_not_checked(lint: Lint) -> Iterator[Finding]:
    """A model's SQL could not be rendered or parsed, so the rules that read SQL skipped it.

    The message gives the reason. Fix the model if it has an error. If it needs the warehouse to render, or
    has syntax that assay cannot read, review it by hand and suppress the finding. With no preset, the models
    that need the warehouse are only counted, unless you ask for this rule.
    """
    for node in lint.models:
        if not lint.project.read(node.path).strip() and not lint.children(node):
            continue  # dbt skips an empty file
        if (problem := problem_of(lint, node)) and problem.position:
            reason = _NOT_FOR_LINT.sub("", " ".join(problem.message.split()))
            message = f"The SQL of '{node.name}' was not checked. {reason}"
            yield Finding(problem.position, message, node, needs_warehouse=isinstance(problem, Unsupported))
        elif sql := sql_of(lint, node):
            for table in (each for each in sql.facts.hard_coded if each.is_looked_up):
                message = (
                    f"'{node.name}' looks up a table in the warehouse, so that table was not checked. "
                    "If its name is fixed, read it with source() or ref()."
                )
                yield Finding(sql.at(table.line), message, node, needs_warehouse=True)


@rule("W", "W", "W", unless=("staging-multiple-sources", "staging-reads-model"))
def staging_changes_grain(
    lint: Lint,
    *,
    allow_filters: bool = by_preset(ona=False, layered=False, dbt_labs=True),
    allow_qualify: bool = False,
) -> Iterator[Finding]:
    """A staging model joins, aggregates or drops rows.

    Later models count on staging to have one row for each row of its source. Window functions, subqueries
    in a column, incremental filters and joins of base models pass. With `allow_filters`, so does WHERE.
    Set `allow_qualify` if your loader repeats rows and staging is where you drop them.
    """
    for node in lint.models:
        if lint.layer(node) not in (Layer.STAGING, Layer.BASE) or not (sql := sql_of(lint, node)):
            continue
        first = {step.kind: step for step in reversed(sql.steps(*_CHANGES))}
        if any(lint.layer(parent) is Layer.BASE for parent in lint.parents(node)):
            first.pop("join", None)
        if "filter" in first and (allow_filters or _filters_only_by_run(lint, sql)):
            del first["filter"]
        if allow_qualify:
            first.pop("qualify", None)
        for kind, step in first.items():
            yield Finding(sql.at(step.line), f"The staging model '{node.name}' {_CHANGES[kind]}", node)


@rule("o", "-", "-")
def complex_sql_uncommented(lint: Lint, *, max_depth: int = 3, max_terms: int = 20) -> Iterator[Finding]:
    """A long or deeply nested calculation has no comment.

    Say what it is for, in a SQL or Jinja comment in or just above it, or in the column's description. It may
    nest `max_depth` calls or CASE expressions, and have `max_terms` columns and constants.
    """
    for node in lint.models:
        if not (sql := sql_of(lint, node)):
            continue
        columns = (node.entry.get("columns") or {}).items()
        described = {name.lower() for name, column in columns if (column.get("description") or "").strip()}
        for each in sql.facts.calculations:
            is_complex = each.depth > max_depth or each.terms > max_terms
            if (
                is_complex
                and each.name.lower() not in described
                and not _has_comment(lint.places.text(node.path), each)
            ):
                message = f"The calculation of '{each.name}' is complex. Say in a comment what it is for."
                yield Finding(sql.at(each.line), message, node)


@rule("o", "-", "-")
def metric_missing_components(lint: Lint, *, needs_breakdown: bool = False) -> Iterator[Finding]:
    """A metrics model gives a ratio without its numerator and denominator.

    Ratios cannot be added up, so a dashboard needs both parts to total them. Select them too, under any name.
    With `needs_breakdown`, the model must also have a column to group by.
    """
    for node in lint.models:
        if lint.layer(node) is not Layer.METRIC or not (sql := sql_of(lint, node)):
            continue
        given = {name for each in sql.outputs for name in (each.name.lower(), *each.formulas)}
        for each in sql.outputs if sql.output_columns else ():
            if each.name and not given.issuperset(each.ratio_of):
                message = f"'{each.name}' is a ratio. Select its numerator and its denominator too."
                yield Finding(sql.at(each.line), message, node)
        if needs_breakdown and all(each.ratio_of or each.is_aggregate for each in sql.outputs):
            message = f"'{node.name}' has only totals. Add a column to break them down by, such as a period."
            yield Finding(lint.places.of_file(node), message, node)


def _filters_only_by_run(lint: Lint, sql: ModelSql) -> bool:
    later = sql.node.materialized == "incremental" and incremental_sql_of(lint, sql.node, alone=True)
    return bool(later and not later.always_filters)


def _has_comment(text: str, calculation: Calculation) -> bool:
    for start, comment in comments_in(text):
        for line, written in enumerate(comment.split("\n"), text.count("\n", 0, start) + 1):
            if "noqa" not in written and calculation.line - _LINES_ABOVE <= line <= calculation.last_line:
                return True
    return False
