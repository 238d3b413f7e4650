"""What holds for every command, so that a user who knows one knows them all."""

import json
import re
import sys
from collections import defaultdict

import click
import pytest
from click.testing import CliRunner
from support import cli, manual
from support.commands import commit_all
from support.projects import load, write_project
from support.terminal import on_terminal

from assay.cli.main import assay

PROJECT_OPTIONS = {"--project-dir", "--profiles-dir", "--profile", "--target", "--vars", "--adapter", "--dbt"}
SAID_ALIKE = {*PROJECT_OPTIONS, "--manifest", "--select", "--exclude", "--where", "--format", "--preset"}
TEST = "given: []\nexpect: {rows: [{id: 1}]}"


def walk(command=assay, name=""):
    yield name, command
    if isinstance(command, click.Group):
        for child in command.list_commands(None):
            yield from walk(command.get_command(None, child), f"{name} {child}".strip())


def options_of(command):
    return {max(each.opts, key=len): each for each in command.params if isinstance(each, click.Option)}


def taking(option):
    return [name for name, command in ALL.items() if option in options_of(command)]


def arguments_for(name):
    required = (each for each in ALL[name].params if each.required)
    words = [word for each in required for word in (each.opts[0], "x")[isinstance(each, click.Argument) :]]
    return words + ["x"] * (name in ("profile", "reconcile", "generate test"))


def project_words(name, playground):
    """diff parses two commits, so it needs a repository and takes no manifest."""
    if name != "diff":
        return playground.options
    load(commit_all(playground.folder))
    return ["HEAD"]


def invoke(*words):
    return CliRunner().invoke(assay, words, prog_name="assay", catch_exceptions=False, terminal_width=80)


def assert_refused(outcome, cause):
    assert (outcome.exit_code, outcome.stdout) == (2, "")
    assert re.match(f"error: .*{re.escape(cause)}", outcome.stderr), outcome.stderr


ALL = dict(walk())


@pytest.mark.parametrize("name", ALL)
def test_help_has_examples_that_parse_and_explains_every_option(name):
    shown = invoke(*name.split(), "-h")
    assert shown.exit_code == 0
    assert not re.search(r"\w\.\.\.$", shown.stdout, re.MULTILINE), "A summary is cut short."
    examples = shown.stdout.partition("Examples:\n")[2].partition("\n\n")[0]
    assert f"assay {name}" in examples
    for line in examples.splitlines():
        manual.check_calls(line)
    assert all(re.fullmatch(r"[A-Z].*\.", each.help) for each in options_of(ALL[name]).values())


def test_every_command_and_option_is_in_the_docs():
    docs = "".join(page.read_text("utf-8") for page in manual.PAGES)
    assert [name for name in ALL if f"assay {name}" not in docs] == []
    assert [each for name in ALL if name for each in options_of(ALL[name]) if each not in docs] == []


def test_an_option_is_spelt_and_described_one_way():
    spellings, meanings = defaultdict(set), defaultdict(set)
    for name, command in ALL.items():
        for long, option in options_of(command).items():
            for spelling in option.opts:
                spellings[spelling].add((*sorted(option.opts), option.is_flag, option.multiple))
            if long in SAID_ALIKE and name not in ("init", "generate test"):  # these choose what to write
                meanings[long].add((option.help, str(option.envvar)))
    assert [name for name, ways in [*spellings.items(), *meanings.items()] if len(ways) > 1] == []
    assert taking("--select") == taking("--exclude")
    for option in PROJECT_OPTIONS - {"--adapter"}:
        assert ALL.keys() - taking(option) == {"", "generate", "init"}


@pytest.mark.parametrize("name", ALL)
def test_a_wrong_call_exits_2_and_points_to_the_help(name):
    outcome = invoke(*name.split(), "--nonsense")
    assert_refused(outcome, "--nonsense")
    assert f"`{f'assay {name}'.strip()} --help`" in outcome.stderr


def test_a_slip_gets_its_remedy():
    assert_refused(invoke("tset"), "Did you mean 'test'?")
    assert_refused(invoke("generate", "source"), "Did you mean 'sources'?")
    assert_refused(invoke("test", "orders"), "put -s before 'orders'")
    assert_refused(invoke("profile", "orders", "--exclude", "email"), "--exclude-column")


@pytest.mark.parametrize("name", taking("--project-dir"))
def test_a_missing_project_exits_2(name, tmp_path):
    assert_refused(cli.run(tmp_path, name, *arguments_for(name)), "There is no dbt_project.yml")


@pytest.mark.parametrize("name", taking("--select"))
def test_selecting_nothing_exits_2(name, playground):
    playground.set(None, TEST)
    outcome = cli.run(playground.folder, name, *project_words(name, playground), "-s", "subjcet")
    assert_refused(outcome, "is selected. 'subjcet' matches nothing. Did you mean 'subject'?")


@pytest.mark.parametrize("name", [name for name in taking("--select") if name != "profile"])  # it connects
def test_a_selector_that_adds_nothing_is_a_warning(name, playground):
    playground.set(None, TEST)
    as_json = ["--format", "json"] * (name in taking("--format") and name != "generate test")
    outcome = cli.run(
        playground.folder, name, *project_words(name, playground), *as_json, "-s", "subject", "praent"
    )
    assert outcome.exit_code != 2
    assert "warning: 'praent' matches nothing. Did you mean 'parent'?\n" in outcome.stderr
    assert not as_json or isinstance(json.loads(outcome.stdout), dict)
    assert "\x1b" not in outcome.output


@pytest.mark.parametrize("call", ["test", "dry-run", "mutate", "lint", "generate yaml --diff", "keys"])
def test_a_terminal_gets_colour_unless_it_asks_for_none(call, playground):
    playground.set("select 1 as id", TEST)
    words = [sys.executable, "-m", "assay", *call.split(), *playground.options]
    for no_colour in ("", "1"):
        with on_terminal(playground.folder, *words, NO_COLOR=no_colour) as terminal:
            terminal.exit_status()
        assert "Traceback" not in terminal.raw
        assert ("\x1b" in terminal.raw) == (not no_colour), terminal.raw


@pytest.mark.parametrize("name", ["dry-run", "generate yaml"])
def test_an_empty_project_is_not_blamed_on_the_selection(name, tmp_path):
    assert "The project has no models." in cli.run(write_project(tmp_path, {}), name).stderr
