"""What runs a fusion: its base class, its builder, one rewrite, and the greedy driver."""
