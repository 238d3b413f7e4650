"""Runs each incremental model of a project twice on generated rows, and counts those that ran."""

import sys
from dataclasses import replace

from named_project import named_project, project_parser

from assay.core.errors import AssayError
from assay.execution.materializations.build import Build, with_table
from assay.execution.materializations.series import likeliest_table
from assay.execution.materializations.step import table_after
from assay.execution.run import inputs_for
from assay.synthesis.limit import search_context
from assay.synthesis.renderings import subjects_of
from assay.synthesis.search import Search


def table_of(scenario, context):
    """Under the likeliest answer to each doubt, since no value is compared."""
    inputs = inputs_for(scenario, context)
    return likeliest_table(inputs.job(table_after(Build(inputs), inputs.render(scenario.model))), context)[1]


def row_counts(model, context):
    """After a first build, and after a second run on the same inputs."""
    subjects = subjects_of(model, context)
    subject = next((each for each in subjects if each.overrides.macros["is_incremental"]), subjects[0])
    search = Search(subject)
    examples = [example for candidate in search.plain() if (example := search.made(candidate))]
    trials = [trial for example in examples if (trial := search.trials.of(example))]
    best = (
        max(trials, key=lambda trial: bool(trial.result.rows)).example
        if trials
        else subject.space.plain_example()
    )
    scenario = subject.scenario(best, subject.clocks[0])
    given = tuple(mock for mock in scenario.given if mock.node != model)
    first = table_of(replace(scenario, given=given, overrides=subjects[0].overrides), context)
    return len(first.rows), len(table_of(with_table(scenario, first), context).rows)


def main() -> int:
    project = named_project(project_parser(__doc__).parse_args())
    context = search_context(project)
    models = [node for node in project.nodes.values() if node.materialized == "incremental"]
    counts = []
    for model in sorted(models, key=lambda model: model.label):
        try:
            counts.append(row_counts(model, context))
            said = "{} rows, then {}".format(*counts[-1])
        except AssayError as error:
            said = f"{error.position}: {error.message.splitlines()[0]}"
        print(f"{model.label} ({model.config.get('incremental_strategy') or 'default'}): {said}", flush=True)
    with_rows = sum(all(each) for each in counts)
    print(
        f"{len(counts)} of {len(models)} incremental models ran twice, {with_rows} with rows in both tables."
    )
    return len(counts) < len(models)


if __name__ == "__main__":
    sys.exit(main())
