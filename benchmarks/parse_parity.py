"""Replays a project's last commits, and at each compares what assay holds with a fresh `dbt parse`.

Only commits that change a file which dbt parses count. The checkout is not changed. Run `dbt deps` first:
every commit gets the packages that are installed now. --dbt or ASSAY_DBT names the dbt to use.
"""

import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from named_project import project_options, project_parser
from support.parity import disagreements, fresh_parse, held_parse
from support.quick_dbt import serving_dbt

from assay.dbt.layout import PROJECT_FILE, read_package
from assay.dbt.rendering import SettingRenderer
from assay.workspace.git import git
from assay.workspace.revision import Revision


def parsed_paths(workspace):
    package = read_package(workspace, "", SettingRenderer(os.environ, {}))
    folders = [folder for folders in package.folders.values() for folder in folders]
    return [PROJECT_FILE, ".dbtignore", "vars.yml", *folders]


def last_commits(root, count):
    """Oldest first."""
    command = ["rev-list", "--no-merges", "--topo-order", "--reverse", f"--max-count={count}", "HEAD", "--"]
    return git(root, *command, *parsed_paths(Revision(root, "HEAD"))).split()


def fresh_parse_at(commit, options):
    """git writes the files, so that a fault in assay's reading of a commit shows too."""
    with tempfile.TemporaryDirectory(prefix="assay-commit-") as folder:
        wanted = [*parsed_paths(Revision(options.project_dir, commit)), "packages.yml", "dbt_packages"]
        paths = git(options.project_dir, "ls-tree", "--name-only", commit, *wanted).splitlines()
        archive = subprocess.check_output(["git", "archive", commit, *paths], cwd=options.project_dir)
        subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
        if "dbt_packages" not in paths and (installed := options.project_dir / "dbt_packages").is_dir():
            Path(folder, installed.name).symlink_to(installed)
        return fresh_parse(replace(options, project_dir=Path(folder)))


def replay(options, count):
    first, *commits = last_commits(options.project_dir, count + 1)
    held_parse(options, Revision(options.project_dir, first))
    equal = refused = needed_dbt = 0
    for commit in commits:
        held = held_parse(options, Revision(options.project_dir, commit))
        found = disagreements(held, fresh_parse_at(commit, options))
        equal += not found
        refused += not found and held.facts is None
        needed_dbt += held.started_dbt
        verdict = "DIFFERENT" if found else "equal" if held.facts else "refused by both"
        print(f"{commit[:8]} {verdict:15} {held.reason}".rstrip(), *found[:10], sep="\n  ", flush=True)
    print(f"{equal} of {len(commits)} commits are equal, {refused} of them because both sides refuse.")
    print(f"{needed_dbt} needed dbt.")
    return equal == len(commits) > refused


def main():
    parser = project_parser(__doc__)
    parser.add_argument("--commits", type=int, default=30)
    given = parser.parse_args()
    if given.manifest:
        parser.error("--manifest describes only one commit.")
    root = given.project.resolve()
    with serving_dbt() as quick_dbt, tempfile.TemporaryDirectory(prefix="assay-parity-") as caches:
        os.environ["DBT_TARGET_PATH"] = caches
        given.project, given.profiles_dir = root, (given.profiles_dir or root).resolve()
        given.dbt = given.dbt or os.environ.get("ASSAY_DBT", str(quick_dbt))
        return 0 if replay(project_options(given), given.commits) else 1


if __name__ == "__main__":
    sys.exit(main())
