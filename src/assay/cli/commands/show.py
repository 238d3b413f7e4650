"""`assay show`."""

from __future__ import annotations

import click

from assay.cli import completion
from assay.cli.loading import load
from assay.cli.options import format_option, project_options
from assay.cli.output import terminal
from assay.core.errors import AssayError
from assay.dbt.options import ProjectOptions


@click.command("show")
@click.argument("name", metavar="MODEL", shell_complete=completion.models)
@click.option("--cte", metavar="NAME", shell_complete=completion.ctes, help="Stop at this CTE.")
@click.option(
    "--test",
    metavar="NAME",
    shell_complete=completion.tests,
    help="Use this test's inputs. Default: the first failing test, or else the first test.",
)
@click.option("--generated", is_flag=True, help="Use generated rows, even if the model has a test.")
@click.option("--steps", is_flag=True, help="Count the rows of each input and CTE.")
@format_option("json", "csv", "markdown")
@project_options
def command(
    options: ProjectOptions,
    name: str,
    cte: str | None,
    test: str | None,
    generated: bool,
    steps: bool,
    output_format: str,
) -> None:
    """Print the rows of a model or of one CTE.

    The model runs on the inputs of a unit test, or on generated rows if it has no test. You need no
    warehouse.

    \b
    Examples:
      assay show orders
      assay show orders --steps
      assay show orders --cte joined --test shipping_is_free
    """
    from assay.cli.output.show import print_rows, print_steps
    from assay.show.choice import find_model, tested_sample
    from assay.show.rows import cut_at, rows_of, steps_of
    from assay.unit.runner import Runner

    if generated and test is not None:
        raise click.UsageError("Use --test or --generated, not both.")
    runner = Runner(load(options))
    model = find_model(runner.project, name)
    sample = None if generated else tested_sample(model, test, runner)
    if sample is None:
        from assay.show.generated import generated_sample

        sample = generated_sample(model, cte, runner.context)
    if (cte := sample.cte if cte is None else cte) is not None:
        cut_at(sample, cte)  # a wrong name is a fault of the call, not of the model
    if steps:
        found = list(steps_of(sample, cte))
        print_steps(sample, cte, found, output_format)
        click.get_current_context().exit(int(any(step.error for step in found)))
    try:
        shown = rows_of(sample, cte)
    except AssayError as error:
        terminal.print_error(error)
        terminal.notice(terminal.printable(f"{' '.join(sample.notes)} --steps shows which CTEs do run."))
        click.get_current_context().exit(1)
    print_rows(sample, cte, shown, output_format)
