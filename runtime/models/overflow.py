"""Noticing that a server cut a prompt to fit its context, as Ollama does without an error.

The only trace is the count of prompt tokens in the answer. The server's tokenizer is unknown, so a
count can only look wrong. The proof is that a longer prompt gets no higher a count.
"""

import re
from collections.abc import Callable

from ...prompt.reasoning import message_text
from .interface import Request

# Tokenizers seldom join two of these into one token.
_PIECE = re.compile(r"[^\W\d_]+|\d{1,3}|[^\w\s]+")
_TOKENS_A_PIECE = 0.9
# No context is smaller, and some proxies report a token or none in place of a count.
_SMALLEST_CONTEXT = 128
# Contexts are multiples of these, and a server may leave a few tokens of one unused.
_CONTEXT_STEPS = (512, 1000)
_SLACK = 4
_ADDED_WORDS = 32


def was_cut(request: Request, counted: int, count: Callable[[Request], int | None]) -> bool:
    """Whether the server read only a part of the request, in which it `counted` so many tokens.

    `count` asks it for the tokens of another request. It is called only if there is a doubt.
    """
    if counted < _SMALLEST_CONTEXT:
        return False
    pieces = sum(len(_PIECE.findall(message_text(message))) for message in request)
    fills_a_context = any((counted + _SLACK) % step <= 2 * _SLACK for step in _CONTEXT_STEPS)
    if counted >= _TOKENS_A_PIECE * pieces and not fills_a_context:
        return False

    *earlier, last = request
    longer = last | {"content": message_text(last) + " and" * _ADDED_WORDS}
    recounted = count([*earlier, longer])
    if recounted is None:
        return counted < pieces / 2
    return recounted < counted + _ADDED_WORDS / 2
