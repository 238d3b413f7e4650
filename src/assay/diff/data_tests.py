"""Which of a model's data tests can be run on the results of a comparison."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from assay.diff.versions import Versions
from assay.execution.context import RunContext
from assay.project.data_tests import data_test_of
from assay.project.model import Node
from assay.sql.types import Kind
from assay.synthesis.apart.own_tests import OwnTest
from assay.synthesis.apart.pair import Pair
from assay.synthesis.probing import THIS
from assay.unit.data_tests.as_subject import call_of
from assay.unit.data_tests.finding import own_data_tests

# An incremental run gives only part of the table. If that part fails one of these, so does the whole.
_OF_ANY_PART = ("not_null", "unique", "unique_combination_of_columns", "accepted_values", "accepted_range")


def own_tests(versions: Versions, model: Node, pair: Pair) -> Iterator[OwnTest]:
    """Those that read no other table than the model's inputs, whose rows the search chooses."""
    nodes = {**pair.old.nodes, **pair.new.nodes}
    tables = {versions.key(node.unique_id): name for name, node in nodes.items()}
    for test in (*own_data_tests(versions.now, model), *_constraints(model, versions.new_context)):
        others = set(test.parents) - {model.unique_id}
        if others <= tables.keys() and (THIS not in nodes or data_test_of(test.entry).name in _OF_ANY_PART):
            inputs = {tables[key]: versions.node(key) for key in sorted(others)}
            yield OwnTest(test, model, versions.new_context, inputs)


def _constraints(model: Node, context: RunContext) -> Iterator[Node]:
    """As calls of dbt's own tests."""
    columns = (model.entry.get("columns") or {}).values()
    stated = [
        (each["type"], [column["name"]]) for column in columns for each in column.get("constraints") or ()
    ]
    stated += [(each["type"], each.get("columns") or []) for each in model.entry.get("constraints") or ()]
    stand_in = replace(model, parents=(model.unique_id,), config={})
    text = context.project.target.warehouse.cast_name(context.engine.dialect.type_of(Kind.TEXT))
    for kind, names in stated:
        key = " || '|' || ".join(f"cast({name} as {text})" if names[1:] else name for name in names)
        calls = [("not_null", name) for name in names if kind in ("not_null", "primary_key")]
        calls += [("unique", key)] if names and kind in ("unique", "primary_key") else []
        for test, column in calls:
            yield call_of(stand_in, test, {"model": f"{{{{ {model.call} }}}}", "column_name": column})
