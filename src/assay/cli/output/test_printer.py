"""Prints a run of tests in the format that was asked for."""

from __future__ import annotations

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import click

from assay.cli.output.progress import with_progress
from assay.cli.output.test_formats import as_data, as_github, as_junit, disabled_as_data
from assay.cli.output.test_results import print_results, suggest_target, summary
from assay.project.model import Project
from assay.unit.case import Listing
from assay.unit.result import Result, Status
from assay.unit.runner import Runner

if TYPE_CHECKING:
    from assay.adequacy.coverage import ModelCoverage
    from assay.unit.on_warehouse import WarehouseRunner


@dataclass(frozen=True)
class Printer:
    output_format: str
    verbose: bool
    disabled: Sequence[Listing] = ()
    updates: Sequence[object] | None = None  # for JSON
    may_be_empty: bool = True  # if not, a run that skips every test does not pass

    def run(self, runner: Runner | WarehouseRunner, tests: Sequence[Listing], started: float) -> bool:
        results = list(with_progress(runner.run_all(tests), len(tests), "Testing"))
        return self.print(runner.project, results, started)

    def print(
        self,
        project: Project,
        results: Sequence[Result],
        started: float,
        measured: Sequence[ModelCoverage] | None = None,
    ) -> bool:
        """True if all passed."""
        seconds = time.perf_counter() - started
        skipped = [replace(r.test, why_disabled=r.message) for r in results if r.is_skipped]
        results, left_out = [r for r in results if not r.is_skipped], [*self.disabled, *skipped]
        if measured is not None:
            from assay.cli.output import coverage as coverage_output
        if self.output_format == "json":
            branches = {} if measured is None else {"branches": coverage_output.as_data(measured)}
            disabled = disabled_as_data(self.disabled)
            updates = {} if self.updates is None else {"updates": self.updates}
            not_run = {"disabled": disabled} | ({"skipped": disabled_as_data(skipped)} if skipped else {})
            click.echo(json.dumps({"results": as_data(results), **not_run, **branches, **updates}))
        elif self.output_format == "junit":
            click.echo(as_junit(results, project.name, seconds, left_out))
        elif self.output_format == "github":
            gaps = coverage_output.as_github(measured, project.root) if measured else ()
            click.echo(
                "\n".join([*as_github(results, project.root), *gaps, summary(results, seconds, left_out)])
            )
        else:
            print_results(results, project, seconds, verbose=self.verbose, disabled=left_out)
        if measured is not None and self.output_format == "text":
            click.echo(f"\n{coverage_output.as_text(measured, verbose=self.verbose)}")
        elif measured is not None:
            click.echo(coverage_output.summary(measured), err=True)
        suggest_target(project.target, [result.status for result in results])
        return all(result.status is Status.PASS for result in results) and bool(results or self.may_be_empty)
