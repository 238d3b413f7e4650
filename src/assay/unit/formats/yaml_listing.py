"""Lists the `unit_tests:` of a project's YAML files."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import PurePosixPath
from typing import Any, NamedTuple, NoReturn

from assay.core.errors import AssayError, Position
from assay.core.suggest import nearest
from assay.dbt.layout import Package, ProjectFile
from assay.files import yaml_tree
from assay.files.text import decode
from assay.files.yaml_section import parse_past_resources
from assay.project.data_tests import data_tests
from assay.project.model import REFABLE, Node, Project
from assay.unit.case import Case, Listing
from assay.unit.formats.extended_case import ExtendedReader, stand_in_model
from assay.unit.formats.yaml_case import CaseReader

Entries = Callable[[], list[yaml_tree.Item]]
IsWanted = Callable[[str, str, str], bool]  # given a test's file, name and model


class _TestFile(NamedTuple):
    package: Package
    file: ProjectFile
    content: bytes
    heads: list[dict[str, Any]]


def list_yaml_tests(project: Project, is_wanted: IsWanted | None = None) -> list[Listing]:
    """With `is_wanted`, it may leave out the tests of models that have no wanted test."""
    files = list(_test_files(project))
    listings: dict[str, Listing] = {}
    disabled: list[Listing] = []
    reader_of = cache(lambda name, is_ours: (ExtendedReader if is_ours else CaseReader)(project, name))
    for package, file, content, heads in _narrowed(project, files, is_wanted) if is_wanted else files:
        reader = reader_of(package.name, file.role == "assay test")
        entries = cache(partial(_entries, content, file))
        for index, head in enumerate(heads):
            source = _Source(project, package, reader, Position(file.path, head["line"]), entries, index)
            for listing in source.listings(head):
                if listing.why_disabled:
                    disabled.append(listing)
                    continue
                if twin := listings.get(listing.unique_id):
                    error = AssayError(f"The test at {twin.position} has the same name. Rename one.")
                    listing = replace(listing, unique_id=str(listing.position), load=partial(_refuse, error))
                listings[listing.unique_id] = listing
    return [*listings.values(), *disabled]


def _test_files(project: Project) -> Iterator[_TestFile]:
    # The heads of the tests are remembered by file contents, so that running one test parses one file.
    memo = project.workspace.memo(project.cache_dir / "tests")
    for package in project.packages.values():
        files = {file.path: file for file in (*package.files, *package.assay_files) if file.is_yaml}
        for path, file in files.items():
            content = project.workspace.read_bytes(path)
            if file.role == "assay test" or b"unit" in content.lower():
                heads = memo.get(path, content, partial(_heads, content, file))
                yield _TestFile(package, file, content, heads)
    memo.save()


def _narrowed(project: Project, files: list[_TestFile], is_wanted: IsWanted) -> list[_TestFile]:
    """Whole files stay, with every test that may be a wanted one's twin, or whose model is in doubt."""
    tests = [
        (each.file.path, str(head.get("name")), str(head.get("model") or head["other_subject"]))
        for each in files
        for head in each.heads
    ]
    if any("{" in name or "{" in model for _, name, model in tests):
        return files
    nodes = [node for node in project.nodes.values() if node.resource_type in REFABLE]
    unwanted = {node.name for node in nodes}
    unwanted -= {node.name for node in nodes if node.version or node.resource_type == "seed"}
    unwanted -= {model for path, name, model in tests if is_wanted(path, name, model)}
    paths = {path for path, _, model in tests if model not in unwanted}
    # A test in such a file must meet its twin too.
    models = {model for path, _, model in tests if path in paths}
    while more := {path for path, _, model in tests if model in models} - paths:
        paths |= more
        models = {model for path, _, model in tests if path in paths}
    return [each for each in files if each.file.path in paths]


def _entries(content: bytes, file: ProjectFile) -> list[yaml_tree.Item]:
    document = parse_past_resources(decode(content, file.path), file.path)
    if file.role == "assay test":
        document.as_mapping("The file", ("unit_tests", "anchors", "version", "$schema"))
    if not isinstance(document, yaml_tree.Mapping):
        return []
    # Either slip would make tests vanish, and the run pass without them.
    for key in document.repeated:
        if key.text == "unit_tests":
            raise key.error("'unit_tests' is given twice. Put all the tests under one.")
    for name, key in document.keys.items():
        if name != "unit_tests" and nearest(name, ["unit_tests"], cutoff=0.85):
            raise key.error(f"dbt does not read '{name}'. Did you mean 'unit_tests'?")
    tests = document.get("unit_tests")
    return tests.as_list("'unit_tests'") if tests else []


def _heads(content: bytes, file: ProjectFile) -> list[dict[str, Any]]:
    def head(item: yaml_tree.Item) -> dict[str, Any]:
        given = item.entries if isinstance(item, yaml_tree.Mapping) else {}
        listed = {key: _plain(given[key]) for key in ("name", "model", "config", "versions") if key in given}
        # A macro's call or a query is rendered when it runs, so only its name is taken here.
        macro = re.search(r"[\w.]+", str(_plain(given["macro"]))) if "macro" in given else None
        other = macro[0] if macro else "sql" if "sql" in given else None
        if "data_test" in given:
            other = listed["data_test"] = str(_plain(given["data_test"]))
        if isinstance(expect := given.get("expect"), yaml_tree.Mapping) and "data_tests" in expect.entries:
            listed["data_tests"] = True
        return {"line": item.line, "other_subject": other, **listed}

    return [head(item) for item in _entries(content, file)]


def _plain(item: yaml_tree.Item) -> Any:
    """As JSON can hold it: every scalar but a boolean or a null is text."""
    if isinstance(item, yaml_tree.Sequence):
        return [_plain(each) for each in item.items]
    if isinstance(item, yaml_tree.Mapping):
        return {key: _plain(each) for key, each in item.entries.items()}
    value = item.value()
    return value if value is None or isinstance(value, bool) else item.as_text("A value")


def _refuse(error: AssayError) -> NoReturn:
    raise error


class _Source:
    """One entry of `unit_tests:`, which gives a listing for each version of its model."""

    def __init__(
        self,
        project: Project,
        package: Package,
        reader: CaseReader,
        position: Position,
        entries: Entries,
        index: int,
    ) -> None:
        self.project, self.package, self.reader = project, package, reader
        self.position, self.entries, self.index = position, entries, index

    def listings(self, head: Mapping[str, Any]) -> Iterator[Listing]:
        name = str(head.get("name") or f"(line {self.position.line})")
        model = str(head.get("model") or head["other_subject"] or "")
        folders = PurePosixPath(self.position.path.removeprefix(f"{self.package.prefix}/")).parts[1:-1]
        fqn = (self.package.name, *folders, model, name)
        unique_id = f"unit_test.{self.package.name}.{model}.{name}"
        listing = partial(Listing, package=self.package.name, position=self.position, fqn=fqn)
        tags: tuple[str, ...] = ()
        try:
            head = self.reader.render(dict(head))
            is_enabled, tags = self._config(head.get("config") or {}, fqn)
            has_no_model = bool(head["other_subject"] and head.get("name") and not head.get("model"))
            is_of_data_test = self._is_of_data_test(head)
            has_no_model |= is_of_data_test
            listing = partial(listing, runs_data_tests=is_of_data_test or "data_tests" in head)
            nodes = self._tested(head) if is_enabled and not has_no_model else []
        except AssayError as error:
            yield listing(unique_id, name, model, tags=tags, parents=(), load=partial(_refuse, error))
            return
        if is_enabled and has_no_model:
            load = partial(self._load, stand_in_model(self.project, "assay_test", self.position.path))
            yield listing(unique_id, name, model, tags=tags, parents=(), load=load, needs_model=False)
        elif not nodes:
            why = "Its model is disabled." if is_enabled else "It has `enabled: false`."
            tested = (
                n for n in self.project.nodes.values() if n.name == model and n.resource_type != "source"
            )
            parents, refuse = tuple(node.unique_id for node in tested), partial(_refuse, AssayError(why))
            yield listing(unique_id, name, model, tags=tags, parents=parents, load=refuse, why_disabled=why)
        for node in nodes:
            suffix = f"_v{node.version}" if node.version else ""
            full_name, load = head["name"] + suffix, partial(self._load, node)
            yield listing(
                unique_id + suffix, full_name, node.name, tags=tags, parents=(node.unique_id,), load=load
            )

    def _is_of_data_test(self, head: Mapping[str, Any]) -> bool:
        """`model` may name one too."""
        name = str(head.get("model")).strip()
        if self.reader.is_for_dbt or not head.get("name"):
            return False
        if "data_test" in head or not head.get("model"):
            return "data_test" in head
        with suppress(AssayError):
            self.project.ref(name, None, None, self.package.name)
            return False
        return any(test.entry["name"] == name for test in data_tests(self.project))

    def _load(self, model: Node) -> Case:
        return self.reader.read(self.entries()[self.index], model)

    def _config(self, own: Any, fqn: tuple[str, ...]) -> tuple[bool, tuple[str, ...]]:
        if not isinstance(own, dict):
            raise AssayError("'config' must be a mapping, written as 'key: value'.")
        layers = [*self._folder_config(self.package, fqn), own]
        if self.package.name != self.project.name:
            layers += self._folder_config(self.project.packages[self.project.name], fqn)
        is_enabled, tags = True, []
        for layer in layers:
            is_enabled = layer.get("enabled", is_enabled)
            listed = layer.get("tags") or []
            tags += listed if isinstance(listed, list) else [listed]
        if str(is_enabled).lower() not in ("true", "false"):
            raise AssayError(f"'enabled' must be true or false, not {is_enabled!r}.")
        return str(is_enabled).lower() == "true", tuple(map(str, tags))

    def _folder_config(self, owner: Package, fqn: tuple[str, ...]) -> Iterator[dict[str, Any]]:
        level = owner.config.get("unit_tests")
        for part in (*fqn, None):
            if not isinstance(level, dict):
                return
            own = {str(key).lstrip("+"): value for key, value in level.items() if not isinstance(value, dict)}
            yield self.reader.render(own)
            level = level.get(part)

    def _tested(self, head: Mapping[str, Any]) -> list[Node]:
        if (
            not isinstance(head.get("name"), str)
            or not isinstance(head.get("model"), str)
            or not head["model"].strip()
        ):
            self.reader.checked(self.entries()[self.index])
            raise AssayError("A unit test needs a 'name' and a 'model'.")
        name = head["model"].strip()
        try:
            model = self.project.ref(name, None, None, self.package.name)
        except AssayError:
            if any(node.name == name for node in self.project.disabled):
                return []
            raise
        if model.resource_type == "seed":
            raise AssayError(f"'{name}' is a seed, which has no SQL to test.")
        return _versions(self.project, model, head.get("versions"), self.package.name)


def _versions(project: Project, model: Node, choice: Any, package: str) -> list[Node]:
    every = project.versions_of(model)
    if not choice:
        return every
    if not isinstance(choice, dict) or len(choice) != 1 or choice.keys() - {"include", "exclude"}:
        raise AssayError("'versions' takes one list, named 'include' or 'exclude'.")
    ((mode, listed),) = choice.items()
    names = [str(version) for version in (listed if isinstance(listed, list) else [listed])]
    off = {node.version for node in project.disabled if node.name == model.name}
    named = [project.ref(model.name, model.package, name, package) for name in names if name not in off]
    chosen = [node for node in every if (node in named) == (mode == "include")]
    if not chosen and not off:
        raise AssayError(f"'versions' leaves no version of '{model.name}' to test.")
    return chosen
