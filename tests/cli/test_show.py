import json
import shlex

import pytest
from click.testing import CliRunner
from support import cli
from support.projects import write_project

from assay.api import AssayError, Project
from assay.cli.main import assay

MODEL = """
    with events as (select id, kind from {{ source('raw', 'events') }}),
    paid as (select * from events where kind = 'paid'),
    doubled as (select id from paid cross join (values (1), (2)) t(n))
    select * from doubled
    """
GIVEN = "given: [{input: \"source('raw', 'events')\", rows: [{id: 1, kind: paid}, {id: 2, kind: Paid}]}]"
NOTHING = "given: []\nexpect: {rows: []}"


def show(playground, *words, model="subject"):
    return cli.run(playground.folder, "show", model, *playground.options, *words)


def shown(playground, *words, model="subject"):
    return json.loads(show(playground, "--format", "json", *words, model=model).stdout)


def counts(printed):
    return {step["name"]: step["rows"] for step in printed["steps"]}


def test_it_shows_the_model_a_cte_and_the_steps_of_a_failing_test(playground):
    playground.set(MODEL, f"{GIVEN}\nexpect: {{rows: []}}")
    assert shown(playground)["rows"] == [{"id": 1}, {"id": 1}]
    paid = shown(playground, "--cte", "PAID")
    assert (paid["test"], paid["rows"]) == ("it", [{"id": 1, "kind": "paid"}])
    assert paid["columns"][1] == {"name": "kind", "type": "VARCHAR", "is_computed": True}
    steps = {"source('raw', 'events')": 2, "events": 2, "paid": 1, "doubled": 2, "final select": 2}
    assert counts(shown(playground, "--steps")) == steps


def test_a_failure_has_its_rows_as_data_and_a_command_to_paste(playground):
    playground.write({"models/subject.sql": MODEL})
    entries = [("passes", "[{id: 1}, {id: 1}]"), ("it's $wrong", "[{id: 1}]")]
    tests = [
        f'{{name: "{name}", model: subject, {GIVEN}, expect: {{rows: {rows}}}}}' for name, rows in entries
    ]
    playground.write({"models/tests.yml": f"unit_tests: [{', '.join(tests)}]"})
    results = playground.results()
    assert "actual" not in results["passes"]
    assert [results["it's $wrong"][key] for key in ("expected", "actual")] == [[{"id": 1}], [{"id": 1}] * 2]
    line = next(line for line in playground.run().stdout.splitlines() if "assay show" in line)
    pasted = json.loads(CliRunner().invoke(assay, [*shlex.split(line)[1:], "--format", "json"]).stdout)
    assert (pasted["test"], counts(pasted)["doubled"]) == ("it's $wrong", 2)
    assert shown(playground)["test"] == "it's $wrong"


@pytest.mark.parametrize("fault", ["no_such_column", "cast(kind as int)"])
def test_a_cte_that_fails_is_marked_and_the_others_run(playground, fault):
    model = f"""
        with events as (select id, kind from {{{{ source('raw', 'events') }}}}),
        broken as (select {fault} as n from events),
        apart as (select id from events where id = 1)
        select n from broken, apart
        """
    playground.set(model, f"{GIVEN}\nexpect: {{rows: []}}")
    printed = shown(playground, "--steps")
    assert list(counts(printed).values()) == [2, 2, None, 1, None]
    assert printed["steps"][2]["error"]["line"] == 2
    assert [show(playground, *words).exit_code for words in (["--steps"], [], ["--cte", "apart"])] == [
        1,
        1,
        0,
    ]


def test_with_no_test_generated_rows_reach_the_output(playground):
    playground.write({"models/parent.sql": MODEL.replace("'events'", "'people'")})
    printed = shown(playground, model="parent")
    paid = [row["id"] for row in printed["given"]["source('raw', 'people')"] if row["kind"] == "paid"]
    assert paid
    assert sorted(row["id"] for row in printed["rows"]) == sorted(paid * 2)


def test_null_empty_text_and_nested_values_differ(playground):
    playground.set("select null::text a, '' b, 'NULL' c, [1] d, '[1]' e, '=1,\"' f", NOTHING)
    assert show(playground).stdout.splitlines()[-1].split() == [
        "NULL",
        "''",
        "'NULL'",
        "[1]",
        "'[1]'",
        "'=1,\"'",
    ]
    assert show(playground, "--format", "csv").stdout == 'a,b,c,d,e,f\n,"","NULL","[1]","[1]","\'=1,"""\n'
    assert "| NULL | '' | 'NULL' | \\[1\\] |" in show(playground, "--format", "markdown").stdout


@pytest.mark.parametrize("rows", [1, 30])
def test_a_wide_table_fits_and_hides_nothing(playground, monkeypatch, rows):
    monkeypatch.setenv("COLUMNS", "80")
    cells = ", ".join(f"'value_{n}_' || n as column_{n}_" for n in range(25))
    playground.set(f"select {cells} from range({rows}) t(n)", NOTHING)
    text = show(playground).stdout
    assert max(map(len, text.splitlines())) <= 80
    assert all(f"column_{n}_" in text and f"'value_{n}_{rows - 1}'" in text for n in range(25))


def test_a_result_in_doubt_says_so(playground):
    playground.set(
        MODEL.replace("select * from doubled", "select id from events limit 1"),
        f"{GIVEN}\nexpect: {{rows: []}}",
    )
    printed = shown(playground)
    assert len(printed["rows"]) == 1
    assert "one possible result" in printed["doubt"]
    assert shown(playground, "--cte", "events")["doubt"] is None


def test_a_test_of_runs_shows_the_stored_table(playground):
    runs = [{"given": [{"input": "source('raw', 'events')", "rows": [{"id": n}]}]} for n in (1, 2)]
    test = {"name": "twice", "model": "growing", "runs": runs, "expect": {"rows": []}}
    playground.write({"assay_tests/t.yml": json.dumps({"unit_tests": [test]})})
    assert sorted(row["id"] for row in shown(playground, model="growing")["rows"]) == [1, 2]
    steps = counts(shown(playground, "--steps", model="growing"))
    assert [steps[name] for name in ("this", "final select", "table after the run")] == [1, 1, 2]


def test_python_can_stop_at_a_cte(tmp_path):
    project = Project(
        write_project(tmp_path, {"models/one.sql": "with a as (select 1 as id) select 2 as n from a"})
    )
    assert project.run("one", cte="a") == [{"id": 1}]
    with pytest.raises(AssayError, match="no CTE 'b'"):
        project.run("one", cte="b")


def test_wrong_names_get_suggestions(playground):
    playground.set(MODEL, f"{GIVEN}\nexpect: {{rows: []}}")
    for outcome, meant in [
        (show(playground, model="subjcet"), "subject"),
        (show(playground, "--cte", "piad"), "paid"),
        (show(playground, "--test", "itt"), "it"),
    ]:
        assert (outcome.exit_code, outcome.stdout) == (2, "")
        assert f"Did you mean '{meant}'?" in outcome.stderr
