"""Model folders that describe themselves, and running their networks without torch."""

from touchline.models.card import Model, ModelCard, bundled_models, open_model, save_model
from touchline.models.network import Network

__all__ = ["Model", "ModelCard", "Network", "bundled_models", "open_model", "save_model"]
