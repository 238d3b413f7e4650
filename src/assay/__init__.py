"""The quality toolkit for dbt projects."""

__version__ = "0.2.0"
