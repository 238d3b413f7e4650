"""Follows docs/tutorial.md from top to bottom, on real Postgres and dbt."""

import shlex
import shutil
from contextlib import closing

import psycopg2
import pytest
import yaml
from support import manual
from support.commands import ROOT, call, commit_all, git
from support.postgres import running_postgres
from support.projects import write_files
from support.terminal import on_terminal

PAGE = ROOT / "docs" / "tutorial.md"
FILES = manual.named_files(PAGE)
FARES, MARTS = "models/marts/fares.sql", "models/marts/_marts__models.yml"
CTRL_C = "\x03"


class Reader:
    """Types the page's commands, each once and in order."""

    def __init__(self, folder, port):
        self.folder, self.port = folder, port
        self.commands = manual.shell_lines(PAGE)

    def next(self, start):
        assert self.commands[0].startswith(start)
        return shlex.split(self.commands.pop(0))

    def run(self, start, status=0):
        done = call(self.folder, *self.next(start), status=status)
        return done.stdout + done.stderr

    def save(self, *paths):
        write_files(self.folder, {path: FILES[path] for path in paths})

    def read(self, path):
        return (self.folder / path).read_text()

    def edit(self, path, old, new):
        assert old in self.read(path)
        draft = self.folder.with_name("draft")
        draft.write_text(self.read(path).replace(old, new))
        draft.replace(self.folder / path)

    def query(self, sql):
        with closing(psycopg2.connect(host="127.0.0.1", port=self.port, user="postgres")) as connection:
            connection.autocommit = True
            (cursor := connection.cursor()).execute(sql)
            return cursor.description and cursor.fetchall()

    def marts(self):
        sql = "select table_name from information_schema.tables where table_schema = 'dev'"
        return {name for (name,) in self.query(sql) if not name.startswith("stg_")}


@pytest.mark.slow
def test_from_raw_tables_to_a_tidy_warehouse(tmp_path):
    with running_postgres() as port:
        reader = Reader(tmp_path / "bikes", port)
        set_up(reader, tmp_path / "repository")
        write_models(reader)
        write_tests(reader)
        close_the_gaps(reader)
        lint(reader)
        build_and_look(reader)
        rename_and_prune(reader)
    assert reader.commands == []


def set_up(reader, repository):
    shutil.copytree(ROOT / "packages", repository / "packages")
    git(commit_all(repository), "branch", "--move", "--force", "main")
    reader.query(manual.blocks(PAGE, "sql")[0])
    reader.save("dbt_project.yml", "profiles.yml", "packages.yml")
    reader.edit("profiles.yml", "5432", str(reader.port))
    reader.edit("packages.yml", "URL_OF_THIS_REPOSITORY", repository.as_uri())
    reader.run("dbt deps")


def write_models(reader):
    assert f"Next: {reader.commands[1]}" in reader.run("assay generate sources")
    reader.run("assay generate staging")
    assert '"updatedAt" as updated_at' in reader.read("models/staging/fleet/stg_fleet__bike_events.sql")
    reader.save("models/marts/bike_history.sql", FARES)
    assert " passed (" in reader.run("assay dry-run")  # the models, and the data tests that were generated


def write_tests(reader):
    assert "note:" not in reader.run("assay generate test --blank bike_history")
    reader.run("assay generate test --blank fares")
    assert outline(reader.read(MARTS)) == outline(FILES[MARTS])
    reader.save(MARTS)
    with on_terminal(reader.folder, *reader.next("assay test --watch")) as terminal:
        assert manual.blocks(PAGE, "text")[0] in terminal.read_until("Watching")
        reader.edit(FARES, ">=", ">")
        assert "PASS fares test_fares\n\n1 passed" in terminal.read_until("Watching")
        terminal.type(CTRL_C)
        assert terminal.exit_status() == 130


def outline(text):
    tests = yaml.safe_load(text)["unit_tests"]
    return {test["name"]: {each["input"]: set(each["rows"][0]) for each in test["given"]} for test in tests}


def close_the_gaps(reader):
    _, uncovered, missed = manual.blocks(PAGE, "text")
    assert uncovered in reader.run("assay test --coverage")
    assert missed in reader.run("assay mutate", status=1)
    member = "\n          - {ride_id: 3, minutes: 31, is_member: true}"
    reader.edit(MARTS, "45, is_member: false}", "31, is_member: false}" + member)
    reader.edit(MARTS, "fare: 5}", "fare: 5}\n        - {ride_id: 3, fare: 0}")
    assert "Score: 100%" in reader.run("assay mutate")


def lint(reader):
    before = reader.read(MARTS)
    said = reader.run("assay lint --preset dbt-labs --fix", status=1)
    assert "Fixed 2 findings" in said
    assert said.count("error primary-key-untested") == 2
    added = reader.read(MARTS).removeprefix(before)
    assert yaml.safe_load(added) == {"models": [{"name": "bike_history"}, {"name": "fares"}]}
    reader.edit(MARTS, added, manual.blocks(PAGE, "yaml")[-1])
    assert "sql-not-checked" not in reader.run("assay lint --preset dbt-labs")


def build_and_look(reader):
    assert "ERROR=0 SKIP=0" in reader.run("dbt build")
    assert reader.query("select * from dev.fares order by 1") == [(1, 0), (2, 2), (3, 5)]
    history = "select status, valid_from::date::text from dev.bike_history order by version"
    assert reader.query(history) == [("docked", "2024-01-01"), ("repair", "2024-01-03")]
    assert "fares (postgres.dev.fares): 3 rows" in reader.run("assay profile")
    assert ["identical", "3", "3"] in map(str.split, reader.run("assay reconcile").splitlines())
    assert "0 problems. Of 11 data tests, 11 passed" in reader.run("assay report")
    assert "bike_history" in reader.read("quality.html")


def rename_and_prune(reader):
    commit_all(reader.folder)
    (reader.folder / FARES).rename(reader.folder / FARES.replace("fares", "ride_fares"))
    reader.edit(MARTS, ": fares", ": ride_fares")
    reader.run("dbt build")
    prune = reader.next("assay prune")
    for keys, status, old in ((CTRL_C, 130, {"fares"}), ("y\n", 0, set())):
        with on_terminal(reader.folder, *prune) as terminal:
            assert "dev.fares" in terminal.read_until("[y/N]")
            terminal.type(keys)
            assert terminal.exit_status() == status
        assert reader.marts() == {"bike_history", "ride_fares", *old}
