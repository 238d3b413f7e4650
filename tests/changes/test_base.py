"""The commit that a branch is compared with."""

import subprocess

import pytest
from support.commands import git

from assay.changes.base import Base, find_base
from assay.core.errors import AssayError


def commit(folder, message):
    git(folder, "commit", "--allow-empty", "-m", message)
    return git(folder, "rev-parse", "HEAD").strip()


def forked(tmp_path, main="main"):
    """A repository in which `work` and the main branch have each gone on from the commit that is given."""
    folder = tmp_path / "origin"
    folder.mkdir()
    git(folder, "init", "-b", main)
    shared = commit(folder, "shared")
    git(folder, "switch", "-c", "work")
    commit(folder, "work")
    git(folder, "switch", main)
    commit(folder, "later")
    return folder, shared


@pytest.mark.parametrize("main", ["main", "master"])
def test_the_default_is_the_commit_shared_with_the_main_branch(tmp_path, main):
    folder, shared = forked(tmp_path, main)
    git(folder, "switch", "work")
    assert find_base(folder) == Base(main, shared)


def test_a_detached_clone_finds_the_branches_of_its_remote(tmp_path):
    folder, shared = forked(tmp_path, "trunk")
    git(tmp_path, "clone", folder, "clone")
    git(tmp_path / "clone", "checkout", "--detach", "origin/work")
    git(tmp_path / "clone", "branch", "-D", "trunk")
    assert (
        find_base(tmp_path / "clone")
        == find_base(tmp_path / "clone", "trunk")
        == Base("origin/trunk", shared)
    )


def test_a_shallow_clone_is_told_a_command_that_mends_it(tmp_path):
    folder, shared = forked(tmp_path)
    git(tmp_path, "clone", "--depth=1", "--branch=work", folder.as_uri(), "clone")
    with pytest.raises(AssayError, match="shallow") as raised:
        find_base(tmp_path / "clone")
    command = raised.value.message.partition("history: ")[2].splitlines()[0]
    subprocess.run(["sh", "-c", command], cwd=tmp_path / "clone", check=True, capture_output=True)
    assert find_base(tmp_path / "clone").commit == shared


def test_each_other_failure_has_its_remedy(tmp_path):
    with pytest.raises(AssayError, match="Run this in a git clone"):
        find_base(tmp_path)
    folder, _ = forked(tmp_path, "trunk")
    with pytest.raises(AssayError, match="name the branch"):
        find_base(folder)
    with pytest.raises(AssayError, match=r"Did you mean 'trunk'.*git fetch origin trnk:"):
        find_base(folder, "trnk")
    with pytest.raises(AssayError, match="no such branch"):
        find_base(folder, "--all")
    git(folder, "switch", "--orphan", "alone")
    commit(folder, "alone")
    with pytest.raises(AssayError, match="shares no commit"):
        find_base(folder, "trunk")
