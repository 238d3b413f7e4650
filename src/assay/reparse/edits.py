"""Applies the edits made since a cached parse, each by the patcher for its kind of file."""

from __future__ import annotations

from functools import partial

from assay.core.errors import AssayError
from assay.files.text import decode
from assay.project.build import with_manifest
from assay.project.model import Project
from assay.reparse.draft import Draft, Edit
from assay.reparse.store import Earlier, NeedsDbt, ParseStore

_PROPERTIES = (".yml", ".yaml", ".md")


def apply_edits(empty: Project, store: ParseStore) -> Project:
    """Gives what a new parse would, or raises NeedsDbt."""
    earlier, inputs = store.nearest(), store.inputs
    paths = sorted({path for path, _ in inputs.digests.items() ^ earlier.state.digests.items()})
    for path in paths:
        is_setting = inputs.roles.get(path) == "project" or path in ("vars.yml", "catalogs.yml")
        if is_setting or path in inputs.package_paths or not path.endswith((".sql", *_PROPERTIES)):
            raise NeedsDbt(f"{path} has changed")
    draft = Draft(with_manifest(empty, earlier.manifest), inputs, earlier)
    try:
        edits = [_edit(path, earlier, draft) for path in paths]
        if templates := [edit for edit in edits if edit.path.endswith(".sql")]:
            from assay.reparse.templates import patch_templates

            patch_templates(draft, templates)
        if properties := [edit for edit in edits if edit.path.endswith(_PROPERTIES)]:
            from assay.reparse.properties import patch_properties

            patch_properties(draft, properties)
    except AssayError as error:  # what is wrong with a project is for dbt to say
        raise NeedsDbt(str(error)) from error
    store.save_edits(earlier, paths, draft.core_changes, draft.rest_changes)
    return draft.project


def _edit(path: str, earlier: Earlier, draft: Draft) -> Edit:
    contents = (earlier.content(path), draft.inputs.contents.get(path))
    as_text = partial(decode, path=path, keep_line_ends=path.endswith(".md"))  # as a docs block does
    return Edit(path, *(None if content is None else as_text(content) for content in contents))
