"""Unit tests whose expected rows are recorded from the model.

`entry.record_test` makes one test of any rows. `plan.add_tests` names such tests and finds their files.
"""
