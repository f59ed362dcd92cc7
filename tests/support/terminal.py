"""The command line in a real terminal."""

import os
import re
import select
import subprocess
import sys

_STEERING = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|\r")
_QUESTION = re.compile(rb"\[y/n\]|Answer: |Why\?: ")
_PATIENCE = 300


def in_terminal(folder, words, answers):
    """Types the next answer at each question. Gives the exit code and all that was shown."""
    ours, theirs = os.openpty()
    command, waiting = [sys.executable, "-m", "sonarremedy.app", *words], list(answers)
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "200"}
    process = subprocess.Popen(command, cwd=folder, stdin=theirs, stdout=theirs, stderr=theirs, env=environment)
    os.close(theirs)
    shown, asked = b"", 0
    try:
        while select.select([ours], [], [], _PATIENCE)[0] and (chunk := _read(ours)):
            shown += chunk
            if len(_QUESTION.findall(shown)) > asked:
                asked += 1
                os.write(ours, f"{waiting.pop(0) if waiting else 'n'}\n".encode())
        return process.wait(10), _STEERING.sub("", shown.decode())
    finally:
        process.kill()
        os.close(ours)


def _read(terminal):
    try:
        return os.read(terminal, 65536)
    except OSError:  # Linux reports the end in this way.
        return b""
