"""Runs programs as a user's shell would."""

import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]


def call(folder, *command, env=None, status=0):
    """Its output is decoded as UTF-8, with the line endings that it had."""
    done = subprocess.run([*map(str, command)], cwd=folder, env=env, capture_output=True, timeout=600)
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode(errors="replace")
    assert done.returncode == status, done.stdout + done.stderr
    return done


def git(folder, *arguments):
    settings = (
        "user.name=test",
        "user.email=test@example.com",
        "commit.gpgsign=false",
        "core.autocrlf=false",
    )
    return call(folder, "git", *(word for each in settings for word in ("-c", each)), *arguments).stdout


def commit_all(folder):
    git(folder, "init", "--quiet")
    git(folder, "add", ".")
    git(folder, "commit", "--quiet", "--message", "All")
    return folder


def copy_shop(folder):
    """The example, as a fresh clone has it."""
    litter = shutil.ignore_patterns("target", "logs", "*.duckdb*", "*.db")
    return shutil.copytree(ROOT / "examples" / "shop", folder, ignore=litter)
