"""Makes the node of a data test, as dbt does."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from assay.dbt.manifest import distinct
from assay.dbt.rendering import SettingRenderer
from assay.project.build import node_of
from assay.project.model import Node, Project
from assay.render.generic_tests import argument
from assay.reparse.folder_config import folder_layers
from assay.reparse.properties.data_test_config import full_config, merged
from assay.reparse.properties.declared_tests import DeclaredTest
from assay.reparse.properties.entries import Entry
from assay.reparse.properties.texts import Texts
from assay.reparse.properties.values import expect, optional, tags_of
from assay.reparse.store import NeedsDbt
from assay.templating import has_jinja

if TYPE_CHECKING:
    from assay.reparse.registering import Parsing, Registrar

_NOT_RENDERED = ("macro.dbt.test_not_null", "macro.dbt.test_unique")


class DataTests:
    def __init__(self, project: Project, render: Texts, version: tuple[int, ...]) -> None:
        self._project, self._render, self._version = project, render, version
        self._settings = project.packages[project.name].config

    def fqn(self, test: DeclaredTest) -> list[str]:
        return [self._project.name, *test.path.split("/")[1:-1], test.name]

    def folder_layers(self, test: DeclaredTest) -> list[dict[str, Any]]:
        return folder_layers(self._settings.get("data_tests") or self._settings.get("tests"), self.fqn(test))

    def is_enabled(self, test: DeclaredTest) -> bool:
        """Unless its macro disables it."""
        layers = (*self._rendered_layers(test), self._own_config(test))
        return expect(merged(layers).get("enabled", True), bool)

    def node(self, test: DeclaredTest, entry: Entry, owner: Node) -> dict[str, Any]:
        macro_id, own = self._macro_id(test), self._own_config(test)
        node = self._blank(test, entry, owner)
        parsing = self._registrar.begin(node_of(node, self._project.packages, {}))
        subject = parsing.source if entry.source else parsing.ref
        if macro_id in _NOT_RENDERED:
            calls, written = [own], None
            subject(*entry.names)
        else:
            self._run_macro(parsing, test, lambda: subject(*entry.names))
            calls = [own, *parsing.registered.configs, own]  # dbt ends the test's text with a config()
            written = self._as_written(own)
        found, called = parsing.registered, merged(calls)
        config = full_config([*self._rendered_layers(test), called], self._unset(owner))
        typed = (*self.folder_layers(test), written or called)
        node |= {
            "config": config,
            "unrendered_config": {key: value for layer in typed for key, value in layer.items()},
            "tags": list(dict.fromkeys([*sorted({*test.tags, *tags_of(own)}), *config["tags"]])),
            "meta": config["meta"],
            "depends_on": {"macros": list(dict.fromkeys([macro_id, *found.macros])), "nodes": []},
        }
        if macro_id not in _NOT_RENDERED:
            node |= {"refs": found.refs, "sources": distinct(found.sources)}
        self._place(node)
        node |= {"refs": found.refs, "sources": distinct(found.sources), **self._render.described(vars(test))}
        if not entry.source:
            node |= {"attached_node": owner.unique_id, "group": owner.entry["group"]}
        node["depends_on"]["nodes"] = self._parents(node)
        return node

    @cached_property
    def _registrar(self) -> Registrar:
        from assay.reparse.registering import Registrar

        return Registrar(self._project)

    def _as_written(self, config: Mapping[str, Any]) -> dict[str, str] | None:
        """What dbt reads back from the config() that it writes, if a flag tells it to."""
        flags, is_recent = self._settings.get("flags") or {}, self._version >= (1, 12)
        reads_back = flags.get("state_modified_compare_more_unrendered_values", is_recent)
        has_escapes = any("\\" in value for value in config.values() if isinstance(value, str))
        if has_escapes or not all(map(str.isidentifier, config)) or (config and reads_back and not is_recent):
            raise NeedsDbt("a data test's config does not come back as dbt writes it")
        return {key: str(value) for key, value in config.items()} if reads_back else None

    def _unset(self, owner: Node) -> list[str]:
        added = {"static_analysis": "static_analysis" in owner.config, "sql_header": self._version >= (1, 12)}
        return [key for key, is_written in added.items() if is_written]

    def _own_config(self, test: DeclaredTest) -> dict[str, Any]:
        config = {k: self._render.value(v) if isinstance(v, str) else v for k, v in test.config.items()}
        return {key: value for key, value in config.items() if value is not None}

    def _rendered_layers(self, test: DeclaredTest) -> list[dict[str, Any]]:
        project, layers = self._project, self.folder_layers(test)
        if re.search(r"\bvar\b", repr(layers)) and project.workspace.is_file("vars.yml"):
            raise NeedsDbt("dbt_project.yml may read vars.yml")
        rendered = SettingRenderer(project.env, project.cli_vars, project.target.context)(layers)
        return expect(rendered, list)

    def _macro_id(self, test: DeclaredTest) -> str:
        """dbt looks for it by its bare name, even if a package is named."""
        name, namespace = f"test_{test.metadata['name']}", test.metadata["namespace"]
        packages = self._registrar.shared.macros.packages
        owners = [package for package, macros in packages.items() if name in macros]
        owners = [self._project.name] if self._project.name in owners else owners
        if len(owners) != 1 or namespace not in (None, owners[0]):
            raise NeedsDbt(f"there is not just one macro '{name}'")
        return packages[owners[0]][name].unique_id

    def _run_macro(self, parsing: Parsing, test: DeclaredTest, subject: Any) -> None:
        try:
            arguments = {}
            for key, value in test.metadata["kwargs"].items():
                if key == "model":
                    arguments[key] = parsing.scope["get_where_subquery"](subject())
                else:
                    is_as_typed = key == "column_name" and isinstance(value, str)
                    arguments[key] = value if is_as_typed else _argument(parsing, value)
            if any(not key.endswith(".get_where_subquery") for key in parsing.registered.macros):
                raise NeedsDbt("an argument calls a macro, which dbt may not know while it parses")
            namespace = test.metadata["namespace"]
            (parsing.scope[namespace] if namespace else parsing.scope)[f"test_{test.metadata['name']}"](
                **arguments
            )
        except Exception as error:  # a template can raise whatever Python can
            raise NeedsDbt(f"the data test {test.name} does not render: {error}") from error

    def _place(self, node: dict[str, Any]) -> None:
        from assay.render.names import own_relation

        project = self._project
        parsing = self._registrar.begin(node_of(node, project.packages, {}))
        for part in ("database", "schema", "alias"):
            try:
                name = parsing.scope[f"generate_{part}_name"](node["config"][part], node)
            except Exception as error:  # a template can raise whatever Python can
                raise NeedsDbt(f"generate_{part}_name fails: {error}") from error
            node[part] = optional(name.strip() if isinstance(name, str) else name, str)
        if node["config"]["store_failures"]:
            node["relation_name"] = own_relation(project, node_of(node, project.packages, {})).render()

    def _parents(self, node: Mapping[str, Any]) -> list[str]:
        project = self._project
        parents = [project.source(source, table, project.name) for source, table in node["sources"]]
        for ref in node["refs"]:
            parents.append(parent := project.ref(ref["name"], ref["package"], ref["version"], project.name))
            is_private = parent.entry.get("access") == "private" and parent.entry["group"] != node["group"]
            is_shut = parent.package != project.name and project.packages[parent.package].config.get(
                "restrict-access"
            )
            if is_private or is_shut:
                raise NeedsDbt(f"a data test may have no access to '{parent.name}'")
        return list(dict.fromkeys(parent.unique_id for parent in parents))

    def _blank(self, test: DeclaredTest, entry: Entry, owner: Node) -> dict[str, Any]:
        target = self._project.target.context
        return {
            "database": target.get("database"),
            "schema": target.get("schema"),
            "name": test.name,
            "resource_type": "test",
            "package_name": entry.package,
            "path": f"{test.short_name}.sql",
            "original_file_path": test.path,
            "unique_id": test.unique_id,
            "fqn": self.fqn(test),
            "alias": test.name,
            "description": test.description,
            "columns": {},
            "docs": {"show": True, "node_color": None},
            "language": "sql",
            "contract": {"enforced": False, "alias_types": True, "checksum": None},
            "column_name": test.column_name,
            "file_key_name": f"{entry.section}.{entry.names[0]}",
            "test_metadata": test.metadata,
            **dict.fromkeys(("group", "patch_path", "relation_name", "attached_node")),
            **{key: [] for key in ("doc_blocks", "refs", "sources", "metrics")},
            **({"functions": []} if self._version >= (1, 11) else {}),
        }


def _argument(parsing: Parsing, written: Any) -> Any:
    def render(text: str) -> str:
        if re.search(r"\|\s*as_", text):
            raise NeedsDbt("an argument is converted")
        return parsing.render(text) if has_jinja(text) else text

    def evaluate(expression: str) -> Any:
        kept: list[Any] = []
        parsing.scope["_kept"] = kept
        render(f"{{% do _kept.append(({expression})) %}}")
        return kept[0]

    return argument(written, render, evaluate)
