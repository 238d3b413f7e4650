"""The project at two revisions, and which node of one is which of the other."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TypeVar

from assay.changes.renames import renames
from assay.core.workers import in_parallel
from assay.execution.context import import_for_workers
from assay.project.model import Node, Project
from assay.synthesis.limit import search_context

Task = TypeVar("Task")
Done = TypeVar("Done")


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
        self.renamed = renames(before, now)  # new unique ids, by the old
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
