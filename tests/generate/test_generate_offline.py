import random
import shutil
import subprocess

import jinja2
import pytest
import yaml
from support import cli
from support.projects import write_files, write_project
from support.servers import ROOT

from assay.templating import as_jinja_text

MINE = """\
models:
  - name: totals  # ours
    description: "{{ doc('totals') }}"
    columns:
      - name: ID
        data_type: int8
  - name: people
    latest_version: 2
    versions: [{v: 1}, {v: 2}]
  - name: nothing
    columns: &shared
      - name: id
  - name: twin
    columns: *shared
"""
FILES = {
    "models/sources.yml": """
        sources:
          - name: raw
            schema: main
            tables:
              - name: orders
                columns:
                  - {name: id, data_type: bigint}
                  - {name: amount, data_type: integer}
                  - {name: note, data_type: varchar}
                  - {name: unread, data_type: date}
              - name: vague
        """,
    "models/mine.yml": MINE,
    "models/docs.md": "{% docs totals %}Totals.{% enddocs %}",
    "models/totals.sql": """
        with o as (select * from {{ source('raw', 'orders') }})
        select id, amount * 2 as doubled from o where note is distinct from 'void'
        """,
    "models/nothing.sql": "select id from {{ source('raw', 'orders') }} where amount > 0",
    "models/twin.sql": "select 1 as id, 2 as more",
    "models/unsure.sql": "select a, b + b as twice, cast(c as date) as day from {{ source('raw', 'vague') }}",
    "models/starred.sql": "select * from {{ source('raw', 'vague') }}",
    "models/inlined.sql": "{{ config(materialized='ephemeral') }}select * from {{ source('raw', 'orders') }}",
    "models/on_inlined.sql": "select upper(note) as loud from {{ ref('inlined') }}",
    "models/people_v1.sql": "select id, note as name from {{ source('raw', 'orders') }}",
    "models/people_v2.sql": "select id, amount as age from {{ source('raw', 'orders') }}",
    "models/pinned.sql": "select count(*) as n from {{ ref('people', v=1) }}",
    "models/growing.sql": """
        {{ config(materialized='incremental') }}
        select id, note from {{ source('raw', 'orders') }}
        {% if is_incremental() %} where amount > (select max(id) from {{ this }}) {% endif %}
        """,
    "seeds/orders.csv": "id,amount,note,unread\n1,2,a,2024-01-01\n",
}


@pytest.fixture(scope="module")
def parsed(tmp_path_factory):
    folder = write_project(tmp_path_factory.mktemp("parsed"), FILES)
    assert cli.run(folder, "generate yaml", "--diff").exit_code == 0
    return folder


@pytest.fixture
def folder(parsed, tmp_path):
    return shutil.copytree(parsed, tmp_path / "project")


def generate(folder, *arguments):
    outcome = cli.run(folder, f"generate {arguments[0]}", *arguments[1:])
    assert outcome.exit_code == 0, outcome.output
    return outcome.output


def listed(folder, section):
    documents = (yaml.safe_load(file.read_text()) for file in (folder / "models").rglob("*.yml"))
    return {entry["name"]: entry for document in documents for entry in document.get(section, ())}


def dbt(folder, *arguments):
    return subprocess.run(["dbt", *arguments], cwd=folder, capture_output=True, text=True, check=False)


def test_a_new_test_says_that_it_is_not_filled_in(folder):
    generate(folder, "test", "--blank", "totals")
    assert "replace each FILL_IN" in cli.run(folder, "test").stdout


def test_a_log_macro_that_dbt_could_not_test_on_postgres_gets_a_note(tmp_path):
    shutil.copytree(ROOT / "packages" / "assay", tmp_path / "dbt_packages" / "assay")
    files = {
        "models/events.sql": "select 1 as id, cast('2024-01-01' as date) as day",
        "models/latest.sql": "{{ assay.log_to_latest(ref('events'), 'id', 'day') }}",
    }
    said = generate(write_project(tmp_path, files, "postgres"), "test", "--blank", "latest", "--diff")
    assert "note: models/latest.sql: Give the macro `columns=" in said


def test_yaml_adds_only_what_is_missing_and_certain(folder):
    said = generate(folder, "yaml")
    models = listed(folder, "models")
    columns = {
        name: {column["name"]: column.get("data_type") for column in model.get("columns", ())}
        for name, model in models.items()
    }
    assert columns["totals"] == {"ID": "int8", "doubled": "INTEGER"}
    assert columns["unsure"] == {"a": None, "twice": None, "day": "DATE"}
    assert columns["people"] == {"id": "BIGINT"}
    assert columns["nothing"] == columns["twin"] == {"id": None}
    assert "'twin' is left as it is" in said
    assert "Not every column of starred" in said
    text = (folder / "models/mine.yml").read_text()
    assert text.count("description") == 1
    lines = iter(text.splitlines())
    assert all(line in lines for line in MINE.splitlines())
    assert "Nothing to add" in generate(folder, "yaml")


def test_a_new_test_fails_until_it_is_filled_in(folder):
    for model in ("totals", "nothing", "twin", "on_inlined", "people.v1", "people", "pinned", "growing"):
        generate(folder, "test", "--blank", model)
        assert "Nothing to add" in generate(folder, "test", "--blank", model)
    tests = listed(folder, "unit_tests")
    assert tests["test_totals"]["given"][0]["rows"] == [{"id": None, "amount": None, "note": None}]
    assert tests["test_growing"]["given"][0]["rows"] == [{"id": None, "note": None}]
    assert tests["test_growing_incremental"]["given"][1] == {"input": "this", "rows": [{"id": None}]}
    assert list(cli.statuses(folder).values()) == ["fail"] * 9

    values = {"id": 1, "amount": 2, "note": "a"}
    expected = {"id": 1, "doubled": 4, "more": 2, "loud": "A", "name": "a", "age": 2, "n": 1, "note": "a"}
    for test in tests.values():
        for given in test["given"]:
            rows = given["rows"]
            is_sql = isinstance(rows, str)
            given["rows"] = rows.replace("null", "'a'") if is_sql else [{key: values[key] for key in rows[0]}]
        test["expect"]["rows"] = [{key: expected[key] for key in test["expect"]["rows"][0]}]
    filled = {"models/mine.yml": MINE, "models/tests.yml": yaml.safe_dump({"unit_tests": [*tests.values()]})}
    write_files(folder, filled)
    assert list(cli.statuses(folder).values()) == ["pass"] * 9
    assert dbt(folder, "seed").returncode == dbt(folder, "run", "-s", "people", "growing").returncode == 0
    assert "PASS=9 " in (done := dbt(folder, "test")).stdout, done.stdout


def test_a_seed_pair_fails_until_it_is_filled_in(folder):
    shutil.copytree(ROOT / "packages/assay", folder / "dbt_packages/assay")
    generate(folder, "test", "--blank", "totals", "--format", "seeds")
    assert (folder / "seeds/TEST_INPUT_ORDERS.csv").read_text() == "id,amount,note\nnull,null,null\n"
    assert "Nothing to add" in generate(folder, "test", "--blank", "totals", "--format", "seeds")
    assert cli.statuses(folder) == {"TEST_OUTPUT_TOTALS": "fail"}
    rows = {"INPUT_ORDERS": "id,amount,note\n1,2,a\n", "OUTPUT_TOTALS": "id,doubled\n1,4\n"}
    write_files(folder, {f"seeds/TEST_{name}.csv": text for name, text in rows.items()})
    assert cli.statuses(folder) == {"TEST_OUTPUT_TOTALS": "pass"}
    rules = ("--rule", "test-seed-yaml-missing", "--rule", "test-seed-assertions-missing")
    assert (linted := cli.run(folder, "lint", "--preset", "layered", *rules)).exit_code == 0, linted.output


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["test", "total"], "Did you mean 'totals'?"),
        (["test", "orders"], "is a seed"),
        (["test", "starred", "--blank"], "Nothing names the columns"),
        (["test", "people.v1", "--format", "seeds"], "only the latest version"),
        (["staging", "rwa"], "Did you mean 'raw'?"),
        (["yaml", "total"], "Did you mean 'totals'?"),
    ],
)
def test_a_wrong_call_is_explained(parsed, arguments, said):
    outcome = cli.run(parsed, f"generate {arguments[0]}", *arguments[1:])
    assert (outcome.exit_code, said in outcome.output) == (2, True), outcome.output


def test_any_text_renders_to_itself():
    chance, environment = random.Random(5), jinja2.Environment()
    for _ in range(300):
        text = "}}" + "".join(chance.choices("{{}}%#- \n\r'\\a", k=chance.randrange(12)))
        assert environment.from_string(as_jinja_text(text)).render() == text
