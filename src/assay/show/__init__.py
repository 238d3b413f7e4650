"""Looks inside a model: its rows, or those of each CTE, on a test's inputs or on generated ones."""
