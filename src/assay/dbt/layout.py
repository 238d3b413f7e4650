"""Finds a project, its installed packages, and the files that dbt reads in each."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from assay.core.english import count_of
from assay.core.errors import AssayError, Position
from assay.files.yaml_tree import parse_yaml
from assay.workspace.base import Workspace

PROJECT_FILE = "dbt_project.yml"
ASSAY_TESTS = "assay_tests"
DEFAULT_FOLDERS = {
    "model": "models",
    "seed": "seeds",
    "snapshot": "snapshots",
    "analysis": "analyses",
    "macro": "macros",
    "test": "tests",
    "function": "functions",
    "docs": None,
}
_ENDINGS = (".sql", ".yml", ".yaml", ".csv", ".py", ".md", ".js", ".j2", ".jinja", ".jinja2")
_is_normal = re.compile(r"[^./\\][^/\\]*(?:/[^./\\][^/\\]*)*").fullmatch

RenderSetting = Callable[[str], Any]


class MissingPackages(AssayError):
    def __init__(self, shortfall: str, position: Position) -> None:
        super().__init__(f"{shortfall} Run `dbt deps`, or pass --deps. Both use the network.", position)
        self.shortfall = shortfall


@dataclass(frozen=True)
class ProjectFile:
    path: str  # relative to the root project
    role: str  # a key of DEFAULT_FOLDERS, "generic test", "fixture" or "assay test"

    @property
    def is_yaml(self) -> bool:
        return self.path.endswith((".yml", ".yaml"))


@dataclass(frozen=True, eq=False)
class Package:
    """The root project, or an installed package."""

    name: str
    workspace: Workspace  # the root project's
    prefix: str  # its folder, relative to the root project
    config: Mapping[str, Any]  # its dbt_project.yml, not rendered
    folders: Mapping[str, tuple[str, ...]]  # by role

    @property
    def root(self) -> Path:
        return self.workspace.root / self.prefix

    def path_of(self, own_path: str) -> str:
        """A path relative to this package, made relative to the root project."""
        if not self.prefix and _is_normal(own_path):  # asked for every file and node, at every start
            return own_path
        return posixpath.normpath(posixpath.join(self.prefix, own_path.replace("\\", "/")))

    @cached_property
    def files(self) -> tuple[ProjectFile, ...]:
        is_ignored = self._ignore_rule()
        folders = [(folder, role) for role, listed in self.folders.items() for folder in listed]
        for tests in self.folders["test"]:
            folders += [(f"{tests}/fixtures", "fixture"), (f"{tests}/generic", "generic test")]
        # Where folders nest, the innermost gives a file its role.
        roles = {
            own_path: role
            for folder, role in sorted(folders, key=lambda pair: (pair[1] != "docs", len(pair[0])))
            for own_path in self._walk(folder)
        }
        return tuple(
            ProjectFile(self.path_of(own), role) for own, role in roles.items() if not is_ignored(own)
        )

    @cached_property
    def assay_files(self) -> tuple[ProjectFile, ...]:
        """The tests and fixtures that dbt never sees."""
        return tuple(
            ProjectFile(
                self.path_of(path), "fixture" if path.startswith(f"{ASSAY_TESTS}/fixtures/") else "assay test"
            )
            for path in self._walk(ASSAY_TESTS)
        )

    def _walk(self, folder: str) -> Iterator[str]:
        # Not path_of(): a package may be a link, and then `..` leads elsewhere than it reads.
        start = posixpath.join(self.prefix, folder)
        for path in self.workspace.walk(start):
            name = path.rpartition("/")[2]
            if name.lower().endswith(_ENDINGS) and name[0] not in ".#~":
                yield (folder + path[len(start) :] if self.prefix else path).removeprefix("./")

    def _ignore_rule(self) -> Callable[[str], bool]:
        if not self.workspace.is_file(path := self.path_of(".dbtignore")):
            return lambda path: False
        import pathspec

        return pathspec.GitIgnoreSpec.from_lines(self.workspace.read_text(path).splitlines()).match_file


def find_root(project_dir: Path | None) -> Path:
    start = (project_dir or Path.cwd()).resolve()
    for folder in [start] if project_dir else [start, *start.parents]:
        if (folder / PROJECT_FILE).is_file():
            return folder
    below = sorted(file.parent for file in start.glob(f"*/{PROJECT_FILE}"))
    remedy = "Pass --project-dir."
    if below:
        remedy = f"Pass --project-dir {(project_dir or Path()) / below[0].name}."
    raise AssayError(
        f"There is no {PROJECT_FILE} in {start}{'' if project_dir else ' or above it'}. {remedy}"
    )


def path_from(root: Path, file: Path) -> str:
    """With forward slashes. On Windows no relative path leads to another drive, so there it is whole."""
    try:
        return Path(os.path.relpath(file, root)).as_posix()
    except ValueError:
        return file.as_posix()


def read_package(workspace: Workspace, prefix: str, render: RenderSetting) -> Package:
    path = posixpath.join(prefix, PROJECT_FILE)
    document = parse_yaml(workspace.read_text(path), path)
    config = document.value()
    if not isinstance(config, dict) or not isinstance(config.get("name"), str):
        raise AssayError("The project file needs a 'name'.", Position(path, 1))
    folders = {}
    for role, default in DEFAULT_FOLDERS.items():
        listed = config.get(f"{role}-paths", [default] if default else [])
        if not isinstance(listed, list) or not all(isinstance(folder, str) for folder in listed):
            raise AssayError(f"'{role}-paths' must be a list of folders.", Position(path))
        folders[role] = tuple(posixpath.normpath(render(folder).replace("\\", "/")) for folder in listed)
    return Package(render(config["name"]), workspace, prefix, config, folders)


def installed_packages(project: Package, render: RenderSetting) -> list[Package]:
    install_path = render(project.config.get("packages-install-path") or "dbt_packages")
    workspace = project.workspace
    folders = (project.path_of(f"{install_path}/{name}") for name in sorted(workspace.entries(install_path)))
    packages = [
        read_package(workspace, folder, render)
        for folder in folders
        if workspace.is_file(f"{folder}/{PROJECT_FILE}")
    ]
    for listing in ("packages.yml", "dependencies.yml"):
        if workspace.is_file(listing):
            document = parse_yaml(workspace.read_text(listing), listing).as_mapping(listing)
            wanted = document.get("packages")
            if wanted and (count := len(wanted.as_list("'packages'"))) > len(packages):
                held = (
                    f"The project needs {count_of(count, 'package')}, but {install_path}/ has "
                    f"{len(packages) or 'none'}."
                )
                raise MissingPackages(held, wanted.position)
    return packages
