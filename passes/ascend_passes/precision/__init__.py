"""Which dtype each op computes in."""
