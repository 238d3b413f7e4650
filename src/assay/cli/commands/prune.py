"""`assay prune`."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from assay.audit.prune.plan import Plan, Relation, Scope, drop, make_plan
from assay.cli.connection import connected, table_format_option
from assay.cli.options import project_options
from assay.cli.output.sheets import Block, Sheet, document
from assay.cli.output.terminal import printable
from assay.core.english import count_of
from assay.core.errors import AssayError
from assay.dbt.options import ProjectOptions
from assay.reparse.load import load_project

_FIELDS = ("database", "schema", "identifier", "type", "verdict", "reason")
_UNPROVEN = "not ours as far as we know"


@click.command("prune")
@click.option("--yes", "-y", is_flag=True, help="Drop without asking.")
@click.option("--keep", "exclude", multiple=True, metavar="GLOB", help="Never drop NAME or SCHEMA.NAME.")
@click.option(
    "--drop",
    "chosen",
    multiple=True,
    metavar="NAME",
    help="Drop NAME or SCHEMA.NAME, even with no evidence that the project built it.",
)
@click.option(
    "--state",
    "states",
    multiple=True,
    type=click.Path(path_type=Path),
    help="An older manifest.json, or its folder, as evidence of what was built.",
)
@click.option("--schema", "schemas", multiple=True, metavar="NAME", help="Look in this schema as well.")
@click.option(
    "--schema-prefix",
    "prefix",
    metavar="TEXT",
    help="Look in the project's schemas that start with this. Default: the target's schema.",
)
@click.option("--database", metavar="NAME", help="The database to look in. Default: the target's.")
@click.option(
    "--max-drops",
    type=click.IntRange(0),
    metavar="N",
    help="Drop nothing if the plan has more drops than this.",
)
@table_format_option
@project_options
def command(
    options: ProjectOptions,
    yes: bool,
    states: Sequence[Path],
    max_drops: int | None,
    output_format: str,
    **scope: Any,
) -> None:
    """Drop the tables and views that the project no longer builds.

    It drops a table or view only with evidence that the project built it: from git, from --state or from the
    current models. It shows the plan and asks first. With no terminal and no --yes, it only shows the plan.

    \b
    Examples:
      assay prune
      assay prune --state last_release/ --drop dev.scratch
      assay prune --target prod --keep 'manual_*' --max-drops 20 --yes
    """
    if options.manifest:
        raise click.UsageError(
            "prune always parses the project, because an old manifest could make it drop tables that are in "
            "use. Leave out --manifest."
        )
    if any(
        text is not None and not text.strip()
        for text in (scope["prefix"], scope["database"], *scope["exclude"], *scope["chosen"])
    ):
        raise click.UsageError(
            "--keep, --drop, --schema-prefix and --database cannot be empty. Is a variable unset?"
        )
    project = load_project(options, with_nodes=False)
    with connected(project, options, "Parsing the project and planning") as warehouse:
        plan = make_plan(warehouse, Scope(**scope), states)
    is_too_many = max_drops is not None and len(plan.drops) > max_drops
    asks = bool(plan.drops) and not yes and not is_too_many and _has_terminal()
    is_for_people = output_format in ("text", "markdown")
    if is_for_people or asks or yes:
        shown = document(list(_blocks(plan)), output_format)
        click.echo(shown, err=not is_for_people)
        if asks and is_for_people and not sys.stdout.isatty():  # whoever answers must have seen it
            click.echo(shown, err=True)
    what = f"{count_of(len(plan.drops), 'relation')} on the target '{project.target.name}'"
    dropped: Sequence[Relation] = ()
    error = AssayError(f"The plan drops {what}, and --max-drops is {max_drops}.") if is_too_many else None
    if plan.drops and not error and (yes or (asks and click.confirm(f"\nDrop {what}?", err=True))):
        with connected(project, options, "Dropping") as warehouse:
            dropped, error = drop(warehouse, plan)
    rows = [{**relation, "dropped": relation in dropped} for relation in plan.candidates]
    if output_format == "json":
        schemas = {"looked_at": plan.looked_at, "not_looked_at": plan.not_looked_at}
        click.echo(json.dumps({**schemas, "notes": plan.notes, "relations": rows}))
    elif output_format == "csv":
        names = [*_FIELDS, "dropped", "evidence"]
        click.echo(Sheet(names, [[row[name] for name in names] for row in rows]).as_csv())
    if error:
        gone = printable(", ".join(f"{each['schema']}.{each['identifier']}" for each in dropped))
        raise AssayError(
            f"{error.message} {f'Dropped before that: {gone}.' if gone else 'Nothing was dropped.'}"
        )
    if plan.drops:
        hint = "" if asks else " Pass --yes to drop."
        click.echo(
            f"\nDropped {what}." if dropped else f"\nNothing was dropped.{hint}", err=not is_for_people
        )


def _has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def _blocks(plan: Plan) -> Iterator[Block]:
    others = f" Not looked at: {', '.join(plan.not_looked_at)}." if plan.not_looked_at else ""
    yield f"Schemas looked at: {', '.join(plan.looked_at) or 'none'}.{others}"
    yield from plan.notes
    kept = [each for each in plan.candidates if each["verdict"] == "keep"]
    for title, heading, relations in (
        ("Kept", "reason", [each for each in kept if each["reason"] != _UNPROVEN]),
        ("Not ours as far as we know", None, [each for each in kept if each["reason"] == _UNPROVEN]),
        ("Views to drop", "evidence", [each for each in plan.drops if each["type"] == "view"]),
        ("Tables to drop, with their data", "evidence", [r for r in plan.drops if r["type"] != "view"]),
    ):
        if relations:
            yield f"# {title}"
            names = ["type", heading] if heading else ["type"]
            rows = [[f"{r['schema']}.{r['identifier']}", *(r[name] for name in names)] for r in relations]
            yield Sheet(["relation", *names], rows, cuts=False)
            if not heading:
                yield "These stay. To drop one, name it with --drop."
    if not plan.drops:
        yield "Nothing to drop."
