"""The `assay` command."""

from __future__ import annotations

import atexit
import gc
import importlib
import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from assay import __version__
from assay.cli.output.terminal import notice, print_error
from assay.cli.parsing import Group
from assay.core.errors import AssayError

# Each is the function `command` of a module, which is imported only when it is called.
# --help lists them in this order, which is the order in which a team comes to need them.
_COMMANDS = (
    "dry-run",
    "diff",
    "generate",
    "test",
    "show",
    "mutate",
    "lint",
    "lineage",
    "profile",
    "keys",
    "reconcile",
    "report",
    "prune",
    "init",
)


@contextmanager
def _failures_reported() -> Iterator[None]:
    try:
        yield
    except click.exceptions.NoArgsIsHelpError:
        raise
    except click.UsageError as error:
        print_error(error.format_message())
        if error.ctx:
            notice(f"See `{error.ctx.command_path} --help`.")
        sys.exit(2)
    except AssayError as error:
        print_error(error)
        sys.exit(2)
    except (KeyboardInterrupt, click.Abort):  # at a question, Ctrl-C arrives as Abort
        click.echo(err=True)
        sys.exit(130)


class _Commands(Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module = importlib.import_module(f"assay.cli.commands.{cmd_name.replace('-', '_')}")
        command: click.Command = module.command
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _failures_reported():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _failures_reported():
            return super().invoke(ctx)


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="""
    \b
    Exit status:
      0  Success.
      1  A test did not pass, or a check found a problem.
      2  The command line, the configuration or the project has a mistake.

    \b
    For tab completion, add one line to your shell's start-up file:
      bash  eval "$(_ASSAY_COMPLETE=bash_source assay)"
      zsh   eval "$(_ASSAY_COMPLETE=zsh_source assay)"
      fish  _ASSAY_COMPLETE=fish_source assay | source
    """,
)
@click.version_option(__version__, prog_name="assay")
def assay() -> None:
    """The quality toolkit for dbt projects.

    \b
    Examples:
      assay dry-run
      assay diff
      assay generate test orders
      assay test
    """


def main() -> None:
    gc.set_threshold(500_000, 10, 100)  # runs make many small objects and few cycles
    atexit.register(gc.freeze)  # or Python walks every object several times, only to exit
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Rows can hold any character, and Windows would give a pipe its code page and line endings.
            encoding = None if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace", newline="\n")
    assay(prog_name="assay", windows_expand_args=False)  # it would rewrite * in selectors, and % in SQL
