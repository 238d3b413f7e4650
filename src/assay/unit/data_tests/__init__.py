"""Data tests, offline: those of a model or a seed, and tests of a data test."""
