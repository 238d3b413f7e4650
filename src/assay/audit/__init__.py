"""Looks at, compares and tidies the real tables of a warehouse."""
