import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time

import pytest
import yaml
from support import cli
from support.servers import ROOT

sys.path.append(str(ROOT / "benchmarks"))

from join_model import random_model, random_rows

SOURCE = "{{ source('raw', 'events') }}"
ENDLESS = """with recursive r as (select 0 as n union all select n + 9 from r
where n <> 9)
select max(n) as n from r"""
TEST = """
    given: [{input: "source('raw', 'events')", rows: [{n: 1}, {n: 9}]}]
    expect: {rows: [{n: 9}]}
"""


def mutate(playground, *arguments):
    outcome = cli.run(playground.folder, "mutate", *playground.options, "--format", "json", *arguments)
    found = json.loads(outcome.stdout)["mutants"]
    assert outcome.exit_code == any(each["status"] in ("missed", "uncovered") for each in found), (
        outcome.output
    )
    return found


def statuses(playground, *arguments):
    return {each["after"]: each["status"] for each in mutate(playground, "-s", "subject", *arguments)}


def test_each_status(playground):
    playground.set(
        f"select n, date '2024-01-01' - date '2023-01-01' as\n d, "
        f"coalesce(n,\n-1) as m from {SOURCE}\nwhere n > 5",
        TEST,
    )
    assert statuses(playground) == {
        "select n, date '2024-01-01' + date '2023-01-01' as": "unviable",
        f"null) as m from {SOURCE}": "uncovered",
        f"-2) as m from {SOURCE}": "uncovered",
        "where true": "caught",
        "where not n > 5": "caught",
        "where n >= 5": "missed",
        "where n > 6": "missed",
    }


def test_a_change_that_no_row_reaches_may_still_not_bind(playground):
    dates = "date '2024-01-01' - date '2023-01-01'"
    playground.set(f"select coalesce(n,\n{dates}\n) as n from {SOURCE} where n = 9", TEST)
    assert statuses(playground)[dates.replace(" - ", " + ")] == "unviable"


def test_an_arm_that_a_filter_reads_by_its_alias_is_reached(playground):
    playground.set(f"select n, case when n = 1\nthen 1\nelse 2 end as c from {SOURCE} where c = 2", TEST)
    assert statuses(playground)["then 2"] == "caught"


def test_an_arm_that_group_by_repeats_cannot_change_alone(playground):
    choice = "case when n = 0\nthen 1\nelse 2 end"
    playground.set(f"select max(n) as n, {choice} as c from {SOURCE} group by {choice}", TEST)
    assert {each["status"] for each in mutate(playground) if each["after"] == "then 2"} == {"unviable"}


def test_a_mutant_that_never_ends_is_stopped(playground):
    playground.write({"assay.yml": "limits: {seconds: 0.5}"})
    playground.set(ENDLESS, "given: []\nexpect: {rows: [{n: 9}]}")
    assert statuses(playground)["where true)"] == "timeout"


def test_a_loop_gives_one_mutant_and_a_macro_none(playground):
    loop = "select n\n{% for v in [1, 2] %}, min(n + {{ v }}) as c{{ v }}{% endfor %}\n"
    playground.set(loop + f"from {SOURCE} where {{{{ 'n > 5' }}}} group by n", TEST)
    assert [after for after in statuses(playground) if "{% for" in after or ">=" in after] == [
        "{% for v in [1, 2] %}, max(n + {{ v }}) as c{{ v }}{% endfor %}",
        "{% for v in [1, 2] %}, min(n - {{ v }}) as c{{ v }}{% endfor %}",
    ]


def test_a_loops_mutant_stays_if_any_copy_could_show_it(playground):
    arms = (
        "when n <= 5 then 0\n{% for v in [5, 7] %}when n > {{ v }} and n < {{ v + 1 }} then 1 {% endfor %}\n"
    )
    playground.set(f"select n, case {arms} end as c from {SOURCE} where n = 9", TEST)
    assert any("when n >= {{ v }}" in after for after in statuses(playground))


def test_it_says_what_it_did_not_try(playground):
    playground.set(f"select n from {SOURCE}", TEST.replace("{n: 1}, ", ""))
    playground.write({"models/parent.sql": f"select n from {SOURCE}\nwhere n is null"})
    playground.write({"models/contracted.sql": "select {{ exceptions.raise_compiler_error('no') }}"})
    outcome = cli.run(playground.folder, "mutate", *playground.options, "--format", "github")
    assert outcome.exit_code == 1
    assert "parent.sql,line=2,title=Uncovered parent-" in outcome.stdout
    assert "No test reaches mutants in" in outcome.stdout
    assert "contracted, so that SQL has no mutants" in outcome.stderr


def test_an_accepted_survivor_stays_so_when_its_line_moves(playground):
    playground.set(sql := f"select n from {SOURCE}\nwhere n > 5", TEST)
    accepted = {
        each["id"]: "5 and 6 never occur" for each in mutate(playground) if each["status"] == "missed"
    }
    playground.write({"assay.yml": yaml.safe_dump({"mutate": {"accepted": accepted}})})
    playground.set("-- moved\n" + sql, TEST)
    assert sorted(statuses(playground).values()) == ["accepted", "accepted", "caught", "caught"]
    playground.set(sql.replace("5", "4"), TEST)
    outcome = cli.run(playground.folder, "mutate", *playground.options)
    assert (outcome.exit_code, outcome.stderr.count("survives. Remove it from the accepted mutants.")) == (
        1,
        2,
    )
    playground.write({"assay.yml": "mutate:\n  accepted:\n    subject-abc123:\n"})
    assert "assay.yml:3: Say why" in cli.run(playground.folder, "mutate", *playground.options).stderr


def test_nothing_is_mutated_while_a_test_fails(playground):
    playground.set(f"select n from {SOURCE} where n > 0", TEST)
    outcome = cli.run(playground.folder, "mutate", *playground.options)
    assert (outcome.exit_code, "FAIL" in outcome.stdout, "Nothing was mutated" in outcome.stderr) == (
        1,
        True,
        True,
    )


def test_a_parent_that_runs_unmocked_is_mutated_too(playground):
    playground.write({"models/inlined.sql": f"select n from {SOURCE} where n > 5"})
    playground.set("select n from {{ ref('inlined') }}", TEST)
    found = {each["after"].rpartition("where ")[2]: each["status"] for each in mutate(playground)}
    assert (found["true"], found["n >= 5"]) == ("caught", "missed")


def test_since_takes_only_changed_lines(playground):
    playground.set(f"select n from {SOURCE}\nwhere n > 5\nand n < 20", TEST)
    for words in ("init -q", "add .", "-c user.name=test -c user.email=test@example.com commit -qm first"):
        subprocess.run(["git", *words.split()], cwd=playground.folder, check=True)
    assert mutate(playground, "--since", "HEAD") == []
    playground.set(f"select n from {SOURCE}\nwhere n > 5\nand n < 30", TEST)
    assert {(each["model"], each["line"]) for each in mutate(playground, "--since", "HEAD")} == {
        ("subject", 3)
    }
    outcome = cli.run(playground.folder, "mutate", *playground.options, "--since", "nowhere")
    assert (outcome.exit_code, "git cannot compare" in outcome.stderr) == (2, True)


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 6))])
def test_applying_a_reported_change_gives_the_reported_verdict(any_playground, seed):
    rng = random.Random(seed)
    inputs = {"source('raw', 'events')": random_rows(6, rng), "source('raw', 'people')": random_rows(3, rng)}
    model = random_model("subject", list(inputs), rng)
    given = [{"input": name, "rows": rows} for name, rows in inputs.items()]
    expected = model.evaluate(inputs[model.facts], inputs[model.related])
    test = f"given: {json.dumps(given)}\nexpect: {json.dumps({'rows': expected})}"
    any_playground.set(model.sql(), test)
    found = mutate(any_playground, "-s", "subject")
    assert {"caught", "missed"} <= {each["status"] for each in found}
    for each in found:
        lines = model.sql().split("\n")
        assert each["before"] in lines[each["line"] - 1]
        lines[each["line"] - 1] = lines[each["line"] - 1].replace(each["before"], each["after"])
        status = any_playground.judge("\n".join(lines), test)["status"]
        assert (status == "pass") == (each["status"] in ("missed", "uncovered")), each


def test_an_interrupt_leaves_nothing_behind(playground):
    playground.set(ENDLESS, "given: []\nexpect: {rows: [{n: 9}]}")

    def files():
        return {
            f: f.read_bytes() for f in playground.folder.rglob("*") if f.is_file() and "target" not in f.parts
        }

    before, command = files(), [sys.executable, "-m", "assay", "mutate", *playground.options]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    process = subprocess.Popen(command, cwd=playground.folder, start_new_session=True, **pipes)
    while not (playground.folder / "target" / "assay" / "schemas").exists():
        assert process.poll() is None
        time.sleep(0.05)
    os.killpg(process.pid, signal.SIGINT)
    assert (process.communicate(timeout=60)[0].strip(), process.returncode) == (b"", 130)
    assert files() == before


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    ignored = shutil.ignore_patterns("target", "logs", "*.duckdb*")
    return shutil.copytree(
        ROOT / "examples" / "shop", tmp_path_factory.mktemp("example") / "shop", ignore=ignored
    )


def gaps(shop, *selection):
    branches = json.loads(cli.run(shop, "test", "--coverage", "--format", "json", *selection).stdout)[
        "branches"
    ]
    mutants = json.loads(cli.run(shop, "mutate", "--format", "json", *selection).stdout)["mutants"]
    return sum(not each["covered"] for each in branches), sum(
        each["status"] in ("missed", "uncovered") for each in mutants
    )


def test_the_example_has_no_gap(shop):
    assert gaps(shop) == (0, 0)


@pytest.mark.slow
def test_each_of_the_examples_tests_is_missed_when_it_goes(shop, tmp_path):
    shop = shutil.copytree(shop, tmp_path / "shop")
    (shop / "assay_tests/daily_revenue.yml").unlink()  # its runs reach all that two tests of one run do
    found = {}
    for file in shop.glob("models/**/*unit_tests.yml"):
        text = file.read_text()
        tests = yaml.safe_load(text)["unit_tests"]
        for test in tests:
            file.write_text(yaml.safe_dump({"unit_tests": [each for each in tests if each is not test]}))
            found[test["name"]] = gaps(shop, "-s", test["model"], "stg_store__orders", "orders")
        file.write_text(text)
    # These two try the same rule, once with its vars overridden, so either stands in for the other.
    twins = ["shipping_is_free_from_fifty_dollars", "shipping_follows_the_project_vars"]
    assert {name for name, counts in found.items() if not all(counts)} == set(twins)
