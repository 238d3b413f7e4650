"""Which tests a project has."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from assay.core.errors import Position
from assay.dbt.layout import PROJECT_FILE
from assay.edit.changes import CannotEdit, Change
from assay.files import yaml_tree
from assay.lint.context import Lint
from assay.lint.facts.data_tests import (
    add_tests,
    comparing_package,
    declared,
    items_of,
    tests_disabled,
    with_arguments,
)
from assay.lint.fixes.config_edits import set_nested, set_on_node
from assay.lint.layers import Layer
from assay.lint.model_sql.models import sql_of
from assay.lint.rule import Finding, Fix, rule
from assay.project.data_tests import DataTest
from assay.project.model import Node

_ROW_COUNT_TESTS = ("equal_rowcount", "expect_table_row_count_to_equal_other_table")


@rule("-", "E", "W", unless=("model-yaml-missing", "primary-key-untested"))
def model_untested(lint: Lint) -> Iterator[Finding]:
    """A model has no data test at all.

    Start with `unique` and `not_null` on its key. A singular test counts for each model that it reads, and a
    `relationships` test only for the model that declares it.
    """
    for node in lint.latest_models:
        if lint.tests_of(node):
            continue
        if not node.version and declared(lint, node):
            yield tests_disabled(lint, node)
        else:
            message = f"'{node.name}' has no data test. Add `unique` and `not_null` to its key."
            yield Finding(lint.places.of_entry(node), message, node)


@rule("W", "-", "-", fix="unsafe", unless=("model-yaml-missing",))
def row_count_test_missing(lint: Lint, *, tests: Sequence[str] = _ROW_COUNT_TESTS) -> Iterator[Finding]:
    """A mart should have as many rows as its staging model, and no test compares them.

    Add `equal_rowcount`, from dbt_utils or assay, to either model. Only a chain of single parents with no
    join, filter, aggregate, union or array expansion is checked. A singular test that reads both counts.
    """
    for mart in lint.latest_models:
        chain = _chain_to_staging(lint, mart) if lint.layer(mart) is Layer.MART else []
        if not chain or _is_compared(lint, chain, tests):
            continue
        if all((sql := sql_of(lint, node)) and sql.keeps_grain for node in chain[:-1]):
            staging, package = chain[-1], comparing_package(lint)
            name = f"{package or 'dbt_utils'}.equal_rowcount"
            test = with_arguments(lint, name, {"compare_model": staging.call})
            yield Finding(
                lint.places.of_entry(mart),
                f"No test shows that '{mart.name}' keeps every row of '{staging.name}'. "
                f"Add `{name}` with `compare_model: {staging.call}`.",
                mart,
                Fix(partial(add_tests, lint, mart, [test]), False) if package else None,
            )


def _chain_to_staging(lint: Lint, mart: Node) -> list[Node]:
    chain = [mart]
    while lint.layer(chain[-1]) is not Layer.STAGING:
        parents = lint.parents(chain[-1])
        if len(parents) != 1 or parents[0].resource_type != "model" or parents[0] in chain:
            return []
        chain += parents
    return chain


def _is_compared(lint: Lint, chain: Sequence[Node], names: Sequence[str]) -> bool:
    """Tests may compare the ends at once, or link by link."""
    nodes = [*chain, *lint.parents(chain[-1])]
    counting = {"", *(name.rpartition(".")[2] for name in names)}
    links = [set(test.reads) for node in nodes for test in lint.tests_of(node) if test.name in counting]
    equal = {chain[0].unique_id}
    while more := {key for link in links if link & equal for key in link} - equal:
        equal |= more
    return any(node.unique_id in equal for node in nodes[len(chain) - 1 :])


@rule("o", "-", "-")
def custom_tests_missing(lint: Lint) -> Iterator[Finding]:
    """The project has no custom test.

    `unique` and `not_null` know nothing of your business. Write a query that finds rows which must not exist,
    as a singular test or a generic one.
    """
    project = lint.project
    own = (macro for macro in project.macros.values() if macro.package == project.name)
    if not lint.every("test") and not any(macro.name.startswith("test_") for macro in own):
        folder = next(iter(project.packages[project.name].folders["test"]), "tests")
        message = f"The project has no singular or custom generic test. Write one in {folder}/."
        yield Finding(Position(PROJECT_FILE, 1), message)


@rule("o", "-", "-", fix="unsafe")
def test_failures_not_stored(lint: Lint, *, tags: Sequence[str] = ("data_quality",)) -> Iterator[Finding]:
    """A test with one of `tags` does not store the rows that fail.

    Those who must correct the data cannot see them. Set `store_failures_as: table`, after checking that the
    rows hold no personal data that the schema's readers may not see.
    """
    for test in lint.tests:
        config = test.entry["config"]
        stored_as = config.get("store_failures_as")
        is_stored = stored_as != "ephemeral" if stored_as else config.get("store_failures")
        if (
            is_stored
            or test.entry["package_name"] != lint.project.name
            or not set(tags) & set(test.entry["tags"])
        ):
            continue
        subject = lint.project.nodes.get(test.owner or test.entry["unique_id"])
        message = (
            f"The test '{test.entry['name']}' does not store its failures. "
            "Set `store_failures_as` to 'table'."
        )
        if subject and not test.name:
            changes = partial(set_on_node, lint, subject, "store_failures_as", "table")
            yield Finding(lint.places.of_file(subject), message, subject, Fix(changes, False))
        elif subject:
            items = items_of(lint, test)
            items = [item for item in items if any(tag in str(item.value()) for tag in tags)] or items
            position = items[0].position if items else lint.places.of_entry(subject)
            fix = Fix(partial(_store_failures, lint, test, items[0]), False) if len(items) == 1 else None
            yield Finding(position, message, subject, fix)


def _store_failures(lint: Lint, test: DataTest, item: yaml_tree.Item) -> list[Change]:
    if not isinstance(item, yaml_tree.Mapping) or test.entry["config"].get("store_failures") is False:
        raise CannotEdit(
            "Set `store_failures_as` by hand, or for all tests in the project file.", item.position
        )
    keys = ["config"] if "test_name" in item.keys else [next(iter(item.keys)), "config"]
    return set_nested(lint, item, keys, {"store_failures_as": "table"})


@rule("-", "W", "-")
def unit_test_missing(lint: Lint) -> Iterator[Finding]:
    """A model that has logic has no unit test.

    Data tests see only the rows that happen to exist. `assay generate test MODEL` writes unit tests. dbt's
    unit tests, seed pairs and dbt_unit_testing's tests all count. A model that only renames needs none.
    """
    from assay.unit.suite import list_tests

    tested = {key for test in list_tests(lint.project) for key in test.parents}
    for node in lint.latest_models:
        if node.unique_id not in tested and (sql := sql_of(lint, node)) and sql.has_logic:
            message = (
                f"'{node.name}' has logic but no unit test. Start one with `assay generate test {node.name}`."
            )
            yield Finding(lint.places.of_file(node), message, node)
