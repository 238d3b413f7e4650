"""Lets dbt parse only what changed, where that gives what a fresh parse would."""
