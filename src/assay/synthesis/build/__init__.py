"""Builds input rows that bring about a situation in a query, by walking the query backwards."""
