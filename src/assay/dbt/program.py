"""Finds and starts the user's dbt, and tells which version it is without starting it."""

from __future__ import annotations

import re
import shutil
import sysconfig
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

from assay.core.errors import AssayError
from assay.dbt.profile import Target
from assay.warehouses import KNOWN
from assay.workspace.cache import digest

if TYPE_CHECKING:
    from subprocess import Popen

_MOST_LAUNCHER_BYTES = 10 * 1024**2
_HASHED_BYTES = 1024**2
_ENTRY_POINT = re.compile(rb"(?m)^from dbt[\w.]* import ")
_NOISE = re.compile(
    r"\x1b\[[\d;]*m|^\d\d:\d\d:\d\d +|^ +(?:\d+: \S+|at \./\S+)\n|^Encountered an error:\n", re.MULTILINE
)
_QUIET = {
    "DO_NOT_TRACK": "1",
    "NO_COLOR": "1",
    "PYTHONUTF8": "1",
    "PYTHONUNBUFFERED": "1",
    "RUST_BACKTRACE": "0",
}


@dataclass(frozen=True)
class Program:
    path: Path

    @cached_property
    def distributions(self) -> list[str]:
        """dbt and its adapters in the program's environment, as 'name-version'."""
        return sorted({found.stem for found in self._installed("dbt*.dist-info")})

    @cached_property
    def adapters(self) -> list[str]:
        """Less those that are installed because another builds on them. Empty if it cannot be told."""
        names = {found.parent.name for found in self._installed("dbt/include/*/dbt_project.yml")}
        names = names - {"global_project", "starter_project"} | set(filter(self.has_adapter, KNOWN))
        files = (file for name in names for file in self._installed(f"dbt_{name}-*.dist-info/METADATA"))
        metadata = "\n".join(file.read_text("utf-8", "replace") for file in files)
        return sorted(names - set(re.findall(r"(?m)^Requires-Dist: dbt[-_](\w+)[^;\n]*$", metadata)))

    @property
    def is_beside_assay(self) -> bool:
        return self.path.resolve().parent == Path(sysconfig.get_path("scripts")).resolve()

    def version_of(self, package: str) -> str | None:
        found = self._installed(f"{package}-*.dist-info")
        return found[0].stem.partition("-")[2] if found else None

    def _installed(self, pattern: str) -> list[Path]:
        prefix = self.path.resolve().parent.parent
        folders = ("lib*/python*/*-packages", "Lib/site-packages")
        return [found for folder in folders for found in prefix.glob(f"{folder}/{pattern}")]

    @property
    def fingerprint(self) -> list[object]:
        """The same for the same dbt, wherever and whenever it was installed."""
        size = self.path.stat().st_size
        try:
            with self.path.open("rb") as file:
                start = file.read(_HASHED_BYTES)  # v2 is one binary, too large to hash whole
        except OSError:
            return [size, self.distributions]  # a program may be run without being readable
        if self.distributions and _ENTRY_POINT.search(start):
            return [self.distributions]  # the installer wrote this launcher, with the environment's path
        return [size, digest(start), self.distributions]

    @property
    def is_v2(self) -> bool:
        """dbt 1 starts from a small launcher. Asking with --version takes seconds, and goes online."""
        is_installed = any(name.startswith(("dbt-2.", "dbt_core-2.")) for name in self.distributions)
        return is_installed or self.path.stat().st_size > _MOST_LAUNCHER_BYTES

    def has_adapter(self, adapter: str) -> bool:
        return any(name.startswith(f"dbt_{adapter}-") for name in self.distributions)

    def run(self, arguments: Sequence[str], folder: Path, env: Mapping[str, str]) -> tuple[int, str]:
        """Its exit status, and what it printed without colours and times."""
        with self.start(arguments, folder, env) as process:
            output = process.communicate()[0]
        return process.returncode, _NOISE.sub("", output).strip()

    def start(self, arguments: Sequence[str], folder: Path, env: Mapping[str, str]) -> Popen[str]:
        import subprocess

        try:
            return subprocess.Popen(
                [str(self.path), *arguments],
                cwd=folder,
                env={**env, **_QUIET},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
            )
        except OSError as error:
            raise AssayError(f"{self.path} does not start: {error.strerror}. Pass --dbt PATH.") from None


def dbt_options(
    project_dir: Path, profiles_dir: Path, scratch: Path, target: Target, variables: Mapping[str, Any]
) -> list[str]:
    """With these, dbt writes only into `scratch`."""
    return [
        *common_options(project_dir, scratch, variables),
        *("--profiles-dir", str(profiles_dir), "--profile", target.profile_name, "--target", target.name),
        *("--target-path", str(scratch / "target")),
    ]


def common_options(project_dir: Path, scratch: Path, variables: Mapping[str, Any]) -> list[str]:
    return [
        *("--no-version-check", "--no-send-anonymous-usage-stats"),
        *("--project-dir", str(project_dir), "--log-path", str(scratch / "logs")),
        # On one line, as a Windows batch file that stands in for dbt would cut it at the first break.
        *("--vars", yaml.safe_dump(dict(variables), default_flow_style=True, width=1_000_000).strip()),
    ]


def quoted_output(output: str) -> str:
    """What dbt printed, to stand below a message."""
    if "Traceback (most recent call last)" in output:
        output = output.splitlines()[-1]
    return "\n".join(f"  {line}".rstrip() for line in output.splitlines())


def find_program(given: str | None) -> Program:
    if given:
        if found := shutil.which(given):
            return Program(Path(found).absolute())
        raise AssayError(f"There is no program '{given}'. Give --dbt the path of your dbt.")
    if found := shutil.which("dbt") or shutil.which("dbt", path=sysconfig.get_path("scripts")):
        return Program(Path(found).absolute())
    raise AssayError(
        "dbt is not on PATH, and assay needs it to parse the project. Activate the environment that has "
        "it, pass --dbt PATH, or run `pip install dbt-core dbt-duckdb` (with your warehouse's adapter)."
    )
