"""HTML pages that are one file each and ask nothing of the network. Every value is escaped."""

import base64
import hashlib
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from touchline.domain.span import clock
from touchline.domain.wording import either, field_title, sentence, words


def render(page: str, **values: object) -> str:
    pages = Environment(
        loader=PackageLoader(__name__, ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    helpers = clock, either, field_title, sentence, words, percent, data_url
    pages.filters |= {helper.__name__: helper for helper in helpers}
    # The page's policy lets this one script run, and no other.
    script = files(__name__).joinpath("clip.js").read_text("utf-8")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return pages.get_template(f"{page}.html").render(values, script=script, script_digest=digest)


def percent(share: float | None) -> str:
    return "\N{EN DASH}" if share is None else f"{share:.0%}"


def data_url(content: bytes, kind: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
