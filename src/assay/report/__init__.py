"""One HTML page on the quality of a project's data."""
