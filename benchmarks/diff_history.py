"""Runs `assay diff` on each of a project's latest commits that change models, against the commit before."""

import argparse
import gc
import os
import re
import statistics
import sys
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import click
from timing import at_least, at_most

from assay.changes.branch import Branch
from assay.cli.output.diff.text import as_text
from assay.cli.output.diff.words import Report
from assay.core.errors import AssayError
from assay.dbt.options import ProjectOptions
from assay.diff.result import Status
from assay.diff.run import Diff
from assay.diff.seeds import edited_seeds
from assay.reparse.load import load_project
from assay.workspace.git import git
from assay.workspace.revision import Revision

MODELS = "models/*.sql"
SECONDS_A_MODEL = 10  # the command's default


class Tip(Revision):
    """It stands for the working tree, whose caches are apart from those of the base."""

    cache_name = "tip"


@dataclass(frozen=True)
class Replayed:
    report: Report
    cpu_seconds: float


def cpu_seconds() -> float:
    return sum(os.times()[:4])


def replay(options: ProjectOptions, root: Path, commit: str) -> Replayed:
    def branch() -> Branch:
        return Branch(load_project(options, workspace=Tip(root, commit)), options, f"{commit}^")

    def announce() -> None:
        print("  (dbt parses)", flush=True)

    if (base := Revision(root, f"{commit}^")).is_file("dbt_project.yml"):
        load_project(options, announce, workspace=base)
    load_project(options, announce, workspace=Tip(root, commit))
    gc.collect()
    started, cpu = time.perf_counter(), cpu_seconds()
    diff = Diff(found := branch(), SECONDS_A_MODEL)
    diffs = diff.compare(lambda key: True, lambda items, *_: items)
    seeds, seconds = list(edited_seeds(diff.versions, found.files)), time.perf_counter() - started
    return Replayed(Report(diffs, found.base, seeds, seconds), cpu_seconds() - cpu)


def summarize(done: list[Replayed], unread: list[int]) -> bool:
    """`unread` has, for each commit that does not parse, the number of model files that it changed."""
    diffs = [diff for each in done for diff in each.report.diffs]
    statuses = Counter(diff.status for diff in diffs)
    print(f"{len(done)} commits, with {len(diffs)} changed models")
    for status, count in statuses.most_common():
        print(f"  {count:5} {status.value}")
    causes = (diff.problems[0].message for diff in diffs if diff.status is Status.UNSUPPORTED)
    print("Why unsupported")
    for cause, count in Counter(re.sub(r"\B'.*?'", "_", each)[:100] for each in causes).most_common():
        print(f"  {count:5} {cause.splitlines()[0]}")
    print(f"{len(unread)} more commits do not parse. Their {sum(unread)} models count as having no answer.")
    if not diffs:
        return False
    print(f"  CPU seconds a commit, median: {statistics.median(each.cpu_seconds for each in done):.2f}")
    share = (len(diffs) - statuses[Status.UNSUPPORTED]) / (len(diffs) + sum(unread))
    seconds = statistics.median(each.report.seconds for each in done)
    return at_least("share with an answer", share, 0.9) & at_most("seconds a commit, median", seconds, 10)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path, help="a dbt project in a git clone, with packages installed")
    parser.add_argument("--commits", type=int, default=100)
    parser.add_argument("--until", default="HEAD", help="the last commit to replay")
    parser.add_argument("--profiles-dir", type=Path)
    parser.add_argument("--dbt", help="the dbt program")
    parser.add_argument("--save", type=Path, help="a folder, for each commit's report")
    given = parser.parse_args()
    gc.set_threshold(500_000, 10, 100)  # as the command does
    root, options = given.project.resolve(), ProjectOptions(profiles_dir=given.profiles_dir, dbt=given.dbt)
    latest = ("--first-parent", "--min-parents=1", f"-{given.commits}", "--reverse", given.until)
    done, unread = [], []
    try:
        for line in git(root, "log", *latest, "--format=%h %as %s", "--", MODELS).splitlines():
            print(line, flush=True)
            commit = line.split()[0]
            try:
                done.append(last := replay(options, root, commit))
            except AssayError as error:
                changed = git(root, "diff", "--name-only", f"{commit}^", commit, "--", MODELS)
                unread.append(len(changed.splitlines()))
                print(f"  does not parse: {' '.join(str(error).split())[:300]}", flush=True)
                continue
            times = f"{last.report.seconds:.1f} s, {last.cpu_seconds:.1f} CPU s"
            print(f"  {last.report.counts} ({times})", flush=True)
            if given.save:
                given.save.mkdir(parents=True, exist_ok=True)
                text = f"{line}\n\n{click.unstyle(as_text(last.report))}\n"
                (given.save / f"{commit}.txt").write_text(text, encoding="utf-8")
    except KeyboardInterrupt:
        print("Stopped early.")
    return 0 if summarize(done, unread) else 1


if __name__ == "__main__":
    sys.exit(main())
