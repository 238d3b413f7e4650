"""Lists the `dbt_unit_testing` cases of a project's singular tests."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any, TypeAlias

from assay.core.errors import AssayError, Position
from assay.project.model import Node, Project
from assay.render.renderer import Renderer
from assay.unit.case import Case, Listing
from assay.unit.jinja.blocks import FileReader
from assay.unit.jinja.case import TAG, case_of
from assay.unit.jinja.macros import PACKAGE
from assay.workspace.cache import Memo
from assay.workspace.reads import Reads, recording, replay

Head: TypeAlias = list[Any]  # a description, a model, a line and parents, as JSON holds them

_NO_DESCRIPTION = "(no description)"
_TEST_CALL = re.compile(rf"\b{PACKAGE}\s*\.\s*test\b")


def list_jinja_tests(project: Project) -> list[Listing]:
    files = sorted(
        (node for node in project.nodes.values() if has_cases(project, node)), key=lambda n: n.path
    )
    if not files:
        return []
    # What a file lists is remembered, so that running one test renders one file.
    renderer, memo = Renderer(project), Memo(project.cache_dir / "jinja-tests")
    configs = [package.config for package in project.packages.values()]
    context = repr([project.parse_key, project.target.context, project.cli_vars, configs]).encode()
    listings = [each for file in files for each in _File(project, renderer, file).listings(memo, context)]
    memo.save()
    return listings


def has_cases(project: Project, node: Node) -> bool:
    if node.resource_type != "test":
        return False
    if TAG in node.tags and PACKAGE in project.packages:
        return True
    called = (
        project.macros[key].sql for key in node.entry["depends_on"].get("macros", ()) if key in project.macros
    )
    return any(map(_TEST_CALL.search, (project.read(node.path), *called)))


class _File:
    def __init__(self, project: Project, renderer: Renderer, node: Node) -> None:
        self._project = project
        self._renderer = renderer
        self._node = node
        self._reads: Reads = set()

    def listings(self, memo: Memo, context: bytes) -> Iterator[Listing]:
        node = self._node
        source = context + self._project.read(node.path).encode()
        for number, head in enumerate(memo.get(node.path, source, self._lasting_heads) or self._heads):
            name, model, line, parents = head
            yield Listing(
                unique_id=f"unit_{node.unique_id}.{number}",
                name=name,
                model=model,
                package=node.package,
                position=Position(node.path, line),
                fqn=(*node.fqn, name),
                tags=node.tags,
                parents=tuple(parents),
                load=partial(self._load, number, head),
            )

    @cached_property
    def _reader(self) -> FileReader:
        reader = FileReader(self._project, self._node)
        with recording() as self._reads:
            reader.read(self._renderer)
        return reader

    @cached_property
    def _heads(self) -> list[Head]:
        return [
            [
                str(block.arguments.get("test_description") or _NO_DESCRIPTION),
                block.model.name if block.model else str(block.arguments.get("model_name", "")),
                block.position.line,
                [block.model.unique_id] if block.model else list(self._node.parents),
            ]
            for block in self._reader.blocks
        ]

    def _lasting_heads(self) -> list[Head]:
        return self._heads if self._reader.is_repeatable else []

    def _load(self, number: int, head: Head) -> Case:
        try:
            heads = self._heads
        finally:
            replay(self._reads)
        if heads[number : number + 1] != [head]:
            raise AssayError("The file gave other cases when it was read again. Did it change meanwhile?")
        return case_of(self._project, self._node, self._reader.blocks[number])
