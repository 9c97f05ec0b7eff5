"""The library's messages as a page shows them: its advice names what the pages have, not flags."""

import re
from pathlib import PurePath

# A piece of advice runs from a semicolon to the end, and is known by a flag or a command in it.
_ADVICE = re.compile(r"; (?=[^;]*(?:(?<!\S)--[a-z]|`touchline )).*")
_IN_THE_PAGES = {
    "--objects": "analyse again, with “Track players, ball and goals too”",
    "--cues": "tag some, and try again",
    "--skip-outside": "correct it, shift the times, or leave out what is outside",
    "--half N": "mark the kick-offs, or say which half this video is",
    "--half-start": "mark the kick-offs to tell them apart",
    "--label": "rename it",
    "touchline relink": "if it was moved, use “Find the video”",
    "touchline reviewed": "use “Reviewed” to mark what is fully tagged",
    "touchline review ": "accept or reject them, and train again",
    "touchline analyze": "if it was moved, open it from where it is now",
}


def for_page(message: str) -> str:
    """Advice that the pages cannot follow is left out, and so are the folders above a file."""
    subject, colon, rest = message.partition(": ")
    if colon and PurePath(subject).is_absolute():
        return f"{PurePath(subject).name.removesuffix('.touchline')}: {_advised(rest)}"
    return _advised(re.sub(r"^[a-z](?=[a-z]*[ ,])", lambda first: first[0].upper(), message))


def _advised(message: str) -> str:
    def instead(advice: re.Match[str]) -> str:
        return next((f"; {new}" for sign, new in _IN_THE_PAGES.items() if sign in advice[0]), "")

    return _ADVICE.sub(instead, message)
