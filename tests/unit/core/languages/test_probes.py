import json
import sys
import tomllib
from codecs import BOM_UTF8
from xml.etree import ElementTree

import pytest
import yaml

from sonarremedy.core.languages import parse
from sonarremedy.core.languages.probes import all_code, broken, instrument, parse_hits
from support.probing import check_probes, program

SHAPES = program("shapes.py.txt")


@pytest.mark.parametrize(
    "body",
    [
        SHAPES,
        SHAPES.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n").replace(b"nor this", b"caf\xe9"),
        BOM_UTF8 + b"def f():\n\treturn 1\nprint(f())",
        b'"""Only a docstring."""',
        b"",
    ],
    ids=["shapes", "crlf-and-latin-1", "bom", "docstring", "empty"],
)
def test_python(tmp_path, body):
    check_probes(tmp_path, {"shapes.py": body}, [sys.executable, "shapes.py"])


def test_a_probe_is_logged_once(tmp_path):
    log = tmp_path / "hits"
    exec(instrument("a.py", b"for _ in range(50):\n    pass\n", str(log)).body, {})
    assert sorted(log.read_text().split()) == ["0", "1", "2"]


@pytest.mark.parametrize("name", ["shapes.py.txt", "shapes.js", "Shapes.java", "shapes.go"])
def test_line_numbers_stay(name):
    body = program(name)
    probed = instrument(name.removesuffix(".txt"), body, "/log").body
    before, after = ([b"UNRUN" in line for line in text.splitlines()] for text in (body, probed))
    assert after[: len(before)] == before


@pytest.mark.parametrize("name", ["a.py", "a.js", "a.ts", "a.tsx", "A.java", "A.cs", "a.go"])
def test_an_awkward_log_path_is_escaped(name):
    body = b"package a\n" if name == "a.go" else b""
    probed = instrument(name, body, "C:\\users\\\"é\" 'x'\\$name\\").body
    assert probed.isascii()
    assert not parse(name, probed).root.has_error


def test_crlf_is_kept():
    probed = instrument("A.cs", b"class A {\r\n  int F() => 1;\r\n}\r\n", "/log").body
    assert probed.count(b"\n") == probed.count(b"\r\n")


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("a.rb", b"puts 1\n"),
        ("a.py", b"def (:\n"),
        ("a.pyi", b"a: int\n"),
        ("a.d.ts", b"declare const a: 1;\n"),
        ("src/module-info.java", b"module a {}\n"),
    ],
)
def test_some_files_cannot_be_probed(path, body):
    assert instrument(path, body, "/log") is None


def test_hits_skip_noise_and_an_unfinished_line():
    assert parse_hits(b"0\n12\r\n\nx3\n12\n4") == {0, 12}


@pytest.mark.parametrize(
    ("path", "body", "lines"),
    [
        ("a.py", b'"""Doc."""\nimport a\n\n# why\nb = [\n    1,\n]\n', {5, 6}),
        ("a.ts", b"import a from 'a';\ntype B = 1;\nexport type C = 1;\nif (a) {\n  a();\n}\n", {4, 5}),
        ("A.java", b"package a;\ninterface A {\n  int B = 1;\n  void f();\n}\n", {3}),
        ("A.cs", b"using A;\nclass B {\n  int C { get; set; }\n}\n", set()),
        ("a.go", b"package a\n\nvar b = 1\n", {3}),
        ("a.rb", b"# why\n\nputs 1\n", {1, 3}),
        ("a.py", b"def (:\n\n# why\n", {1, 3}),
    ],
)
def test_all_code(path, body, lines):
    assert all_code(path, body) == lines


@pytest.mark.parametrize(
    ("path", "body", "read", "error"),
    [
        ("a.json", b"{}", json.loads, ValueError),
        ("a.toml", b"a = 1", tomllib.loads, ValueError),
        ("a.yaml", b"a: |\n  text", yaml.safe_load, yaml.YAMLError),
        ("a.xml", b"<a/>", ElementTree.fromstring, ElementTree.ParseError),
    ],
)
def test_broken_data_cannot_be_read(path, body, read, error):
    read(body.decode())
    with pytest.raises(error):
        read(broken(path, body).decode())


def test_a_broken_script_fails_before_it_can_exit():
    assert broken("run.sh", b"#!/bin/sh\nexit 0\n").startswith(b"#!/bin/sh\n}")


def test_a_lambda_runs_with_the_assertion_that_it_is_given_to():
    body = b"class A { void f() {\n  assertThrows(E.class, () -> new B());\n  later(() -> new B());\n} }\n"
    assert instrument("A.java", body, "/log").unexecuted(range(99)) == {3}
