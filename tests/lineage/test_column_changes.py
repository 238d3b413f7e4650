import pytest

from assay.dbt.options import ProjectOptions
from assay.execution.context import RunContext
from assay.lineage.changes import column_changes
from assay.lineage.graph import ColumnGraph
from assay.reparse.load import load_project

PAYMENTS = "{{ ref('payments') }}"


@pytest.fixture(scope="module")
def project(folder):
    return load_project(ProjectOptions(project_dir=folder, manifest=folder / "target/manifest.json"))


def changes(project, model, sql, **others):
    texts = {f"models/{name}.sql": text for name, text in {model: sql, **others}.items()}
    old, new = (ColumnGraph(RunContext(each, "run")) for each in (project, project.with_texts(texts)))
    node = project.nodes[f"model.demo.{model}"]
    return column_changes(old, node, new, node)


def test_each_kind_of_change(project):
    found = changes(
        project, "staged", f"select id::text as id, cents * 3 as amount, status, 1 as one from {PAYMENTS}"
    )
    assert {each.name: each.change.value for each in found.columns} == {
        "id": "retyped",
        "amount": "computed_differently",
        "one": "added",
        "note": "removed",
    }
    assert found.rows is None


def test_a_filter_is_one_change_of_rows(project):
    found = changes(project, "staged", project.read("models/staged.sql") + " where id > 1")
    assert (found.columns, found.rows.parts, found.rows.reach.rows) == ([], ["filter"], ["starred", "totals"])


def test_a_removed_column_reaches_only_what_still_names_it(project):
    without = f"select id, status, note from {PAYMENTS}"
    (removed,) = changes(project, "staged", without).columns
    assert (removed.reach.columns, removed.reach.exposures) == (["totals.total"], ["board"])
    mended = "select id, count(*) as total from {{ ref('starred') }} group by 1"
    (removed,) = changes(project, "staged", without, totals=mended).columns
    assert (removed.reach.columns, removed.reach.data_tests) == ([], ["not_null_staged_amount"])


def test_a_column_that_leaves_a_star_over_an_undeclared_source(project):
    (removed,) = changes(
        project, "opened", "select * exclude (seen) from {{ source('raw', 'events') }}"
    ).columns
    assert (removed.name, removed.change.value) == ("seen", "removed")
    assert removed.reach.columns == ["growing.seen"]


def test_a_change_to_the_incremental_run_alone(project):
    found = changes(project, "growing", project.read("models/growing.sql").replace(">", ">="))
    assert (found.columns, found.rows.parts) == ([], ["filter"])


def test_sql_that_cannot_be_read_is_not_compared(project):
    assert changes(project, "staged", "select from from (").unread
