"""The rows that a query may be given: its tables, their types and rules, and believable values."""
