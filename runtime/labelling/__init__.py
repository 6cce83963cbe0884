"""Turning a user's claims into training rows."""
