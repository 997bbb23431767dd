"""A model: its parameters, its log density, and the gradient of that."""

from varinf.model.interface import Model, recording, require_model

__all__ = ["Model", "recording", "require_model"]
