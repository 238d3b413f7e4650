"""A model, a fixture and a template can neither read nor write the user's files."""

import pytest
from support import cli

SECRET = "swordfish"
TABLE = "run_query('select 1 as id')"
READS = [
    "select * from '{old}'",
    "select content as id from read_text('{old}')",
    "select * from query('from read_csv(''{old}'')')",
    "select pg_read_file('{old}') as id",
    "select '{{% include \"{old}\" %}}' as id",
    f"select '{{{{{{{{ {TABLE}.from_csv('{{old}}').rows[0][0] }}}}}}}}' as id",
    f"select '{{{{{{{{ ({TABLE} | attr('from_csv'))('{{old}}').rows[0][0] }}}}}}}}' as id",
]
WRITES = [
    f"{TABLE}.to_csv('{{new}}')",
    f"try_or_compiler_error('no', {TABLE}.to_json, '{{new}}')",
    f"modules.itertools.starmap({TABLE}.to_csv, [['{{old}}']]) | list",
    f"try_or_compiler_error('no', {TABLE}.group_by('id').to_csv, '{{new}}')",
    f"{TABLE}.bar_chart(path='{{new}}')",
    "run_query(\"copy (select 1) to '{new}'\")",
    "run_query(\"attach '{new}' as other\")",
    "write('text')",
]


def assert_kept_out(playground, sql, given="[]"):
    playground.write({"private.csv": f"id\n{SECRET}\n"})
    places = {"old": playground.folder / "private.csv", "new": playground.folder / "new"}
    playground.set(sql.format(**places), f"given: {given.format(**places)}\nexpect: {{rows: [{{id: x}}]}}")
    assert playground.results()["it"]["status"] in ("error", "unsupported")
    assert SECRET not in playground.run().output
    assert SECRET not in cli.run(playground.folder, "dry-run", *playground.options, "-s", "subject").output
    assert SECRET in places["old"].read_text() and not places["new"].exists()


@pytest.mark.parametrize("sql", READS)
def test_a_model_cannot_read(any_playground, sql):
    assert_kept_out(any_playground, sql)


@pytest.mark.parametrize("call", WRITES)
def test_a_template_cannot_write(playground, call):
    assert_kept_out(playground, f"{{{{% do {call} %}}}} select 'x' as id")


@pytest.mark.parametrize(
    "rows",
    [
        "format: sql, rows: \"select * from read_csv('{old}')\"",
        "format: sql, rows: \"select 1 as id); copy (select 1) to '{new}'; select (1\"",
        "rows: [{{id: [a]}}, {{id: \"list_value((select id from read_csv('{old}')))\"}}]",
        "fixture: ../../private",
    ],
)
def test_a_fixture_can_neither_read_nor_write(any_playground, rows):
    given = f"[{{{{input: \"source('raw', 'events')\", {rows}}}}}]"
    assert_kept_out(any_playground, "select id[1] as id from {{{{ source('raw', 'events') }}}}", given)


@pytest.mark.parametrize("call", ["enable_logging(storage='stdout')", "enable_profiling()"])
def test_a_model_cannot_switch_on_duckdb_logs(playground, call):
    assert playground.judge(f"from {call}", "given: []\nexpect: {rows: []}")["status"] == "unsupported"
