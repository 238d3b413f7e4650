"""`assay init`."""

from __future__ import annotations

import re
from pathlib import Path

import click

from assay.cli.options import preset_option
from assay.warehouses import DEFAULT, SCAFFOLDED, warehouse_for

DEPLOYMENTS = ("on-premises", "dbt-cloud")


@click.command("init")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@preset_option("dbt-labs")
@click.option(
    "--adapter",
    type=click.Choice(SCAFFOLDED, case_sensitive=False),
    default=DEFAULT,
    help=f"The warehouse. Default: {DEFAULT}.",
)
@click.option("--name", metavar="NAME", help="The project's name. Default: the folder's, in snake case.")
@click.option(
    "--deploy",
    "deployments",
    type=click.Choice(DEPLOYMENTS),
    multiple=True,
    help="Also write deployment files. In an existing project, write only those.",
)
def command(folder: Path, preset: str, adapter: str, name: str | None, deployments: tuple[str, ...]) -> None:
    """Start a dbt project that follows a preset.

    The new project builds, and passes its tests and lint. No file is ever overwritten.

    \b
    Examples:
      assay init clinics
      assay init clinics --preset ona --adapter postgres --deploy on-premises
    """
    from assay.dbt.layout import PROJECT_FILE
    from assay.edit.journal import recover
    from assay.generate.init import init_project

    for note in recover(folder):
        click.echo(note, err=True)
    written = init_project(folder, preset, adapter, name, deployments)
    click.echo(f"Wrote {len(written)} files in {folder}.")
    if PROJECT_FILE in written:
        login = (
            [] if warehouse_for(adapter).is_local else ["# Set the variables that profiles.yml names, then:"]
        )
        steps = [
            _change_to(folder),
            "dbt deps",
            "assay test",
            "assay lint",
            *login,
            "dbt build",
        ]
        click.echo("\nNext:\n" + "\n".join(f"  {step}" for step in steps))
    for deployment in dict.fromkeys(deployments):
        click.echo(f"\nTo deploy, follow deploy/{deployment}/README.md.")


def _change_to(folder: Path) -> str:
    """Double quotes mean the same in sh, cmd and PowerShell, but each still expands some signs in them."""
    path = re.sub("^-", "./-", folder.as_posix())
    if re.fullmatch(r"[\w./:-]+", path):
        return f"cd {path}"
    return f'cd "{path}"' if re.fullmatch(r"[\w./:\- '&()+,;@#]+", path) else "# In the new folder:"
