"""Turns demands on expressions into believable values for cells. It is best effort: the engine decides.

`reading.py` and `groups.py` make terms from the syntax tree, and `solver.py` meets demands on them. To teach
it a function, add a line to `spellings.py`, and a `rule` if no other function does the same.
"""
