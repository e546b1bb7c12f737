"""The executor, and the arithmetic that the ops' numpy functions share."""
