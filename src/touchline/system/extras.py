"""Parts of Touchline that the plain install leaves out."""

from importlib.util import find_spec

from touchline.domain.errors import TouchlineError


def require_train_extra(purpose: str = "training") -> None:
    """Call before importing anything from `touchline.training`."""
    if not all(find_spec(name) for name in ("torch", "accelerate", "onnxscript")):
        raise TouchlineError(
            f'{purpose} needs the train extra: run pip install ".[train]" in Touchline\'s folder'
        )
