"""Whether the tests test anything: branch coverage and mutation."""
