"""`--stats` and `--report`: what a run did, and what it left."""
