"""`assay generate`."""

from __future__ import annotations

import re
from functools import partial
from typing import TYPE_CHECKING

import click

from assay.cli import completion
from assay.cli.loading import load, or_default, selected
from assay.cli.options import Callback, preset_option, project_options, selection_options, time_limit_option
from assay.cli.output.progress import waiting, with_progress
from assay.cli.output.terminal import notice, print_diff, style
from assay.cli.parsing import Group, SelectingCommand
from assay.core.english import count_of
from assay.core.errors import AssayError
from assay.dbt.options import ProjectOptions
from assay.project.model import Node, Project
from assay.reparse.load import load_project

if TYPE_CHECKING:
    from assay.generate.plan import Plan


@click.group(cls=Group)
def command() -> None:
    """Write sources, staging models, YAML and unit tests.

    It may add to your existing files, but it keeps what you wrote in them.

    \b
    Examples:
      assay generate sources raw
      assay generate staging raw
      assay generate test stg_raw__orders
    """


def _writing_options(callback: Callback) -> Callback:
    diff = click.option("--diff", "only_show", is_flag=True, help="Show the changes, and write nothing.")
    return preset_option()(diff(project_options(callback)))


def _word(_: click.Context, __: click.Parameter, text: str | None) -> str | None:
    if text is not None and not re.fullmatch(r"[^\W\d]\w*", text):
        raise click.BadParameter("Use letters, digits and underscores, and start with a letter.")
    return text


@command.command()
@click.argument("schema")
@click.option("--database", metavar="NAME", help="The schema's database. Default: the target's.")
@click.option("--name", metavar="NAME", callback=_word, help="The source's name. Default: the schema's.")
@click.option(
    "--table", "tables", multiple=True, metavar="GLOB", help="Only these tables. Repeat it for more."
)
@_writing_options
def sources(
    schema: str,
    database: str | None,
    name: str | None,
    tables: tuple[str, ...],
    preset: str | None,
    only_show: bool,
    options: ProjectOptions,
) -> None:
    """Declare the tables of a warehouse schema.

    It connects to the warehouse to read their columns, types and comments.

    \b
    Examples:
      assay generate sources raw
      assay generate sources raw --name shop --table 'order*' --table customers
    """
    from assay.dbt.program import find_program
    from assay.generate.catalog import read_schema
    from assay.generate.sources import plan_sources

    project = load_project(options, with_nodes=False)
    preset = _preset(project, preset)
    with waiting(f"Reading the schema {schema} on the target '{project.target.name}'"):
        stored = read_schema(project, find_program(options.dbt), database, schema, tables)
    _carry_out(plan_sources(project, preset, stored, name), only_show)


@command.command()
@click.argument("patterns", nargs=-1, metavar="[SOURCE[.TABLE]]...", shell_complete=completion.sources)
@_writing_options
def staging(patterns: tuple[str, ...], preset: str | None, only_show: bool, options: ProjectOptions) -> None:
    """Write a staging model for each source table that has none.

    \b
    Examples:
      assay generate staging
      assay generate staging shop 'billing.invoice*'
    """
    from assay.generate.staging import plan_staging

    project = load(options)
    _carry_out(plan_staging(project, _preset(project, preset), patterns), only_show)


@command.command(cls=SelectingCommand)
@click.argument("models", nargs=-1, metavar="[MODEL]...", shell_complete=completion.models)
@selection_options
@_writing_options
def yaml(
    models: tuple[str, ...],
    select: tuple[str, ...],
    exclude: tuple[str, ...],
    preset: str | None,
    only_show: bool,
    options: ProjectOptions,
) -> None:
    """Add the models and columns that YAML lacks, with no warehouse.

    If a column passes through unchanged, its description and personal-data marks are copied from upstream.

    \b
    Examples:
      assay generate yaml --diff
      assay generate yaml -s path:models/marts
    """
    from assay.generate.model_yaml import is_own_model, plan_yaml

    project = load(options)
    chosen = selected(
        project,
        or_default(project, models + select, exclude),
        exclude,
        "model",
        partial(is_own_model, project),
    )
    _carry_out(plan_yaml(project, _preset(project, preset), chosen), only_show)


@command.command(cls=SelectingCommand)
@click.argument("models", nargs=-1, metavar="[MODEL]...", shell_complete=completion.models)
@selection_options
@click.option("--blank", is_flag=True, help="Do not search for rows. Write an empty test for you to fill in.")
@click.option("--name", metavar="NAME", callback=_word, help="Name the tests NAME, NAME_2 and so on.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["yaml", "sql", "seeds"]),
    default="yaml",
    help="How to write the input rows. Default: yaml.",
)
@time_limit_option(120)
@click.option(
    "--verbose", "-v", is_flag=True, help="List every new test, and everything that is still untested."
)
@_writing_options
def test(
    models: tuple[str, ...],
    select: tuple[str, ...],
    exclude: tuple[str, ...],
    blank: bool,
    name: str | None,
    form: str,
    seconds: float,
    verbose: bool,
    preset: str | None,
    only_show: bool,
    options: ProjectOptions,
) -> None:
    """Write the unit tests that models lack, with no warehouse.

    It looks for a few input rows that reach each branch of the SQL and catch the mistakes that `assay mutate`
    makes. The model's output on those rows becomes the expected rows.

    Read the tests: they expect what the model does today, right or wrong.

    It exits 1 if a model cannot run, or has a test that fails.

    \b
    Examples:
      assay generate test orders
      assay generate test -s path:models/marts --diff
      assay generate test orders --blank --name refunds_lower_the_total
    """
    from assay.generate.plan import Plan

    if not models and not select:
        raise click.UsageError("Name a model, or select some with -s. For every model, pass -s '*'.")
    if name and form == "seeds":
        raise click.UsageError("Seeds are named after their models. Leave out --name.")
    if blank and form == "sql":
        raise click.UsageError("--blank writes only YAML or seeds. Leave out --format sql.")
    project = load(options)
    chosen, plan, preset = (
        _testable(project, models, select, exclude),
        Plan(project),
        _preset(project, preset),
    )
    if form == "seeds":
        from assay.generate.seed_pair import add_seed_pair

        if chosen[1:]:
            raise click.UsageError(
                "--format seeds takes one model at a time, because models share their input seeds."
            )
        add_seed_pair(plan, chosen[0], None if blank else seconds)
        _carry_out(plan, only_show)
    elif blank:
        from assay.generate.unit_test import add_blank_test

        for model in chosen:
            add_blank_test(plan, preset, model, name)
        _carry_out(plan, only_show)
    else:
        from assay.cli.output import recorded
        from assay.generate.recorded.models import record_models
        from assay.generate.recorded.plan import add_tests

        outcomes = record_models(project, chosen, seconds, with_progress, in_sql=form == "sql")
        names = add_tests(plan, preset, (each for outcome in outcomes for each in outcome.tests), name)
        click.echo(f"{recorded.report(project, outcomes, names, verbose=verbose)}\n", err=only_show)
        plan.notes += recorded.notes(project, outcomes)
        plan.next_step = "read the expected rows. They are what the models give today, right or wrong."
        _carry_out(plan, only_show)
        click.get_current_context().exit(int(not all(outcome.branches for outcome in outcomes)))


def _testable(
    project: Project, models: tuple[str, ...], select: tuple[str, ...], exclude: tuple[str, ...]
) -> list[Node]:
    """A model that is named must be able to have a test. One that is only selected is passed over."""
    from assay.generate.model_yaml import is_own_model
    from assay.generate.unit_test import find_model
    from assay.project.selection import Selector

    named = [each for each in models if re.fullmatch(r"\w+(\.v[\w.]+)?|[^:*+@]+\.(sql|py)", each)]
    chosen = [find_model(project, each) for each in named]
    if exclude:
        kept = Selector(project).select((), exclude)
        chosen = [model for model in chosen if model.unique_id in kept]

    def is_wanted(node: Node) -> bool:
        return is_own_model(project, node) and node.path.endswith(".sql")

    if selectors := (*(each for each in models if each not in named), *select):
        chosen += sorted(
            selected(project, selectors, exclude, "model", is_wanted), key=lambda node: node.path
        )
    if not chosen:
        raise AssayError("No model is selected.")
    return list(dict.fromkeys(chosen))


def _preset(project: Project, given: str | None) -> str:
    from assay.lint.config import preset_of

    return given or preset_of(project)


def _carry_out(plan: Plan, only_show: bool) -> None:
    from assay.edit.apply import apply, diff
    from assay.edit.changes import Create

    changes, root = plan.changes(), plan.project.root
    verbs = {change.path: "Created" if isinstance(change, Create) else "Updated" for change in changes}
    if only_show:
        print_diff(diff(root, changes))
    else:
        apply(root, changes)
        for path, verb in sorted(verbs.items()):
            click.echo(f"{style(verb, fg='green')} {path}")
    for note in plan.notes:
        click.echo(f"{style('note', fg='yellow', bold=True)}: {note}", err=True)
    if not changes:
        click.echo("Nothing to add.", err=only_show)
    elif only_show:
        notice(f"Nothing was written. Leave out --diff to write {count_of(len(verbs), 'file')}.")
    else:
        click.echo(f"Next: {plan.next_step}")
