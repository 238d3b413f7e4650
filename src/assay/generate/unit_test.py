"""A unit test in dbt's YAML, for the user to fill in."""

from __future__ import annotations

import re

from assay.core.errors import AssayError, Position
from assay.execution.context import RunContext
from assay.generate import FILL_IN
from assay.generate.model_yaml import YamlHomes
from assay.generate.plan import Data, Plan
from assay.generate.reads import Read, inputs_of, outputs_of
from assay.generate.spelling import Spelling, source_call
from assay.project.model import Node, Project
from assay.render.interface import Overrides
from assay.schema.guess import choose_type
from assay.sql.types import Kind
from assay.templating import as_jinja_text
from assay.unit.formats.yaml_listing import list_yaml_tests

_LOG_MACROS = {f"macro.assay.{name}" for name in ("log_to_scd", "log_to_latest", "stg_dedup")}


def find_model(project: Project, written: str) -> Node:
    """`written` is a name, a name with its version, as in `orders.v1`, or the path of a file."""
    models = [node for node in project.nodes.values() if node.resource_type == "model"]
    spelt = (
        node
        for node in models
        if written == node.path
        or (node.version and written in (f"{node.name}.v{node.version}", f"{node.name}_v{node.version}"))
    )
    model = next(spelt, None) or project.ref(written, None, None, project.name)
    if model.resource_type != "model":
        raise AssayError(f"'{written}' is a {model.resource_type}. Only a model can have a unit test.")
    if model.package != project.name:
        raise AssayError(f"'{written}' belongs to the package '{model.package}'. Test it there.")
    if model.entry.get("language") == "python":
        raise AssayError(f"'{written}' is a Python model. A unit test needs SQL.", Position(model.path))
    return model


def add_blank_test(plan: Plan, preset: str, model: Node, name: str | None) -> None:
    project, context = plan.project, RunContext(plan.project)
    name = name or f"test_{model.name}" + re.sub(r"\W", "_", f"_version_{model.version}") * bool(
        model.version
    )
    held = {test.fqn[-1]: test.position for test in list_yaml_tests(project) if test.model == model.name}
    if name in held:
        plan.notes.append(f"{held[name]} has the test '{name}'. For another, pass --name.")
        return
    asks = "macro.dbt.is_incremental" in model.entry["depends_on"]["macros"]
    runs: dict[str, bool | None] = {name: False if asks or model.materialized == "incremental" else None}
    if asks and model.materialized == "incremental" and f"{name}_incremental" not in held:
        runs[f"{name}_incremental"] = True
    path = YamlHomes(project, preset).of(model)
    for own_name, is_incremental in runs.items():
        plan.add(path, "unit_tests", _test(own_name, model, context, is_incremental))
    if lacks_log_columns(project, model):
        plan.notes.append(
            f"{model.path}: Give the macro `columns='...'`, the columns to keep. Without it, dbt's own "
            f"runner refuses this test on {project.target.warehouse.title}, and `dbt build` skips the model."
        )
    plan.next_step = f"give the inputs values, replace each {FILL_IN}, then assay test -s {model.name}"


def calls_log_macro(model: Node) -> bool:
    return not _LOG_MACROS.isdisjoint(model.entry["depends_on"]["macros"])


def lacks_log_columns(project: Project, model: Node) -> bool:
    """dbt makes each input a CTE, whose columns the package's log macros cannot look up."""
    if project.target.warehouse.finds_log_columns or not calls_log_macro(model):
        return False
    return not re.search(r"\bcolumns\s*=", project.read(model.path))


def _test(name: str, model: Node, context: RunContext, is_incremental: bool | None) -> Data:
    test: Data = {"name": name, "model": model.name}
    if model.version:
        test["versions"] = {"include": [model.entry["version"]]}
    if is_incremental is not None:
        test["overrides"] = {"macros": {"is_incremental": is_incremental}}
    reads = inputs_of(model, context, Overrides({"is_incremental": bool(is_incremental)}))
    test["given"] = [_given(read, model, context) for read in reads]
    return test | {"expect": {"rows": _expected(model, context)}}


def _expected(model: Node, context: RunContext) -> list[Data]:
    columns = outputs_of(model, context)
    # Elsewhere dbt casts a placeholder that is no value to NULL, which one row of NULL inputs could match.
    is_refused = not context.project.target.warehouse.casts_fixtures_safely
    has_text = any(column.type and column.type.kind is Kind.TEXT for column in columns)
    count = 1 if is_refused or has_text else 2
    key = Spelling(context.project.target.warehouse).fixture_key
    return [{key(column.name): FILL_IN for column in columns} for _ in range(count)]


def _given(read: Read, model: Node, context: RunContext) -> Data:
    given: Data = {"input": as_jinja_text(input_call(read.node, model))}
    spelling, cells = Spelling(context.project.target.warehouse), []
    if read.node.materialized != "ephemeral":
        return given | {"rows": [{spelling.fixture_key(column.name): None for column in read.columns}]}
    # dbt types other formats from the input's table, and an ephemeral model has none.
    for column in read.columns:
        type_ = column.type or choose_type(column, lambda _: (), context.engine.dialect)
        value = "null" if type_.kind is Kind.UNKNOWN else f"cast(null as {as_jinja_text(type_.name)})"
        cells.append(f"  {value} as {spelling.in_sql(column.name)}")
    return given | {"format": "sql", "rows": "select\n" + ",\n".join(cells) + "\n"}


def input_call(node: Node, model: Node) -> str:
    if node == model:
        return "this"
    if node.source_name is not None:
        return source_call(node)
    refs = [ref for ref in model.entry.get("refs") or () if ref["name"] == node.name]
    arguments = [repr(node.package)] * any(ref.get("package") == node.package for ref in refs)
    arguments.append(repr(node.name))
    if any(str(ref.get("version")) == node.version for ref in refs):
        arguments.append(f"v={node.entry['version']!r}")
    return f"ref({', '.join(arguments)})"
