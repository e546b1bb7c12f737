"""Attention: finding a block, proving what its masks are, and choosing its kernel."""
