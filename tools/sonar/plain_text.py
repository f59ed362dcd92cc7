"""A rule's HTML description as text for a prompt."""

from markdownify import MarkdownConverter

from ...prompts import fenced


class _Converter(MarkdownConverter):
    def convert_pre(self, el: object, text: str, parent_tags: object) -> str:
        """The library's fence is always three backticks, which an example may hold."""
        return "\n\n{}\n\n".format(fenced(text.strip("\r\n"), ""))

    def convert_hN(self, n: int, el: object, text: str, parent_tags: object) -> str:
        """A heading would seem to be one of the prompt's own."""
        return f"\n\n{text.strip()}\n\n"


def plain_text(markup: str) -> str:
    """Examples keep their layout, in fences."""
    converter = _Converter(
        strip=["a", "img", "strong", "em"],
        bullets="-",
        wrap=True,
        wrap_width=None,
        escape_asterisks=False,
        escape_underscores=False,
    )
    return converter.convert(markup).strip()
