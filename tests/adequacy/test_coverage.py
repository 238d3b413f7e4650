import json
from textwrap import indent
from xml.etree import ElementTree

import pytest
from support import cli

SOURCE = "{{ source('raw', 'events') }}"
PEOPLE = "{{ source('raw', 'people') }}"
CLOCK_TESTS = """
    unit_tests:
      - name: long_ago
        model: subject
        now: "2000-01-01 00:00:00"
        given: [{input: "source('raw', 'events')", rows: [{n: 1}]}]
        expect: {rows: []}
"""


def given(events, people=None):
    inputs = {"events": events} | ({} if people is None else {"people": people})
    listed = [{"input": f"source('raw', '{name}')", "rows": rows} for name, rows in inputs.items()]
    return f"given: {json.dumps(listed)}\nexpect: {{rows: []}}"


def branches(playground, sql, test, model="subject"):
    """Each as its line, its kind and whether it is covered. The test may fail: its rows still count."""
    playground.set(sql, test, model)
    found = json.loads(playground.run("--coverage", "--format", "json", "-s", model).stdout)
    assert found["results"][0]["status"] in ("pass", "fail"), found["results"]
    assert not any("could not tell" in each["message"] for each in found["branches"])
    return [(each["line"], each["kind"], each["covered"]) for each in found["branches"]]


CASES = {
    "case arms see only the rows that the filter keeps": (
        f"select case\n when n > 5 then 'a'\n when n > 0 then 'b'\n end as v\nfrom {SOURCE}\nwhere n < 9",
        [{"n": 1}, {"n": 10}],
        [(2, "when", False), (3, "when", True), (4, "else", False), (6, "keeps", True), (6, "rejects", True)],
    ),
    "an inner choice needs its outer arm": (
        f"select case when n = 1\n then coalesce(m,\n 0) else 2 end as v from {SOURCE}",
        [{"n": 1, "m": 5}, {"n": 2, "m": None}],
        [(1, "when", True), (2, "coalesce", True), (3, "coalesce", False), (3, "else", True)],
    ),
    "a condition is tried on what the one before keeps": (
        f"select n from {SOURCE} where 1 = 1\n and n <> 0\n and 10 / n > 1",
        [{"n": 0}, {"n": 2}],
        [(2, "keeps", True), (2, "rejects", True), (3, "keeps", True), (3, "rejects", False)],
    ),
    "groups, and choices inside and outside an aggregate": (
        f"""select k, sum(case when n > 1 then n end) as s,
        case when count(*) > 1 then 'many' else 'one' end as c from {SOURCE}
        group by 1
        having max(n) > 0""",
        [{"k": 1, "n": 1}, {"k": 2, "n": 2}],
        [
            *((1, "when", True), (1, "else", True), (2, "when", False), (2, "else", True)),
            *((3, "group", False), (4, "keeps", True), (4, "rejects", False)),
        ],
    ),
    "a case on a key sees only the groups that are kept": (
        f"select case when k = 2 then 1\nelse 0 end as c from {SOURCE} group by k\nhaving count(*) > 1",
        [{"k": 1}, {"k": 1}, {"k": 2}],
        [(1, "when", False), (2, "else", True), (2, "group", True), (3, "keeps", True), (3, "rejects", True)],
    ),
    "a case that is a key sees every row": (
        f"select case when k = 2 then 1\nelse 0 end as c from {SOURCE} group by 1\nhaving count(*) > 1",
        [{"k": 1}, {"k": 1}, {"k": 2}],
        [(1, "when", True), (2, "else", True), (2, "group", True), (3, "keeps", True), (3, "rejects", True)],
    ),
    "a choice in a condition sees what the one before keeps": (
        f"select k from {SOURCE} where k = 2 and\ncoalesce(n,\n0) > 1",
        [{"k": 1, "n": None}, {"k": 2, "n": 3}],
        [
            *((1, "keeps", True), (1, "rejects", True), (2, "keeps", True), (2, "rejects", False)),
            *((2, "coalesce", True), (3, "coalesce", False)),
        ],
    ),
    "calls that share a line with Jinja statements are counted apart": (
        "select {% set a = 1 %}{{ 'coalesce(n, 0) as a,' }}{{ 'coalesce(m, 0) as b,' }}"
        "{% set b = 1 %}{{ 'coalesce(k, 0)' }} as c from " + SOURCE,
        [{"n": 1, "m": None, "k": None}],
        [(1, "coalesce", covered) for covered in (True, False, False, True, False, True)],
    ),
    "partitions": (
        f"select rank() over (partition by k order by n) as a,\n sum(n) over w as b from {SOURCE}"
        "\nwindow w as (partition by n)",
        [{"k": 1, "n": 1}, {"k": 1, "n": 2}],
        [(1, "partition", True), (2, "partition", False)],
    ),
    "union arms and a CTE that nothing reads": (
        f"with e as (select n from {SOURCE}),\nidle as (select coalesce(n, 0) as n from e)\n"
        "select n from e where false\nunion all\n(select n from e)",
        [{"n": 1}],
        [(5, "union", True)],
    ),
    "a correlated subquery with CTEs of its own": (
        f"select (with e as (select n from {SOURCE})\n select 1 from e where e.n > o.n) as v from {SOURCE} o",
        [{"n": 1}],
        [(2, "keeps", False), (2, "rejects", True)],
    ),
    "a recursive CTE": (
        f"with recursive r as (select n from {SOURCE}\n"
        "union all select n + 1 from r where n < 1) select * from r",
        [{"n": 1}],
        [(1, "union", True), (2, "union", False), (2, "keeps", False), (2, "rejects", True)],
    ),
    "a loop's copies are one, and trimming moves no line": (
        "select\n{%- for v in [1, 2] %}\n\n case when n = {{ v }} then 1\n else 0 end as c{{ v }}"
        f"{{{{ ',' if not loop.last }}}}\n{{%- endfor %}}\nfrom {SOURCE}",
        [{"n": 2}],
        [(4, "when", True), (5, "else", True)],
    ),
    "what each call on a line writes is counted apart": (
        "select\n{{ 'coalesce(n, 0)' }} as a, {{ 'coalesce(m, 0)' }} as b\nfrom " + SOURCE,
        [{"n": 1, "m": None}],
        [(2, "coalesce", True), (2, "coalesce", False), (2, "coalesce", False), (2, "coalesce", True)],
    ),
    "a grand total is no group": (
        f"select k, sum(n) as s from {SOURCE}\ngroup by rollup (k) union all "
        f"select k, sum(n) from {SOURCE}\ngroup by grouping sets ((k), ()) union all "
        f"select n, count(*) from {SOURCE}\ngroup by cube (1)",
        [{"k": 1, "n": 1}, {"k": 2, "n": 1}],
        [
            *((1, "union", True), (2, "group", False), (2, "union", True)),
            *((3, "group", False), (3, "union", True), (4, "group", True)),
        ],
    ),
    "a window may name one that names another": (
        f"select sum(n) over v as s from {SOURCE} window w as (partition by k), v as (w order by n)",
        [{"k": 1, "n": 1}, {"k": 2, "n": 1}],
        [(1, "partition", False)],
    ),
    "a join in brackets": (
        f"select a.k from {SOURCE} a cross join ({SOURCE} b\nleft join {SOURCE} c on b.k = c.k)",
        [{"k": 1}],
        [(2, "matches", True), (2, "left", False)],
    ),
    "a join's condition sees pairs that do not match, and no padded row": (
        f"select a.k from {SOURCE} a left join {SOURCE} b\non a.k + 1 = coalesce(b.k,\n0)",
        [{"k": 1}],
        [(1, "matches", False), (1, "left", True), (2, "coalesce", True), (3, "coalesce", False)],
    ),
    "an offset is no part of a condition, and an arm with no table may be empty": (
        f"(select k from {SOURCE} where k > 0 offset 0)\nunion all select 1 where false",
        [{"k": 1}],
        [(1, "union", True), (1, "keeps", True), (1, "rejects", False)],
    ),
    "Jinja arms": (
        "select\n{% if var('rate') == 1 %} 1\n{% elif var('rate') == 2 %} 2\n{% else %} 3 {% endif %}"
        f" as v {{% if execute %}}from {SOURCE}{{% endif %}}",
        [{"n": 1}],
        [(2, "jinja", False), (3, "jinja", True), (4, "jinja", False)],
    ),
}


@pytest.mark.parametrize(("sql", "rows", "expected"), CASES.values(), ids=CASES)
def test_branches(any_playground, sql, rows, expected):
    assert branches(any_playground, sql, given(rows)) == expected


@pytest.mark.parametrize(
    ("join", "people", "expected"),
    [
        ("join", [1], {"matches": True, "left": False}),
        ("left join", [2], {"matches": False, "left": True}),
        ("right join", [1, 2], {"matches": True, "right": True}),
        ("full outer join", [1, 1, 2], {"matches": True, "left": False, "right": True}),
    ],
)
def test_joins(any_playground, join, people, expected):
    sql = f"select events.k from {SOURCE} as events\n{join} {PEOPLE} as customers on events.k = customers.k"
    found = branches(any_playground, sql, given([{"k": 1}], [{"k": k} for k in people]))
    assert found == [(2, kind, covered) for kind, covered in expected.items()]


def test_qualify_may_use_an_alias(playground):
    sql = f"select k, row_number() over (partition by k) as place from {SOURCE}\nqualify place = 1"
    found = branches(playground, sql, given([{"k": 1}]))
    assert found == [(1, "partition", False), (2, "keeps", True), (2, "rejects", False)]


@pytest.mark.parametrize(("order", "is_covered"), [("n", False), ("c", True)])
def test_a_row_that_qualify_rejects_reaches_only_what_it_reads(playground, order, is_covered):
    sql = f"select if(n = 2, 1, 0) as c from {SOURCE} qualify row_number() over (order by {order}) = 1"
    assert (1, "when", is_covered) in branches(playground, sql, given([{"n": 1}, {"n": 2}]))


def test_an_alias_of_an_aggregate_is_worked_out_for_each_group(playground):
    sql = f"select sum(n) as total, if(total > 2, 1, 0) as c from {SOURCE} group by k"
    assert (1, "when", False) in branches(playground, sql, given([{"k": 1, "n": 2}, {"k": 2, "n": 2}]))


def test_having_reads_an_alias_that_hides_a_column(playground):
    sql = f"select sum(n) as n from {SOURCE} having n = 1"
    assert (1, "keeps", False) in branches(playground, sql, given([{"n": 1}, {"n": 2}]))


def test_a_test_of_one_cte_covers_nothing_that_it_does_not_run(playground):
    arm = "{% if var('rate') == 2 %} limit 5 {% endif %}\n"
    sql = (
        f"with idle as (select id from {{{{ ref('inlined') }}}} {arm}),\n"
        f"tested as (select id from {SOURCE} {arm})\nselect * from idle {arm}"
    )
    playground.write({"models/inlined.sql": f"select id from {SOURCE} where id > 0"})
    playground.write({"models/subject.sql": sql})
    test = f"unit_tests:\n- name: part\n  model: subject\n  cte: tested\n{indent(given([{'id': 1}]), '  ')}"
    playground.write({"assay_tests/part.yml": test})
    found = json.loads(playground.run("--coverage", "--format", "json").stdout)["branches"]
    assert [(each["model"], each["line"]) for each in found if each["covered"]] == [("subject", 3)]


@pytest.mark.parametrize(
    "sql",
    [
        "pivot (@) on k in (1) using sum(n)",
        "with p as (pivot (@) on k in (1) using sum(n)) select * from p",
        "select * from (@) pivot (sum(n) for k in (1))",
    ],
)
def test_a_pivot_has_the_branches_of_its_input(playground, sql):
    sql = sql.replace("@", f"select k, n from {SOURCE} where n > 0")
    assert branches(playground, sql, given([{"k": 1, "n": 1}])) == [(1, "keeps", True), (1, "rejects", False)]


@pytest.mark.parametrize("condition", ["{}", '{{{{\n"{}"\n}}}}'], ids=["in the file", "from a long tag"])
def test_a_stopped_clock_doubles_no_branch(playground, condition):
    playground.write({"assay_tests/clock.yml": CLOCK_TESTS})
    sql = f"select n from {SOURCE}\nwhere " + condition.format("current_date > date '2001-01-01'")
    found = branches(playground, sql, given([{"n": 1}]))
    assert [each[1:] for each in found] == [("keeps", True), ("rejects", True)]


def test_an_incremental_run_that_no_test_makes_is_uncovered_with_its_sql(playground):
    test = given([{"id": 1}]) + "\noverrides: {macros: {is_incremental: false}}"
    found = branches(playground, None, test, "growing")
    assert sorted(found) == [
        *(
            (3, "group", False),
            (3, "jinja", False),
            (3, "jinja", True),
            (3, "keeps", False),
            (3, "rejects", False),
        )
    ]


def test_an_ephemeral_parent_is_covered_by_its_childs_test(playground):
    playground.write({"models/inlined.sql": f"select coalesce(id, 0) as id from {SOURCE}"})
    playground.set("select id from {{ ref('inlined') }}", given([{"id": 1}]))
    found = json.loads(playground.run("--coverage", "--format", "json").stdout)["branches"]
    assert [each["covered"] for each in found if each["model"] == "inlined"] == [True, False]
    assert [each["covered"] for each in found if each["model"] == "parent"] == [False]


def test_two_models_with_the_same_sql_are_each_covered(playground):
    sql = f"select coalesce(id, 0) as id from {SOURCE}"
    playground.write({"models/inlined.sql": sql, "models/parent.sql": sql})
    playground.write({"models/subject.sql": "from {{ ref('inlined') }} join {{ ref('parent') }} using (id)"})
    test = f"unit_tests:\n- name: chain\n  model: subject\n{indent(given([{'id': 1}]), '  ')}"
    playground.write({"assay_tests/chain.yml": test})
    found = json.loads(playground.run("--coverage", "--format", "json").stdout)["branches"]
    assert {each["model"] for each in found if each["covered"]} == {"inlined", "parent", "subject"}


def test_words_cobertura_and_the_threshold(playground, tmp_path):
    sql = f"select 1 as v from {SOURCE} as orders\njoin {PEOPLE} as customers on orders.k = customers.k"
    playground.set(sql, given([{"k": 1}], [{"k": 1}]).replace("rows: []", "rows: [{v: 1}]"))
    file = tmp_path / "out" / "coverage.xml"
    outcome = playground.run("-s", "subject", "--fail-under", 50, "--cobertura", file)
    assert outcome.exit_code == 0
    assert "models/subject.sql:2: no test has an order with no matching customer" in outcome.stdout
    assert playground.run("-s", "subject", "--fail-under", 50.1).exit_code == 1
    assert playground.run("-s", "subject", "--fail-under", "nan").exit_code == 1
    top = ElementTree.parse(file).getroot()
    assert (top.get("branches-covered"), top.get("branches-valid"), top.get("branch-rate")) == (
        "1",
        "2",
        "0.5000",
    )
    (line,) = top.findall("packages/package/classes/class[@filename='models/subject.sql']/lines/line")
    assert (line.get("number"), line.get("hits"), line.get("condition-coverage")) == ("2", "1", "50% (1/2)")


def test_the_report_shows_the_source_as_text_with_its_gaps(playground, tmp_path):
    playground.set(f"select '<b>' as v from {SOURCE}\nwhere n < 5", given([{"n": 9}]))
    file = tmp_path / "page.html"
    report = (playground.folder, "report", *playground.options, "--output", file)
    assert cli.run(*report, "--source").exit_code == 0
    assert "<li><code>select &#39;&lt;b&gt;&#39; as v" in file.read_text()
    gap = "<small>no test has a row that <code>n &lt; 5</code> keeps</small>"
    assert f'<li class="warned"><code>where n &lt; 5</code>{gap}</li>' in file.read_text()
    for flags in ([], ["--no-source"]):
        assert cli.run(*report, *flags).exit_code == 0
        assert "n &lt; 5" not in file.read_text()
        assert "<b>Line 2:</b> no test has a row that this filter keeps" in file.read_text()
