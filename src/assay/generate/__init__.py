"""Writes new projects, and boilerplate for existing ones."""

FILL_IN = "FILL_IN"  # stands for each value that a generated test expects
