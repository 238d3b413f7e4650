"""`assay test --watch`."""

from __future__ import annotations

import gc
import json
import time
from collections.abc import Sequence
from dataclasses import replace

import click

from assay.cli.loading import announce_parse
from assay.cli.output import terminal
from assay.cli.output.test_printer import Printer
from assay.cli.saves import saves
from assay.core.errors import AssayError
from assay.dbt.layout import MissingPackages
from assay.dbt.options import ProjectOptions
from assay.reparse.load import offer_deps
from assay.unit.watch import Plan, Watcher


def watch(
    options: ProjectOptions, select: Sequence[str], exclude: Sequence[str], printer: Printer, show_sql: bool
) -> None:
    watcher = Watcher(options, select, exclude, keep_sql=show_sql, on_parse=announce_parse)
    for run, _ in enumerate(saves(options)):
        started = time.perf_counter()
        try:
            plan = watcher.plan() if run else _first_plan(watcher, options)
            if plan.changed:
                terminal.notice(f"\nSaved: {', '.join(plan.changed[:3])}{', …' * (len(plan.changed) > 3)}")
            if plan.tests:
                replace(printer, disabled=plan.disabled).run(plan.runner, plan.tests, started)
                watcher.prepare()
            elif plan.changed:
                terminal.notice("No selected test depends on what you saved.")
            else:
                continue
        except AssayError as error:
            terminal.print_error(error)
            if printer.output_format == "json":  # or a reader would keep the last results
                click.echo(json.dumps({"results": [], "error": str(error)}))
        gc.collect()  # now, while nobody waits
        if not run:
            gc.freeze()
        terminal.notice("Watching for changes. Press Ctrl-C to stop.")


def _first_plan(watcher: Watcher, options: ProjectOptions) -> Plan:
    """Only this one may install packages, as the files that dbt writes start another run."""
    try:
        return watcher.plan()
    except MissingPackages as missing:
        if not offer_deps(missing, options):
            raise
    return watcher.plan()
