"""The cue words, which are read in `source.text.cues`."""

from ..source.text.cues import adds_up, denies, largest, rate_missing, rates_given, smallest

__all__ = ["adds_up", "denies", "largest", "rate_missing", "rates_given", "smallest"]
