"""Reads the tests in assay_tests/, which are dbt's format and a few more keys."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from decimal import Decimal

from assay.core.errors import AssayError
from assay.engine.values import CastText
from assay.execution.convert import Converter, Misfit
from assay.execution.data_tests import with_whole_rows
from assay.execution.given import Fixture, Query, Rows, Setting, Unmocked
from assay.files import yaml_tree
from assay.files.cells import NUMBER
from assay.project.model import Node, Project
from assay.sql.types import Kind, SqlType
from assay.unit.case import Case, Comparison, ExpectedError
from assay.unit.formats.fixtures import FIXTURE_KEYS
from assay.unit.formats.runs import read_full_refresh, with_runs
from assay.unit.formats.yaml_case import EXTRA_EXPECT_KEYS, EXTRA_TEST_KEYS, TEST_KEYS, CaseReader

SUBJECT_KEYS = ("model", "macro", "sql")


def stand_in_model(project: Project, name: str, path: str) -> Node:
    """The context in which a test with no model is rendered."""
    target, unique_id = project.target, f"model.{project.name}.{name}"
    entry: dict[str, object] = {
        "name": name,
        "alias": name,
        "unique_id": unique_id,
        "resource_type": "model",
        "config": {},
        "package_name": project.name,
        "database": target.database,
        "schema": target.schema,
        "depends_on": {"macros": [], "nodes": []},
    }
    place = (path, (project.name, name), target.database, target.schema, name)
    return Node(unique_id, "model", project.name, name, *place, None, None, None, (), (), {}, entry)


class ExtendedReader(CaseReader):
    test_keys = (*TEST_KEYS, *EXTRA_TEST_KEYS)
    expect_keys = (*FIXTURE_KEYS, *EXTRA_EXPECT_KEYS)
    is_for_dbt = False

    def read(self, item: yaml_tree.Item, model: Node) -> Case:
        return with_runs(self._without_runs(item, model), item.as_mapping("A unit test"), self, self.now)

    def _without_runs(self, item: yaml_tree.Item, model: Node) -> Case:
        case, entry = super().read(item, model), item.as_mapping("A unit test")
        if len(subjects := [key for key in SUBJECT_KEYS if entry.get(key)]) > 1:
            raise entry.keys[subjects[1]].error(
                f"A test has a '{subjects[0]}' or a '{subjects[1]}', not both."
            )
        gives_this = any(mock.node == model for mock in case.given)
        is_snapshot = model.resource_type == "snapshot"
        is_incremental = case.overrides.macros.get("dbt.is_incremental", gives_this and not is_snapshot)
        cte = entry.get("cte")
        case = replace(
            case,
            overrides=replace(
                case.overrides, macros={"is_incremental": is_incremental, **case.overrides.macros}
            ),
            unmocked=Unmocked.RUN,
            comparison=_comparison(entry.entries["expect"].as_mapping("'expect'")),
            now=self.now(entry.get("now")),
            query=_query(entry),
            cte=Setting(cte.as_text("'cte'"), cte.position) if cte else None,
            table_after_run=_switch(entry, "table_after_run"),
            data_tests=_data_tests(entry.entries["expect"].as_mapping("'expect'")),
        )
        # `model` is a stand-in, with this very file as its path, if the entry's names no model.
        if entry.get("data_test") or (entry.get("model") and model.path == item.position.path):
            case = self._of_data_test(entry, case)
        elif entry.get("arguments"):
            raise entry.keys["arguments"].error("'arguments' are for a generic test. Name it in 'data_test'.")
        if case.data_tests and (cte or case.query or case.model.resource_type == "test"):
            raise AssayError("'data_tests' is for a test of a whole model.", case.data_tests.position)
        if is_snapshot and not cte and not case.query:
            return case if entry.get("table_after_run") else replace(case, table_after_run=True)
        if case.table_after_run and (model.materialized != "incremental" or cte) and "runs" not in entry.keys:
            raise entry.keys["table_after_run"].error("'table_after_run' is for a whole incremental model.")
        return case

    def _of_data_test(self, entry: yaml_tree.Mapping, case: Case) -> Case:
        from assay.unit.data_tests.as_subject import subject_of

        for key in ("macro", "sql"):
            if entry.get(key):
                raise entry.keys[key].error(f"A test has a 'data_test' or a '{key}', not both.")
        return replace(
            case, model=subject_of(entry, case, self.project), overrides=with_whole_rows(case.overrides)
        )

    def expectation(self, expect: yaml_tree.Mapping) -> Fixture | ExpectedError | None:
        given = [key for key in ("rows", "fixture", "value", "error") if key in expect.entries]
        if len(given) > 1:
            raise expect.keys[given[1]].error(f"Expect '{given[0]}' or '{given[1]}', not both.")
        if _data_tests(expect):
            if given == ["error"]:
                raise expect.keys["error"].error("Expect 'data_tests' or 'error', not both.")
            if not given:
                for key in expect.entries.keys() & {"format", "tolerance", "ordered"}:
                    raise expect.keys[key].error(f"'{key}' needs 'rows' or 'fixture' beside it.")
                return None
        if not given and read_full_refresh(expect):
            return None
        item = expect.entries[given[0]] if given else expect
        if given == ["value"]:
            return Rows(item.position, {"value": item.position}, [(item.line, [self.fixtures.cell(item)])])
        if given != ["error"]:
            return super().expectation(expect)
        if item.is_null or isinstance(item.value(), bool) or not item.as_text("'error'").strip():
            raise item.error("'error' takes a part of the message, such as: division by zero")
        return ExpectedError(item.position, item.as_text("'error'").strip())

    def now(self, item: yaml_tree.Item | None) -> datetime | None:
        if item is None:
            return None
        converter, text = Converter(is_input=False, zone=None), item.as_text("'now'")
        try:
            moment = converter.convert(text, SqlType(Kind.TIMESTAMPTZ, "timestamp"))
        except Misfit as misfit:
            raise item.error(f"'{text}' {misfit}") from None
        if isinstance(moment, CastText) and moment.text[:1].isdigit():  # it has no offset
            return datetime.fromisoformat(moment.text)
        if not isinstance(moment, datetime):
            raise item.error("'now' is a date or a time, such as 2024-02-29 14:30:00.")
        return moment


def _query(entry: yaml_tree.Mapping) -> Query | None:
    if isinstance(sql := entry.get("sql"), yaml_tree.Scalar):
        return Query(sql.text_position, sql.text)
    if sql is not None:
        raise sql.error("'sql' must be text. Write it below 'sql: |'.")
    if (macro := entry.get("macro")) is None:
        return None
    call = macro.as_text("'macro'").strip().removeprefix("{{").removesuffix("}}").strip()
    if not re.fullmatch(r"[\w.]+\s*\(.*\)", call, re.DOTALL):
        raise macro.error("'macro' is a call, such as cents(150). Put it in quotes if YAML cuts it short.")
    return Query(macro.position, f"select {{{{ {call} }}}}\nas value")


def _comparison(expect: yaml_tree.Mapping) -> Comparison:
    tolerances = {}
    if (listed := expect.get("tolerance")) is not None:
        for_one_value = isinstance(listed, yaml_tree.Scalar) and "value" in expect.entries
        for name, item in (
            {"value": listed} if for_one_value else listed.as_mapping("'tolerance'").entries
        ).items():
            text = item.as_text("A tolerance")
            if not NUMBER.fullmatch(text) or not re.match(r"\.?\d", text):
                raise item.error("A tolerance is a number that is not negative, such as 0.001.")
            tolerances[name] = Setting(Decimal(text), item.position)
    return Comparison(tolerances, is_ordered=_switch(expect, "ordered"))


def _data_tests(expect: yaml_tree.Mapping) -> Setting[Sequence[str]] | None:
    item = expect.get("data_tests")
    if isinstance(item, yaml_tree.Sequence) and item.items:
        return Setting([name.as_text("A data test's name").strip() for name in item.items], item.position)
    if item is not None and not isinstance(item.value(), bool):
        raise item.error("'data_tests' is true, without quotes, or a list of the data tests' names.")
    return Setting((), item.position) if item is not None and item.value() else None


def _switch(mapping: yaml_tree.Mapping, key: str) -> bool:
    item = mapping.get(key)
    if item is not None and not isinstance(item.value(), bool):
        raise item.error(f"'{key}' must be true or false, without quotes.")
    return item is not None and bool(item.value())
