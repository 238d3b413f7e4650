"""What a branch changed, and what that can break."""
