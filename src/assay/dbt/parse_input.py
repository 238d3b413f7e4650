"""The copy of a project that dbt is given to parse, and the key of that parse.

dbt sees no unit test, fixture or seed row. So none of them can change the key, and a broken test
cannot stop the parse. As dbt reads only this copy, a file saved meanwhile cannot slip past the key.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import yaml

from assay.core.errors import AssayError
from assay.dbt.layout import PROJECT_FILE, Package, ProjectFile
from assay.dbt.rendering import SECRET_PREFIX
from assay.files import yaml_tree
from assay.files.text import decode
from assay.files.yaml_section import parse_past_resources
from assay.workspace.base import Workspace
from assay.workspace.cache import Memo, digest

_TOP_FILES = ("vars.yml", "catalogs.yml")
_TEMPLATE_ROLES = ("model", "test", "analysis")
# The name is absent where it is computed. The quotes may be escaped or doubled by YAML.
_ENV_VAR = re.compile(rb"""\benv_var\s*\((?:\s*[\\'"]+([\w.-]+)[\\'"]+\s*[,)])?|=\s*env_var\b(?!\s*\()""")
_WITHOUT_DEFAULT = re.compile(r"""\benv_var\s*\(\s*['"](\w+)['"]\s*\)""")
_NO_TESTS = "unit_tests: []"
_READS_CODE = re.compile(rb"""(?:node|model)(?:\.|\[['"]|\.get\(['"])(?:raw_code|checksum)""")
_SHELL_NOISE = frozenset({"_", "PWD", "OLDPWD", "SHLVL", "COLUMNS", "LINES"})


@dataclass
class ParseInput:
    workspace: Workspace
    contents: dict[str, bytes] = field(default_factory=dict)
    roles: dict[str, str] = field(default_factory=dict)
    package_paths: set[str] = field(default_factory=set)  # of the files of installed packages
    digests: dict[str, str] = field(default_factory=dict)
    test_spans: dict[str, list[int]] = field(default_factory=dict)  # where a YAML file has its unit tests
    env_names: set[str] = field(default_factory=set)
    computes_env_names: bool = False
    reads_code: bool = False  # then a model's plain SQL can change the parse too
    source_env_names: set[str] = field(default_factory=set)
    project_env_names: set[str] = field(default_factory=set)

    def stand_ins(self, env: Mapping[str, str]) -> dict[str, str]:
        """Values for unset variables that say where a source lives, which matters to no offline run."""
        unset = self.source_env_names - self.project_env_names - env.keys()
        return {name: name.lower() for name in sorted(unset)}

    def named_env(self, env: Mapping[str, str]) -> dict[str, str]:
        """The environment variables that the parse can depend on."""
        names = env.keys() - _SHELL_NOISE if self.computes_env_names else self.env_names & env.keys()
        return {name: env[name] for name in sorted(names) if not name.startswith(SECRET_PREFIX)}

    def key(self, *also: object) -> str:
        return digest(json.dumps([self.digests, *also], default=repr).encode())

    @cached_property
    def copies(self) -> dict[str, bytes]:
        """The files as dbt is given them. Every line keeps its number."""
        copies = dict(self.contents)
        for path, span in self.test_spans.items():
            rest = _without_unit_tests(decode(copies.pop(path), path), span, keep_lines=True)
            if rest.strip() != _NO_TESTS:
                copies[path] = rest.encode()
        return copies

    def write(self, folder: Path) -> Path:
        """Gives the project's folder in the copy, below as many of its parents as its paths reach."""
        levels_up = max(path.count("../") for path in self.contents)
        project_dir = folder.joinpath(*self.workspace.root.parts[1:][-levels_up - 1 :])
        # dbt reads a file at an absolute path where it is.
        paths = {Path(os.path.normpath(project_dir / p)): p for p in self.copies if not Path(p).is_absolute()}
        for parent in {file.parent for file in paths}:
            parent.mkdir(parents=True, exist_ok=True)
        for file, path in paths.items():
            file.write_bytes(self.copies[path])
        return project_dir


def read_parse_input(workspace: Workspace, packages: Sequence[Package], memo: Memo) -> ParseInput:
    inputs = ParseInput(workspace)
    for package in packages:
        project_file = _project_file(package)
        _add(inputs, ProjectFile(package.path_of(PROJECT_FILE), "project"), project_file, memo)
        inputs.project_env_names.update(name.decode() for name in _ENV_VAR.findall(project_file))
        tops = [
            ProjectFile(package.path_of(name), "project")
            for name in _TOP_FILES
            if workspace.is_file(package.path_of(name))
        ]
        for file in (*tops, *package.files):
            if file.path.lower().endswith(".csv"):
                if file.role == "seed":
                    _add(inputs, file, b"seed\n1\n", memo)
            elif file.role != "fixture" or file.is_yaml:
                _add(inputs, file, workspace.read_bytes(file.path), memo)
    for package in packages[1:]:
        inputs.package_paths.update((package.path_of(PROJECT_FILE), *(file.path for file in package.files)))
    _key_plain_sql_if_read(inputs)
    # From 1.12 on, dbt wants each installed package listed. As `local:` ones, they need no download or token.
    listed = [{"local": package.prefix} for package in packages[1:]]
    _add(inputs, ProjectFile("packages.yml", "project"), json.dumps({"packages": listed}).encode(), memo)
    memo.save()
    return inputs


def _add(inputs: ParseInput, file: ProjectFile, content: bytes, memo: Memo) -> None:
    inputs.contents[file.path] = content
    inputs.roles[file.path] = file.role
    if file.role in _TEMPLATE_ROLES and file.path.endswith(".sql"):
        inputs.digests[file.path] = memo.get(
            file.path, content, partial(_template_digest, content, file.path)
        )
    elif _has_unit_tests(content, file.path):
        work_out = partial(_yaml_digest_and_span, content, file.path)
        inputs.digests[file.path], span = memo.get(file.path, content, work_out)
        if span:
            inputs.test_spans[file.path] = span
    else:
        inputs.digests[file.path] = digest(content)
    if b"env_var" in content:
        for name in _ENV_VAR.findall(content):
            inputs.env_names.add(name.decode())
            inputs.computes_env_names |= not name
        if file.is_yaml and file.role != "project" and b"sources" in content:
            work_out_names = partial(_source_env_names, content, file.path)
            inputs.source_env_names.update(memo.get(f"env {file.path}", content, work_out_names))


def _key_plain_sql_if_read(inputs: ParseInput) -> None:
    """A macro may name a table after its model's text, or after the checksum of that."""
    own = {path: inputs.contents[path] for path in inputs.contents if path not in inputs.package_paths}
    suspects = (text for text in own.values() if b"raw_code" in text or b"checksum" in text)
    inputs.reads_code = any(map(_READS_CODE.search, suspects))
    for path in own if inputs.reads_code else ():
        if inputs.roles[path] == "model" and path.endswith(".sql"):
            inputs.digests[path] = digest(own[path])


def _project_file(package: Package) -> bytes:
    """Without the settings that would make dbt fail on what the copy lacks."""
    flags = package.config.get("flags")
    strict = [key for key in flags if str(key).startswith("warn_error")] if isinstance(flags, dict) else []
    if not strict and "unit_tests" not in package.config:
        return package.workspace.read_bytes(package.path_of(PROJECT_FILE))
    config = {key: value for key, value in package.config.items() if key != "unit_tests"}
    if isinstance(flags, dict):
        config["flags"] = {key: value for key, value in flags.items() if key not in strict}
    return yaml.safe_dump(config, sort_keys=False, width=1_000_000).encode()


def _template_digest(content: bytes, path: str) -> str:
    from assay.dbt.skeleton import skeleton

    return digest(skeleton(decode(content, path)).encode())


def _has_unit_tests(content: bytes, path: str) -> bool:
    return path.endswith((".yml", ".yaml")) and b"unit_tests" in content and not path.endswith(PROJECT_FILE)


def _yaml_digest_and_span(content: bytes, path: str) -> tuple[str, list[int] | None]:
    text = decode(content, path)
    document = parse_past_resources(text, path)
    if not isinstance(document, yaml_tree.Mapping) or (tests := document.get("unit_tests")) is None:
        return digest(content), None
    # A block ends where the next key starts, so that key's indentation must stay.
    span = [document.keys["unit_tests"].start, len(text[: tests.end].rstrip(" "))]
    rest = _without_unit_tests(text, span, keep_lines=False)
    try:
        parse_past_resources(rest, path)
    except AssayError:
        return digest(content), None  # the rest of the file uses an anchor that a test defines
    return digest(rest.encode()), span


def _without_unit_tests(text: str, span: Sequence[int], *, keep_lines: bool) -> str:
    start, end = span
    lines = text.count("\n", start, end)
    return text[:start] + _NO_TESTS + "\n" * (lines if keep_lines else min(lines, 1)) + text[end:]


def _source_env_names(content: bytes, path: str) -> list[str]:
    places = _source_places(yaml_tree.parse_yaml(decode(content, path), path).value())
    return [name for place in places if isinstance(place, str) for name in _WITHOUT_DEFAULT.findall(place)]


def _source_places(document: Any) -> Iterator[Any]:
    for source in _entries(document, "sources"):
        yield from (source.get("database"), source.get("schema"))
        for table in _entries(source, "tables"):
            yield from (table.get("name"), table.get("identifier"))


def _entries(parent: Any, key: str) -> list[dict[str, Any]]:
    listed = parent.get(key) if isinstance(parent, dict) else None
    return [entry for entry in listed if isinstance(entry, dict)] if isinstance(listed, list) else []
