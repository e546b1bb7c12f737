"""Rewrites that remove work: folding, CSE, identities, reshapes and transposes."""
