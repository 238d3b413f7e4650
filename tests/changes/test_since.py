"""--since. The oracle is the run of the whole project: whatever that fails, --since must run."""

import json

import pytest
from support import cli
from support.commands import commit_all
from support.projects import write_files

TESTS = {"stages", "prices", "rates", "signs", "names"}
MODELS = {"staged", "priced", "rated", "named", "signed"}
BROKEN_CENTS = "{% macro duckdb__cents(x) %}nope{% endmacro %}"
slow = pytest.mark.slow  # dbt has to parse these


def edit(project, path, old, new):
    file = project / path
    if new is None:
        file.unlink()
    elif old is None:
        write_files(project, {path: new})
    else:
        assert old in file.read_text()
        file.write_text(file.read_text().replace(old, new))


def printed(project, command, *words):
    return json.loads(cli.run(project, command, "--format", "json", *words).stdout)


def dry_run(project, *words):
    return {each["model"]: each["status"] for each in printed(project, "dry-run", *words)["results"]}


@pytest.mark.parametrize(
    ("change", "tests", "models"),
    [
        (("models/staged.sql", "amount", "amount as total"), {"stages", "prices"}, {"staged", "priced"}),
        (("macros/cents.sql", "* 100", "* nope"), {"prices"}, {"priced"}),
        (("macros/spare.sql", "1", "2"), set(), set()),
        (("seeds/codes.csv", "code", "kode"), {"names"}, {"named"}),
        (("tests/fixtures/one_event.csv", "1,2", "1,3"), {"stages"}, set()),
        (("tests/fixtures/one_event.csv", None, None), {"stages"}, set()),
        (("assay_tests/named.yml", "code: a", "code: b"), {"names"}, set()),
        (("models/fresh.sql", None, "select nope from {{ ref('named') }}"), set(), {"fresh"}),
        (("assay.yml", None, "time_zone: UTC"), TESTS, MODELS),
        (("packages.yml", None, "packages: []"), TESTS, MODELS),
        (("assay-baseline.json", None, '{"version": 1, "findings": []}'), set(), MODELS),
        pytest.param(("models/named.sql", None, None), {"names"}, set(), marks=slow),
        pytest.param(("macros/duck.sql", None, BROKEN_CENTS), {"prices"}, {"priced"}, marks=slow),
        pytest.param(("dbt_project.yml", "rate: 2", "rate: nope"), {"rates"}, {"rated"}, marks=slow),
        pytest.param(
            ("dbt_project.yml", "vars", "quoting: {schema: false}\nvars"), TESTS, MODELS, marks=slow
        ),
        pytest.param(
            (
                "models/sources.yml",
                "{name: events}",
                "{name: events, columns: [{name: amount, data_type: date}]}",
            ),
            {"stages", "prices"},
            {"staged", "priced"},
            marks=slow,
        ),
    ],
)
def test_it_runs_all_that_a_change_breaks_and_little_else(project, change, tests, models):
    edit(project, *change)
    for run, expected in ((cli.statuses, tests), (dry_run, models)):
        whole, since = run(project), run(project, "--since", "main")
        assert since == {name: whole[name] for name in expected}
        assert {name for name, status in whole.items() if status != "pass"} <= expected


def test_a_function_that_is_no_longer_created_can_break_any_model(project):
    edit(project, "macros/spare.sql", "1", "create function twice(x) as x * 2")
    edit(project, "models/named.sql", "code from", "twice(1) as code from")
    commit_all(project)
    assert dry_run(project)["named"] == "pass"
    edit(project, "macros/spare.sql", "twice", "doubled")
    assert dry_run(project, "--since", "HEAD")["named"] != "pass"


def test_a_committed_change_counts_and_a_selection_narrows_it(project):
    edit(project, "models/staged.sql", "amount", "amount + 0 as amount")
    commit_all(project)
    assert cli.statuses(project, "--since").keys() == {"stages", "prices"}
    assert cli.statuses(project, "--since", "main", "-s", "priced").keys() == {"prices"}


@pytest.mark.parametrize("command", ["test", "dry-run", "lint"])
def test_other_line_ends_and_other_files_are_no_change(project, command):
    write_files(project, {"README.md": "Hello", "seeds/codes.csv": b"code\r\na\r\n"})
    outcome = cli.run(project, command, "--since", "main")
    assert (outcome.exit_code, outcome.stderr) == (0, "Nothing in the project has changed since main.\n")


def test_a_base_that_cannot_be_read_has_everything_checked(project):
    edit(project, "dbt_project.yml", "name:", "nome:")
    commit_all(project)
    edit(project, "dbt_project.yml", "nome:", "name:")
    assert cli.statuses(project, "--since", "HEAD").keys() == TESTS


def test_lint_has_the_findings_that_a_change_causes_in_other_files(project):
    def places(*words):
        found = printed(project, "lint", "--preset=dbt-labs", *words)["findings"]
        return {(each["path"], each["rule"], each["message"]) for each in found}

    before = places()
    edit(project, "models/named.sql", "ref('codes')", "source('raw', 'people')")
    after = places()
    assert any(path != "models/named.sql" for path, *_ in after - before)
    assert places("--since", "main") == (after - before) | {f for f in after if f[0] == "models/named.sql"}


def test_fail_under_counts_only_changed_lines(project):
    def status():
        return cli.run(project, "test", "--since", "main", "--fail-under", "100").exit_code

    edit(project, "models/signed.sql", "id as b", "id + 1 as b")
    assert status() == 0
    write_files(project, {"models/fresh.sql": "select 1 as id"})
    assert status() == 1
    edit(project, "models/fresh.sql", None, None)
    edit(project, "models/signed.sql", "id > 0", "id > 1")
    assert status() == 1


def test_a_line_changes_with_the_macro_that_it_calls_and_not_with_its_file_s_place(project):
    def status():
        return cli.run(project, "test", "--since", "main", "--fail-under", "100").exit_code

    (project / "models/marts").mkdir()
    (project / "models/signed.sql").rename(project / "models/marts/signed.sql")
    edit(project, "macros/cents.sql", "{{ x }} * 100", "\n  {{ x }} * 100")
    assert (status(), printed(project, "mutate", "--since", "main")["mutants"]) == (0, [])
    edit(project, "macros/cents.sql", "{{ x }} * 100", "case when {{ x }} > 9 then 0 else {{ x }} * 100 end")
    assert status() == 1


def test_git_s_index_is_not_rewritten(project):
    """The copy's files have new times, which `git diff` would note there."""
    index = (project / ".git/index").read_bytes()
    edit(project, "models/signed.sql", "id > 0", "id > 1")
    assert {each["line"] for each in printed(project, "mutate", "--since", "main")["mutants"]} == {2}
    assert (project / ".git/index").read_bytes() == index
