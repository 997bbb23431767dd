"""The lab: from a reader's own table to verdicts on VI and on the model.

`parsing` gives a table, `design` a regression, `fitting` its results, and `reporting` what is said
of them. `session` answers the page, and `varinf compare` is the command.
"""
