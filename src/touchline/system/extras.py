"""Parts of Touchline that the plain install leaves out."""

import json
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

from touchline.domain.errors import TouchlineError
from touchline.system.paths import program


def require_train_extra(purpose: str = "training") -> None:
    """Call before importing anything from `touchline.training`."""
    _require("train", ("torch", "accelerate", "onnxscript"), purpose)


def require_ray_extra() -> None:
    _require("ray", ("ray",), "--ray")


def _require(extra: str, modules: tuple[str, ...], purpose: str) -> None:
    if not all(map(find_spec, modules)):
        raise TouchlineError(f"{purpose} needs the {extra} extra: run {_install_command(extra)}")


def _install_command(extra: str) -> str:
    """It names the place that this copy came from: on PyPI, the name alone is not ours."""
    from urllib.request import url2pathname

    origin = json.loads(distribution("touchline").read_text("direct_url.json") or "{}")
    pip = program("pip")
    url, repository = origin.get("url", ""), origin.get("vcs_info")
    if repository:
        source = f"{repository['vcs']}+{url}@{repository['commit_id']}"
        return f'{pip} install "touchline[{extra}] @ {source}"'
    if url.startswith("file:") and (path := Path(url2pathname(urlsplit(url).path))).exists():
        editable = "-e " if origin.get("dir_info", {}).get("editable") else ""
        return f'{pip} install {editable}"{path}[{extra}]"'
    return f'{pip} install ".[{extra}]" in Touchline\'s folder'
