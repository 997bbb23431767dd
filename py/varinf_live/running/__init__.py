"""Runs a cell or an exercise, and keeps one run from changing the next."""
