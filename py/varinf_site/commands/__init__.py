"""The commands of `varinf`."""
