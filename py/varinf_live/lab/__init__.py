"""The lab: from a reader's own table to verdicts on VI and on the model, for the page and the command.

`parsing` gives a table, `design` a regression, `fitting` its results, and `reporting` what is said of
them. `session` answers the page.
"""
