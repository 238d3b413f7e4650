"""Finds rows that reach a model's branches and catch its mutants.

`model.examples_for(model, context, known, seconds)` gives `findings.Findings`.
`known.known_of(project, models, progress)` says what each model's tests do already.
"""
