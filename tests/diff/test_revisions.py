"""`assay diff` where the two commits differ in more than their models."""

import pytest
from support import cli
from support.branches import branch_of, diff, git

pytestmark = pytest.mark.slow

SOURCES = "sources: [{name: %s, tables: [{name: events, columns: [{name: n, data_type: int}]}]}]"
EVENTS = "{{ source('raw', 'events') }}"
SNAPSHOT = """
    {%% snapshot history %%}
    {{ config(unique_key='n', strategy='check', check_cols='all', target_schema='s') }}
    select n, n + %d as m from {{ source('raw', 'events') }}
    {%% endsnapshot %%}
    """


def statuses(models):
    return {name: each["status"] for name, each in models.items()}


def package(folder, name, factor):
    return {
        f"{folder}/dbt_project.yml": f"name: {name}\n",
        f"{folder}/macros/times.sql": f"{{% macro times(x) %}}{{{{ x }}}} * {factor}{{% endmacro %}}",
    }


def test_a_local_package_is_read_at_the_base_and_another_version_is_not_called_the_same(tmp_path):
    listing = "packages: [{local: ../near}, {package: someone/far, version: %s}%s]"
    before = {
        ".gitignore": "target/\nlogs/\ndbt_packages/\n",
        "packages.yml": listing % ("1.0.0", ", {package: someone/gone, version: 1.0.0}"),
        "models/sources.yml": SOURCES % "raw",
        "models/uses_near.sql": f"select {{{{ near.times('n') }}}} as m from {EVENTS}",
        "models/uses_far.sql": f"select {{{{ far.times('n') }}}} as m from {EVENTS}",
        "models/uses_none.sql": f"select n from {EVENTS}",
        **package("../near", "near", 2),
        **package("dbt_packages/far", "far", 2),
    }
    project = branch_of(
        tmp_path, before, {"packages.yml": listing % ("2.0.0", ""), **package("../near", "near", 3)}
    )
    (project / "dbt_packages/near").symlink_to(tmp_path / "near")
    assert statuses(diff(project)[1]) == {"uses_near": "changed", "uses_far": "unsupported"}


def test_a_new_package_and_its_dispatch_rule_reach_only_the_models_that_call_its_macros(tmp_path):
    lists_tables = "{% do run_query('select * from information_schema.tables') %} select 1 as n"
    before = {
        ".gitignore": "target/\nlogs/\ndbt_packages/\n",
        "dbt_project.yml": "name: demo\nprofile: demo\n",
        "models/sources.yml": SOURCES % "raw",
        "models/joins_text.sql": f"""select {{{{ dbt.concat(['n', "'x'"]) }}}} as m from {EVENTS}""",
        "models/lists_tables.sql": lists_tables,
        "dbt_packages/far/dbt_project.yml": "name: far\n",
        "dbt_packages/far/macros/concat.sql": "{% macro default__concat(fields) %}'same'{% endmacro %}",
    }
    after = {
        "packages.yml": "packages: [{package: someone/far, version: 1.0.0}]",
        "dbt_project.yml": before["dbt_project.yml"]
        + "dispatch: [{macro_namespace: dbt, search_order: [far, dbt]}]\n",
    }
    assert statuses(diff(branch_of(tmp_path, before, after))[1]) == {"joins_text": "changed"}


def test_snapshots_python_models_mended_models_and_moved_sources(tmp_path):
    python = "def model(dbt, session):\n    return session.sql('select %d')\n"
    before = {
        "models/sources.yml": SOURCES % "raw",
        "models/other.yml": SOURCES % "old",
        "snapshots/history.sql": SNAPSHOT % 1,
        "models/in_python.py": python % 1,
        "models/moved.sql": "select n from {{ source('old', 'events') }}",
        "models/one.sql": "select 1 as a",
        "models/mended.sql": "select b from {{ ref('one') }}",
        "models/relabelled.sql": f"select n as a from {EVENTS}",
    }
    after = {
        "models/other.yml": SOURCES % "new",
        "snapshots/history.sql": SNAPSHOT % 2,
        "models/in_python.py": python % 2,
        "models/moved.sql": "select n from {{ source('new', 'events') }}",
        "models/mended.sql": "select a from {{ ref('one') }}",
        "models/relabelled.sql": f"select n as b from {EVENTS}",
    }
    project = branch_of(tmp_path, before, after)
    _, models = diff(project, "--save", "--write-baseline")
    assert statuses(models) == {
        "history": "changed",
        "in_python": "unsupported",
        "moved": "no_difference_found",
        "mended": "changed",
        "relabelled": "changed",
    }
    assert "in place of" in models["moved"]["notes"][0]
    assert diff(project)[0] == 0


def test_a_base_that_does_not_parse_is_named_and_one_with_no_project_has_only_added_models(tmp_path):
    project = branch_of(
        tmp_path, {"models/a.sql": "select * from {{ ref('b') }}"}, {"models/b.sql": "select 1 x"}
    )
    outcome = cli.run(project, "diff")
    assert outcome.exit_code == 2
    assert "The project at main cannot be read" in outcome.stderr
    git(project, "rm", "-rq", "--cached", ".")
    git(project, "commit", "-qm", "no project")
    code, models = diff(project, "HEAD")
    assert (code, statuses(models)) == (0, {"a": "added", "b": "added"})


def test_an_example_is_saved_when_the_new_sql_reads_a_column_with_a_similar_name(tmp_path):
    sql = "select id, coalesce(%s, 0) + 1 as m from {{ source('raw', 'events') }}"
    sources = {"models/sources.yml": "sources: [{name: raw, tables: [{name: events}]}]"}
    before = {**sources, "models/a.sql": sql % "net_amount"}
    project = branch_of(tmp_path, before, {"models/a.sql": sql % "net_amounts"})
    assert [diff(project, *options)[0] for options in ((), ("--save",), ())] == [1, 0, 0]
