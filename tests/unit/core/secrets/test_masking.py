import base64
import json
import random
import textwrap

import pytest

from sonarremedy.core.editing.exact import find_replacement, splice
from sonarremedy.core.editing.secret_placeholders import Placeholders
from sonarremedy.core.errors import Refusal
from sonarremedy.core.model.proposal import Replacement
from sonarremedy.core.secrets.masking import MASK, Known, masked
from sonarremedy.core.secrets.patterns import PLACEHOLDER
from sonarremedy.core.text.document import Document
from support.paths import ROOT

# All made up, and joined here so that no scanner takes this file for a leak.
BODY = "q7Lm2Xw9Rt4Zb8Kc1Vn6Hy3Jd5Fs0Gp7Ae2U"
TOKEN = "ghp_" + BODY
KEY = textwrap.wrap(base64.b64encode(random.Random(1).randbytes(200)).decode(), 64)
BEGIN, END = (f"-----{mark} EC PRIVATE KEY-----" for mark in ("BEGIN", "END"))
GIVEN = Known({"plain-but-secret-words": "[DEPLOY_TOKEN]"})


@pytest.mark.parametrize(
    "token",
    [
        TOKEN,
        "squ_" + "0a1b" * 10,
        "sk-ant-" + BODY,
        "glpat-" + BODY[:20],
        "ASIA" + BODY[:16].upper(),
        "xoxb-1234-" + BODY,
        "ya29." + BODY,
        f"SG.{BODY[:22]}.{(BODY * 2)[:43]}",
        f"eyJ{BODY}.eyJ{BODY}.{BODY}",
        "https://hooks.slack.com/services/T0/B0/" + BODY,
        TOKEN[:24],
        f"{TOKEN[:12]}...{TOKEN[-13:]}",
        f"{TOKEN[:9]}[20 chars]{TOKEN[-11:]}",
    ],
)
@pytest.mark.parametrize("around", ["{}", "x = '{}'", r"'a\n{}'", "?t%3D{}&b", "MY_{} é"])
def test_a_token_goes_whole(token, around):
    assert masked(around.format(token)) == around.format(MASK)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("amqp://app:{}@queue.invalid/x", "p@ss"),
        ("redis://:{}@cache.invalid", "hunter2"),
        ('DB_PASSWORD = "{}"', "swordfish"),
        ('password: str = "{}"', "swordfish"),
        ('API_KEY = (\n    "{}"\n)', BODY),
        ("{{'client_secret': '{}'}}", BODY),
        ('{{\\"token\\": \\"{}\\"}}', BODY),
        ('İİ apiKey := "{}"', BODY),
        ("AWS_SECRET_ACCESS_KEY={}\n", BODY + "/+ab"),
        ("Server=db;Password={};Pooling=true", "Tr0ub4dor"),
        ("  password: {}\r\n", "Tr0ub4dor"),
        ("<password>{}</password>", "Tr0ub4dor"),
        ("Authorization: Bearer {}", BODY),
    ],
)
def test_a_value_goes_and_its_name_stays(text, value):
    assert masked(text.format(value)) == text.format(MASK)
    assert masked(text.format(MASK)) == text.format(MASK)


@pytest.mark.parametrize(
    "code",
    [
        "token = next_token(stream)",
        "connect(password=password, token=self.token_2)",
        'password = os.environ["DB_PASSWORD"]',
        'PASSWORD = "password"',
        'token = "identifier"',
        'TOKEN = "auth.token.v2"',
        'password = "${DB_PASSWORD}"',
        'f"postgres://{user}:{password}@{host}"',
        '"postgres://%s:%s@%s"',
        '["http://host:80","me@host"]',
        'log("password:"+user.name+"!")',
        "PWD=/home/me/shop2",
        "sk-learn-is-a-library-name task-ant-colony-optimisation-run",
        f"commit {'3f9a' * 10}, sha256 {'3f9a' * 16}",
        "ShouldReturn404WhenTheUserIsNotFoundInTheDatabaseAndCacheIsEmpty",
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/",
        f'if (pem.startsWith("{BEGIN}")) {{\n  PKCS8EncodedKeySpec spec = null;',
    ],
)
def test_ordinary_code_stays(code):
    assert masked(code) == code


@pytest.mark.parametrize(
    "written",
    [
        lambda lines: "\n".join(lines),
        lambda lines: "\r\n".join(f"    {line}" for line in lines),
        lambda lines: json.dumps("\n".join(lines)),
        lambda lines: " +\n".join(f'  "{line}\\n"' for line in lines),
        lambda lines: "\n".join(f"12:00:01 INFO {line}" for line in lines),
        lambda lines: "\n".join(f"+{line}" for line in lines),
    ],
)
@pytest.mark.parametrize("part", [slice(None), slice(2, None), slice(3), slice(2, 4)])
def test_a_key_goes_line_by_line_even_if_cut(written, part):
    text = written([BEGIN, *KEY, END][part]) + "\nreturn key"
    hidden = masked(text)
    assert not [line for line in KEY if line[2:10] in hidden]
    assert (hidden.count("\n"), hidden[-10:]) == (text.count("\n"), "return key")


def test_a_given_value_goes_even_if_shortened():
    said = "plain-but-secret-words; 'plain-but-...ret-words' is plain"
    assert masked(said, GIVEN) == f"[DEPLOY_TOKEN]; '{MASK}...{MASK}' is plain"


@pytest.mark.parametrize("unit", ["eyJ", "-eyJ", BEGIN, END, "://a:", "token=", 'token="', "sk-", "A", "a1.", "pwd: "])
def test_a_long_repetition_comes_to_an_end(unit):
    """A quadratic search would run into the time limit."""
    assert masked(unit * (300_000 // len(unit)) + f"\n{TOKEN}").endswith(f"\n{MASK}")


def test_the_projects_own_source_has_nothing_to_mask():
    texts = {file: file.read_text("utf-8") for folder in ("agents", "tools") for file in (ROOT / folder).rglob("*.py")}
    assert [file.name for file, text in texts.items() if masked(text) != text] == []


SOURCE = "\r\n".join(
    [
        f'a = "{TOKEN}" if x == None else "db://me:admin@h"',
        'admin = "plain-but-secret-words"',
        BEGIN,
        *KEY,
        END,
        "b = 1",
    ]
).encode()


def hidden(body=SOURCE, path="a.py", flagged=()):
    placeholders = Placeholders.of(path, document := Document.of(body), GIVEN, flagged)
    return placeholders, placeholders.shown(document, flagged).body.decode()


def test_shown_code_keeps_its_lines_and_restores_to_the_same_bytes():
    placeholders, shown = hidden()
    assert PLACEHOLDER.sub("#", shown).split("\r\n") == [
        *('a = "#" if x == None else "db://me:#@h"', 'admin = "#"', BEGIN, *"#" * len(KEY), END, "b = 1")
    ]
    assert hidden()[0].restore(shown).encode() == SOURCE
    assert placeholders.hide(f"it holds `{KEY[-1]}`") == f"it holds `{shown.splitlines()[-3]}`"


def test_a_placeholder_tells_nothing_of_its_secret_and_outlasts_edits_to_other_lines():
    placeholders, shown = hidden()
    assert hidden(SOURCE.replace(b"admin@", b"other@"))[1] == shown
    moved = Document.of(SOURCE).become(b"import os\r\n" + SOURCE)
    assert Placeholders.of("a.py", moved, GIVEN).secrets == placeholders.secrets


@pytest.mark.parametrize("quoting_the_file", [False, True])
def test_an_edit_on_a_line_with_secrets_keeps_them(quoting_the_file):
    placeholders, shown = hidden()
    old = (SOURCE.decode() if quoting_the_file else shown).splitlines()[0]
    answer = placeholders.hidden_json({"old": old, "new": old.replace("==", "is")})
    assert BODY not in str(answer)
    edit = find_replacement(document := Document.of(SOURCE), Replacement(**answer), (), placeholders.restore)
    assert splice(document, [edit]) == SOURCE.replace(b"x ==", b"x is")


def test_what_stands_for_nothing_is_refused():
    placeholders, shown = hidden()
    own, foreign = PLACEHOLDER.findall(shown)[0], PLACEHOLDER.findall(hidden(path="b.py")[1])[0]
    for text in (foreign, own.lower(), own[:-1] + "'", MASK, "'[DEPLOY_TOKEN]'", "ghp_" + BODY[::-1]):
        with pytest.raises(Refusal):
            placeholders.restore(text)
    honest = "SECRET_ADDED = config[DEPLOY_TOKEN]; password = 'made-up-4-test'"
    assert placeholders.restore(honest) == honest
    assert hidden(b"SECRET_0123abcd = 1")[0].restore("SECRET_0123abcd = 2") == "SECRET_0123abcd = 2"


def test_a_line_that_an_analyzer_flags_goes_with_its_strings():
    placeholders, shown = hidden(b'if a:\n    login("me", "open-sesame")\n', flagged={2})
    assert PLACEHOLDER.sub("#", shown) == "if a:\n    #\n"
    assert "sesame" not in placeholders.hide("AssertionError: open-sesame")
