import base64
import csv
import io
import json

import pytest
from support import cli
from support.projects import load

from assay.audit.saved_profiles import save_profile
from assay.audit.tables import find_table
from assay.audit.warehouse import Warehouse

MARKUP = '<img src=x onerror="document.title=1"></td></script>'
once = pytest.mark.parametrize("local_warehouse", ["duckdb"], indirect=True)


@pytest.fixture(scope="module")
def page(shop, reporter_for):
    project = load(shop.folder)
    counts = {"column_name": "city", "data_type": "text", "row_count": 10000, "null_count": 1}
    save_profile(project, find_table(project, "customers"), [counts | {"distinct_count": 12}], False)
    answers, ask_each = [], Warehouse.ask_each

    def listen(*arguments):
        answers.extend(ask_each(*arguments))
        return answers

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Warehouse, "ask_each", listen)
        reporter = reporter_for(shop)
        page = reporter.page()
    page.answers = json.dumps([each["rows"] for each in answers if isinstance(each, dict)])
    page.messages = reporter.outcome.output
    return page


def downloaded(item):
    text = base64.b64decode(item.csv.partition(",")[2]).decode("utf-8-sig")
    return list(csv.reader(io.StringIO(text)))


def test_a_failure_is_told_in_plain_words(page):
    item = page.item("not_null_customers_city")
    assert item.status == "failed"
    for words in (
        "3 rows have no city",
        "Deliveries are planned by city.",
        "One row for each person",
        "Owner Customer team",
        "Weekly revenue (dashboard)",
    ):
        assert words in item.text
    assert "Owner Finance team" in page.item("1 value of status is not on the allowed list").text
    assert "Failed orders " in page.item("1 row's customer_id is not in customers").text
    assert (
        "A negative amount needs a refund." in page.item("2 rows fail the check “Refunds are recorded”").text
    )
    assert page.item("not_null_stg_customers_city").status == "warned"
    assert page.item("Cannot run").status == "errored"
    assert "9 problems need attention" in page.text


def test_a_test_that_was_not_selected_is_not_passed(page):
    assert "not part of this run" in page.item("unique_broken_id", "not_run").text
    assert page.statuses("passed") == ["passed"] * 4


def test_stored_rows_are_shown_as_text(page):
    header, *rows = page.item("not_null_customers_city").rows
    assert header == ["id", "email", "city", "Order Note"]
    assert sorted(rows) == [
        ["2", "(hidden)", "no value", MARKUP],
        ["3", "(hidden)", "no value", "=1+1"],
        ["4", "no value", "no value", "007"],
    ]
    assert not {"img", "script"} & set(page.tags)
    assert "javascript:" not in page.html
    assert page.item("customer_id is not in").rows == []
    assert "set store_failures: true on the test." in page.item("customer_id is not in").text
    assert "from when this report was made" in page.item("Refunds are recorded").text


def test_a_formula_is_text_in_the_csv(page):
    assert ["3", "(hidden)", "", "'=1+1"] in downloaded(page.item("not_null_customers_city"))
    assert ["10", "(hidden)", "-2", "(hidden)"] in downloaded(page.item("Refunds are recorded"))


def test_personal_values_never_leave_the_warehouse(page):
    assert page.item("unique_customers_email").rows == [["email", "n_records"], ["(hidden)", "2"]]
    assert page.item("allowed list").rows == [["status", "n_records"], ["lost", "1"]]
    assert page.item("Refunds are recorded").rows[0] == ["order_id", "who", "amount", "hidden column 1"]
    assert "example.com" not in page.answers.lower()
    assert "example.com" not in page.html.lower()  # dbt's message for `cannot_run` quotes an address


def test_the_error_of_a_view_is_not_quoted(page):
    assert "could not be read" in page.item("Cannot be read").text
    assert "cannot be read. Query it yourself" in page.messages
    assert "example.com" not in page.messages


def test_freshness_unit_tests_lint_and_profiles(page):
    assert "The newest data was 3 days old" in page.item("raw.payments").text
    freshness = {name: page.item(name, "freshness").status for name in ("payments", "shipments", "returns")}
    assert freshness == {"payments": "warned", "shipments": "passed", "returns": "not_run"}
    assert page.item("lowers_email", "unit_tests").status == "passed"
    assert page.item("keeps_city", "unit_tests").status == "failed"
    assert "in-a-fixture" not in page.html
    assert page.statuses("lint")
    assert "city text 99.9% 12" in page.text


@once
def test_the_cap_is_stated_and_so_is_a_table_that_changed(reporter):
    def fewer_failed(document):
        next(each for each in document["results"] if "not_null_customers_city" in each["unique_id"])[
            "failures"
        ] = 1
        next(each for each in document["results"] if "accepted" in each["unique_id"])["relation_name"] = (
            "a.b.c"
        )

    reporter.edit_results(fewer_failed)
    page = reporter.page("--rows", 2)
    item = page.item("not_null_customers_city")
    assert len(item.rows) == len(downloaded(item)) == 3
    assert "The first 2 of 3 rows" in item.text
    assert "changed since the check ran: 3 rows now" in item.text
    assert "stored somewhere that this report did not read" in page.item("allowed list").text


@once
def test_tables_of_an_earlier_run_are_not_read(reporter):
    reporter.dbt("test", "-s", "not_null_customers_city")
    item = reporter.page().item("3 rows have no city")
    assert item.rows == []
    assert "set store_failures: true on the test, or run dbt build --store-failures." in item.text
    assert "Reading" not in reporter.outcome.stderr


@once
@pytest.mark.parametrize("command", [["compile"], ["build", "--empty", "-s", "broken"]])
def test_a_command_that_tests_no_data_passes_nothing(reporter, command):
    reporter.dbt(*command)
    (reporter.results / "sources.json").unlink()
    page = reporter.page()
    assert page.statuses("not_run") == ["not_run"] * 13
    assert f"The last dbt command was dbt {' '.join(command[:2])}," in page.text
    assert not reporter.history.exists()


@once
def test_a_failed_build_is_a_problem_and_its_tests_did_not_run(reporter):
    reporter.dbt("build", "-s", "broken")
    page = reporter.page()
    assert page.item("broken could not be built").status == "errored"
    assert "skipped" in page.item("unique_broken_id", "not_run").text
    assert "in-a-message" not in page.html


@once
def test_a_failure_outlives_its_test_and_the_trend_grows_by_run(reporter):
    def another_run(document):
        document["metadata"]["invocation_id"] = "another"
        document["results"].append({"unique_id": "test.demo.gone.123", "status": "fail", "failures": 1})

    reporter.page("--rows", 0)
    reporter.edit_results(another_run)
    page = reporter.page("--rows", 0)
    assert "changed or removed" in page.item("“gone” did not pass").text
    assert "the last 2 runs" in page.text


@once
@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            lambda run: run["args"].update(target="prod"),
            "from the target 'prod', not 'dev'. Pass --target prod",
        ),
        (
            lambda run: run.update(results=[{"unique_id": "test.x.y", "status": "pass"}]),
            "not from the project",
        ),
        (lambda run: run.pop("results"), "run_results.json: The file is damaged"),
        (
            lambda run: run["metadata"].update(dbt_schema_version="x/run-results/v7.json"),
            "reads run-results/v6",
        ),
    ],
)
def test_results_that_do_not_fit_are_refused(reporter, change, message):
    reporter.edit_results(change)
    outcome = reporter.run()
    assert (outcome.exit_code, reporter.file.exists(), reporter.history.exists()) == (2, False, False)
    assert message in outcome.stderr


@once
def test_the_default_targets_results_are_not_taken_for_another(reporter, tmp_path):
    profiles = json.loads((reporter.project.folder / "profiles.yml").read_text())
    profiles["demo"]["outputs"]["prod"] = profiles["demo"]["outputs"]["dev"]
    (tmp_path / "profiles.yml").write_text(json.dumps(profiles))
    manifest = reporter.project.folder / "target" / "manifest.json"
    outcome = reporter.run("--profiles-dir", tmp_path, "--target", "prod", "--manifest", manifest)
    assert "from the target 'dev', not 'prod'" in outcome.stderr


@pytest.mark.parametrize("local_warehouse", ["postgres"], indirect=True)
def test_a_failed_login_gives_one_line_and_still_a_page(reporter, tmp_path):
    profiles = json.loads((reporter.project.folder / "profiles.yml").read_text())
    profiles["demo"]["outputs"]["dev"] |= {"user": "nobody_here", "password": "hunter2-secret"}
    (tmp_path / "profiles.yml").write_text(json.dumps(profiles))
    manifest = reporter.project.folder / "target" / "manifest.json"
    page = reporter.page("--profiles-dir", tmp_path, "--manifest", manifest)
    assert "could not be read for this report" in page.item("not_null_customers_city").text
    (line,) = [line for line in reporter.outcome.stderr.splitlines() if "not in the page" in line]
    assert "nobody_here" in line
    assert "hunter2" not in reporter.outcome.output + page.html
    assert "nobody_here" not in page.html


@once
def test_the_default_places(shop, tmp_path):
    outcome = cli.run(shop.folder, "report", "--output", tmp_path / "new" / "page.html", "--rows", 0)
    assert "9 problems. Of 13 data tests, 4 passed and 1 did not run." in outcome.stdout
    history = shop.folder / "assay_history.db"
    kept = history.read_bytes()
    assert cli.run(shop.folder, "report", "--output", history).exit_code == 2
    assert history.read_bytes() == kept
