"""action.yml: its script runs as it would on a runner, in a clone with GitHub's variables."""

import os
import platform
import re
import sys

import pytest
import yaml
from support import manual
from support.commands import ROOT, call, commit_all, git
from support.projects import write_files

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
SCRIPTS = {step["name"]: step for step in ACTION["runs"]["steps"] if "run" in step}
PAGE = ROOT / "docs" / "ci.md"


def run_action(project, *, status, base_ref="main", depth=(), **given):
    """Gives the log and the job's summary."""
    top = project.parent
    git(top, "clone", *depth, project.as_uri(), "checkout")
    git(top / "checkout", "checkout", "--detach")
    (top / "checkout" / "target").symlink_to(project / "target")  # the restored cache
    write_files(top, {"assay/bin/assay": f'#!/bin/sh\nexec "{sys.executable}" -m assay "$@"\n'})
    (top / "assay/bin/assay").chmod(0o755)
    inputs = {name: each["default"] for name, each in ACTION["inputs"].items()} | {"base": ""} | given
    step = SCRIPTS["Run assay"]
    env = {
        key: inputs[re.fullmatch(r"\$\{\{ inputs\.(\S+) }}", value)[1]] for key, value in step["env"].items()
    }
    env |= {
        "GITHUB_ACTION_PATH": str(ROOT),
        "RUNNER_TEMP": str(top),
        "GITHUB_BASE_REF": base_ref,
        "CI": "true",
    }
    env |= {"GITHUB_WORKSPACE": str(top / "checkout"), "GITHUB_STEP_SUMMARY": str(top / "summary.md")}
    (top / "summary.md").touch()
    done = call(
        top / "checkout", "bash", "-eo", "pipefail", "-c", step["run"], env=os.environ | env, status=status
    )
    return done.stdout, (top / "summary.md").read_text()


@pytest.mark.slow
def test_every_check_runs_after_one_fails(project):
    write_files(
        project, {"models/staged.sql": "select id, amount + 1 as amount from {{ source('raw', 'events') }}"}
    )
    log, summary = run_action(commit_all(project), status=1)
    verdicts = dict(re.findall(r"(?m)^## assay (\S+): (passed|failed)$", summary))
    assert verdicts == {"lint": "passed", "dry-run": "passed", "test": "failed", "diff": "passed"}
    assert "\n::error file=models/staged.yml,line=" in log
    assert "\n    models/staged.yml:" in summary
    assert "| staged | changed |" in summary.partition("## assay diff")[2]
    assert "models/rated" not in log


@pytest.mark.slow
def test_outside_a_pull_request_the_whole_project_is_checked(project):
    _, summary = run_action(project, status=0, base_ref="", checks="test, diff")
    assert "5 passed" in summary
    assert "## assay diff: not run" in summary


@pytest.mark.slow
def test_a_shallow_clone_fails_with_the_remedy(project):
    _, summary = run_action(project, status=2, depth=["--depth=1"], checks="test")
    assert "fetch-depth: 0" in summary


@pytest.mark.slow
def test_an_input_stays_one_argument(project):
    _, summary = run_action(project, status=2, checks="lint", base="a b; $(echo c) *")
    assert "cannot compare with 'a b; $(echo c) *'" in summary


@pytest.mark.parametrize("checks", ["", "lint tests"])
def test_a_wrong_list_of_checks_is_no_pass(project, checks):
    log, _ = run_action(project, status=2, checks=checks)
    assert log.startswith("::error title=assay::The input 'checks'")


def test_inputs_reach_scripts_only_as_variables_and_each_is_documented():
    assert not any("${{" in step["run"] for step in SCRIPTS.values())
    used = set(re.findall(r"inputs\.([\w-]+)", str(ACTION["runs"])))
    assert used == ACTION["inputs"].keys() <= set(re.findall(r"`([\w-]+)`", PAGE.read_text()))


@pytest.mark.slow
def test_the_action_and_the_documented_jobs_fit_their_schemas(tmp_path):
    github, gitlab, _ = manual.blocks(PAGE, "yaml")
    write_files(tmp_path, {"workflow.yml": github, "gitlab.yml": gitlab})
    check = (ROOT / ".venv-scaffold" / "bin" / "check-jsonschema", "--builtin-schema")
    call(tmp_path, *check, "vendor.github-actions", ROOT / "action.yml")
    call(tmp_path, *check, "vendor.github-workflows", "workflow.yml")
    call(tmp_path, *check, "vendor.gitlab-ci", "gitlab.yml")
    call(tmp_path, "shellcheck", ROOT / "action" / "check.sh")
    assert yaml.safe_load(github)["jobs"]["assay"]["steps"][-1]["with"].keys() <= ACTION["inputs"].keys()


@pytest.mark.slow
def test_actionlint_accepts_the_documented_job_with_this_action(tmp_path):
    """actionlint reads a composite action's inputs, but not its steps. So these are also given as a job's."""
    job = manual.blocks(PAGE, "yaml")[0].replace("OWNER/REPOSITORY@COMMIT", "./")
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    jobs = {"assay": {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}}
    steps = yaml.safe_dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": jobs})
    workflows = {".github/workflows/job.yml": job, ".github/workflows/steps.yml": steps}
    write_files(tmp_path, {"action.yml": (ROOT / "action.yml").read_text(), **workflows})
    git(tmp_path, "init")
    tools = ROOT / ".venv-actionlint"
    emulator = ("qemu-x86_64", "-L", tools / "x86_64-conda-linux-gnu" / "sysroot")
    actionlint = (*(() if platform.machine() == "x86_64" else emulator), tools / "bin" / "actionlint")
    call(tmp_path, *actionlint)
    write_files(tmp_path, {".github/workflows/job.yml": job.replace("adapter:", "adaptor:")})
    assert 'input "adaptor" is not defined' in call(tmp_path, *actionlint, status=1).stdout
