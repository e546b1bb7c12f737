"""Changes to the interface of a graph, made as it is read."""
