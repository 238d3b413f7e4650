"""One bad test is stopped and reported, and the next still runs."""

import signal
import sys
import threading
import time

import pytest

ENDLESS = "with recursive r(n) as (select 1 union all select 1 from r) select count(*) as id from r"


def judge_beside_a_good_test(playground, sql, settings=""):
    tests = "".join(
        f"  - {{name: {model}, model: {model}, given: [], expect: {{rows: [{{id: 1}}]}}}}\n"
        for model in ("subject", "contracted")
    )
    playground.write(
        {"models/subject.sql": sql, "models/t.yml": "unit_tests:\n" + tests, "assay.yml": settings}
    )
    results = playground.results()
    assert results["contracted"]["status"] == "pass"
    return results["subject"]


def test_a_query_that_never_ends(any_playground):
    result = judge_beside_a_good_test(any_playground, ENDLESS, "limits: {seconds: 0.3}")
    assert (result["status"], "0.3 seconds" in result["message"]) == ("error", True)


@pytest.mark.parametrize("any_playground", ["postgres"], indirect=True)
def test_a_regular_expression_that_never_ends(any_playground):
    sql = "select repeat('a', 60) ~ '^(a+)+b' as id"
    assert "0.3 seconds" in judge_beside_a_good_test(any_playground, sql, "limits: {seconds: 0.3}")["message"]


@pytest.mark.parametrize(
    "sql",
    [
        "select len(list(md5(range::text))) as id from range(1000000000)",
        "select length(repeat('x', 1000000000)) as id",
        "select repeat('x', 100000) as id from range(10000)",
    ],
)
def test_a_query_that_eats_memory(playground, sql):
    result = judge_beside_a_good_test(playground, sql, "limits: {memory_mb: 64}")
    assert (result["status"], "64 MB" in result["message"]) == ("error", True)


def test_a_query_with_endless_rows(playground):
    result = judge_beside_a_good_test(
        playground, "select 1 as id from range(1e15::bigint)", "limits: {rows: 5000}"
    )
    assert (result["status"], "5,000 rows" in result["message"]) == ("error", True)


def test_sql_cannot_read_a_file(playground):
    playground.write({"private.csv": "id\n1\n"})
    result = judge_beside_a_good_test(
        playground, f"select id from read_csv('{playground.folder}/private.csv')"
    )
    assert result["status"] == "unsupported"


@pytest.mark.parametrize(
    "sql", ["copy (select 1) to '{file}'", "select 1); copy (select 1) to '{file}'; select (1"]
)
def test_sql_cannot_write_a_file(any_playground, sql):
    file = any_playground.folder / "written.csv"
    assert judge_beside_a_good_test(any_playground, sql.format(file=file))["status"] != "pass"
    assert not file.exists()


def test_ctrl_c_during_a_query_ends_the_run(playground):
    playground.set(ENDLESS, "given: []\nexpect: {rows: []}")
    is_running = threading.Event()

    def interrupt_the_query():
        frame = None
        while not (
            frame and frame.f_code.co_name == "_result" and frame.f_code.co_filename.endswith("engine.py")
        ):
            time.sleep(0.2)
            frame = sys._current_frames()[threading.main_thread().ident]
        is_running.set()
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt_the_query, daemon=True).start()
    outcome = playground.run()
    signal.signal(signal.SIGINT, handler)
    assert (outcome.exit_code, is_running.is_set()) == (130, True)
