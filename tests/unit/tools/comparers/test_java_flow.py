import random
import subprocess

import pytest

from sonarremedy.tools.comparers.java.class_file import ClassFile
from sonarremedy.tools.comparers.java.same_code import JavaSameCode
from sonarremedy.tools.comparers.java.same_steps import rearranged_names
from support.compiling import lab_with, verdicts
from support.random_programs import JAVA_TRACES, java_pair

pytestmark = pytest.mark.slow

POST = "src/main/java/shop/Post.java"
OLD = """\
    public long send(List<File> files, Writer log) throws IOException {
        long sent = 0;
        for (File file : files) {
            if (file.exists() && !file.isDirectory()) {
                try (InputStream in = new FileInputStream(file)) {
                    sent += in.read() * 2L;
                } catch (FileNotFoundException gone) {
                    log.write("gone " + file);
                } catch (IOException other) {
                    throw other;
                }
                switch (file.getName().length()) {
                    case 1: case 2: count++; break;
                    default: names.removeIf(n -> n.isEmpty());
                }
            }
        }
        return sent;
    }
"""
SPLIT = """\
    private static final String GONE = "gone ";
    public long send(List<File> files, Writer log) throws IOException {
        long total = 0;
        for (File file : files) {
            if (!isPlain(file)) continue;
            try (InputStream in = new FileInputStream(file)) {
                total += weigh(in);
            } catch (FileNotFoundException gone) {
                log.write(GONE + file);
            }
            note(file.getName().length());
        }
        return total;
    }
    private static boolean isPlain(File file) { return file.exists() && !file.isDirectory(); }
    private static long weigh(InputStream in) throws IOException { int first = in.read(); return first * 2L; }
    private void note(int length) {
        if (length == 1 || length == 2) { count++; return; }
        names.removeIf(n -> n.isEmpty());
    }
"""
SOURCE = (
    f"package shop; import java.io.*; import java.util.*;\npublic class Post {{ int count; List<String> names;\n{OLD}}}"
)
SLIPS = {
    "an overflow": ("* 2L", "* 2"),
    "a break for a continue": ("continue", "break"),
    "another constant": ('"gone "', '"lost "'),
    "a lost case": (" || length == 2", ""),
    "a lost return": ("count++; return;", "count++;"),
    "another lambda": ("n -> n.", "n -> !n."),
    "a wider handler": ("FileNotFoundException gone", "IOException gone"),
    "a condition that runs in full": ("&& !file", "& !file"),
    "a helper that takes a lock": ("private void", "private synchronized void"),
    "a helper that a subclass can replace": ("private void", "void"),
    "a helper of another object": ("  note(", "  new Post().note("),
    "a helper that nothing calls": ("private void note", "private void idle() {} private void note"),
}


def test_a_method_that_is_split_up_is_the_same_code_unless_it_holds_a_slip(tmp_path):
    edits = {"right": SPLIT} | {name: SPLIT.replace(*slip) for name, slip in SLIPS.items()}
    found = verdicts(JavaSameCode(), lab_with(tmp_path, {POST: SOURCE}), {k: (POST, OLD, v) for k, v in edits.items()})

    assert [name for name, verdict in found.items() if verdict.evidence] == ["right"]
    assert not any("cannot compile" in verdict.missing for verdict in found.values())


def test_booleans_and_longs_keep_their_values_through_a_helper(tmp_path):
    old = "boolean has(String a, long b, long c) { return a != null && a.equals(Long.toString(b > c ? b : c)); }"
    new = """boolean has(String a, long b, long c) {
        if (a == null) return false; return a.equals(Long.toString(most(b, c))); }
        private static long most(long b, long c) { return b > c ? b : c; }"""
    edits = {
        "right": new,
        "negated": new.replace("return a.", "return !a."),
        "the least": new.replace("b : c", "c : b"),
    }
    lab = lab_with(tmp_path, {POST: f"package shop; public class Post {{ {old} }}"})
    found = verdicts(JavaSameCode(), lab, {name: (POST, old, each) for name, each in edits.items()})

    assert [name for name, verdict in found.items() if verdict.evidence] == ["right"]


def test_random_programs_that_are_proven_alike_do_run_alike(tmp_path):
    names = [f"P{seed}" for seed in range(300)]
    pairs, traces = [java_pair(random.Random(name), name) for name in names], []
    for side in (0, 1):
        (folder := tmp_path / str(side)).mkdir()
        for name, text in zip(["World", *names], [JAVA_TRACES, *(each[side] for each in pairs)], strict=True):
            (folder / f"{name}.java").write_text(text)
        subprocess.run(
            ["javac", "-g:none", "-nowarn", *(each.name for each in folder.iterdir())], cwd=folder, check=True
        )
        traces.append(subprocess.check_output(["java", "World", *names], cwd=folder).splitlines())

    def is_proven(name):
        return rearranged_names(*([ClassFile((tmp_path / e / f"{name}.class").read_bytes())] for e in "01")) is not None

    proven = set(filter(is_proven, names))
    differing = {name for name, old, new in zip(names, *traces, strict=True) if old != new}
    assert not proven & differing
    assert min(len(proven), len(differing)) > 30
