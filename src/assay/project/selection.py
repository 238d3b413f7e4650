"""dbt's --select and --exclude."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from assay.core.errors import AssayError
from assay.core.suggest import did_you_mean
from assay.project.criteria import BY_ADDRESS, Address, Criterion, parse_criterion
from assay.project.model import INPUT, OUTPUT, Node, Project
from assay.project.named_selectors import Definition, NamedSelectors, Term


@dataclass(frozen=True)
class Selectable(Address):
    unique_id: str
    resource_type: str
    package: str
    tags: Sequence[str]
    parents: Sequence[str]
    node: Node | None = None
    config: Mapping[str, Any] = field(default_factory=dict)
    made_of: Callable[[], set[str]] = set  # the files of a test's seeds and fixtures; slow to find


class Selector:
    """Selects among the project's nodes, `tests` and `data_tests`. Selecting a model selects its tests."""

    def __init__(
        self, project: Project, tests: Iterable[Selectable] = (), data_tests: Sequence[Node] = ()
    ) -> None:
        self._project = project
        self.unmatched: list[str] = []  # a message for each criterion that selected nothing
        self._asked_state = False
        nodes = (*project.nodes.values(), *data_tests)
        self._all = {item.unique_id: item for item in [*map(self._from_node, nodes), *tests]}
        self._tests = {test.unique_id for test in data_tests}
        self._tests |= {key for key, item in self._all.items() if item.resource_type == "unit_test"}
        self._children: dict[str, list[str]] = {unique_id: [] for unique_id in self._all}
        for item in self._all.values():
            for parent in item.parents:
                self._children[parent].append(item.unique_id)

    def select(self, include: Sequence[str], exclude: Sequence[str] = ()) -> set[str]:
        return (self._union(include) if include else set(self._all)) - self._union(exclude)

    @property
    def may_be_empty(self) -> bool:
        """True if an empty selection says that nothing has changed, and is no mistake."""
        return self._asked_state and not self.unmatched

    def _union(self, arguments: Sequence[str]) -> set[str]:
        # A test may be named by a sentence, in which spaces, commas and colons mean nothing.
        sentences = {argument for argument in arguments if re.search(r"[^\w.]", argument)}
        tests = (item for item in self._all.values() if item.node is None and item.name in sentences)
        described = {item.unique_id: item.name for item in tests}
        return described.keys() | {
            unique_id
            for argument in arguments
            if argument not in described.values()
            for term in ([argument] if " " in argument and self._is_one_term(argument) else argument.split())
            for unique_id in set.intersection(*map(self._criterion, term.split(",")))
        }

    def _is_one_term(self, argument: str) -> bool:
        path = argument.strip("+").removeprefix("path:")
        return (
            argument.startswith("selector:") and argument.count(":") == 1
        ) or self._project.workspace.exists(path)

    def _criterion(self, text: str) -> set[str]:
        criterion = parse_criterion(text)
        if not criterion.value:
            raise AssayError(f"'{text}' selects nothing. Write a name, +name+, tag:name or path:folder.")
        return self._meeting(criterion, text)

    def _defined(self, definition: Definition) -> set[str]:
        if isinstance(definition, Term):
            criterion = definition.criterion
            return self._meeting(criterion, f"{criterion.method}:{criterion.value}", definition.adds_tests)
        parts = [self._defined(part) for part in definition.parts] or [set()]
        found = set.intersection(*parts) if definition.is_intersection else set.union(*parts)
        return found.difference(*map(self._defined, definition.excluded))

    def _meeting(self, criterion: Criterion, text: str, adds_tests: bool = True) -> set[str]:
        direct = self._matching(criterion.method, criterion.value)
        if not direct and criterion.method not in ("state", "selector"):
            names = (item.name for item in self._all.values())
            hint = "" if criterion.names_method else did_you_mean(criterion.value, names)
            self.unmatched.append(f"'{text}' matches nothing.{hint}")
        found = set(direct)
        if criterion.down is not None or criterion.at:
            found |= reach(direct, self._children.__getitem__, criterion.down)
        if criterion.up is not None or criterion.at:
            found |= reach(found if criterion.at else direct, self._parents, criterion.up)
        if not adds_tests or criterion.method == "selector":  # a named one has said which tests it has
            return found
        tests = (child for key in found for child in self._children.get(key, ()))
        return found | self._tests.intersection(tests)

    def _parents(self, unique_id: str) -> Sequence[str]:
        if unique_id in self._all:
            return self._all[unique_id].parents
        exposure = self._project.load_rest()["exposures"][unique_id]
        return [parent for parent in exposure["depends_on"]["nodes"] if parent in self._all]

    def _matching(self, method: str, value: str) -> set[str]:
        if method == "selector":
            return self._defined(NamedSelectors(self._project).definition(value))
        if method == "state":
            return self._in_state(value)
        if method == "exposure":
            exposures = self._project.load_rest()["exposures"]
            found = {
                key for key, each in exposures.items() if fnmatchcase(each["name"], value.split(".")[-1])
            }
            self._children |= {key: [] for key in found}
            return found
        if method == "path":
            value = self._relative(value)
        elif method == "package" and value == "this":
            value = self._project.name
        if method.startswith("config."):
            keys = method.split(".")[1:]
            return {key for key, item in self._all.items() if _config_is(item.config, keys, value)}
        if method not in _METHODS:
            choices = [*_METHODS, "config.KEY", "exposure", "selector", "state"]
            raise AssayError(f"assay cannot select by '{method}:'.{did_you_mean(method, choices)}")
        found = {key for key, item in self._all.items() if _METHODS[method](item, value)}
        return found | self._made_of(method, value) if method in ("path", "file") else found

    def _made_of(self, method: str, value: str) -> set[str]:
        """The tests that take their rows from the files that are meant."""
        project = self._project
        seeds = (node for node in project.nodes.values() if node.resource_type == "seed")
        paths = [p for s in seeds if s.name.upper().startswith((INPUT, OUTPUT)) for p in project.files_of(s)]
        files = (file for each in project.packages.values() for file in (*each.files, *each.assay_files))
        paths += (file.path for file in files if file.role == "fixture")
        meant = {path for path in paths if BY_ADDRESS[method](Address("", (), (path,)), value)}
        return {key for key, item in self._all.items() if meant and meant & item.made_of()}

    def _in_state(self, value: str) -> set[str]:
        from assay.project.state import State

        state, self._asked_state = State(self._project, value), True
        exposures = {
            key for key, each in self._project.load_rest()["exposures"].items() if state.has_exposure(each)
        }
        self._children |= {key: [] for key in exposures}
        return exposures | {
            key
            for key, item in self._all.items()
            if (state.has_node(item.node) if item.node else state.has_test(key, item.paths[0]))
        }

    def _relative(self, path: str) -> str:
        """A path may also be given as the shell completes it: from the working folder, or in full."""
        workspace, path = self._project.workspace, path.replace("\\", "/")
        if not workspace.exists(path) or Path(path).is_absolute():
            full = Path(path).resolve()
            if full.is_relative_to(workspace.root) and workspace.exists(str(full)):
                return full.relative_to(workspace.root).as_posix()
        return posixpath.normpath(path)

    def _from_node(self, node: Node) -> Selectable:
        address = (node.name, node.fqn, self._project.files_of(node))
        return Selectable(
            *address,
            node.unique_id,
            node.resource_type,
            node.package,
            node.tags,
            node.parents,
            node,
            node.config,
        )


def reach(start: Iterable[str], step: Callable[[str], Sequence[str]], depth: str | None = None) -> set[str]:
    found, edge = set(start), set(start)
    steps_left = int(depth) if depth else -1
    while edge and steps_left:
        edge = {neighbour for unique_id in edge for neighbour in step(unique_id)} - found
        found |= edge
        steps_left -= 1
    return found


def _by_fqn(item: Selectable, value: str) -> bool:
    is_tests_own = not item.node and value in item.fqn[-2:]
    return item.resource_type != "source" and (is_tests_own or BY_ADDRESS["fqn"](item, value))


def _by_source(item: Selectable, value: str) -> bool:
    if item.node is None or item.node.source_name is None:
        return False
    wanted = value.split(".")
    names = [item.package, item.node.source_name, item.name][len(wanted) < 3 :]
    return all(map(fnmatchcase, names, wanted))


def _by_version(item: Selectable, value: str) -> bool:
    if item.node is None or item.node.version is None:
        return value == "none" and item.resource_type == "model"
    own, latest = (f"{version:0>20}" for version in (item.node.version, item.node.latest_version))
    return value == ("latest" if own == latest else "old" if own < latest else "prerelease")


def _by_test_type(item: Selectable, value: str) -> bool:
    if item.node and item.resource_type == "test":
        return value in ("data", "generic" if item.node.is_generic_test else "singular")
    return item.resource_type == "unit_test" and value == "unit"


def _config_is(config: Any, keys: Sequence[str], value: str) -> bool:
    for key in keys:
        config = config.get(key) if isinstance(config, Mapping) else None
    held = config if isinstance(config, list) else [config]
    return any(
        each == value or (isinstance(each, bool) and str(each).lower() == value.lower()) for each in held
    )


_METHODS: Mapping[str, Callable[[Selectable, str], bool]] = {
    **BY_ADDRESS,
    "fqn": _by_fqn,
    "source": _by_source,
    "version": _by_version,
    "tag": lambda item, value: any(fnmatchcase(tag, value) for tag in item.tags),
    "package": lambda item, value: fnmatchcase(item.package, value),
    "resource_type": lambda item, value: item.resource_type == value,
    "test_type": _by_test_type,
    "test_name": lambda item, value: bool(
        item.node
        and item.node.is_generic_test
        and fnmatchcase(item.node.entry["test_metadata"]["name"], value)
    ),
    "unit_test": lambda item, value: (
        item.resource_type == "unit_test" and fnmatchcase(item.name, value.split(".")[-1])
    ),
    "group": lambda item, value: fnmatchcase(item.config.get("group") or "", value),
    "access": lambda item, value: item.config.get("access") == value,
}
