"""What follows about a value from the ops above it."""
