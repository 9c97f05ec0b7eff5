"""What the manual names must exist, and its lists of commands and functions must be whole."""

import inspect
import re
from itertools import pairwise

import pytest
import typer.main
from pages import DOCS, ROOT, blocks, program, tokens

import touchline

PAGES = [ROOT / "README.md", *DOCS.rglob("*.md"), *(ROOT / "labels").rglob("*.md")]
PACKAGE = ROOT / "src/touchline"
OPTION = re.compile(r"(?<![\w-])--[a-z][a-z-]*")
each_page = pytest.mark.parametrize("page", sorted(PAGES), ids=lambda p: str(p.relative_to(ROOT)))


def commands(group, prefix=""):
    """Each command's name, and the spellings of each of its options."""
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{name} ")
        else:
            spellings = ({*one.opts, *one.secondary_opts} for one in command.params)
            yield prefix + name, [one for one in spellings if min(one).startswith("--")]


COMMANDS = dict(commands(typer.main.get_command(program())))


def command_in(text):
    return next((name for name in COMMANDS if f"{text} ".startswith(f"{name} ")), None)


def code_in(page):
    """Each code span, and each line of a code block."""
    lines = "".join(text for _, text in blocks(page)).replace("\\\n", "").splitlines()
    return [token.content for token in tokens(page) if token.type == "code_inline"] + lines


def links_in(page):
    for token in tokens(page):
        yield from filter(None, (token.attrGet("href"), token.attrGet("src")))
        if token.type.startswith("html"):
            yield from re.findall(r'src="(.+?)"', token.content)


def anchors_in(page):
    """As GitHub makes them from the headings."""
    headings = (text for tag, text in pairwise(tokens(page)) if tag.type == "heading_open")
    return {re.sub(r"[^\w -]", "", text.content.lower()).replace(" ", "-") for text in headings}


@each_page
def test_links_lead_somewhere(page):
    def leads_somewhere(link):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        return target.exists() and (not anchor or anchor in anchors_in(target))

    assert [link for link in links_in(page) if not ("://" in link or leads_somewhere(link))] == []


@each_page
def test_paths_into_the_repository_exist(page):
    known = {"src", "tests", "benchmarks", "docs", "labels", ".ci"}
    known |= {folder.name for folder in PACKAGE.iterdir()}
    words = (word for code in code_in(page) for word in code.split())
    paths = (word for word in words if re.fullmatch(r"[a-z.]+/[a-z\d_./-]*", word))
    ours = (path for path in paths if path.split("/")[0] in known or path.endswith(".py"))
    bases = ROOT, PACKAGE, page.parent
    assert [path for path in ours if not any((base / path).exists() for base in bases)] == []


@each_page
def test_commands_options_and_functions_exist(page):
    for code in code_in(page):
        called = re.match(r"\W*(?:touchline|python3 start\.py) (?!test|COMMAND)([a-z].*)", code)
        name = command_in(called[1] if called else code)
        assert name or not called or called[1] in ("train", "evaluate", "models"), code
        if name:
            known = set().union(["--help"], *COMMANDS[name])
            assert set(OPTION.findall(code)) <= known, code
        for function in re.findall(r"\btouchline\.(\w+)\(", code):
            assert function in touchline.__all__, code


def test_every_page_is_in_the_readme():
    linked = {ROOT / link.partition("#")[0] for link in links_in(ROOT / "README.md")}
    assert set(DOCS.rglob("*.md")) <= linked


def listed_commands():
    """The options of a row are its own, and those that its section says all take."""
    facts = (DOCS / "ruling.md").read_text("utf-8").split("## Facts")[1].split("\n\n`rule`")[0]
    for section in (DOCS / "commands.md").read_text("utf-8").split("\n## ")[1:]:
        shared = section.partition("| Command |")[0]
        for words, rest in re.findall(r"^\| \[?`([a-z][^`]*)`.*\|(.*)\|$", section, re.M):
            text = shared + rest.replace("the facts", facts)
            yield re.match(r"[a-z -]+", words)[0].strip(), set(OPTION.findall(text))


def test_the_list_of_commands_has_every_command_and_option():
    listed = dict(listed_commands())
    assert listed.keys() == COMMANDS.keys()
    for name, options in COMMANDS.items():
        assert [option for option in options if not option & listed[name]] == [], name
        assert listed[name] <= set().union(*options), name


def test_the_api_page_has_every_public_name_with_its_arguments():
    cells = re.findall(r"^\| (.*?) \|", (DOCS / "api.md").read_text("utf-8"), re.M)
    listed = dict(re.findall(r"`(\w+)(?:\((.*?)\))?`", " ".join(cells)))
    assert listed.keys() == set(touchline.__all__)
    for name, arguments in listed.items():
        if not name.endswith("Error"):
            real = list(inspect.signature(getattr(touchline, name)).parameters)
            named = re.findall(r"\w+", arguments)
            assert named == (real[: len(named)] if arguments.endswith("...") else real), name
