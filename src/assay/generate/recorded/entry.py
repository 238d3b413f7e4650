"""Makes a unit test of some input rows and what the model gave for them."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from assay.core.errors import AssayError
from assay.dbt.layout import ASSAY_TESTS
from assay.edit.yaml.text import Indents, block, indented, inline
from assay.engine.base import ResultSet, RowsTable
from assay.execution.context import RunContext
from assay.execution.given import Scenario, Unmocked
from assay.execution.run import inputs_for, run_model
from assay.execution.spell import Unspellable
from assay.files.yaml_tree import parse_yaml
from assay.generate.reads import inputs_of
from assay.generate.recorded.dbt_limits import has_table, may_hold_uncastable, why_not_for_dbt
from assay.generate.recorded.fixtures import FixtureWriter
from assay.generate.unit_test import input_call
from assay.project.model import Node, Project
from assay.render.names import table_name
from assay.sql.types import INSTANTS, Column, Kind, SqlType
from assay.synthesis.subject import CLOCKS
from assay.templating import as_jinja_text
from assay.unit.attempt import Attempt
from assay.unit.case import Case
from assay.unit.formats.extended_case import ExtendedReader
from assay.unit.formats.yaml_case import CaseReader

_FEW_SPARE = 2  # columns, which need no comment


@dataclass(frozen=True)
class Recorded:
    """A test that has passed, and has no name yet. It is plain data, which a worker can hand over."""

    model: str  # its unique id
    body: str  # YAML from the first column, for all that follows the description
    names: Sequence[str] = ()  # that would suit it, the best first
    description: str = ""
    why_not_for_dbt: str = ""  # if so, it belongs in assay_tests/
    guessed: Sequence[str] = ()  # the inputs that are SQL, and whose types are not all declared


@dataclass(frozen=True)
class Given:
    """An input, typed as `assay test` types it."""

    node: Node
    whole: ResultSet  # with every column that is known or read
    listed: Sequence[str]  # the columns that the test names
    guessed: frozenset[str] = frozenset()
    blind: frozenset[str] = frozenset()  # guessed, with nothing to go by
    spare: frozenset[str] = frozenset()  # listed only because they may not be NULL

    def typed(self, settled: Mapping[tuple[str, str], SqlType]) -> ResultSet:
        """In SQL a bare NULL has a type too, which on BigQuery is a number."""
        columns = (
            Column(each.name, settled.get((self.node.unique_id, each.name.lower()), each.type))
            if each.type.kind is Kind.UNKNOWN
            else each
            for each in self.whole.columns
        )
        return ResultSet(tuple(columns), self.whole.rows)

    def only(self, names: Sequence[str], last: Collection[str] = ()) -> ResultSet:
        wanted = {name.lower() for name in names}
        places = [at for at, each in enumerate(self.whole.columns) if each.name.lower() in wanted] or [0]
        places.sort(key=lambda at: self.whole.columns[at].name in last)
        rows = [tuple(row[at] for at in places) for row in self.whole.rows]
        return ResultSet(tuple(self.whole.columns[at] for at in places), rows)


def record_test(
    scenario: Scenario,
    expected: ResultSet,
    context: RunContext,
    *,
    nulls: Collection[str] = (),
    blind: Collection[str] = (),
    spare: Collection[tuple[str, str]] = (),
    settled: Mapping[tuple[str, str], SqlType] | None = None,
    in_sql: bool = False,
    is_hurried: bool = False,
) -> Recorded:
    """Raises an AssayError unless the text, read back, passes.

    The columns in `nulls`, in lower case, are listed even if they have no value: the test is about that.
    Those in `blind`, likewise, may have any type in the real table.
    Those in `spare`, each with its input's unique id, do not matter to the test, and come last.
    `settled`, with the same keys, has types for the columns whose rows show none.
    With `in_sql` each input is SQL, which passes under dbt whatever types the real table has.
    One that `is_hurried` is SQL too if that spares it a run for each type that a guessed column may have.
    """
    failure = None
    inputs = [
        replace(
            each,
            whole=each.typed(settled or {}),
            blind=frozenset(name for name in each.guessed if name.lower() in blind),
            spare=frozenset(name for name in each.listed if (each.node.unique_id, name.lower()) in spare),
        )
        for each in typed_inputs(scenario, context, nulls)
    ]
    for test in _forms(scenario, expected, context, inputs, in_sql, is_hurried):
        try:
            Attempt(case_of(test, context.project), context).judge()
        except AssayError as error:
            failure = failure or error
        else:
            return test
    raise AssayError(failure.message if failure else "Its rows cannot be written as a fixture.")


def case_of(test: Recorded, project: Project) -> Case:
    model = project.nodes[test.model]
    reader = (ExtendedReader if test.why_not_for_dbt else CaseReader)(project, model.package)
    return reader.read(
        parse_yaml(f"name: recorded\nmodel: {inline(model.name)}\n{test.body}", ASSAY_TESTS), model
    )


def typed_inputs(scenario: Scenario, context: RunContext, nulls: Collection[str] = ()) -> list[Given]:
    inputs = inputs_for(scenario, context)
    job = inputs.job(inputs.render(scenario.model))
    tables, found = {table.name: table for table in job.tables}, []
    for mock in scenario.given:
        name = table_name(context.project, mock.node)
        if not isinstance(table := tables.get(name), RowsTable):
            raise AssayError(f"The rows of {mock.node.call} are not plain values.")
        typed = job.mocks[name]
        listed = [column.name for column in typed.given]
        listed += (column.name for column in table.columns if column.name.lower() in nulls)
        guessed = frozenset(c.name for c in typed.given if not c.type or c.is_guess or c.name in mock.types)
        whole = ResultSet(tuple(table.columns), table.rows)
        found.append(Given(mock.node, whole, listed, guessed))
    return found


def shown_rows(scenario: Scenario, context: RunContext) -> str:
    """Its overrides and the inputs that have rows, as YAML for a person to read."""
    writer, text = FixtureWriter(context, for_dbt=False), _settings(scenario) + "given:\n"
    for each in (each for each in typed_inputs(scenario, context) if each.whole.rows):
        fixture = _in_yaml(each, scenario.model, writer) or writer.as_sql(each.only(each.listed))
        text += _input(each.node, scenario.model) + indented(fixture, 4)
    return text


def steady_result(scenario: Scenario, context: RunContext) -> ResultSet | None:
    """Every column that the model gives, unless one rests on a doubt or on the clock."""
    try:
        results = [run_model(replace(scenario, now=now), context) for now in CLOCKS]
    except AssayError:
        return None
    return results[0] if len({tuple(sorted(map(repr, each.rows))) for each in results}) == 1 else None


def _forms(
    scenario: Scenario,
    expected: ResultSet,
    context: RunContext,
    inputs: Sequence[Given],
    in_sql: bool,
    is_hurried: bool,
) -> Iterator[Recorded]:
    """Ways to write the test, the most readable first."""
    why, expect = why_not_for_dbt(scenario, context), ""
    if not why and not (expect := _expect_for_dbt(scenario, expected, context)):
        why = "it cannot compare a column that the test expects"
    writer = FixtureWriter(context, for_dbt=not why)
    expect = expect or writer.as_yaml(expected)
    is_slow = any(
        c.type.kind in INSTANTS and c.name in each.guessed for each in inputs for c in each.whole.columns
    )
    for all_in_sql in dict.fromkeys([in_sql or (is_hurried and is_slow), True, in_sql]):
        given, guessed = "", []
        for each in inputs:
            if all_in_sql or not (fixture := _in_yaml(each, scenario.model, writer)):
                fixture = writer.as_sql(each.only([*each.listed, *_read_of(each.node, scenario, context)]))
                guessed += [each.node.call] * bool(each.guessed and not in_sql)
            given += _input(each.node, scenario.model) + indented(fixture, 4)
        given += "" if scenario.unmocked is Unmocked.RUN else "".join(_not_given(scenario, writer))
        body = f"{_settings(scenario)}given:{'' if given else ' []'}\n{given}expect:\n{indented(expect, 2)}"
        yield Recorded(scenario.model.unique_id, body, why_not_for_dbt=why, guessed=guessed)


def _expect_for_dbt(scenario: Scenario, expected: ResultSet, context: RunContext) -> str:
    writer, uncompared = FixtureWriter(context), context.project.target.warehouse.kinds_dbt_cannot_compare

    def is_comparable(columns: Sequence[Column]) -> bool:
        return not any(column.type.holds(*uncompared) for column in columns)

    try:
        return writer.as_yaml(expected) if not expected.rows or is_comparable(expected.columns) else ""
    except Unspellable:
        whole = steady_result(scenario, context)  # dbt wants every column of rows that are SQL
        return writer.as_sql(whole) if whole and is_comparable(whole.columns) else ""


def _in_yaml(given: Given, model: Node, writer: FixtureWriter) -> str:
    try:
        if writer.for_dbt:
            if not _takes_yaml(given.node, model, writer.context):
                return ""
            writer.check_castable(given.whole.columns)  # it makes a NULL for each that is left out
        if not _FEW_SPARE < len(given.spare) < len(given.listed):
            return writer.as_yaml(given.only(given.listed), given.guessed, given.blind)
        table = given.only(given.listed, given.spare)
        first = " ".join(table.columns[-len(given.spare)].name.lower().split())
        note = f"# From {first} on, the columns are here only because they may not be null.\n"
        return note + writer.as_yaml(table, given.guessed, given.blind)
    except Unspellable:
        return ""


def _takes_yaml(node: Node, model: Node, context: RunContext) -> bool:
    return has_table(node, model, context) and not may_hold_uncastable(node, context)


def _read_of(node: Node, scenario: Scenario, context: RunContext) -> list[str]:
    reads = inputs_of(scenario.model, context, scenario.overrides)
    return [column.name for read in reads if read.node == node for column in read.columns]


def _input(node: Node, model: Node) -> str:
    return f"  - input: {inline(as_jinja_text(input_call(node, model)))}\n"


def _not_given(scenario: Scenario, writer: FixtureWriter) -> Iterator[str]:
    """dbt wants each parent listed, and `this` for every later run."""
    model, given = scenario.model, {mock.node.unique_id for mock in scenario.given}
    nodes = [writer.context.project.nodes[key] for key in model.parents]
    nodes += [model] * bool(scenario.overrides.macros.get("is_incremental"))
    text = writer.context.engine.dialect.type_of(Kind.TEXT)
    for node in (each for each in nodes if each.unique_id not in given and each.resource_type != "function"):
        if node.resource_type == "seed":  # it has its own rows
            yield _input(node, model)
        elif _takes_yaml(node, model, writer.context) or not writer.for_dbt:
            yield _input(node, model) + "    rows: []\n"
        else:
            known = [each for each in writer.context.schemas.of(node).columns if each.name]
            column = Column(known[0].name, known[0].type or text) if known else Column("id", text)
            yield _input(node, model) + indented(writer.as_sql(ResultSet((column,), [])), 4)


def _settings(scenario: Scenario) -> str:
    model, overrides = scenario.model, scenario.overrides
    macros = dict(overrides.macros)
    if "macro.dbt.is_incremental" in model.entry["depends_on"]["macros"]:
        macros.setdefault("is_incremental", False)
    elif model.materialized != "incremental":
        macros.pop("is_incremental", None)
    sections = {"macros": macros, "vars": dict(overrides.vars), "env_vars": dict(overrides.env_vars)}
    text = f"versions: {inline({'include': [model.entry['version']]})}\n" if model.version else ""
    if scenario.now is not None:
        text += block({"now": scenario.now.isoformat(" ")}, Indents())
    lines = [f"  {section}: {inline(values)}\n" for section, values in sections.items() if values]
    return text + "overrides:\n" * bool(lines) + "".join(lines)
