"""The YAML between two lines of `---` at the top of a Markdown file."""

import re

FRONT_MATTER = re.compile(r"\s*?^---[ \t]*\n(.*?)^---[ \t]*$(.*)", re.DOTALL | re.MULTILINE)
