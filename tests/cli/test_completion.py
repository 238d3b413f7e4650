import re
import shlex

import pytest
from click.testing import CliRunner
from support.commands import ROOT
from support.projects import write_project
from support.terminal import on_terminal

from assay.cli.main import assay

FILES = {
    "dbt_project.yml": "name: demo\nmodel-paths: [sql]\n",
    "sql/marts/fares.sql": "with rides as (select 1), kept AS(select 2) select 1",
    "sql/tests.yml": "unit_tests: [{name: is_fair, model: fares}, {name: other, model: faults}]",
    "sql/marts/faults.py": "",
    "sql/fa$(true).sql": "select 1",
    "sql/broken.yml": "sources: [",
    "sql/sources.yml": "sources: [{name: fleet, tables: [{name: rides}, {name: docks}]}]",
    "seeds/fees.csv": "id\n",
    "macros/format.sql": "",
}
MODELS = ["fares", "faults"]
SET_UP = dict(
    re.findall(r"^\| (bash|zsh|fish).* \| `(.*)` \|$", (ROOT / "docs/tutorial.md").read_text(), re.M)
)
SHELLS = {
    "bash": ("bash --norc", ""),
    "zsh": ("zsh --no-rcs", "autoload compinit; compinit -D -u; "),
    "fish": ("fish --no-config --private", ""),
}


def complete(line):
    variables = {"COMP_WORDS": line, "COMP_CWORD": str(line.count(" ")), "_ASSAY_COMPLETE": "bash_complete"}
    outcome = CliRunner().invoke(assay, prog_name="assay", env=variables, catch_exceptions=False)
    return [each.removeprefix("plain,") for each in outcome.stdout.split()]


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("pr", ["profile", "prune"]),
        ("generate s", ["sources", "staging"]),
        ("test --co", ["--coverage", "--cobertura"]),
        ("show fa", MODELS),
        ("show fares --cte ", ["kept", "rides"]),
        ("show fares --test ", ["is_fair"]),
        ("test -s ", [*MODELS, "fees"]),
        ("test -s fees fa", MODELS),
        ("test -s fees --wa", ["--watch"]),
        ("mutate --exclude +far", ["+fares"]),
        ("dry-run -s sql/", ["file,sql/"]),
        ("lint --explain model-pre", ["model-prefix"]),
        ("generate test f", MODELS),
        ("generate staging f", ["fleet"]),
        ("generate staging fleet.r", ["fleet.rides"]),
        ("profile f", [*MODELS, "fees", "fleet.docks", "fleet.rides"]),
        ("keys fe", ["fees"]),
        ("reconcile fares fleet.d", ["fleet.docks"]),
        ("profile --project-dir nowhere f", []),
        ("nonsense -s f", []),
    ],
)
def test_names_come_from_the_files_and_dbt_never_starts(typed, offered, tmp_path, monkeypatch):
    monkeypatch.chdir(write_project(tmp_path, FILES) / "sql")
    monkeypatch.setenv("ASSAY_DBT", "no-such-dbt")
    assert complete(f"assay {typed}") == offered
    assert not (tmp_path / "target").exists()


@pytest.mark.slow
@pytest.mark.parametrize("shell", SHELLS)
def test_the_documented_line_makes_tab_work(shell, tmp_path):
    command, first = SHELLS[shell]
    folder = write_project(tmp_path / "project", FILES)
    with on_terminal(folder, *shlex.split(command), HOME=str(tmp_path)) as terminal:
        terminal.type(first + SET_UP[shell].replace("\\|", "|") + "; expr 1000 + 1\n")
        terminal.read_until("1001")
        terminal.type("assay dry-\t--verb\t-s far\t--format js\t")
        # Ctrl-A goes to the start. With `echo` there, the shell prints the line that it completed.
        terminal.type("| tr a-z A-Z\x01echo \n")
        terminal.read_until("ASSAY DRY-RUN --VERBOSE -S FARES --FORMAT JSON")
