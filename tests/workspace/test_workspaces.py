"""A revision and an overlay read as the same files would on disk."""

import multiprocessing
import os
import random
import subprocess

import pytest
from support.projects import write_files, write_project

from assay.core.errors import AssayError
from assay.dbt.options import ProjectOptions
from assay.reparse.load import load_project
from assay.unit.result import Status
from assay.unit.runner import Runner
from assay.unit.suite import list_tests
from assay.workspace.disk import Disk
from assay.workspace.overlay import Overlay
from assay.workspace.revision import Revision

needs_links = pytest.mark.skipif(os.name == "nt", reason="Windows has no fork, and links need a privilege")


def git(folder, *arguments):
    settings = ["user.name=a", "user.email=a@example.com", "commit.gpgsign=false", "core.autocrlf=false"]
    options = [part for each in settings for part in ("-c", each)]
    return subprocess.run(["git", *options, *arguments], cwd=folder, check=True, capture_output=True).stdout


def commit(folder, files=None):
    write_files(folder, files or {})
    git(folder, "init", "-q")
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "a")
    return folder


def contents(workspace, folder="."):
    paths = (path for path in workspace.walk(folder) if not path.startswith(".git/"))
    return [(path, workspace.read_bytes(path)) for path in paths]


@pytest.mark.parametrize("seed", range(5))
def test_each_workspace_gives_what_the_disk_would(tmp_path, seed):
    chance = random.Random(seed)
    paths = [f"{a}{b}{c}.sql" for a in ("", "m/", "é x/") for b in ("", "n/") for c in ("a", "b c")]
    old, new = ({path: str(chance.randrange(3)) for path in chance.sample(paths, 6)} for _ in "ab")
    root = write_files(tmp_path / "repo" / "in", old)
    commit(root.parent)
    before = contents(Disk(root))
    overlay = Overlay(Revision(root, "HEAD"), dict.fromkeys(old) | new)
    for path in old:
        (root / path).unlink()
    write_files(root, new)

    assert contents(Revision(root, "HEAD")) == before
    assert contents(overlay) == contents(Disk(root))
    assert {path for path in paths if overlay.is_file(path)} == set(new)


def test_a_revision_takes_from_the_disk_only_what_no_commit_would_hold(tmp_path):
    root = commit(tmp_path / "repo", {".gitignore": "target/\n", "models/a.sql": "a"})
    commit(root, {"models/later.sql": "b"})
    local = {
        "profiles.yml": "p",
        "target/catalog.json": "c",
        "vendor/p/dbt_project.yml": "n",
        "vendor/p/m.sql": "m",
    }
    write_files(root, local | {"models/untracked.sql": "u", "../outside.sql": "o"})
    revision = Revision(root, "HEAD~1")

    assert set(dict(contents(revision))) == {".gitignore", "models/a.sql", *local}
    assert revision.read_text("../outside.sql") == "o"
    with pytest.raises(AssayError, match="'HEAD~1' has no such file"):
        revision.read_text("models/later.sql")


@needs_links
def test_links_lead_to_the_files_of_the_revision_and_the_overlay(tmp_path):
    root = write_files(tmp_path / "app", {".gitignore": "dbt_packages/", "../shared/m.sql": "old"})
    (root / "linked.sql").symlink_to("../shared/m.sql")
    (root / "circle").symlink_to("circle")
    commit(tmp_path)
    (root / "dbt_packages").mkdir()
    (root / "dbt_packages" / "shared").symlink_to(tmp_path / "shared")
    write_files(tmp_path, {"shared/m.sql": "new"})
    revision, overlay = Revision(root, "HEAD"), Overlay(Disk(root), {"../shared/m.sql": "unsaved"})

    for path in ("linked.sql", "dbt_packages/shared/m.sql"):
        assert (revision.read_text(path), overlay.read_text(path)) == ("old", "unsaved")
    assert list(revision.walk("dbt_packages")) == []
    assert not revision.exists("circle")


def test_a_submodule_is_read_at_the_commit_that_the_revision_names(tmp_path):
    inner = commit(tmp_path / "inner", {"m.sql": "old"})
    commit(tmp_path)
    commit(inner, {"m.sql": "new", "added.sql": "new"})
    assert contents(Revision(tmp_path, "HEAD"), "inner") == [("inner/m.sql", b"old")]


@needs_links
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forked_workers_each_get_their_own_files(tmp_path):
    files = {f"{number}.sql": str(number) * 5000 for number in range(60)}
    revision = Revision(commit(tmp_path, files), "HEAD")
    revision.read_text("0.sql")

    def read_all():
        assert {path: revision.read_text(path) for path in files} == files

    worker = multiprocessing.get_context("fork").Process(target=read_all, daemon=True)
    worker.start()
    read_all()
    worker.join(30)
    assert worker.exitcode == 0


def test_what_git_cannot_give_is_named(tmp_path):
    commit(tmp_path, {"seed.csv": "version https://git-lfs.github.com/spec/v1\n"})
    for ref in ("nowhere", "--all"):
        with pytest.raises(AssayError, match=f"git cannot read '{ref}': there is no such commit"):
            Revision(tmp_path, ref)
    with pytest.raises(AssayError, match="Git LFS"):
        Revision(tmp_path, "HEAD").read_text("seed.csv")


def test_a_project_gives_the_verdicts_of_its_workspace_and_leaves_the_disk_alone(tmp_path):
    test = "unit_tests: [{name: is_one, model: m, given: [], expect: {rows: [{n: 1}]}}]"
    root = write_project(tmp_path / "app", {"models/m.sql": "select 1 as n", "models/m.yml": test})
    commit(tmp_path, {".gitignore": "target/"})
    write_files(root, {"models/m.sql": "select 2 as n"})
    status, parses = git(root, "status", "--porcelain"), []

    def verdicts(workspace):
        project = load_project(ProjectOptions(), lambda: parses.append(workspace), workspace=workspace)
        return [result.status for result in Runner(project).run_all(list_tests(project))]

    disk = Disk(root)
    assert verdicts(disk) == [Status.FAIL]
    cached = {file: file.read_bytes() for file in (root / "target" / "assay").iterdir() if file.is_file()}
    assert verdicts(Revision(root, "HEAD")) == [Status.PASS]
    assert verdicts(Overlay(disk, {"models/m.yml": test.replace("n: 1", "n: 2")})) == [Status.PASS]
    assert parses == [disk], "An edit of plain SQL or of a test needs no parse."

    unsaved = Overlay(disk, {"models/m.sql": "select * from {{ ref('new') }}", "models/new.sql": "select 1"})
    assert "model.demo.new" in load_project(ProjectOptions(), workspace=unsaved).nodes
    assert {file: file.read_bytes() for file in cached} == cached
    assert len(list((root / "target" / "assay").glob("parse-*"))) == 1
    assert git(root, "status", "--porcelain") == status
    assert disk.read_text("models/m.sql") == "select 2 as n"
