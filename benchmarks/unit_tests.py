"""Compares `assay test` with `dbt test` on DuckDB. Both must be on PATH.

Exits 1 if a target is missed, and 2 if a side gave a wrong verdict.
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from statistics import median

from edits import STRUCTURAL, USUAL, Edit, Editor, Saved
from generated_project import LAYERS, TARGETS, TESTS_PER_MODEL, GeneratedProject, generate
from runners import assay_test, build_parents, dbt_test, first_run, model_run, whole_run
from timing import InvalidRun, Sample, Side, alternate, at_least, at_most, time_command
from watching import watching


@dataclass
class Bench:
    """Each side has its own copy of the project, made and warmed when first used, outside any timing."""

    folder: Path
    models: int
    adapter: str
    repeats: int
    sizes: list[int]

    @cached_property
    def for_dbt(self) -> GeneratedProject:
        project = generate(self.folder / "dbt", self.models, "duckdb")
        build_parents(project)
        return project

    @cached_property
    def for_assay(self) -> GeneratedProject:
        return self.warmed_for_assay("assay", self.models)

    def warmed_for_assay(self, name: str, models: int) -> GeneratedProject:
        project = generate(self.folder / name, models, self.adapter)
        whole_run(assay_test, project)
        return project

    def faster_by(self, target: float, *, assay: Side, dbt: Side) -> bool:
        theirs, ours = alternate({"dbt": dbt, "assay": assay}, self.repeats)
        return at_least("times faster", theirs.seconds / ours.seconds, target)


def whole(bench: Bench) -> bool:
    """Every test, parse cached"""
    assay = partial(whole_run, assay_test, bench.for_assay)
    return bench.faster_by(20, assay=assay, dbt=partial(whole_run, dbt_test, bench.for_dbt))


def edits(bench: Bench) -> bool:
    """Save an edit, then run that model's tests"""
    met = [edits_at(size, bench) for size in bench.sizes]
    return all(met)


def edits_at(size: int, bench: Bench) -> bool:
    theirs = Editor(generate(bench.folder / f"dbt-{size}", size, "duckdb"))
    ours = Editor(generate(bench.folder / f"assay-{size}", size, bench.adapter))
    build_parents(theirs.project, f"+{theirs.project.middle_model.stem}")
    samples = [model_run(assay_test, ours.project, ours.plain_sql(breaks=False))]
    dbt: dict[Edit, float] = {}

    def row(edit: Edit, run: Callable[[Callable[[], Saved]], Sample], target: float, repeats: int) -> bool:
        """The slower counts, of the edit that breaks the tests and the one that mends them."""
        rounds = [[run(partial(edit, ours, breaks)) for breaks in (True, False)] for _ in range(repeats)]
        samples.extend(sample for pair in rounds for sample in pair)
        seconds = max(median(sample.seconds for sample in side) for side in zip(*rounds, strict=True))
        label = f"{edit.__doc__:<28} dbt {dbt[edit]:5.2f} s, assay {seconds:6.3f} s, times faster"
        return at_least(label, dbt[edit] / seconds, target)

    def one_shot(edit: Edit, target: float, repeats: int) -> bool:
        dbt[edit] = model_run(dbt_test, theirs.project, edit(theirs, False)).seconds
        return row(edit, lambda save: model_run(assay_test, ours.project, save()), target, repeats)

    print(f" {size:,} models, `assay test -s MODEL`", flush=True)
    met = [one_shot(edit, 7, bench.repeats) for edit in USUAL]
    print(f" {size:,} models, from save to verdict in --watch", flush=True)
    with watching(ours.project) as save_to_verdict:
        met += [row(edit, save_to_verdict, 30, bench.repeats) for edit in USUAL]
    print(f" {size:,} models, edits that may start dbt", flush=True)
    met += [one_shot(edit, 1, repeats=1) for edit in STRUCTURAL]
    return at_most("peak MB", max(sample.megabytes or 0 for sample in samples), 1000) and all(met)


def first(bench: Bench) -> bool:
    """The very first run, parse included"""
    assay = partial(first_run, assay_test, bench.for_assay)
    return bench.faster_by(1, assay=assay, dbt=partial(first_run, dbt_test, bench.for_dbt))


def scale(bench: Bench) -> bool:
    """Ten times the models and tests, assay only, parse cached"""
    projects = [bench.for_assay, bench.warmed_for_assay("assay-large", 10 * bench.models)]
    sides: dict[str, Side] = {
        f"{project.test_count} tests": partial(whole_run, assay_test, project) for project in projects
    }
    small, large = alternate(sides, bench.repeats)
    assert large.megabytes is not None
    in_time = at_most("times as long", large.seconds / small.seconds, 12)
    return at_most("peak MB", large.megabytes, 1000) and in_time


def coverage(bench: Bench) -> bool:
    """Every test with --coverage, against a plain run"""
    project = bench.for_assay

    def measured(project: GeneratedProject, options: list[str]) -> tuple[Sample, list[str]]:
        return assay_test(project, [*options, "--coverage"])

    sides = {
        "plain": partial(whole_run, assay_test, project),
        "coverage": partial(whole_run, measured, project),
    }
    plain, covered = alternate(sides, bench.repeats)
    return at_most("times as long", covered.seconds / plain.seconds, 3)


def mutate(bench: Bench) -> bool:
    """One mutant, against what one unit test adds to `dbt test`"""
    tried, model = [], bench.for_dbt.middle_model.stem

    def mutation() -> Sample:
        command = ["assay", "mutate", "--profiles-dir", ".", "--format", "json"]
        sample, output = time_command(command, bench.for_assay.folder, statuses=(0, 1))
        tried[:] = [each for each in json.loads(output)["mutants"] if each["status"] != "uncovered"]
        return sample

    sides: dict[str, Side] = {
        "dbt, all tests": partial(whole_run, dbt_test, bench.for_dbt),
        "dbt, one model": partial(model_run, dbt_test, bench.for_dbt, Saved(model, model)),
        "assay mutate": mutation,
    }
    every, few, ours = alternate(sides, bench.repeats)
    a_test = (every.seconds - few.seconds) / (bench.for_dbt.test_count - TESTS_PER_MODEL)
    a_mutant = ours.seconds / len(tried)
    print(f"  {len(tried):,} mutants, {1000 * a_mutant:.1f} ms each; a test adds {1000 * a_test:.0f} ms")
    return at_most("share of a test", a_mutant / a_test, 0.1)


MEASUREMENTS = {measure.__name__: measure for measure in (whole, edits, first, scale, coverage, mutate)}


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=MEASUREMENTS, default=list(MEASUREMENTS))
    parser.add_argument("--repeats", type=int, default=3, help="runs of each side; the median counts")
    parser.add_argument("--models", type=int, default=100, help="the targets are set for 100")
    parser.add_argument("--sizes", type=int, nargs="+", default=[600, 2000], help="models, for `edits`")
    parser.add_argument("--adapter", choices=TARGETS, default="duckdb", help="for assay's side only")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="a new folder to leave the projects in")
    options = parser.parse_args()
    if options.repeats < 1:
        parser.error("--repeats must be at least 1")
    if any(count < 2 * len(LAYERS) or count % len(LAYERS) for count in (options.models, *options.sizes)):
        parser.error(f"--models and --sizes must be multiples of {len(LAYERS)}, from {2 * len(LAYERS)}")
    if options.keep and options.keep.exists():
        parser.error(f"{options.keep} already exists; give --keep a new folder")
    return options


def main() -> int:
    options = read_options()
    print(f"assay as {options.adapter}, median of {options.repeats}")
    met = []
    with tempfile.TemporaryDirectory(prefix="assay-bench-") as scratch:
        folder = options.keep or Path(scratch)
        bench = Bench(folder, options.models, options.adapter, options.repeats, options.sizes)
        try:
            for name in dict.fromkeys(options.only):
                print(f"\n{name}: {MEASUREMENTS[name].__doc__}", flush=True)
                met.append(MEASUREMENTS[name](bench))
        except InvalidRun as problem:
            print(problem, file=sys.stderr)
            return 2
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
