"""Names recorded tests, and puts each in its file."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from assay.dbt.layout import ASSAY_TESTS
from assay.edit.yaml.text import indented, inline
from assay.generate.model_yaml import YamlHomes
from assay.generate.naming import unused
from assay.generate.plan import Plan
from assay.generate.recorded.entry import Recorded
from assay.generate.recorded.names import LONGEST_NAME, description_entry, shortened
from assay.project.model import Node
from assay.unit.formats.yaml_listing import list_yaml_tests


def add_tests(plan: Plan, preset: str, tests: Iterable[Recorded], name: str | None = None) -> list[str]:
    """Gives their names, which no other test of the project has. `name` stands for each test's own."""
    project, names = plan.project, []
    held, homes = list_yaml_tests(project), YamlHomes(project, preset)
    taken = {each.lower() for test in held for each in (test.name, test.fqn[-1])}
    beside = {
        (test.model, test.position.path.startswith(f"{ASSAY_TESTS}/")): test.position.path
        for test in held
        if test.package == project.name
    }
    owners = {test.fqn[-1].lower(): test.model for test in held}
    for test in tests:
        model, is_own = project.nodes[test.model], bool(test.why_not_for_dbt)
        home = f"{ASSAY_TESTS}/{model.name}.yml" if is_own else homes.of(model)
        names.append(unused(name or _best(test.names, model, owners), taken))
        owners[names[-1].lower()] = model.name
        head = (
            f"name: {inline(names[-1])}\nmodel: {inline(model.name)}\n{description_entry(test.description)}"
        )
        path = beside.get((model.name, is_own), home)
        plan.add_text(path, "unit_tests", f"- {indented(head + test.body, 2)[2:]}")
    return names


def _best(names: Sequence[str], model: Node, owners: dict[str, str]) -> str:
    """A name that another model's test has gets this model's in front, if that fits, or else a number."""
    own, names = model.name.lower(), names or [shortened(f"test_{model.name.lower()}")]
    choices = [name if owners.get(name, model.name) == model.name else f"{own}_{name}" for name in names]
    free = (name for name in choices if name not in owners and len(name) <= LONGEST_NAME)
    return next(free, shortened(names[0], LONGEST_NAME - 3))
