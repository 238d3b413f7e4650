"""Which nodes of an older project are still there under another name."""

from __future__ import annotations

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from assay.project.model import Node, Project
from assay.render.names import table_name

_ALIKE = 0.6  # of two files' words, for one to be the other under a new name


def renames(before: Project, now: Project) -> dict[str, str]:
    """New unique ids, by the old."""
    found: dict[str, str] = {}
    for _, old, new in sorted(_likenesses(before, now), key=lambda each: (-each[0], *each[1:])):
        if old not in found and new not in found.values():
            found[old] = new
    return found


def _likenesses(before: Project, now: Project) -> Iterator[tuple[float, str, str]]:
    gone, come = (
        [node for key, node in one.nodes.items() if key not in other.nodes]
        for one, other in ((before, now), (now, before))
    )
    words = {node: _words(before, node) for node in gone} if come else {}
    for new in come if gone else ():
        matcher = SequenceMatcher(None, (), _words(now, new))
        for old in (each for each in gone if each.resource_type == new.resource_type):
            matcher.set_seq1(words[old])
            is_alike = words[old] and matcher.real_quick_ratio() >= _ALIKE <= matcher.quick_ratio()
            likeness = matcher.ratio() if is_alike else 0
            likeness += table_name(before, old) == table_name(now, new)
            likeness += old.name == new.name  # a model that gained a version, or a table of another source
            if likeness >= _ALIKE:
                yield likeness, old.unique_id, new.unique_id


def _words(project: Project, node: Node) -> list[str]:
    if node.resource_type == "seed":
        return project.read(node.path).splitlines()
    is_code = node.resource_type in ("model", "snapshot") and node.path.endswith((".sql", ".py"))
    return re.findall(r"\w+", project.read(node.path).lower()) if is_code else []
