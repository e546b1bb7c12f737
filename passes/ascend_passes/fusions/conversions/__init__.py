"""Casts and format conversions."""
