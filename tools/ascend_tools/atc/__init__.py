"""What ATC accepts: the facts, the check against them, and the command to run."""
