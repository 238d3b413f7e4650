"""`dbt_unit_testing` files. dbt parses the project once; each test then writes its own file of cases."""

import json
import subprocess

import pytest
from support.playground import FILES, Playground
from support.projects import write_project

from assay.dbt.options import ProjectOptions
from assay.dbt.skeleton import skeleton
from assay.unit.watch import Watcher

# assay replaces the package's macros, so these need only get through dbt's parse.
PACKAGE = """
    {% macro ref(name) %}{{ return(builtins.ref(name)) }}{% endmacro %}
    {% macro model() %}{{ return({}) }}{% endmacro %}
    {% macro build_test_report() %}{% endmacro %}
    """
PROJECT = FILES | {
    "dbt_packages/dbt_unit_testing/dbt_project.yml": "name: dbt_unit_testing",
    "dbt_packages/dbt_unit_testing/macros/all.sql": PACKAGE,
    "packages.yml": "packages: [{local: dbt_packages/dbt_unit_testing}]",
    "models/child.sql": "select id + 1 as id from {{ dbt_unit_testing.ref('parent') }}",
    "macros/own.sql": """
        {% macro must_fail(model, text) %}
          {{ caller() }}{{ dbt_unit_testing.build_test_report() }}
        {% endmacro %}
        {% macro own_test(model, text) %}
          {% set body = caller %}{% call dbt_unit_testing.test(model, text) %}{{ body() }}{% endcall %}
        {% endmacro %}
        """,
    "tests/cases.sql": "{{ config(tags=['unit-test', 'nightly']) }}",
    "tests/untagged.sql": "select 1 where false",
}
CSV = "options={'input_format': 'csv'}"


def call(macro, body=""):
    return f"{{% call dbt_unit_testing.{macro} %}}{body}{{% endcall %}}"


def case(*lines, name="it", model="child", options="{}"):
    """The block takes one line, and then each of `lines` does."""
    return call(f"test({model!r}, {name!r}, {options})", "\n".join(["", *lines, ""])) + "\n"


MOCK = call("mock_ref('parent')", "select 1 as id")
EXPECT = call("expect()", "select 2 as id")


@pytest.fixture(scope="module")
def parsed(tmp_path_factory):
    folder = write_project(tmp_path_factory.mktemp("jinja"), PROJECT)
    subprocess.run(["dbt", "parse", "-q"], cwd=folder, check=True)
    return folder


@pytest.fixture
def project(parsed, tmp_path):
    return Playground(parsed, tmp_path / "project")


def judge(project, *cases, arguments=()):
    project.write({"tests/cases.sql": "".join(cases).encode()})
    return json.loads(project.run("--format", "json", *arguments).stdout)["results"]


def statuses(project, *cases, arguments=()):
    return [result["status"] for result in judge(project, *cases, arguments=arguments)]


def test_each_case_has_its_own_verdict_and_line(project):
    wrong = call("expect()", "select 3 as id")
    cases = (case(MOCK, "{{ nothing() }}"), case(MOCK, wrong), "UNION ALL\n", case(MOCK, EXPECT))
    found = [(each["name"], each["status"], each["line"]) for each in judge(project, *cases)]
    assert found == [("it", "error", 3), ("it", "fail", 5), ("it", "pass", 10)]


@pytest.mark.parametrize(
    "text",
    [
        case("-- why", MOCK, "/* and\nhow */", EXPECT),
        case(call("mock_ref('parent')", "select 1 as id -- one"), EXPECT),
        case(call("mock_source('raw', 'people')", "select 1 as id"), EXPECT),
        case(call("mock_ref('parent', {'input_format': 'CSV'})", "id::int\n1"), EXPECT),
        case(call("mock_ref('demo', 'parent')", call("sql_from_csv()", "id\n1")), EXPECT),
        case(call("mock_ref('parent')", "select count(*) - 1 as id from {{ ref('countries') }}"), EXPECT),
        "{% set seed = ref('countries') %}"
        + case(call("mock_ref('parent')", "select count(*) - 1 as id from {{ seed }}"), EXPECT),
        case(call("mock_ref('parent')", "select length('{{ ref('parent').identifier }}') - 5 as id"), EXPECT),
        case(MOCK, call("expect()", "select length('{{ dbt_unit_testing.model().name }}') - 3 as id")),
        case(
            MOCK,
            call("expect()", "select 2.4 as id"),
            options="{'column_transformations': {'id': 'round(##column##)'}}",
        ),
        case(call("expect_no_rows()"), options="{'use-database-models': true}"),
        f"{{% set shared %}}{MOCK}{{% endset %}}" + case("{{ shared }}", EXPECT),
        f"{{% call own_test('child', 'it') %}}{MOCK}{EXPECT}{{% endcall %}}",
        "{% if dbt_unit_testing.version_bigger_or_equal_to('1.5') %}" + case(MOCK, EXPECT) + "{% endif %}",
    ],
)
def test_passes(project, text):
    assert statuses(project, text) == ["pass"]


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (case(MOCK, EXPECT, EXPECT), 4, "already has an expectation, on line 3"),
        (case(MOCK, MOCK, EXPECT), 3, "already has a mock of ref('parent'), on line 2"),
        (case(MOCK), 1, "expects nothing"),
        (case(MOCK, "select 2 as id", EXPECT), 3, "Move this text"),
        (case(MOCK, EXPECT, model="chlid"), 1, "Did you mean 'child'?"),
        (case(EXPECT, call("mock_ref('parnet')", "select 1")), 3, "Did you mean 'parent'?"),
        (case(MOCK, call("expect({'input_fromat': 'csv'})", "id\n2")), 3, "Did you mean 'input_format'?"),
        (case(MOCK, call("expect(option={})", "select 2 as id")), 3, "Did you mean 'options'?"),
        (case(MOCK, EXPECT, options="{'run_as_incremental': 'maybe'}"), 1, "true or false"),
        (case(MOCK, EXPECT, options="forgotten"), 1, "'forgotten' is undefined"),
        (case(call("mock_ref('parent')", "\nselect 1 as id\nunion all select nope"), EXPECT), 4, "nope"),
        (case(call(f"mock_ref('parent', {CSV})", "\nid\n1\n1 1\n"), EXPECT), 5, "syntax"),
        (case(call(f"mock_ref('parent', {CSV})", "\nid\n1, 2\n"), EXPECT), 4, "this row has 2"),
        (f"\n{MOCK}", 2, "outside every test block"),
        ("\n{% if %}", 2, "Jinja syntax error"),
    ],
)
def test_errors(project, text, line, words):
    [result] = judge(project, text)
    assert (result["status"], result["path"], result["line"]) == ("error", "tests/cases.sql", line)
    assert words in result["message"]


def test_warnings_have_a_file_and_line(project):
    unread = call("mock_ref('subject')", "select 1 as id")
    project.write({"tests/cases.sql": case(MOCK, unread, EXPECT, options="{'colour': 1}") + "select 1"})
    outcome = project.run()
    assert outcome.exit_code == 0
    for words in (":1: There is no option 'colour'", ":3: Nothing reads", ":6: SQL outside"):
        assert f"tests/cases.sql{words}" in outcome.output


def test_project_options_are_checked_and_yield_to_a_blocks(project):
    start = "name: demo\nprofile: demo\nvars:\n  unit_tests_config:\n"
    text = case(
        call("mock_ref('parent')", "id\n1"), call("expect({'input_format': 'sql'})", "select 2 as id")
    )
    project.write({"dbt_project.yml": f"{start}    input_format: csv\n"})
    assert statuses(project, text) == ["pass"]
    project.write({"dbt_project.yml": f"{start}    input_formt: csv\n"})
    assert [(each["path"], each["line"]) for each in judge(project, text)] == [("dbt_project.yml", 5)]


def test_a_mock_has_other_columns_only_if_it_asks(project):
    project.write({"models/subject.sql": "select id, code from {{ source('raw', 'typed') }}"})
    parts = (call("mock_source('raw', 'typed')", "select 2 as id"), EXPECT)
    switches = ("false", "'False'", "true", "'True'")
    cases = [case(*parts, model="subject", options=f"{{'include_missing_columns': {on}}}") for on in switches]
    assert statuses(project, *cases) == ["error", "error", "pass", "pass"]


def test_incremental_runs(project):
    parts = (
        call("mock_source('raw', 'events')", "select 1 as id union all select 2"),
        call("mock_ref('growing')", "select 1 as id"),
        EXPECT,
    )
    cases = [
        case(*parts, model="growing", options=f"{{'run_as_incremental': '{on}'}}") for on in (True, False)
    ]
    assert statuses(project, *cases) == ["pass", "fail"]


def test_a_loop_gives_each_case_its_own_values(project):
    body = case(call("mock_ref('parent')", "select {{ n }} as id"), EXPECT)
    assert statuses(project, "{% for n in [0, 1, 2] %}", body, "{% endfor %}") == ["fail", "pass", "fail"]


def test_no_case_vanishes(project):
    internal = f"{{% call must_fail('child', 'it') %}}{MOCK}{{% endcall %}}"
    asking = case(MOCK, "{% do run_query('select 1') %}", EXPECT)
    cases = (internal, asking, case(MOCK, EXPECT), "{{ nothing() }}", case(MOCK, EXPECT))
    assert statuses(project, *cases) == ["unsupported", "unsupported", "pass", "error"]


def test_builtins_gives_columns_offline_but_never_a_mocks_rows(project):
    real = "builtins.ref('parent')"
    sql = f"-- {{{{ {real} }}}}\nselect {{{{ column_list({real}) }}}} + 1 as id from {{{{ ref('parent') }}}}"
    project.write({"models/child.sql": sql})
    assert statuses(project, case(MOCK, EXPECT)) == ["pass"]
    project.write({"models/child.sql": f"select id + 1 as id\nfrom {{{{ {real} }}}}"})
    [result] = judge(project, case(MOCK, EXPECT))
    assert (result["status"], result["line"]) == ("unsupported", 2)
    assert "--engine warehouse" in result["message"]


def test_a_seed_that_a_fixture_reads_stays_empty_for_the_model(project):
    sql = "select id - (select count(*) from {{ ref('countries') }}) as id from {{ ref('parent') }}"
    project.write({"models/child.sql": sql})
    counted = call("mock_ref('parent')", "select count(*) as id from {{ builtins.ref('countries') }}")
    assert statuses(project, case(counted, EXPECT)) == ["pass"]


def test_a_file_without_the_tag_is_an_error(project):
    project.write({"tests/untagged.sql": case(MOCK, EXPECT)})
    assert "config(tags=['unit-test'])" in project.results()["it"]["message"]


@pytest.mark.parametrize(
    ("selector", "count"),
    [("adds one: a, b", 1), ("child", 1), ("cases", 2), ("cases.sql", 2), ("tests/", 2), ("tag:nightly", 2)],
)
def test_selection(project, selector, count):
    cases = (case(MOCK, EXPECT, name="adds one: a, b"), case(EXPECT, model="subject"))
    assert statuses(project, *cases, arguments=("-s", selector)) == ["pass", "fail"][:count]


def test_remembered_cases_follow_vars_and_the_environment(project, monkeypatch):
    for count in ("var('n')", "env_var('N') | int"):
        text = f"{{% for _ in range({count}) %}}{case(MOCK, EXPECT)}{{% endfor %}}"
        for n in (1, 1, 2):
            monkeypatch.setenv("N", str(n))
            arguments = ("--vars", f"n: {n}") if count == "var('n')" else ()
            assert statuses(project, text, arguments=arguments) == ["pass"] * n


def test_watching_reruns_a_case_when_a_model_that_it_runs_changes(project):
    through_parent = case(call("mock_source('raw', 'people')", "select 1 as id"), EXPECT)
    project.write({"tests/cases.sql": through_parent + case(EXPECT, name="other", model="subject")})
    options = ProjectOptions(project_dir=project.folder, manifest=project.options[1])
    watcher = Watcher(options)

    def rerun():
        plan = watcher.plan()
        return [result.test.name for result in plan.runner.run_all(plan.tests)]

    rerun()
    project.write({"models/parent.sql": "select * from {{ source('raw', 'people') }} where false"})
    assert rerun() == ["it"]
    project.write({"tests/cases.sql": (project.folder / "tests/cases.sql").read_bytes() + b"\n"})
    assert len(rerun()) == 2


@pytest.mark.parametrize(
    ("template", "matters"),
    [
        (case(call("mock_ref('parent')", "TEXT"), call("expect()", "TEXT")), False),
        (case(call("mock_ref('TEXT')")), True),
        (case("{% set kept %}TEXT{% endset %}"), True),
        (case("{% call other() %}TEXT{% endcall %}"), True),
        (f"{{% set kept %}}{case(MOCK)}TEXT{{% endset %}}", True),
    ],
)
def test_editing_rows_does_not_start_dbt(template, matters):
    assert (skeleton(template) != skeleton(template.replace("TEXT", "OTHER"))) == matters


def test_two_columns_of_one_name_are_named_as_the_cause(project):
    project.write({"models/parent.sql": "select 1 as id, 2 as cost, 3 as cost_2"})
    twice = call("mock_ref('parent')", "select 1 as id, 2 as cost, 3 as cost")
    completed, expected, unread = judge(
        project,
        case(twice, EXPECT, options="{'include_missing_columns': true}"),
        case(MOCK, call(f"expect({CSV})", "id,id\n2,2")),
        case(twice, EXPECT),
    )
    assert "ref('parent') have two columns named 'cost'" in completed["message"]
    assert "The expected rows have two columns named 'id'" in expected["message"]
    assert unread["status"] == "pass"  # as on DuckDB itself
