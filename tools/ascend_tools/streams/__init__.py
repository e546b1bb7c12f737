"""Streams and messages: reading input, replacing files, diagnostics and progress."""
