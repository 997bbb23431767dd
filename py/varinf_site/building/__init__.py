"""Gathers what a site needs, and has MkDocs write it."""
