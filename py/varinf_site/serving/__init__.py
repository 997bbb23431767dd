"""Serves a built site: to its author, to a room, or from a memory stick."""
