"""The `assay` command."""

from __future__ import annotations

import gc
import importlib
import io
import sys
from typing import Any

import click

from assay import __version__
from assay.errors import AssayError

# Each is the function `command` of a module, which is imported only when it is called.
_COMMANDS = (
    "test",
    "dry-run",
    "mutate",
    "lint",
    "init",
    "generate",
    "profile",
    "keys",
    "reconcile",
    "prune",
    "report",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"assay.cli.{cmd_name.replace('-', '_')}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except AssayError as error:
            from assay.cli.terminal import print_error

            print_error(error)
            ctx.exit(2)
        except KeyboardInterrupt:
            ctx.exit(130)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(__version__, prog_name="assay")
def assay() -> None:
    """The quality toolkit for dbt projects.

    Run `assay test` in a dbt project to start.
    """


def main() -> None:
    gc.set_threshold(100_000, 50, 100)  # runs make many small objects and few cycles
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a test's rows can hold any character
    assay(prog_name="assay")
