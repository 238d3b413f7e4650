"""Compares `assay lint` with a warm `dbt parse` followed by dbt-bouncer, on a project that you name.

It edits one model's SQL between runs, and puts the file back. Exits 1 if a target is missed.
"""

import argparse
import itertools
import json
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

from timing import InvalidRun, Sample, alternate, at_least


def timed(folder: Path, *commands: list[str]) -> Sample:
    """Both linters exit 1 when they have findings."""
    start = time.perf_counter()
    for command in commands:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        if done.returncode > ("parse" not in command) or "Traceback" in done.stderr:
            raise InvalidRun(f"{' '.join(command)} failed:\n{(done.stdout + done.stderr)[-2000:]}")
    return Sample(time.perf_counter() - start)


def middle_model(folder: Path) -> Path:
    nodes = json.loads((folder / "target" / "manifest.json").read_bytes())["nodes"].values()
    paths = sorted(node["original_file_path"] for node in nodes if node["resource_type"] == "model")
    return folder / paths[len(paths) // 2]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path, help="a dbt project with its profiles.yml and packages")
    parser.add_argument("--dbt", default="dbt")
    parser.add_argument("--bouncer", default="dbt-bouncer")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    folder, edits = options.project.resolve(), itertools.count()
    parse = [options.dbt, "parse", "--profiles-dir", "."]
    lint = ["assay", "lint", "--preset", "dbt-labs", "--dbt", options.dbt, "--format", "json"]
    timed(folder, parse, lint)
    model = middle_model(folder)
    original = model.read_bytes()

    def after_an_edit(*commands: list[str]) -> Sample:
        model.write_bytes(original + f"\n-- edit {next(edits)}\n".encode())
        return timed(folder, *commands)

    sides = {
        "bouncer standard": partial(after_an_edit, parse, [options.bouncer, "run", "--preset", "standard"]),
        "bouncer strict": partial(after_an_edit, parse, [options.bouncer, "run", "--preset", "strict"]),
        "assay, one model": partial(after_an_edit, [*lint, str(model)]),
        "assay, all": partial(after_an_edit, lint),
    }
    try:
        standard, strict, one, whole = alternate(sides, options.repeats)
    finally:
        model.write_bytes(original)
    met = [
        at_least("one model, times faster than standard", standard.seconds / one.seconds, 10),
        at_least("whole project, times faster than strict", strict.seconds / whole.seconds, 1),
    ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
