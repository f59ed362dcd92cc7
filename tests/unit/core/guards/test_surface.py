"""What other code can notice: names, signatures and the effects of imports."""

import pytest

from support.guarding import edit, verdict


def own_fix(path, diff):
    return verdict(edit(path, "X1 Wrong", diff, origin="analyzer"))


@pytest.mark.parametrize(
    ("path", "diff", "name"),
    [
        ("a.py", "- def getAll():\n+ def get_all():\n|     return 1", "getAll"),
        ("a.py", "- def f(userId): return 1\n+ def f(user_id): return 1", "f"),
        ("a.py", "| class A:\n-     def f(self, a, b): return a\n+     def f(self, a): return a", "A.f"),
        ("a.py", "- maxSize = 1\n+ MAX_SIZE = 1", "maxSize"),
        ("a.py", "| class A:\n|     def f(self):\n-         self.maxSize = 1\n+         self.max_size = 1", "maxSize"),
        ("a.py", "- f = lambda a: a\n+ def f(b): return b", "f"),
        ("a.py", "- __all__ = ['a', 'b']\n+ __all__ = ['a']", "__all__"),
        ("a.js", "- export function get_all() {}\n+ export function getAll() {}", "get_all"),
        ("a.js", "- exports.get_all = 1;\n+ exports.getAll = 1;", "exports.get_all"),
        ("a.ts", "| export interface A {\n-   user_id: string;\n+   userId: string;\n| }", "A.user_id"),
        ("A.java", "| class A {\n- public void Run() {}\n+ public void run() {}\n| }", "A.Run"),
        ("A.java", "| class A {\n- public int size;\n+ private int size;\n| }", "A.size"),
        ("A.cs", "| class A {\n- public int F() => 1;\n+ public static int F() => 1;\n| }", "A.F"),
        ("a.go", "| package a\n- func GetUrl() {}\n+ func GetURL() {}", "GetUrl"),
    ],
)
def test_a_name_or_signature_that_others_can_use_is_parked(path, diff, name):
    assert f"{name}`, which other code can use" in own_fix(path, diff)


@pytest.mark.parametrize(
    ("path", "diff", "effect"),
    [
        ("a.py", "- import plugins\n| x = 1", "may have effects"),
        ("a.py", "- import readline\n| x = 1", "may have effects"),
        ("pkg/__init__.py", "- from os import sep\n| x = 1", "the package re-exports"),
        ("a.js", "- import './polyfill';\n| f();", "is there for its effects"),
        ("a.js", "- const db = require('./db');\n| exports.a = 1;", "may have effects"),
        ("a.go", '| package a\n- import _ "image/png"', "is there for its effects"),
    ],
)
def test_an_import_that_may_have_effects_is_parked(path, diff, effect):
    assert f"which {effect}" in own_fix(path, diff)


@pytest.mark.parametrize(
    ("path", "diff"),
    [
        ("a.py", "- import os\n| x = 1"),
        ("a.py", "- from shop import a, b\n+ from shop import a"),
        ("a.py", "- def f(a: list) -> int: return 1\n+ def f(a: tuple) -> bool: return 1"),
        ("a.py", "- class A(object): x = 1\n+ class A: x = 1"),
        ("a.py", "- f = lambda a, b=1: a\n+ def f(a, b=1): return a"),
        ("a.js", "- const fs = require('fs');\n| exports.a = 1;"),
        ("a.js", "- function get_all() {}\n+ function getAll() {}\n| export const a = 1;"),
        ("a.js", "- const a = require('./a').a;\n+ const { a } = require('./a');"),
        ("a.ts", "- import { A } from './a';\n| export const b = 1;"),
        ("A.java", "- import java.util.List;\n| class A {}"),
        ("A.java", "| class A {\n- private void Run() {}\n+ private void run() {}\n| }"),
        ("A.java", "| class A {\n- public void f(int A) {}\n+ public void f(int a) {}\n| }"),
        ("A.cs", "- using System.Linq;\n| class A {}"),
        ("A.cs", "| class A {\n- int F() => 1;\n+ static int F() => 1;\n| }"),
    ],
)
def test_what_others_cannot_notice_is_clean(path, diff):
    assert own_fix(path, diff) == "clean"
