"""The pattern language."""
