import json
import textwrap
from xml.etree import ElementTree

import pytest

FAILING = """
    given: []
    expect:
      rows:
        - {id: 1, note: a}
        - {id: 2, note: null}
        - {id: 3, note: "<b>&\\x01 100%"}
        - {id: 4, note: same}
    """
MODEL = "select * from (values (2, ''), (1, 'a '), (4, 'same'), (9, 'z'), (9, 'z')) t(id, note)"


def test_a_failure_pairs_rows_and_marks_cells(playground):
    playground.set(MODEL, FAILING)
    table = r"""
        FAIL subject it
          models/tests.yml:2: 2 rows differ, 1 is missing, 2 are not expected, 1 matches.

                             id  note
          expected (line 7)  1   'a'
          actual             1   'a '
                                 ^^^^^^^^^^^^^^^
          expected (line 8)  2   NULL
          actual             2   ''
                                 ^^^^^^^^^^^^^^^
          missing (line 9)   3   '<b>&\x01 100%'
          not expected       9   'z'
          not expected       9   'z'

          To see where rows vanish or multiply:
            assay show subject --test it --steps --project-dir """
    assert playground.run().stdout.startswith(textwrap.dedent(table).lstrip())


@pytest.mark.parametrize("fault", ["no_such_column", "1 +* 2 from"])
def test_a_sql_error_is_at_its_line_in_the_model(any_playground, fault):
    model = f"""
        {{# é, and a comment
           of two lines #}}
        select
        {{%- for n in range(3) %}}
          'é' as c{{{{ n }}}},
        {{%- endfor %}}
          {{{{ greeting() }}}} as greeting,
          {fault} as wrong
        from (select 1 as id) as t
        """
    result = any_playground.judge(model, "given: []\nexpect: {rows: []}")
    assert result["status"] != "pass"
    assert (result["path"], result["line"]) == ("models/subject.sql", 8)
    assert f"8 | {fault} as wrong" in any_playground.run().stdout


def test_junit_keeps_text_as_text(playground):
    playground.set(MODEL, FAILING)
    suite = ElementTree.fromstring(playground.run("--format", "junit").stdout).find("testsuite")
    assert (suite.get("tests"), suite.get("failures"), suite.get("errors")) == ("1", "1", "0")
    assert "<b>&" in suite.find("testcase[@name='it']/failure").text


def test_junit_does_not_show_an_unsupported_test_as_green(playground):
    playground.set("select * from read_csv('a.csv')", "given: []\nexpect: {rows: []}")
    assert ElementTree.fromstring(playground.run("--format", "junit").stdout).find(".//error") is not None


def test_a_github_annotation_is_one_line_with_the_path_in_the_repository(playground, monkeypatch):
    monkeypatch.setenv("GITHUB_WORKSPACE", str(playground.folder.parent))
    playground.set(MODEL, FAILING)
    annotation, _ = playground.run("--format", "github").stdout.splitlines()
    assert annotation.startswith(
        "::error file=project/models/tests.yml,line=2,title=fail%3A it::2 rows differ"
    )
    assert "100%25" in annotation


def test_show_sql_has_the_inputs_and_the_model(playground):
    test = "given: [{input: ref('contracted'), rows: [{id: 41}]}]\nexpect: {rows: [{n: 42}]}"
    playground.set("select id + 1 as n from {{ ref('contracted') }}", test)
    shown = playground.run("--show-sql").stdout
    assert ("41" in shown, "select id + 1 as n" in shown) == (True, True)


def test_a_template_prints_nothing_into_json(playground):
    playground.set(
        "{{ print('hi') }}{{ log('there', true) }} select 1 as id", "given: []\nexpect: {rows: [{id: 1}]}"
    )
    assert json.loads(playground.run("--format", "json").stdout)["results"][0]["status"] == "pass"


def test_broken_tests_stop_no_others_in_a_large_run(playground):
    good = [{"name": f"t{n}", "given": [], "expect": {"rows": [{"id": 1}]}} for n in range(30)]
    tests = [test | {"model": ("subject", "contracted")[n % 2]} for n, test in enumerate(good)]
    broken = [
        {"model": "nope"},
        {"expect": {"fixture": "nope"}},
        {"given": None, "expect": None},
        {"name": "t0"},
    ]
    tests += [tests[0] | {"name": f"broken{n}"} | fault for n, fault in enumerate(broken)] + ["text"]
    playground.write({"models/t.yml": json.dumps({"unit_tests": tests}, indent=1)})
    results = json.loads(playground.start().communicate(timeout=120)[0])["results"]
    assert [each["status"] for each in results] == ["pass"] * 30 + ["error"] * 5
    assert "30 passed, 5 in error" in playground.run().stdout
