"""From the chosen columns to a model, its fits and their checks."""
