"""The selector contract as text, rows as chat messages, and replies as calls."""

from .chat import request_messages
from .reply import parse_reply
from .selector import Prompt

__all__ = ["Prompt", "parse_reply", "request_messages"]
