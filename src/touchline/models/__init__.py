"""Model folders that describe themselves, and running their networks without torch."""

from touchline.models.card import Model, ModelCard, bundled_models, open_model, save_model
from touchline.models.network import NETWORK_FILE, Network

__all__ = [
    "NETWORK_FILE",
    "Model",
    "ModelCard",
    "Network",
    "bundled_models",
    "open_model",
    "save_model",
]
