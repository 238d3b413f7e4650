"""Loads a project: from a cached parse with the edits since applied to it, or else from dbt."""
