"""Proves that no possible rows reach a branch. Where it cannot, the branch counts."""
