"""What a command tells and asks its user while it reads the project."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence

import click

from assay.cli.output.terminal import notice
from assay.core.suggest import did_you_mean
from assay.dbt.options import User
from assay.warehouses import KNOWN

# Some CI systems give a job a terminal, at which nobody sits.
_CI_VARIABLES = ("CI", "TF_BUILD", "JENKINS_URL", "TEAMCITY_VERSION", "CODEBUILD_BUILD_ID")


class TerminalUser(User):
    """A command may read the project many times, as --watch does. It repeats no notice or answer."""

    def __init__(self, *, verbose: bool = False) -> None:
        self._verbose = verbose
        self._told: set[str] = set()
        self._adapter: str | None = None

    @property
    def can_answer(self) -> bool:
        in_ci = any(os.environ.get(name, "").lower() not in ("", "0", "false") for name in _CI_VARIABLES)
        return not in_ci and all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))

    def explain(self, text: str) -> None:
        if self._verbose:
            self.tell(text)

    def tell(self, text: str) -> None:
        if text not in self._told:
            self._told.add(text)
            notice(text)

    def allows_deps(self, missing: str) -> bool:
        if not self.can_answer:
            return False
        return click.confirm(
            f"{missing} Run `dbt deps` now? It is the one step that uses the network", err=True
        )

    def choose_adapter(self, profile_name: str, likely: Sequence[str]) -> str | None:
        if self._adapter is None and self.can_answer:
            choices = {*KNOWN, *likely}
            click.echo(f"There is no profile '{profile_name}' to name the warehouse.", err=True)
            question = f"Which adapter is the project for ({', '.join(likely)})? Press Enter to skip"
            while (answer := _ask(question)) and answer not in choices:
                click.echo(f"There is no adapter '{answer}' here.{did_you_mean(answer, choices)}", err=True)
            self._adapter = answer
            if answer:
                notice(f"To keep this answer, put `adapter: {answer}` in assay.yml, beside dbt_project.yml.")
        return self._adapter or None


def _ask(question: str) -> str:
    answer: str = click.prompt(question, default="", show_default=False, err=True)
    return answer.strip().lower().removeprefix("dbt-")
