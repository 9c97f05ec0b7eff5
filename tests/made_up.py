"""Weights that no one trained, for networks whose real ones cannot be fetched in tests."""

import json
import zlib

import numpy as np
import torch
import torchvision


def vars_vectors(data):
    return json.loads((data / "mvfoul-sample/vars-checkpoint-vectors.json").read_text())


def vars_weights(shapes):
    """The weights with which the reference network gave the vectors."""
    return {key: torch.from_numpy(_draw(key, shape)).float() for key, shape in shapes.items()}


def _draw(key, shape):
    z = np.random.RandomState(zlib.crc32(key.encode())).standard_normal(shape)
    if len(shape) > 1:
        return z / np.sqrt(np.prod(shape[1:]))
    return 1 + 0.1 * z if key.endswith(".weight") else 0.1 * z


def kinetics_file(encoder, path):
    """A file in the form of torchvision's Kinetics weights."""
    torch.manual_seed(0)
    name = {"mvit": "mvit_v2_s", "r2plus1d": "r2plus1d_18"}[encoder]
    torch.save(torchvision.models.get_model(name).state_dict(), path)
    return path
