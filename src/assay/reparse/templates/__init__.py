"""Applies edits to SQL files.

Before a node is changed, its earlier text is put through the same steps. If they do not give what dbt gave,
the node holds something that they do not know, and dbt is asked.
"""

from __future__ import annotations

from collections.abc import Sequence

from assay.reparse.draft import Draft, Edit
from assay.reparse.store import NeedsDbt
from assay.reparse.templates.nodes import Nodes

_FOLLOWED = ("1.10.", "1.11.", "1.12.")  # v2 also registers what it finds without rendering


def patch_templates(draft: Draft, edits: Sequence[Edit]) -> None:
    if not draft.before.dbt_version.startswith(_FOLLOWED):
        raise NeedsDbt(f"{edits[0].path} has changed, and this is dbt {draft.before.dbt_version}")
    if any(b"unrendered_config" in content for content in draft.inputs.contents.values()):
        raise NeedsDbt("the project reads unrendered_config")
    roles = {edit.path: _role(draft, edit.path) for edit in edits}
    of_macros = [edit for edit in edits if roles[edit.path] in ("macro", "generic test")]
    of_nodes = [edit for edit in edits if edit not in of_macros]
    reached = []
    if of_macros:
        from assay.reparse.templates.macros import patch_macros

        reached = patch_macros(draft, of_macros, roles)
    nodes = Nodes(draft)
    nodes.patch(of_nodes, roles)
    nodes.render_again([node for node in reached if node.path not in roles])
    nodes.link()


def _role(draft: Draft, path: str) -> str:
    folders = draft.before.packages[draft.before.name].folders
    found = [
        "generic test" if role == "test" and path.startswith(f"{folder}/generic/") else role
        for role, listed in folders.items()
        for folder in listed
        if role != "docs" and (folder == "." or path.startswith(f"{folder}/"))
    ]
    if len(found) != 1:
        raise NeedsDbt(f"{path} is not in exactly one of the project's folders")
    return found[0]
