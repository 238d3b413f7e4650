"""Reads one entry of `unit_tests:` into a Case."""

from __future__ import annotations

import ast
from typing import Any

from assay.core.errors import AssayError, Position
from assay.dbt.environment import Environment
from assay.dbt.layout import ASSAY_TESTS
from assay.dbt.rendering import SettingRenderer
from assay.execution.given import Fixture, Mock, seed_rows
from assay.files import yaml_tree
from assay.project.model import Node, Project
from assay.render.interface import Overrides
from assay.templating import has_jinja
from assay.unit.case import Case, ExpectedError
from assay.unit.formats.fixtures import FIXTURE_KEYS, FixtureReader

TEST_KEYS = ("name", "model", "description", "given", "expect", "overrides", "config", "versions")
# These are read only in assay_tests/.
EXTRA_TEST_KEYS = ("macro", "sql", "cte", "table_after_run", "now", "runs", "data_test", "arguments")
EXTRA_EXPECT_KEYS = ("value", "error", "tolerance", "ordered", "same_as_full_refresh", "data_tests")
_OVERRIDE_SECTIONS = ("macros", "vars", "env_vars")


def setting_renderer(project: Project, package: str) -> SettingRenderer:
    """Renders a package's YAML, with the vars that dbt gives it."""
    variables: dict[str, Any] = {}
    for owner in dict.fromkeys([package, project.name]):
        listed = project.packages[owner].config.get("vars") or {}
        scoped = listed.get(package)
        variables |= listed | (scoped if isinstance(scoped, dict) else {})
    env = Environment({**project.env, **project.stand_ins})
    return SettingRenderer(env, variables | dict(project.cli_vars), project.target.context)


class CaseReader:
    """Reads the tests of one package."""

    test_keys: tuple[str, ...] = TEST_KEYS
    expect_keys: tuple[str, ...] = FIXTURE_KEYS
    is_for_dbt = True  # dbt parses these tests too, and one that it refuses stops its every command

    def __init__(self, project: Project, package: str) -> None:
        self.project = project
        self.render = setting_renderer(project, package)
        self.fixtures = FixtureReader(project, package, self._render_scalar, is_for_dbt=self.is_for_dbt)

    def read(self, item: yaml_tree.Item, model: Node) -> Case:
        entry = self.checked(item)
        if self.is_for_dbt and not entry.get("given"):
            raise entry.error("A unit test needs 'given'. For a model with no inputs, write 'given: []'.")
        mocks = self.mocks(entry, model)
        expect = _with_keys(
            entry.require("expect", "A unit test"), "'expect'", self.expect_keys, EXTRA_EXPECT_KEYS
        )
        expected = self.expectation(expect)
        overrides, positions = self.overrides(entry.get("overrides"))
        for name in ("is_incremental", "dbt.is_incremental"):
            if not isinstance(overrides.macros.get(name, False), bool):
                raise AssayError(
                    f"'{name}' must be true or false, without quotes.", positions["macros", name]
                )
        if self.is_for_dbt:
            _refuse_empty_keys(entry)
        return Case(model, tuple(mocks.values()), overrides, positions, expect=expected)

    def mocks(self, entry: yaml_tree.Mapping, model: Node) -> dict[str, Mock]:
        mocks: dict[str, Mock] = {}
        for given in entry.entries["given"].as_list("'given'") if entry.get("given") else ():
            mock = self._mock(given.as_mapping("An input", ("input", *FIXTURE_KEYS)), model)
            if mocks.setdefault(mock.node.unique_id, mock) is not mock:
                raise given.error(f"{mock.node.call} is given twice. Keep one.")
        return mocks

    def checked(self, item: yaml_tree.Item) -> yaml_tree.Mapping:
        return _with_keys(item, "A unit test", self.test_keys, EXTRA_TEST_KEYS)

    def expectation(self, expect: yaml_tree.Mapping) -> Fixture | ExpectedError | None:
        if (expected := self.fixtures.read(expect)) is None:
            raise expect.error("'expect' needs 'rows' or 'fixture'. To expect no rows, write 'rows: []'.")
        return expected

    def _mock(self, entry: yaml_tree.Mapping, model: Node) -> Mock:
        named = entry.require("input", "An input")
        named.as_text("'input'")
        try:
            node = self._input_node(str(self._rendered(named)).strip(), model)
        except AssayError as error:
            raise named.error(error.message) from None
        if fixture := self.fixtures.read(entry):
            return Mock(node, fixture)
        if node.resource_type != "seed":
            raise entry.error(f"{node.call} needs 'rows' or 'fixture'. For no rows, write 'rows: []'.")
        return Mock(node, seed_rows(self.project, node))

    def _input_node(self, text: str, model: Node) -> Node:
        if text == "this":
            return model
        wrong = AssayError(f"An input is ref('model'), source('source', 'table') or this, not {text}.")
        try:
            call = ast.parse(text, mode="eval").body  # these calls read the same in Jinja and in Python
            if not isinstance(call, ast.Call) or not isinstance(call.func, ast.Name):
                raise wrong
            names = [str(ast.literal_eval(argument)) for argument in call.args]
            options = {keyword.arg: ast.literal_eval(keyword.value) for keyword in call.keywords}
        except (SyntaxError, ValueError):
            raise wrong from None
        if call.func.id == "source" and len(names) == 2 and not options:
            return self.project.source(names[0], names[1], model.package)
        if call.func.id == "ref" and len(names) in (1, 2) and options.keys() <= {"v", "version"}:
            package = names[0] if len(names) == 2 else None
            return self.project.ref(
                names[-1], package, options.get("version", options.get("v")), model.package
            )
        raise wrong

    def overrides(self, item: yaml_tree.Item | None) -> tuple[Overrides, dict[tuple[str, str], Position]]:
        sections: dict[str, dict[str, Any]] = {}
        positions: dict[tuple[str, str], Position] = {}
        for section, listed in (
            item.as_mapping("'overrides'", _OVERRIDE_SECTIONS).entries.items() if item else ()
        ):
            mapping = listed.as_mapping(f"'{section}'")
            sections[section] = {name: self._rendered(value) for name, value in mapping.entries.items()}
            positions |= {(section, name): key.position for name, key in mapping.keys.items()}
        return Overrides(
            sections.get("macros", {}), sections.get("vars", {}), sections.get("env_vars", {})
        ), positions

    def _rendered(self, item: yaml_tree.Item) -> Any:
        try:
            return self.render(item.value())
        except AssayError as error:
            raise item.error(error.message) from None

    def _render_scalar(self, item: yaml_tree.Scalar) -> Any:
        return self._rendered(item) if has_jinja(item.text) else item.text


def _refuse_empty_keys(test: yaml_tree.Mapping) -> None:
    parts = [test, test.get("overrides"), test.get("expect"), *test.entries["given"].as_list("'given'")]
    for part in (each for each in parts if isinstance(each, yaml_tree.Mapping)):
        for name in ("description", "config", "versions", "format", *_OVERRIDE_SECTIONS):
            if name in part.keys and part.get(name) is None:
                raise part.keys[name].error(f"dbt refuses '{name}' with no value. Fill it in, or delete it.")


def _with_keys(
    item: yaml_tree.Item, what: str, keys: tuple[str, ...], extras: tuple[str, ...]
) -> yaml_tree.Mapping:
    for name, key in item.as_mapping(what).keys.items():
        if name in extras and name not in keys:
            raise key.error(f"dbt refuses '{name}'. Move this test to a file in {ASSAY_TESTS}/.")
    return item.as_mapping(what, keys)
