"""Applies edits to macros, and finds the nodes whose parse they may change."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping, Sequence

from jinja2 import TemplateSyntaxError

from assay.dbt.skeleton import skeleton
from assay.project.model import Macro, Node, Project
from assay.render.members import MEMBERS
from assay.render.sandbox import JINJA_GLOBALS, compile_plain
from assay.reparse.draft import Draft, Edit
from assay.reparse.registering import Registrar
from assay.reparse.store import NeedsDbt
from assay.reparse.templates.blocks import Block, blocks_of

_KEYWORDS = {"macro": ("macro", "test", "data_test"), "generic test": ("test", "data_test")}
# dbt calls these itself while it parses.
_CALLED_BY_DBT = re.compile(r"generate_\w+_name|get_where_subquery|get_batch_\w+")
_LITERAL_DISPATCH = re.compile(
    r"""dispatch\(\s*(?:macro_name\s*=\s*)?['"](\w+)['"]\s*(?:,\s*(?:macro_namespace\s*=\s*)?['"](\w+)['"]\s*)?\)"""
)
_CAPTURES = re.compile(r"end(?:set|call|filter|macro|block)|recursive")
_ARGUMENTS = r"""\((?:'[^'\\]*'|"[^"\\]*"|[^(){}'"]|\((?:'[^'\\]*'|"[^"\\]*"|[^(){}'"])*\))*\)"""
_LITERALS = re.compile(r"""'[^']*'|"[^"]*"|\w+\s*=(?!=)|\b(?:\d+|[Tt]rue|[Ff]alse|[Nn]one)\b|[\s,.()\[\]-]""")
_OF_THE_NODE = ("this", "model", "schema", "database", "context", "builtins")


def patch_macros(draft: Draft, edits: Sequence[Edit], roles: Mapping[str, str]) -> list[Node]:
    """Gives the nodes to render again."""
    project = draft.before
    old, new = _blocks(draft, edits, roles)
    changed = {name for name in old.keys() | new.keys() if name not in old or name not in new}
    new_or_gone = {word for name in changed for word in _called_as(name)}
    is_only_text = not changed
    for name, (path, block) in new.items():
        unique_id = f"macro.{project.name}.{name}"
        if name not in old and (
            name in {*MEMBERS, *JINJA_GLOBALS, *project.packages, "dbt"} or unique_id in project.macros
        ):
            raise NeedsDbt(f"the name of the macro {name} is taken")
        if old.get(name) != (path, block):
            draft.put_macro(unique_id, [project.name, name, path, block.whole])
        if name in old and old[name][1].whole != block.whole:
            changed.add(name)
            is_only_text &= _jinja_of(old[name][1]) == _jinja_of(block)
    for name in old.keys() - new.keys():
        draft.put_macro(f"macro.{project.name}.{name}", None)
        if any(_mentions(macro.sql, _called_as(name)) for macro in draft.project.macros.values()):
            raise NeedsDbt(f"the macro {name} is gone, and another may call it")
    for name in changed & new.keys():
        _check(draft.project, name, *new[name])
    return _Reach(draft, changed, is_only_text).nodes(new_or_gone) if changed else []


def _blocks(
    draft: Draft, edits: Sequence[Edit], roles: Mapping[str, str]
) -> tuple[dict[str, tuple[str, Block]], dict[str, tuple[str, Block]]]:
    """Before and after, by name, each with its file."""
    old, new = dict[str, tuple[str, Block]](), dict[str, tuple[str, Block]]()
    for edit in edits:
        # dbt keeps a file's line ends, which `edit` has lost.
        contents = (draft.earlier_content(edit.path), draft.inputs.contents.get(edit.path))
        before, after = (
            blocks_of((content or b"").decode().strip(), _KEYWORDS[roles[edit.path]], edit.path)
            for content in contents
        )
        parsed = {macro.name: macro.sql for macro in draft.before.macros.values() if macro.path == edit.path}
        if parsed != {name: block.whole for name, block in before.items()} or after.keys() & new.keys():
            raise NeedsDbt(f"assay cannot tell which macros {edit.path} defines")
        old |= {name: (edit.path, block) for name, block in before.items()}
        new |= {name: (edit.path, block) for name, block in after.items()}
    return old, new


def _jinja_of(block: Block) -> tuple[str, str]:
    return block.opening, skeleton(f".{block.body}")


def _check(project: Project, name: str, path: str, block: Block) -> None:
    """dbt reads every macro, also one that nothing calls, and looks up what it dispatches to."""
    try:
        compile_plain(block.whole)
    except (TemplateSyntaxError, SyntaxError) as error:
        raise NeedsDbt(f"the macro {name} in {path} is not valid: {error}") from error
    dispatched = _LITERAL_DISPATCH.findall(block.body)
    if len(dispatched) != len(re.findall(r"\bdispatch\s*\(", block.body)) or "dbt_macro__" in name:
        raise NeedsDbt(f"the macro {name} dispatches to a name that it works out")
    for target, namespace in dispatched:
        Registrar(project).macros().dispatch(target, namespace or None)


class _Reach:
    """The changed macros, and all that may call one. It goes by names, so it errs towards too many."""

    def __init__(self, draft: Draft, changed: Collection[str], is_only_text: bool) -> None:
        self._draft, self._project = draft, draft.project
        packages = "|".join(map(re.escape, [*self._project.packages, "dbt"]))
        self._computes_name = re.compile(
            r"""context\b(?<!\wcontext)\s*(?:\[|\.\w|\||[,)]|-?%\})|render\s*\((?<![\w.]render\()|\|\s*attr\b"""
            r"""|dispatch\s*\((?!\s*(?:macro_name\s*=\s*)?['"]\w+['"]\s*[,)])"""
            rf"|\b(?:{packages})\s*(?:\[|\.get\b)"
        )
        own = [macro for macro in self._project.macros.values() if macro.path]
        self._unknown = [macro for macro in own if self._may_call_any(macro.sql)]
        self._names = {*changed, *(macro.name for macro in self._unknown)}
        callers, edge = list[Macro](), set(self._names)
        while edge:
            words = {word for name in edge for word in _called_as(name)}
            found = [m for m in self._project.macros.values() if _mentions(m.sql.partition("(")[2], words)]
            callers += found
            edge = {macro.name for macro in found} - self._names
            self._names |= edge
        self._words = {word for name in self._names for word in _called_as(name)}
        # Then only the SQL that they write is new, and dbt's parse throws that away.
        self._is_only_text = (
            is_only_text
            and not self._unknown
            and all(
                self._written_calls(macro.sql.partition("%}")[2].rpartition("{%")[0]) for macro in callers
            )
        )

    def nodes(self, new_or_gone: Collection[str]) -> list[Node]:
        self._check_other_callers()
        ids = {key for key, macro in self._draft.before.macros.items() if macro.name in self._names}
        reached, alike = [], dict[str, list[tuple[Node, list[str]]]]()
        for node in (*self._project.nodes.values(), *self._project.disabled):
            calls_one = not ids.isdisjoint(node.entry.get("depends_on", {}).get("macros", ()))
            if not calls_one and not new_or_gone:
                continue
            is_sql = node.path.endswith(".sql")
            text = self._draft.inputs.contents.get(node.path, b"").decode() if is_sql else ""
            hooks = f"{node.config.get('pre-hook')}{node.config.get('post-hook')}"
            if new_or_gone:
                if calls_one or _mentions(text + hooks, new_or_gone) or self._may_call_any(text + hooks):
                    reached.append(node)
            elif _mentions(hooks, self._words) or not (calls := self._written_calls(text)):
                reached.append(node)
            elif not self._is_only_text:
                alike.setdefault(node.package, []).append((node, calls))
        for group in alike.values():
            reached += self._unless_harmless(group)
        return reached

    def _unless_harmless(self, group: Sequence[tuple[Node, list[str]]]) -> list[Node]:
        """Hundreds of models may make the same few calls. If those register nothing, no model has changed."""
        calls = {call for _, calls in group for call in calls}
        literal = {call for call in calls if not _LITERALS.sub("", call[call.index("(") : call.rindex(")")])}
        try:
            for project in (self._draft.before, self._project):
                parsing = Registrar(project).begin(group[0][0])
                parsing.render("".join(sorted(literal)))
                found = parsing.registered
                if found.refs or found.sources or found.configs or parsing.has_used(_OF_THE_NODE):
                    literal = set()
        except NeedsDbt:  # the call may stand in a branch that is not taken
            literal = set()
        return [node for node, calls in group if not literal.issuperset(calls)]

    def _check_other_callers(self) -> None:
        if own := next(filter(_CALLED_BY_DBT.fullmatch, self._words), None):
            raise NeedsDbt(f"the change may reach {own}")
        tests = {name.removeprefix("test_") for name in self._words if name.startswith("test_")}
        settings = {"--vars": str(self._project.cli_vars).encode(), **self._draft.inputs.contents}
        for path, content in settings.items():
            if path.endswith((".yml", ".yaml", "--vars")):
                text = content.decode(errors="replace")
                if _mentions(text, self._words, r"""['"\\]*\s*[()]""") or (
                    not self._is_only_text and _mentions(text, tests)
                ):
                    raise NeedsDbt(f"{path} may use a macro that has changed")

    def _written_calls(self, text: str) -> list[str]:
        """The tags that call these macros, if the text only ever writes such a call's result straight out."""
        if _CAPTURES.search(text) or self._may_call_any(text):
            return []
        names = "|".join(word for word in self._words if word in text)
        calls = (
            re.findall(rf"\{{\{{-?\s*(?:\w+\.)?(?:{names})\s*{_ARGUMENTS}\s*-?\}}\}}", text) if names else []
        )
        return calls if len(calls) == len(re.findall(rf"\b(?:{names})\b", text)) else []

    def _may_call_any(self, text: str) -> bool:
        return self._computes_name.search(text) is not None


def _called_as(name: str) -> set[str]:
    return {name, name.partition("__")[2] or name}


def _mentions(text: str, words: Iterable[str], followed_by: str = "") -> bool:
    return any(word in text and re.search(rf"{word}\b(?<!\w{word}){followed_by}", text) for word in words)
