"""Reads the manual's Markdown, and the program that it describes."""

from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt

from touchline import cli

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"


@cache
def tokens(page):
    """A page's blocks, each followed by what is inside its text."""
    outer = MarkdownIt().enable("table").parse(page.read_text("utf-8"))
    return [token for block in outer for token in (block, *(block.children or ()))]


def blocks(page):
    """The language and the text of each code block."""
    return [(t.info, t.content) for t in tokens(page) if t.type in ("fence", "code_block")]


def program():
    cli._register_commands("")
    return cli.app
