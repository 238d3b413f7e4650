"""The column graph of a project: where each column comes from, and what a change to it reaches."""
