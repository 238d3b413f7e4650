"""A project in a git repository, with a main branch and uncommitted work on top."""

import json
import subprocess

from support import cli
from support.projects import write_files, write_project


def git(folder, *arguments):
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false")
    command = ["git", *identity, *arguments]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def branch_of(top, before, after, folder="warehouse"):
    """`after` has None for a file that is deleted."""
    project = write_project(top / folder, {".gitignore": "target/\nlogs/\n.user.yml\n", **before})
    git(top, "init", "-q", "-b", "main")
    git(top, "add", "-A")
    git(top, "commit", "-q", "-m", "base")
    git(top, "checkout", "-q", "-b", "work")
    write_files(project, {path: text for path, text in after.items() if text is not None})
    for path in (path for path, text in after.items() if text is None):
        (project / path).unlink()
    return project


def diff(project, *arguments):
    """The exit status, and the models by name."""
    outcome = cli.run(project, "diff", "--format", "json", *arguments)
    assert outcome.exit_code in (0, 1), outcome.output
    return outcome.exit_code, {each["model"]: each for each in json.loads(outcome.stdout)["models"]}
