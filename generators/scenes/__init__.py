"""Typed facts, and the text that renders them.

A scene's `make_…` function draws its facts, prints each through `Writer.page.mark` so that it
learns its span, and hands the body to `Writer.finish`. Its `topic` method then picks facts for
claims. It knows no family: `Setting.needs` says what is asked of it.
"""
