"""Shows how each model behaves differently than at a git revision."""
