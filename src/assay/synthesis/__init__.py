"""Searches for small input rows that meet a goal."""
