"""The search's claims are checked by running `assay test` and `assay mutate` on its rows."""

import json

import pytest
from support import cli
from support.playground import Playground

from assay.adequacy.examples import mutant_judge, rendering
from assay.adequacy.examples.findings import Known
from assay.adequacy.examples.model import examples_for
from assay.adequacy.examples.switchboard import Switchboard
from assay.dbt.options import ProjectOptions
from assay.engine.switch import by_setting
from assay.execution.context import RunContext
from assay.reparse.load import load_project

TYPED = "{{ source('raw', 'typed') }}"
PEOPLE = "{{ source('raw', 'people') }}"
BANDS = f"""select
  id,
  case when price >= 100 then 'high' else 'low' end as band,
  coalesce(code, 'none') as code,
  price * 3 as tripled
from {TYPED}
where day > date '2024-03-01'"""
LATEST = f"""select id, price from (
  select id, price, row_number() over (partition by id order by day desc) as n from {TYPED}
) as ranked
where n = 1"""
TOTALS = f"""select a.id, count(distinct b.code) as codes,
  sum(b.price) as total
from {TYPED} as a
left join {TYPED} as b on b.id = a.id + 10
group by a.id"""
FUNNEL = f"""with steps as (select id,
  min(case when code = 'view' then day end) as viewed,
  min(case when code = 'cart' then day end) as carted
  from {TYPED} group by id)
select count(viewed) as views, count(case when carted > viewed then 1 end) as carts from steps"""

SCORES = f"""with scored as (select id,
  case when code like 'a%' or code = 'none' then 0
    when code = 'often' then 2 end as first_score,
  case when price > 10 then 3 else 1 end as second_score
from {TYPED} where id > 2)
select id, coalesce(first_score, 0) + second_score as total,
  case when first_score * 7 >= second_score then 'high' else 'low' end as band
from scored"""


def set_model(playground, sql):
    """The search gives rows to the parents that dbt knows of, so the manifest must have this one."""
    manifest = json.loads(playground.options[1].read_text())
    source = "people" if PEOPLE in sql else "typed"
    manifest["nodes"]["model.demo.subject"]["depends_on"]["nodes"] = [f"source.demo.raw.{source}"]
    playground.write({"models/subject.sql": sql, "manifest.json": json.dumps(manifest)})
    playground.options = ("--manifest", playground.folder / "manifest.json")


def find(playground, sql, known=None, seconds=120):
    set_model(playground, sql)
    project = load_project(ProjectOptions(playground.folder, manifest=playground.options[1]))
    return examples_for(project.nodes["model.demo.subject"], RunContext(project), known or Known(), seconds)


def write(playground, tests):
    """Each is the rows of `typed`, and those to expect."""
    entries = [
        {
            "name": f"test_{number}",
            "model": "subject",
            "given": [{"input": "source('raw', 'typed')", "rows": given}],
            "expect": {"rows": expected},
        }
        for number, (given, expected) in enumerate(tests)
    ]
    playground.write({"models/tests.yml": json.dumps({"unit_tests": entries}, default=str)})


def rows_of(found):
    names = [column.name for column in found.result.columns]
    given = [row for rows in found.example.tables.values() for row in rows]
    return given, [dict(zip(names, row, strict=True)) for row in found.result.rows]


def mutants(playground):
    outcome = cli.run(playground.folder, "mutate", *playground.options, "-s", "subject", "--format", "json")
    return json.loads(outcome.stdout)["mutants"]


@pytest.mark.parametrize("sql", [BANDS, LATEST, TOTALS, FUNNEL], ids=["bands", "latest", "totals", "funnel"])
def test_a_few_short_tests_catch_all_that_they_claim(playground, sql):
    findings = find(playground, sql)
    tests = [rows_of(found) for found in findings.found]
    assert len(tests) <= 6 and all(len(given) <= 5 for given, _ in tests)
    assert (findings.unreached, findings.missed) == ([], [])
    write(playground, tests)
    assert playground.run("-s", "subject", "--coverage", "--fail-under", "100").exit_code == 0
    assert {each["status"] for each in mutants(playground)} - {"unviable"} == {"caught"}


def test_it_finds_the_same_again_and_only_what_is_lacking(playground):
    first = find(playground, BANDS)
    assert list(map(rows_of, find(playground, BANDS).found)) == list(map(rows_of, first.found))
    *caught, lacking = (mutant.name for found in first.found for mutant in found.mutants)
    again = find(playground, BANDS, Known(mutants=frozenset(caught)))
    assert [mutant.name for found in again.found for mutant in found.mutants] == [lacking]


def test_a_column_in_doubt_is_not_expected(playground):
    sql = f"select id, current_timestamp as loaded_at, random() as luck, price + 5 as gross from {TYPED}"
    findings = find(playground, sql)
    assert {column.name for found in findings.found for column in found.result.columns} == {"id", "gross"}
    assert not findings.missed


def test_only_what_needs_a_fixed_clock_gets_one(playground):
    findings = find(
        playground, f"select id, price + 5 as gross,\n day > current_date - 14 as is_new from {TYPED}"
    )
    lines = {(found.subject.is_timed, mutant.line) for found in findings.found for mutant in found.mutants}
    assert (False, 1) in lines and (True, 2) in lines and (True, 1) not in lines
    assert not findings.missed


def test_a_zero_divisor_is_a_finding_and_no_test(parsed_playground, tmp_path):
    playground = Playground(parsed_playground("postgres"), tmp_path / "project")
    findings = find(playground, f"select code, price,\n 100 % id as share from {TYPED}")
    (raised,) = findings.raised
    assert "by zero" in raised.error.message
    assert raised.example.tables == {"source('raw', 'typed')": ({"id": 0},)}
    assert all(row.get("id") != 0 for found in findings.found for row in rows_of(found)[0])


def test_the_time_limit_is_reported(playground):
    findings = find(playground, BANDS, seconds=0)
    assert findings.is_cut_short and findings.missed


def test_mutate_shows_rows_that_catch_a_missed_mutant(playground):
    set_model(playground, f"select id from {TYPED}\nwhere id > 5\n and id * id >= 9")
    old = ([{"id": 1}, {"id": 9}], [{"id": 9}])
    write(playground, [old])
    missed = {each["after"]: each["example"] for each in mutants(playground) if each["status"] == "missed"}
    assert missed["and id * id > 9"] is None  # no id above 5 is on that boundary
    example = missed["where id >= 5"]
    assert example["given"] == [{"input": "source('raw', 'typed')", "rows": [{"id": 5}]}]
    shown = cli.run(playground.folder, "mutate", *playground.options, "-s", "subject").output
    assert "This test would catch it:\n    source('raw', 'typed')\n      {id: 5}\n    expect no rows" in shown
    assert "assay found no rows that catch this mutant" in shown
    write(playground, [old, (example["given"][0]["rows"], example["expect"])])
    assert {each["after"]: each["status"] for each in mutants(playground)}["where id >= 5"] == "caught"


def test_a_var_is_set_so_that_an_empty_date_spine_has_a_few_days(playground):
    spine = "generate_series(date '2030-01-01', date '{{ var('last', '2020-01-01') }}', interval 1 day)"
    findings = find(playground, f"select d.x, t.id from {spine} as d(x)\njoin {TYPED} as t on t.day < d.x")
    assert findings.found[0].subject.overrides.vars == {"last": "2030-01-04"}
    assert findings.found[0].result.rows and "boundary" not in {each.operator for each in findings.missed}


def test_the_columns_of_a_wide_model_share_their_rows(playground):
    items = ",\n".join(f"coalesce(price, id) + {n} as c{n}" for n in range(1, 26))
    findings = find(playground, f"select id,\n{items}\nfrom {TYPED}")
    assert (findings.unreached, findings.missed) == ([], [])
    assert len(findings.found) <= 6 and max(len(found.about) for found in findings.found) > 20
    write(playground, list(map(rows_of, findings.found)))
    assert playground.run("-s", "subject", "--coverage", "--fail-under", "100").exit_code == 0


def test_branches_after_a_clock_in_a_tag_are_told_from_those_before_it(playground):
    conditions = "{{ 'price > 5 and day <= current_date and id > 0' }}"
    assert find(playground, f"select id from {TYPED} where {conditions}").unreached == []


def test_mutants_behind_a_switch_are_judged_as_they_are_alone(parsed_playground, tmp_path, monkeypatch):
    playground, shared, plant = (
        Playground(parsed_playground("postgres"), tmp_path / "project"),
        [],
        Switchboard.planted,
    )
    monkeypatch.setattr(rendering, "_MUCH_WORK", 0)
    monkeypatch.setattr(Switchboard, "planted", lambda board, each: shared.append(each) or plant(board, each))
    findings = find(playground, SCORES)
    assert len(shared[0]) > 10
    write(playground, list(map(rows_of, findings.found)))
    claimed = {mutant.name for found in findings.found for mutant in found.mutants}
    assert claimed == {each["id"] for each in mutants(playground) if each["status"] == "caught"}
    assert len(claimed) > 0.8 * findings.mutants


@pytest.mark.parametrize("amount", ["price", "100 / nullif(id, 1)"], ids=["at_once", "one_fails"])
def test_mutants_that_run_at_once_give_what_they_give_in_turn(
    parsed_playground, tmp_path, monkeypatch, amount
):
    playground = Playground(parsed_playground("postgres"), tmp_path / "project")
    sql, ranges = SCORES.replace("price", amount), []
    monkeypatch.setattr(rendering, "_MUCH_WORK", 0)
    monkeypatch.setattr(mutant_judge, "by_setting", lambda *given: ranges.append(1) or by_setting(*given))
    at_once = find(playground, sql)
    assert ranges
    monkeypatch.setattr(mutant_judge, "_MOST_FAILURES", 0)
    in_turn = find(playground, sql)
    assert [each.mutants for each in at_once.found] == [each.mutants for each in in_turn.found]


def test_columns_that_are_tested_alike_share_their_rows(playground):
    answers = [f"q{n}" for n in range(1, 7)]
    points = "case when {0} = 'often' then 3 when {0} like 'some%' then 1 else 0 end"
    total = " +\n".join(map(points.format, answers))
    findings = find(playground, f"select id,\n{total} as total\nfrom {PEOPLE}")
    rows = [row for found in findings.found for row in rows_of(found)[0]]
    assert (findings.unreached, findings.missed) == ([], []) and len(rows) <= 5
    assert dict.fromkeys(answers, "often").items() <= next(r for r in rows if r.get("q1") == "often").items()


def test_a_computed_column_is_checked_though_it_has_no_branch(playground):
    sql = f"select id, upper(code) as loud, day, price from {TYPED} where price > 5"
    expected = [row for found in find(playground, sql).found for row in rows_of(found)[1]]
    assert any(row.get("loud") for row in expected) and not any("day" in row for row in expected)


def test_a_wide_model_with_no_branch_gets_one_test(playground):
    copies = ", ".join(f"id as copy_{n}" for n in range(9))
    (found,) = find(playground, f"select {copies}, upper(code) as loud from {TYPED}").found
    assert rows_of(found)[1][0]["loud"]


def test_rows_found_in_time_are_credited_with_the_mutants_that_they_catch(playground, monkeypatch):
    seek = rendering.RenderingSearch._seek

    def only_branches(search, target, effort):
        search._limit.was_hit = True
        return not search._is_mutant(target) and seek(search, target, effort)

    monkeypatch.setattr(rendering.RenderingSearch, "_seek", only_branches)
    findings = find(playground, BANDS)
    write(playground, list(map(rows_of, findings.found)))
    claimed = {mutant.name for found in findings.found for mutant in found.mutants}
    assert claimed and claimed <= {each["id"] for each in mutants(playground) if each["status"] == "caught"}
