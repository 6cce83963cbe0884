"""The front that turns what a toolset's author declares into the engine's kinds of claim.

`catalog.py` lists the kinds, and `maker.py` makes each by asking the author's function for a
Claim and handing it to a ClaimWriter. What that function is asked about is a Subject: a topic of
v1 (`borrowed.py`) or a scene of the author's (`own.py`).
"""
