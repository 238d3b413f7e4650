import pytest

from assay.files.yaml_section import parse_past_resources
from assay.files.yaml_tree import parse_yaml

MODELS = "models:\n" + "".join(f"- name: m{number}\n  description: é & more\n" for number in range(500))
TESTS = "unit_tests:\n  - name: one\n    model: m1\n"


def places(document):
    return [(item.line, item.start, item.end) for item in document.get("unit_tests").walk()]


@pytest.mark.parametrize("text", [MODELS + TESTS, TESTS + MODELS, TESTS + MODELS.rstrip()])
def test_the_other_keys_keep_their_places(text):
    document = parse_past_resources(text, "a.yml")
    assert document.get("models") is None
    assert places(document) == places(parse_yaml(text, "a.yml"))


def test_an_anchor_among_the_models_is_found():
    text = "x: &name other\n" + MODELS.replace("m1\n", "&name m1\n") + TESTS.replace("m1", "*name")
    assert parse_past_resources(text, "a.yml").value()["unit_tests"] == [{"name": "one", "model": "m1"}]
