"""Chat models behind one interface.

Make an `Endpoint` for an OpenAI-compatible server, or a `LocalModel` for a transformers model, and
give it to `ask` with the requests. A `Journal` keeps the replies, so that a stopped run can go on.
"""

from .endpoint import Endpoint
from .interface import Model, Reply
from .journal import Journal, ask
from .local import LocalModel

__all__ = ["Endpoint", "Journal", "LocalModel", "Model", "Reply", "ask"]
