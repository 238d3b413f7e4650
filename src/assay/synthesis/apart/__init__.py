"""Finds the smallest input rows on which two queries give other results."""
