"""Changes that can alter a table, and that running its query does not show."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from assay.changes.branch import Branch
from assay.core.errors import AssayError
from assay.diff.untaken import MODEL
from assay.diff.versions import Versions, text_of
from assay.files.yaml_tree import parse_yaml
from assay.project.model import Macro, Node, Project
from assay.workspace.base import Kind, Workspace

_REBUILT = ("view", "table", "ephemeral", "materialized_view", "dynamic_table")
_OF_A_MERGE = re.compile(
    r"unique_key|incremental_strategy|merge_\w+|\w*predicates|\w*matched_\w+|lookback|batch_size|begin"
)
_OF_AN_OVERWRITE = re.compile(r"partition(?:ed)?_by|partitions|event_time")
_OF_A_SNAPSHOT = re.compile(
    r"unique_key|strategy|updated_at|check_cols|(?:invalidate_)?hard_deletes|dbt_valid_to_current"
    r"|snapshot_meta_column_names"
)
_WRITES_ROWS = re.compile(
    r"\b(delete\s+from|update\s.*?\bset|insert\s+into|merge\s+into|truncate)\b", re.I | re.S
)
_LISTINGS = ("package-lock.yml", "packages.yml", "dependencies.yml")
_SOURCES = ("package", "git", "tarball", "private", "local")


class Unseen:
    def __init__(self, versions: Versions, branch: Branch) -> None:
        self._versions, self._branch, self._base = versions, branch, branch.revision
        self._by_name: dict[str, list[Macro]] = {}
        for macro in (each for each in versions.now.macros.values() if each.path):
            for name in {macro.name, macro.name.partition("__")[2] or macro.name}:
                self._by_name.setdefault(name, []).append(macro)

    def reasons(self, old: Node, new: Node) -> list[str]:
        """Each is a sentence that names the change, so that a baseline accepts no other."""
        return [*self._of_config(old, new), *self._of_hooks(old, new), *self._of_packages(old, new)]

    def macros_behind(self, text: str) -> list[Macro]:
        """Those of the project and its packages that the text may call, at any depth."""
        texts, found = [text], dict[str, Macro]()
        for each in texts:
            for name in dict.fromkeys(re.findall(r"""(\w+)\s*\(|dispatch\(\s*['"](\w+)""", each)):
                for macro in (m for m in self._by_name.get("".join(name), ()) if m.unique_id not in found):
                    found[macro.unique_id] = macro
                    texts.append(macro.sql)
        return list(found.values())

    def edited_macros(self, text: str) -> list[str]:
        """Both texts of each macro behind it that differs."""
        old = self._versions.before.macros
        pairs = (
            (old[m.unique_id].sql if m.unique_id in old else "", m.sql) for m in self.macros_behind(text)
        )
        return [sql for pair in pairs if pair[0].split() != pair[1].split() for sql in pair]

    def templates(self, texts: Sequence[str]) -> list[dict[str, str]]:
        """Of each version: the model's text, and the project's own or edited macros behind it."""
        before, now = self._versions.before, self._versions.now
        keys = [
            each.unique_id
            for each in self.macros_behind("\n".join(texts))
            if each.package == now.name or each.sql != getattr(before.macros.get(each.unique_id), "sql", None)
        ]
        return [
            {MODEL: text, **{key: project.macros[key].sql for key in keys if key in project.macros}}
            for project, text in zip((before, now), texts, strict=True)
        ]

    def uses_a_change(self, text: str) -> bool:
        return self._branch.names.reached_by(text, is_own=False)

    def _of_config(self, old: Node, new: Node) -> Iterator[str]:
        was, now = _storage(self._versions.before, old), _storage(self._versions.now, new)
        names = ["materialized"] if was.get("materialized") != now.get("materialized") else sorted(was | now)
        for name in (each for each in names if was.get(each) != now.get(each)):
            values = [repr(each.config[name]) if each.config.get(name) else "not set" for each in (old, new)]
            if values[0] == values[1] and "incremental_strategy" in names:
                continue  # it only began or ceased to count, with the strategy
            yield (
                f"Its `{name}` was {' and is now '.join(values)}. "
                "assay does not compare what that does to the stored table."
            )

    def _of_hooks(self, old: Node, new: Node) -> Iterator[str]:
        for kind in ("pre-hook", "post-hook"):
            was, now = ([" ".join(h["sql"].split()) for h in n.config.get(kind) or ()] for n in (old, new))
            for sql in dict.fromkeys([*was, *now]):
                texts = [sql, *(macro.sql for macro in self.macros_behind(sql))]
                is_other = sql not in was or sql not in now or self.edited_macros(sql)
                if is_other and any(map(_WRITES_ROWS.search, texts)):
                    yield f"A {kind} that writes rows has changed, and assay does not run it: {sql}"

    def _of_packages(self, old: Node, new: Node) -> Iterator[str]:
        if self.other_packages:
            text = text_of(self._versions.before, old)
            used = {new.package, *(macro.package for macro in self.macros_behind(text))}
            used.update(name for name in self.other_packages if f"{name}." in text)
            for name in sorted(used & self.other_packages.keys()):
                yield (
                    f"It uses the package {name}, which {self.other_packages[name]}. "
                    "Only the current version is installed, "
                    "so assay cannot see the SQL that the old one wrote."
                )

    @cached_property
    def other_packages(self) -> dict[str, str]:
        """Those that the base wanted at another version than is installed, with words for the change."""
        now = self._versions.now
        is_locked = all(each.is_file(_LISTINGS[0]) for each in (self._base, now.workspace))
        found = {}
        for files in (_LISTINGS[1:], _LISTINGS[:1]) if is_locked else (_LISTINGS[1:],):
            old, new = _wanted(self._base, files), _wanted(now.workspace, files)
            for source, (name, version) in old.items():
                latest = new[source][1] if source in new else None
                # A name that fits no installed package may be that of any.
                is_known = name in now.packages or latest is None
                names = [name] if is_known else [each for each in now.packages if each != now.name]
                for each in names if version != latest else ():
                    if not self._is_read_at_base(each):
                        found[each] = f"went from {version} to {latest}" if latest else "was taken out"
        return found

    def _is_read_at_base(self, name: str) -> bool:
        """A local package is a link into the repository, and some projects commit their packages."""
        before, now = self._versions.before, self._versions.now
        if name not in before.packages or name not in now.packages:
            return name in before.packages
        old, new = ({m.sql for m in each.macros.values() if m.package == name} for each in (before, now))
        return old != new or now.workspace.kind(now.packages[name].prefix) is Kind.LINKED_FOLDER


def _storage(project: Project, node: Node) -> dict[str, Any]:
    """The settings that decide which of the query's rows the table keeps."""
    if node.materialized in _REBUILT:
        return {}
    config = {name: value for name, value in node.config.items() if value}
    if node.materialized == "incremental" and config.get("incremental_strategy", "default") == "default":
        config["incremental_strategy"] = project.target.warehouse.default_strategy
    patterns = [_OF_A_SNAPSHOT if node.resource_type == "snapshot" else _OF_A_MERGE]
    patterns += [_OF_AN_OVERWRITE] * (
        config.get("incremental_strategy") in ("insert_overwrite", "microbatch")
    )
    kept = {name: value for name, value in config.items() if any(p.fullmatch(name) for p in patterns)}
    if key := kept.get("unique_key"):
        kept["unique_key"] = {
            part.strip().lower() for part in (key.split(",") if isinstance(key, str) else key)
        }
    return {"materialized": node.materialized, **kept}


def _wanted(workspace: Workspace, files: tuple[str, ...]) -> dict[str, tuple[str, str]]:
    """The likely name and the version of each package, by where it comes from."""
    found = {}
    for file in filter(workspace.is_file, files):
        try:
            listed = (
                parse_yaml(workspace.read_text(file), file).as_mapping(file).value().get("packages") or ()
            )
        except AssayError:
            continue
        for entry in (each for each in listed if isinstance(each, Mapping) and "local" not in each):
            source = next((str(entry[key]) for key in _SOURCES if key in entry), "")
            last = str(entry.get("subdirectory") or source).rstrip("/").rpartition("/")[2]
            name = entry.get("name") or last.removesuffix(".git").replace("-", "_")
            found[source] = name, str(entry.get("version") or entry.get("revision") or "any version")
    return found
