"""Rewrites the rows that failing tests expect."""
