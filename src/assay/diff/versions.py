"""The project at two revisions, and which node of one is which of the other."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from typing import TypeVar

from assay.core.workers import in_parallel
from assay.execution.context import import_for_workers
from assay.project.model import Node, Project
from assay.render.names import table_name
from assay.synthesis.limit import search_context

Task = TypeVar("Task")
Done = TypeVar("Done")
_ALIKE = 0.6  # of two files' words, for one to be the other under a new name


def has_sql(node: Node) -> bool:
    """Whether it is compared. A Python model is too, as far as saying that it cannot be."""
    return node.resource_type in ("model", "snapshot")


def text_of(project: Project, node: Node) -> str:
    return project.read(node.path).replace("\r\n", "\n")


class Versions:
    """A key is a node's unique id today. A node that was removed keeps its old one."""

    def __init__(self, before: Project, now: Project) -> None:
        self.before, self.now = before, now
        self.old_context, self.new_context = search_context(before), search_context(now)
        self._memos = old, new = self.old_context.facts.memo, self.new_context.facts.memo
        old.borrow_from(new)
        new.borrow_from(old)
        self.renamed = dict(self._renames())  # new unique ids, by the old
        self.old_ids = {new: old for old, new in self.renamed.items()}

    def key(self, old_id: str) -> str:
        return self.renamed.get(old_id, old_id)

    def old(self, key: str) -> Node | None:
        return self.before.nodes.get(self.old_ids.get(key, key))

    def new(self, key: str) -> Node | None:
        return self.now.nodes.get(key)

    def node(self, key: str) -> Node:
        return self.now.nodes.get(key) or self.before.nodes[key]

    def old_parents(self, key: str) -> list[str]:
        return [self.key(parent) for parent in node.parents] if (node := self.old(key)) else []

    def new_parents(self, key: str) -> list[str]:
        return list(node.parents) if (node := self.new(key)) else []

    def children(self, key: str) -> list[str]:
        return [child for child in self.now.children.get(key, ()) if has_sql(self.now.nodes[child])]

    def old_children(self, key: str) -> list[str]:
        children = self.before.children.get(self.old_ids.get(key, key), ())
        return [self.key(child) for child in children if has_sql(self.before.nodes[child])]

    @cached_property
    def exposed(self) -> frozenset[str]:
        """The nodes that something other than a model is known to read."""
        rest = self.now.load_rest()
        readers = (each for kind in ("exposures", "semantic_models") for each in rest[kind].values())
        public = (key for key, node in self.now.nodes.items() if node.entry.get("access") == "public")
        return frozenset([*public, *(key for each in readers for key in each["depends_on"]["nodes"])])

    def spread(self, work: Callable[[Task], Done], tasks: Sequence[Task]) -> Iterator[Done]:
        """In order, on every core. What workers learn of either revision's schemas is kept."""
        memos = self._memos
        import_for_workers(self.now)
        for done, learnt in in_parallel(lambda task: (work(task), [m.take_new() for m in memos]), tasks):
            for memo, facts in zip(memos, learnt, strict=True):
                memo.update(facts)
            yield done
        for memo in memos:
            memo.save()

    def _renames(self) -> Iterator[tuple[str, str]]:
        gone, come = (
            {key: node for key, node in one.nodes.items() if key not in other.nodes}
            for one, other in ((self.before, self.now), (self.now, self.before))
        )
        for _, old, new in sorted(self._likenesses(gone, come), key=lambda each: (-each[0], *each[1:])):
            if old in gone and new in come:
                del gone[old], come[new]
                yield old, new

    def _likenesses(
        self, gone: Mapping[str, Node], come: Mapping[str, Node]
    ) -> Iterable[tuple[float, str, str]]:
        words = {node: _words(self.before, node) for node in gone.values()} if come else {}
        for new in come.values() if gone else ():
            matcher = SequenceMatcher(None, (), _words(self.now, new))
            for old in (each for each in gone.values() if each.resource_type == new.resource_type):
                matcher.set_seq1(words[old])
                is_alike = words[old] and matcher.real_quick_ratio() >= _ALIKE <= matcher.quick_ratio()
                likeness = matcher.ratio() if is_alike else 0
                likeness += table_name(self.before, old) == table_name(self.now, new)
                likeness += (
                    old.name == new.name
                )  # a model that gained a version, or a table of another source
                if likeness >= _ALIKE:
                    yield likeness, old.unique_id, new.unique_id


def _words(project: Project, node: Node) -> list[str]:
    if node.resource_type == "seed":
        return text_of(project, node).splitlines()
    is_code = has_sql(node) and node.path.endswith((".sql", ".py"))
    return re.findall(r"\w+", text_of(project, node).lower()) if is_code else []
