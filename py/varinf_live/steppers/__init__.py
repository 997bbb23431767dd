"""One file for each stepper; `kl_fit.py` is the stepper `kl-fit`.

A file whose name starts with an underscore is a part of the stepper that it is named after.
"""
