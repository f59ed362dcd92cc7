import pytest

from sonarremedy.core.text import jsonc

TEXTS = [
    "{}\n",
    '{"servers": {"a": 1}}',
    '\ufeff{\r\n\t// "servers": {},\r\n\t"servers": {\r\n\t\t"a": "http://x/*y*/", // last\r\n\t},\r\n}\r\n',
    '/* { */ {\n    "servers": {\n        "a": [1, 2,] // no comma\n    },\n    "z": "},"\n}',
    '{\n  "inputs": []\n  // "servers" come later\n}\n',
    '{"servers": {"a": 1}, "servers": {"b": 2}}',
    '{"servers": { // none yet\n}}',
]


@pytest.mark.parametrize("text", [*TEXTS, "", "// nothing yet", "\ufeff"])
def test_an_edit_only_adds_characters(text):
    before = jsonc.parse(text)
    edited = jsonc.with_value(text, ("servers", "new"), {"command": "C:\\é"})
    assert jsonc.parse(edited) == before | {"servers": before.get("servers", {}) | {"new": {"command": "C:\\é"}}}
    remaining = iter(edited)
    assert all(character in remaining for character in text)
    assert "\r\n" not in text or "\n" not in edited.replace("\r\n", "")


@pytest.mark.parametrize("text", TEXTS[2:4])
def test_removal_undoes_it_to_the_byte(text):
    assert jsonc.without(jsonc.with_value(text, ("servers", "new"), {"a": 1}), ("servers", "new")) == text


@pytest.mark.parametrize("key", "abc")
@pytest.mark.parametrize("text", ['{"a": 1, "b": 2, "c": 3}', '{ // x\n"a": 1, // y\n"b": 2 /* z */, // w\n"c": 3}'])
def test_any_member_can_go(text, key):
    edited = jsonc.without(text, (key,))
    assert jsonc.parse(edited) == {name: value for name, value in jsonc.parse(text).items() if name != key}
    assert edited.count("/") == text.count("/")


@pytest.mark.parametrize("text", ["[]", '{"servers": []}', '{"a": 1', '{"a": 1} /* open', "{'a': 1}"])
def test_other_shapes_are_refused(text):
    with pytest.raises(ValueError):
        jsonc.with_value(text, ("servers", "new"), jsonc.parse(text))
