import json
import random

import pytest
import yaml
from support import cli
from support.projects import write_project

HEAD = "unit_tests:\n  - name: it\n    model: subject\n    given: []\n"
TWO = "select 1 as id, 'a' as v union all select 2, 'b'"
NONE = "select 1 as id, 'a' as v where false"
FIXTURE = "    expect: {format: csv, fixture: out}\n"
OTHER = HEAD.replace("unit_tests:\n", "").replace("it\n", "other\n")

REWRITES = {
    "a cell": (
        TWO,
        "rows:\n- {id: 2, v: 'x'}  # two\n- {id: 1, v: a}",
        "rows:\n- {id: 2, v: 'b'}  # two\n- {id: 1, v: a}",
    ),
    "a block row": (
        TWO,
        "rows:\n  - id: 1  # one\n    v: a",
        "rows:\n  - id: 1  # one\n    v: a\n  - id: 2\n    v: b",
    ),
    "a key left out": (TWO, "rows:\n- id: 1\n- {id: 2, v: b}", "rows:\n- id: 1\n  v: a\n- {id: 2, v: b}"),
    "an empty value": (
        TWO,
        "rows:\n- id: 1\n  v:\n- {id: 2, v: b}",
        "rows:\n- id: 1\n  v: a\n- {id: 2, v: b}",
    ),
    "a row goes": (
        TWO,
        "rows:\n- {id: 1}\n# note\n- {id: 3}\n- {id: 2}",
        "rows:\n- {id: 1}\n# note\n- {id: 2}",
    ),
    "all go": (NONE, "rows:  # why\n- {id: 1}", "rows: []  # why"),
    "the first come": (TWO, "rows: []  # why", "rows:  # why\n  - {id: 1, v: a}\n  - {id: 2, v: b}"),
    "flow grows": (TWO, "rows: [{ id: 1 }]", "rows: [{ id: 1 }, { id: 2 }]"),
    "flow shrinks": (TWO, "rows: [{id: 7}, {id: 1}, {id: 2}, {id: 8}]", "rows: [{id: 1}, {id: 2}]"),
    "a misfit": (TWO, "rows: [{id: FILL_IN, v: a}, {id: 2, v: b}]", "rows: [{id: 1, v: a}, {id: 2, v: b}]"),
    "a text block": ("select 'a' as v", "rows:\n- v: |\n    x", "rows:\n- v: a"),
    "inline csv": (
        TWO,
        "format: csv\nrows: |\n  id , v\n  1  , x",
        "format: csv\nrows: |\n  id , v\n  1  , a\n  2  , b",
    ),
    "only a header": (TWO, "format: csv\nrows: |\n  v", "format: csv\nrows: |\n  v\n  a\n  b"),
}


def file_of(expect):
    return HEAD + "    expect:\n" + "".join(f"      {line}\n" for line in expect.split("\n"))


def update(playground, sql, files, *more):
    playground.write({"models/subject.sql": sql} | {path: text.encode() for path, text in files.items()})
    outcome = playground.run("--update", *more)
    return outcome, {path: (playground.folder / path).read_bytes().decode() for path in files}


@pytest.mark.parametrize(("sql", "before", "after"), REWRITES.values(), ids=REWRITES)
def test_only_what_differs_changes(playground, sql, before, after):
    outcome, files = update(playground, sql, {"models/tests.yml": file_of(before)})
    assert files["models/tests.yml"] == file_of(after), outcome.stderr
    assert outcome.exit_code == 0
    assert "+++ b/models/tests.yml" in outcome.stdout


def test_a_fixture_keeps_its_mark_delimiter_and_line_endings(playground):
    files = {
        "models/tests.yml": HEAD + FIXTURE,
        "tests/fixtures/out.csv": '\ufeffv;id\r\n"x";1\r\nq;8\r\nr;9',
    }
    outcome, files = update(playground, "select 1 as id, 'a;' as v", files, "--format", "json")
    assert files["tests/fixtures/out.csv"] == '\ufeffv;id\r\n"a;";1'
    assert [each["updated"] for each in json.loads(outcome.stdout)["updates"]] == [True]


def test_an_order_and_a_value(playground):
    text = (
        file_of("ordered: true\nrows:\n- {id: 2}\n- {id: 4}")
        + "  - {name: v, sql: select 3 as value, expect: {value: 2}}\n"
    )
    _, files = update(playground, "select unnest([1, 2, 3, 4]) as id order by 1", {"assay_tests/t.yml": text})
    rows = "- {id: 1}\n      - {id: 2}\n      - {id: 3}"
    assert files["assay_tests/t.yml"] == text.replace("- {id: 2}", rows).replace("value: 2", "value: 3")


def test_tests_that_agree_share_one_rewrite(playground):
    files = {"models/tests.yml": HEAD + FIXTURE + OTHER + FIXTURE, "tests/fixtures/out.csv": "id\n1\n"}
    outcome, files = update(playground, TWO, files)
    assert (outcome.exit_code, files["tests/fixtures/out.csv"]) == (0, "id\n1\n2\n")


SHARED = (
    file_of("rows: &rows [{id: 1}]") + OTHER + "    overrides: {vars: {rate: 1}}\n    expect: {rows: *rows}\n"
)
AS_INPUT = file_of("rows: *rows").replace("[]", "[{input: \"ref('parent')\", rows: &rows [{id: 1}]}]")
LEFT = {
    "would not pass": ("select {{ var('rate') }} as id", SHARED),
    "its own input": ("select least(id + 1, 2) as id from {{ ref('parent') }}", AS_INPUT),
    "written as SQL": (TWO, file_of("format: sql\nrows: select 1 as id")),
    "cell that needs to change": (TWO, file_of("rows: [{id: 1}, {id: '{{ 3 }}'}]")),
    "the clock": ("select epoch_ms(now()) // 10000000000 as y", file_of("rows: [{y: 1}]")),
    "empty text": ("select '' as v", file_of("format: csv\nrows: |\n  v\n  a")),
    "nothing was updated": ("select nothing", file_of("rows: [{id: 1}]")),
    "not pass with the model's rows": (f"select id from ({TWO}) limit 1", file_of("rows: [{id: 7}]")),
}


@pytest.mark.parametrize("why", LEFT)
def test_what_is_left_alone(playground, why):
    sql, text = LEFT[why]
    outcome, files = update(playground, sql, {"models/tests.yml": text}, "-s", "it")
    assert (outcome.exit_code, files["models/tests.yml"]) == (1, text)
    assert why in outcome.stderr


def test_random_rows_in_any_style_come_to_pass(playground):
    rng, tests = random.Random(1), []

    def rows():
        return [
            {"a": rng.randrange(3), "b": rng.choice(["x", "1", "y, z", None])}
            for _ in range(rng.randrange(5))
        ]

    for number in range(40):
        given = [
            {"input": "source('raw', 'typed')", "rows": [{"id": r["a"], "code": r["b"]} for r in rows()]}
        ]
        test = {"name": f"t{number}", "model": "subject", "given": given, "expect": {"rows": rows()}}
        tests.append(yaml.dump([test], default_flow_style=rng.choice([None, False]), sort_keys=False))
        if number % 2:
            tests[-1] = f"- {json.dumps(test, indent=rng.choice([None, 2]))}".replace("\n", "\n  ") + "\n"
    sql = "select id as a, code as b from {{ source('raw', 'typed') }}"
    outcome, _ = update(playground, sql, {"models/tests.yml": "unit_tests:\n" + "".join(tests)})
    assert outcome.exit_code == 0, outcome.stderr


def test_an_output_seed_keeps_what_is_not_compared(tmp_path):
    files = {
        "models/payments.sql": "select 1 as id",
        "models/orders.sql": "select id, id * 2 as twice from {{ ref('payments') }}",
        "seeds/TEST_INPUT_payments.csv": "id\n7\n8\n",
        "seeds/TEST_OUTPUT_orders.csv": "id,note,twice\n7,lucky,7\n",
        "seeds/seeds.yml": "seeds: [{name: TEST_OUTPUT_orders, config: {meta: {exclude_columns: [note]}}}]",
    }
    project = write_project(tmp_path, files)
    assert cli.run(project, "test", "--update").exit_code == 0
    assert (project / "seeds/TEST_OUTPUT_orders.csv").read_text() == "id,note,twice\n7,lucky,14\n8,,16\n"
