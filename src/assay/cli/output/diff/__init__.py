"""What `assay diff` prints."""
