"""Chat models behind one interface: an OpenAI-compatible endpoint, or a local transformers model."""

from .endpoint import Endpoint
from .interface import Model, Reply
from .journal import Journal, ask
from .local import LocalModel

__all__ = ["Endpoint", "Journal", "LocalModel", "Model", "Reply", "ask"]
