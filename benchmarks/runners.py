"""One timed run of `dbt test` or `assay test`, refused unless the tests end as they should."""

import json
import shutil
from collections.abc import Callable

from edits import Saved
from generated_project import TESTS_PER_MODEL, GeneratedProject
from timing import InvalidRun, Sample, require_passes, time_command

from assay.dbt.options import ProjectOptions
from assay.reparse.load import load_project

# Takes a project and command-line options. Returns the cost and each test's status.
Runner = Callable[[GeneratedProject, list[str]], tuple[Sample, list[str]]]


def dbt_test(project: GeneratedProject, options: list[str]) -> tuple[Sample, list[str]]:
    sample, _ = time_command(["dbt", "test", "--profiles-dir", ".", *options], project.folder)
    results = json.loads((project.folder / "target" / "run_results.json").read_text())["results"]
    return sample, [result["status"] for result in results]


def assay_test(project: GeneratedProject, options: list[str]) -> tuple[Sample, list[str]]:
    command = ["assay", "test", "--profiles-dir", ".", "--format", "json", *options]
    sample, output = time_command(command, project.folder, statuses=(0, 1))
    return sample, [result["status"] for result in json.loads(output)["results"]]


def build_parents(project: GeneratedProject, selector: str = "*") -> None:
    """dbt reads its fixtures' types from built tables. This also fills its parse cache."""
    for command in (["run-operation", "create_sources"], ["run", "-s", selector]):
        time_command(["dbt", *command, "--profiles-dir", "."], project.folder)


def whole_run(runner: Runner, project: GeneratedProject) -> Sample:
    sample, statuses = runner(project, [])
    require_passes(runner.__name__, statuses, project.test_count)
    return sample


def first_run(runner: Runner, project: GeneratedProject) -> Sample:
    shutil.rmtree(project.folder / "target")
    return whole_run(runner, project)


def model_run(runner: Runner, project: GeneratedProject, saved: Saved) -> Sample:
    only_unit_tests = ",test_type:unit" if runner is dbt_test else ""
    sample, statuses = runner(project, ["-s", saved.selector + only_unit_tests])
    require_verdict(runner.__name__, statuses, saved)
    if saved.marker and runner is assay_test:
        require_marker(project, saved.marker)
    return sample


def require_verdict(side: str, statuses: list[str], saved: Saved) -> None:
    if saved.passes:
        require_passes(side, statuses, TESTS_PER_MODEL)
    elif len(statuses) != TESTS_PER_MODEL or not set(statuses) <= {"fail", "error"}:
        raise InvalidRun(f"{side} gave {statuses} after an edit that breaks all {TESTS_PER_MODEL} tests.")


def require_marker(project: GeneratedProject, marker: str) -> None:
    """No verdict shows a description, so this looks at the parse that the timed run left."""

    def refuse() -> None:
        raise InvalidRun(f"The timed run left the parse of '{marker}' to the next.")

    loaded = load_project(ProjectOptions(project_dir=project.folder, profiles_dir=project.folder), refuse)
    model = loaded.ref(project.middle_model.stem, None, None, loaded.name)
    if marker not in json.dumps([model.entry, loaded.load_rest()["nodes"]]):
        raise InvalidRun(f"assay's project lacks '{marker}', which was just saved.")
