"""Compares `assay dry-run`, parse cached, with dbt's cold parse of a project that you name."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from timing import Sample, alternate, at_least, time_command

from assay.dbt.options import ProjectOptions
from assay.reparse.load import load_project


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("--dbt", default="dbt")
    parser.add_argument("--repeats", type=int, default=1)
    options = parser.parse_args()
    project = load_project(ProjectOptions(project_dir=options.project, dbt=options.dbt))
    statuses: Counter[str] = Counter()

    def dry_run() -> Sample:
        (project.cache_dir / "schemas").unlink(missing_ok=True)  # only the parse may be cached
        start = time.perf_counter()
        command = ["assay", "dry-run", "--dbt", options.dbt, "--format", "json"]
        output = subprocess.run(command, cwd=project.root, capture_output=True).stdout
        statuses.clear()
        for result in json.loads(output)["results"]:
            if result["resource_type"] == "model":  # a stale name in its YAML says nothing of its SQL
                binds = all(each["about"] != "sql" for each in result["problems"])
                statuses["pass" if binds else result["status"]] += 1
        return Sample(time.perf_counter() - start)

    def cold_parse() -> Sample:
        with tempfile.TemporaryDirectory() as scratch:
            Path(scratch, "profiles.yml").write_text(json.dumps(project.target.scratch_profiles()))
            places = [
                word
                for name in ("profiles-dir", "target-path", "log-path")
                for word in (f"--{name}", scratch)
            ]
            stand_ins = [f"{name}={value}" for name, value in project.stand_ins.items()]
            return time_command(["env", *stand_ins, options.dbt, "parse", *places], project.root)[0]

    theirs, ours = alternate({"dbt parse": cold_parse, "assay dry-run": dry_run}, options.repeats)
    print(f"  {dict(statuses)}: {statuses['pass'] / statuses.total():.1%} pass")
    return 0 if at_least("times faster", theirs.seconds / ours.seconds, 1) else 1


if __name__ == "__main__":
    sys.exit(main())
