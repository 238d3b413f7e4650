"""A project beside itself as it was when the branch started."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import Any

from assay.changes.base import find_base
from assay.changes.names import ChangedNames
from assay.core.errors import AssayError
from assay.dbt.layout import PROJECT_FILE, MissingPackages
from assay.dbt.options import ProjectOptions
from assay.edit.baseline import BASELINE_FILE
from assay.project.data_tests import data_tests, tests_by_node
from assay.project.model import Node, Project
from assay.project.settings import SETTINGS_FILE
from assay.reparse.load import load_project
from assay.schema.declared import catalog_places
from assay.schema.own_types import own_functions, own_types
from assay.workspace.base import Workspace
from assay.workspace.overlay import Overlay
from assay.workspace.revision import Revision

# The base is read with today's packages and profile, so comparing the two cannot show what these change.
_PACKAGES = ("packages.yml", "dependencies.yml", "package-lock.yml")
_INSTALLED = (*_PACKAGES, "profiles.yml")
# The keys of dbt_project.yml whose effect shows in nodes, macros and vars, or is nothing.
_TRACED_KEYS = frozenset(
    {"models", "seeds", "snapshots", "sources", "tests", "data_tests", "analyses", "exposures", "vars"}
    | {"dispatch", "version", "clean-targets", "require-dbt-version", "on-run-end", "query-comment"}
)


class Branch:
    """The working tree against the commit that it shares with `ref`: by default, with the main branch."""

    def __init__(
        self,
        project: Project,
        options: ProjectOptions,
        ref: str | None = None,
        on_parse: Callable[[], None] = lambda: None,
    ) -> None:
        self.now, self._options, self._on_parse = project, options, on_parse
        self.base = find_base(project.root, ref)
        self.revision = Revision(project.root, self.base.commit)

    @property
    def before(self) -> Project:
        """Raises an AssayError if the project was not there, or does not parse."""
        if isinstance(self._before, str):
            raise AssayError(self._before)
        return self._before

    @property
    def has_before(self) -> bool:
        return not isinstance(self._before, str)

    @property
    def had_project(self) -> bool:
        return self.revision.is_file(PROJECT_FILE)

    @cached_property
    def files(self) -> frozenset[str]:
        """The project's files that were edited, added or deleted, whether or not that is committed."""
        paths = set(_paths(self.now))
        try:
            paths.update(_paths(load_project(self._options, with_nodes=False, workspace=self.revision)))
        except AssayError:
            paths.update(path for folder in self._own_folders() for path in self.revision.walk(folder))
        return frozenset(p for p in paths if _lines(self.revision, p) != _lines(self.now.workspace, p))

    @cached_property
    def why_incomparable(self) -> str | None:
        """A sentence, if `before` is missing or is not wholly as it was."""
        if not self.files:
            return None
        if found := next((path for path in _INSTALLED if path in self.files), None):
            return f"{found} has changed."
        return self._before if isinstance(self._before, str) else None

    @cached_property
    def why_everything(self) -> str | None:
        """A sentence, if the change can reach any node."""
        if not self.files or self.why_incomparable:
            return self.why_incomparable
        return self._why_untraced

    @cached_property
    def _why_untraced(self) -> str | None:
        if found := next((path for path in _settings(self.now) if path in self.files), None):
            return f"{found} has changed."
        if self.before.packages.keys() != self.now.packages.keys():
            return "The packages have changed."
        for name, package in self.now.packages.items():
            old, new = self.before.packages[name].config, package.config
            for key in sorted((old.keys() | new.keys()) - _TRACED_KEYS, key=str):
                if old.get(key) != new.get(key):
                    return f"'{key}' has changed in {package.path_of(PROJECT_FILE)}."
            if self.names.any_differs and self.names.reached_by(str(new.get("on-run-start"))):
                return "A macro or var that on-run-start uses has changed."
        for own in (own_functions, own_types):  # any model may name one in plain SQL
            if lost := own(self.before) - own(self.now):
                return f"The project no longer creates or declares '{min(lost)}'."
        return None

    @cached_property
    def edited(self) -> frozenset[str]:
        """The nodes, of then or now, whose own SQL, rows, config, YAML or data tests may differ.

        That includes what a macro or a var does to them, but not what their parents do.
        """
        if not self.files:
            return frozenset()
        if self.why_everything:
            return self._every_node()
        nodes = self.now.nodes.items() if self.names.names else ()
        return self.rewritten | {key for key, node in nodes if self.names.build(node.config)}

    @cached_property
    def rewritten(self) -> frozenset[str]:
        """The same, less those that only a materialization, the list of packages or the profile reaches."""
        if not self.has_before or self._why_untraced:
            return self._every_node()
        found = self._redefined | self._with_other_tests()
        return found | {key for key, node in self.now.nodes.items() if self._has_other_code(node)}

    @cached_property
    def names(self) -> ChangedNames:
        differs = bool(self._redefined) or any(path.endswith((".yml", ".yaml")) for path in self.files)
        return ChangedNames(self.before, self.now, graph_differs=differs)

    @cached_property
    def _before(self) -> Project | str:
        if not self.files:
            return self.now
        if self._options.manifest:
            return f"--manifest does not say what the project was like at {self.base.name}."
        if not self.had_project:
            return f"{self.base.name} has no dbt project in this folder."
        try:
            try:
                return load_project(self._options, self._on_parse, workspace=self.revision)
            except MissingPackages:  # the branch took one out, and it is no longer installed
                today = self.now.workspace
                texts = {path: today.read_bytes(path) if today.is_file(path) else None for path in _PACKAGES}
                return load_project(self._options, self._on_parse, workspace=Overlay(self.revision, texts))
        except AssayError as error:
            return f"The project at {self.base.name} cannot be read. {error}"

    @cached_property
    def _redefined(self) -> frozenset[str]:
        old, new = self.before.nodes, self.now.nodes
        both = old.keys() & new.keys()
        return frozenset(old.keys() ^ new.keys()) | {
            key for key in both if (old[key].parents, old[key].entry) != (new[key].parents, new[key].entry)
        }

    def _every_node(self) -> frozenset[str]:
        return frozenset({*self.now.nodes, *(self.before.nodes if self.has_before else ())})

    def _has_other_code(self, node: Node) -> bool:
        has_own_file = not node.path.endswith((".yml", ".yaml"))
        if has_own_file and node.path in self.files:
            return True
        if not self.names.names:
            return False
        texts = [self.now.read(node.path)] if node.path.endswith(".sql") else []
        return any(map(self.names.reached_by, (*texts, repr(node.config))))

    def _with_other_tests(self) -> set[str]:
        if self.before.parse_key == self.now.parse_key:
            return set()
        old, new = (tests_by_node(t for t in data_tests(p) if t.owner) for p in (self.before, self.now))
        found = {
            key
            for key in old.keys() | new.keys()
            if sorted(_told(t.entry) for t in old.get(key, ()))
            != sorted(_told(t.entry) for t in new.get(key, ()))
        }
        return found | {
            key
            for key, tests in new.items()
            for test in tests
            if f"test_{test.name}" in self.names.names
            or self.names.reached_by(f"{{{{ {test.arguments!r} {test.entry['config'].get('where')!r} }}}}")
        }

    def _own_folders(self) -> Iterator[str]:
        for folders in self.now.packages[self.now.name].folders.values():
            yield from folders


def _told(test: Mapping[str, Any]) -> str:
    return json.dumps([test["unique_id"], test["test_metadata"], test["config"]], sort_keys=True, default=str)


def _settings(project: Project) -> tuple[str, ...]:
    return SETTINGS_FILE, ".dbtignore", "catalogs.yml", *catalog_places(project)


def _paths(project: Project) -> Iterator[str]:
    yield from (*_INSTALLED, *_settings(project), "vars.yml", BASELINE_FILE)
    for package in project.packages.values():
        yield package.path_of(PROJECT_FILE)
        yield from (file.path for file in (*package.files, *package.assay_files))


def _lines(workspace: Workspace, path: str) -> object:
    """git may check a file out with other line ends than it keeps."""
    if not workspace.is_file(path):
        return None
    try:
        return workspace.read_bytes(path).replace(b"\r\n", b"\n")
    except AssayError:
        return object()  # equal to nothing, since it may have changed
