"""Renders both versions of a model in each kind of run, and says where their SQL differs."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from assay.core.errors import AssayError, Unsupported
from assay.dbt.skeleton import skeleton
from assay.diff.unseen import Unseen
from assay.diff.untaken import MODEL, Taken, unlisted_column, unshown_choice, untaken_change
from assay.diff.versions import Versions, text_of
from assay.execution.context import RunContext
from assay.project.model import Node
from assay.render.interface import Overrides, Rendered
from assay.render.names import table_name
from assay.render.no_warehouse import NoWarehouse
from assay.sql.wording import wording_of
from assay.synthesis.probing import THIS, Probe, at_time
from assay.synthesis.subject import CLOCKS
from assay.synthesis.switches import switched

_RUN_ID = "run_1"
_MOST_RUNS = 6
_BEFORE_THE_QUERY = ("sql_header", "pre-hook")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_TARGET_TEST = re.compile(r"\btarget\s*(?:\.name\b|\[.name.\])([^%}]*)")


@dataclass(frozen=True)
class Run:
    overrides: Overrides
    words: str  # such as "on an incremental run"; empty for a plain one
    sql: tuple[str, str]  # before and after
    wording: tuple[object, object]
    arms: tuple[Taken, Taken]
    is_guessed: bool  # the Jinja asks the warehouse for rows, and was given made-up ones
    listed: str  # the known columns of its inputs, if the Jinja lists columns and there may be more
    is_usual: bool = True  # no var or target was set, only to reach more of the Jinja

    @property
    def differs(self) -> bool:
        return self.wording[0] != self.wording[1]


class Runs:
    def __init__(self, versions: Versions, unseen: Unseen, old: Node, new: Node) -> None:
        self._versions, self._unseen, self._new = versions, unseen, new
        self._sides = ((old, versions.old_context), (new, versions.new_context))
        self.texts = text_of(versions.before, old), text_of(versions.now, new)
        self._macros = unseen.edited_macros("\n".join(self.texts))
        self._templates = unseen.templates(self.texts)
        self.is_edited = self.texts[0] != self.texts[1] and not new.path.endswith((".yml", ".yaml"))

    def are_plainly_alike(self) -> bool:
        """A quick check, which starts no engine. False if it takes more to tell."""
        if self.is_edited or self._new.path.endswith(".py"):
            return not self.is_edited
        if any(self._sides[0][0].config.get(key) != self._new.config.get(key) for key in _BEFORE_THE_QUERY):
            return False
        arms = []
        try:
            for overrides, _, _ in self._ways():
                stopped = at_time(overrides, CLOCKS[0])
                old, new = (c.renderer.render(n, NoWarehouse(), stopped) for n, c in self._sides)
                if old.sql != new.sql:
                    return False
                arms.append((self._arms(old, 0), self._arms(new, 1)))
        except AssayError:
            return False
        return not self._unshown(arms, are_alike=True)

    def rendered(self) -> list[Run]:
        """Those with SQL of their own, the plainest first. Raises an AssayError if a usual one fails."""
        if self._new.path.endswith(".py") or self._sides[0][0].path.endswith(".py"):
            raise Unsupported("It is a Python model, and assay runs only SQL.")
        found: list[Run] = []
        for overrides, words, is_usual in self._ways():
            with suppress(*[AssayError] * (not is_usual)):
                run = replace(self._run(overrides, words), is_usual=is_usual)
                has_new_arms = any(
                    not run.arms[side] <= set().union(*(each.arms[side] for each in found)) for side in (0, 1)
                )
                shows_more = run.differs and not any(each.differs for each in found)
                if has_new_arms or shows_more or (is_usual and all(run.sql != each.sql for each in found)):
                    found.append(run)
            if sum(each.differs for each in found) == _MOST_RUNS:
                break
        return found

    def unrendered(self, runs: Sequence[Run]) -> Iterator[str]:
        """Why some of the change may not show in these runs."""
        if reason := self._unshown([run.arms for run in runs], are_alike=not any(r.differs for r in runs)):
            yield reason
        shown = " ".join(text for run in runs for text in (*run.sql, run.listed))
        if any(run.listed for run in runs) and (reason := unlisted_column(self._templates, shown)):
            yield reason
        is_hidden = any(run.is_guessed for run in runs) and not any(run.differs for run in runs)
        if is_hidden and (self._macros or skeleton(self.texts[0]) != skeleton(self.texts[1])):
            yield "Its Jinja has changed, and it queries the warehouse to build its SQL."

    def dates(self, names: Sequence[str]) -> Iterator[tuple[str, str]]:
        """Those of the vars that are dates, with their values. The new version's comes first."""
        for name in names:
            texts = (
                context.renderer.render(node, NoWarehouse(), text=f"{{{{ var('{name}', '') }}}}").sql
                for node, context in reversed(self._sides)
            )
            with suppress(AssayError):
                if _DATE.match(value := next(filter(None, texts), "")):
                    yield name, value

    def _unshown(self, arms: Sequence[tuple[Taken, Taken]], *, are_alike: bool) -> str | None:
        taken = [frozenset().union(*side) for side in zip(*arms, strict=True)]
        found = untaken_change(self._templates, taken, self._unseen.uses_a_change)
        return found or (unshown_choice(self._templates) if are_alike else None)

    def _arms(self, rendered: Rendered, side: int) -> Taken:
        own = (arm for arm in rendered.macro_arms if arm[0] in self._templates[side])
        return frozenset([*own, *((MODEL, number) for number in rendered.arms)])

    def _ways(self) -> Iterator[tuple[Overrides, str, bool]]:
        project = self._versions.now
        text = "\n".join(dict.fromkeys(each for side in self._templates for each in side.values()))
        kinds = [node.materialized == "incremental" for node, _ in self._sides]
        given = {name: value for name, value in project.cli_vars.items() if name in text}
        macros = {"invocation_id": _RUN_ID, **({"is_incremental": False} if any(kinds) else {})}
        usual = [(Overrides(macros, given), "")]
        if all(kinds) or (not any(kinds) and "is_incremental" in text):
            usual.append((Overrides({**macros, "is_incremental": True}, given), "on an incremental run"))
        yield from ((overrides, words, True) for overrides, words in usual)
        tests = _TARGET_TEST.findall(text)
        names = dict.fromkeys(
            [*re.findall(r"""['"]([\w-]+)['"]""", " ".join(tests)), *["other"] * bool(tests)]
        )
        known = {key: project.target.context.get(key) for key in ("type", "database", "schema")}
        for plain, words in usual:
            for name in (each for each in names if each != project.target.name):
                target = {"target": {"name": name, **known}}
                yield (
                    replace(plain, macros={**plain.macros, **target}),
                    f"{words} on the target {name}",
                    False,
                )
            for other in switched(text, plain):
                values = {**other.vars, **other.env_vars}.items()
                name, value = next(each for each in values if each[0] not in given)
                yield other, f"{words} with {name} set to {value!r}", False

    def _run(self, overrides: Overrides, words: str) -> Run:
        old, new = (Probe(node, context, overrides, CLOCKS[0]) for node, context in self._sides)
        if _RUN_ID not in old.rendered.sql + new.rendered.sql:  # a saved test need not state it then
            macros = {name: value for name, value in overrides.macros.items() if name != "invocation_id"}
            overrides = replace(overrides, macros=macros)
        return Run(
            overrides,
            words.strip(),
            (old.rendered.sql, new.rendered.sql),
            (self._wording(old, self._versions.old_context), self._wording(new, self._versions.new_context)),
            (self._arms(old.rendered, 0), self._arms(new.rendered, 1)),
            any(
                each.queries or "dbt_utils.get_column_values" in each.overrides.macros for each in (old, new)
            ),
            _listed(old) + _listed(new),
        )

    def _wording(self, probe: Probe, context: RunContext) -> object:
        def label(name: str, node: Node) -> str:
            if node.resource_type == "source":  # it stands for a table, whatever it is called
                return ".".join(table_name(context.project, node).parts)
            return THIS if name == THIS else self._versions.key(node.unique_id)

        labels = {probe.names[name]: label(name, node) for name, node in probe.nodes.items()}
        return wording_of(probe.rendered.sql, context.engine.dialect, labels), probe.rendered.session


def _listed(probe: Probe) -> str:
    schemas = probe.schemas.values()
    if (probe.listed or "dbt_utils.star" in probe.overrides.macros) and any(s.is_open for s in schemas):
        return " ".join(["", *(column.name for each in schemas for column in each.columns), ""])
    return ""
