"""A model: its parameters, its log density, and the gradient of that."""

from varinf.model.density import Model, require_model

__all__ = ["Model", "require_model"]
