"""The docs blocks of a project's Markdown files."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from assay.files.text import decode
from assay.reparse.draft import Draft, Edit
from assay.reparse.properties.texts import render_text
from assay.reparse.store import NeedsDbt
from assay.templating import has_jinja

_BLOCK = re.compile(
    r"\{%-?\s*docs\s+([A-Za-z_]\w*)\s*-?%\}(.*?)\{%-?\s*enddocs\s*-?%\}|\{#.*?#\}", re.S | re.A
)
_CALL = re.compile(r"doc\s*\(([^)]*)")
_NAMES_ONLY = re.compile(r"""[\s\\]*['"][\\'"]*\w+[\\'"]+(,[\s\\]*['"][\\'"]*\w+[\\'"]+)?\s*""")


class DocsBlocks:
    def __init__(self, draft: Draft, edited: Mapping[str, str | None]) -> None:
        """`edited` has the texts that stand in for today's."""
        self._draft, self._edited = draft, edited
        self._texts: dict[str, dict[str, str]] = {}
        self._blocks: dict[str, dict[str, str]] = {}

    def find(self, name: str, package: str | None = None) -> tuple[str, str]:
        """The unique id and the text."""
        project = self._draft.before
        for owners in [[package]] if package else [[project.name], list(project.packages)]:
            found = [(f"doc.{owner}.{name}", text) for owner in owners for text in self.named(owner, name)]
            if found:
                break
        if len(found) != 1:
            raise NeedsDbt(f"there are {len(found)} docs blocks named '{name}'")
        return found[0]

    def named(self, package: str, name: str) -> list[str]:
        paths = (path for path, text in self._files(package).items() if name in text)
        return [_text(blocks[name]) for path in paths if name in (blocks := self._blocks_in(package, path))]

    def _blocks_in(self, package: str, path: str) -> dict[str, str]:
        if path not in self._blocks:
            self._blocks[path] = _blocks(self._files(package)[path], path)
        return self._blocks[path]

    def _files(self, name: str) -> dict[str, str]:
        project, contents = self._draft.before, self._draft.inputs.contents
        if name not in self._texts and (package := project.packages.get(name)):
            paths = [file.path for file in package.files if ".md" in file.path and file.path in contents]
            if not all(path.endswith(".md") for path in paths):
                raise NeedsDbt("only some versions of dbt read docs from templates")
            texts: dict[str, str | None] = {
                path: decode(contents[path], path, keep_line_ends=True) for path in paths
            }
            texts |= self._edited if name == project.name else {}
            folders = tuple(package.path_of(folder) + "/" for folder in package.folders["docs"])
            is_all = "docs-paths" not in package.config or "./" in folders
            self._texts[name] = {p: t for p, t in texts.items() if t and (is_all or p.startswith(folders))}
        return self._texts.get(name, {})


def changed_blocks(edits: Sequence[Edit], new: DocsBlocks, package: str) -> set[str]:
    """The names of those that are new, gone or different."""
    names = set()
    for edit in edits:
        before, after = (_blocks(text or "", edit.path) for text in (edit.old, edit.new))
        names |= {name for name, _ in before.items() ^ after.items()}
    for name in names:
        if len(new.named(package, name)) > 1:
            raise NeedsDbt(f"two docs blocks are named '{name}'")
    return names


def may_use(names: set[str], text: str) -> bool:
    """Whether YAML text may call doc() for one of these blocks."""
    return bool(names) and any(
        not names.isdisjoint(re.findall(r"\w+", given)) or not _NAMES_ONLY.fullmatch(given)
        for given in _CALL.findall(text)
    )


def _blocks(text: str, path: str) -> dict[str, str]:
    found = [(name, body) for name, body in _BLOCK.findall(text) if name]
    if has_jinja(_BLOCK.sub(" ", text)) or len(dict(found)) < len(found):
        raise NeedsDbt(f"{path} has more than distinct docs blocks")
    return dict(found)


def _text(body: str) -> str:
    return render_text(body, {}).strip()
