"""`assay generate`."""

from __future__ import annotations

import re
from functools import partial
from typing import TYPE_CHECKING

import click

from assay.cli import completion
from assay.cli.loading import load, selected
from assay.cli.options import Callback, preset_option, project_options, selection_options
from assay.cli.output.progress import waiting
from assay.cli.output.terminal import notice, print_diff, style
from assay.cli.parsing import Group, SelectingCommand
from assay.core.english import count_of
from assay.dbt.options import ProjectOptions
from assay.project.model import Project
from assay.reparse.load import load_project

if TYPE_CHECKING:
    from assay.generate.plan import Plan


@click.group(cls=Group)
def command() -> None:
    """Write sources, staging models, YAML and unit tests.

    It adds to the files that exist, and changes nothing that they say.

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

    It connects, to read their columns, types and comments.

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

    \b
    Examples:
      assay generate yaml --diff
      assay generate yaml -s path:models/marts
    """
    from assay.generate.model_yaml import is_own_model, plan_yaml

    project = load(options)
    chosen = selected(project, models + select, exclude, "model", partial(is_own_model, project))
    _carry_out(plan_yaml(project, _preset(project, preset), chosen), only_show)


@command.command()
@click.argument("model", shell_complete=completion.models)
@click.option("--name", metavar="NAME", callback=_word, help="The test's name. Default: test_MODEL.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["yaml", "seeds"]),
    default="yaml",
    help="What to write. Default: yaml.",
)
@_writing_options
def test(
    model: str, name: str | None, form: str, preset: str | None, only_show: bool, options: ProjectOptions
) -> None:
    """Write a unit test to fill in, with the columns that MODEL reads.

    The test fails until you have replaced each FILL_IN.

    \b
    Examples:
      assay generate test orders --name refunds_lower_the_total
      assay generate test orders --format seeds
    """
    from assay.generate.seed_pair import plan_seed_pair
    from assay.generate.unit_test import find_model, plan_unit_test

    if name and form == "seeds":
        raise click.UsageError("Seeds are named after their models. Leave out --name.")
    project = load(options)
    node = find_model(project, model)
    if form == "seeds":
        _carry_out(plan_seed_pair(project, node), only_show)
    else:
        _carry_out(plan_unit_test(project, _preset(project, preset), node, name), only_show)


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
