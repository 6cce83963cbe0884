"""What v1's claims mean. Each module lists its kinds of claim in `KINDS`, where `v1.py` finds them.

A function `about_…` starts a claim on a topic: it chooses a wording and fills all slots but the
value. A call and its deferred twins share these, so that wording alone does not give the route.
"""
