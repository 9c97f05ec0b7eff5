"""Backbones from timm, by name."""

from typing import Any

import timm

from touchline.domain.errors import ModelError


def create_backbone(name: str, pretrained: bool, **options: Any) -> Any:
    try:
        return timm.create_model(name, pretrained, **options)
    except Exception as error:  # timm's, the hub's and its transport's share no narrower base
        hint = "; to start without its weights, pass --no-pretrained" * timm.is_model(name)
        raise ModelError(f"backbone {name}: {str(error).strip().splitlines()[0]}{hint}") from error
