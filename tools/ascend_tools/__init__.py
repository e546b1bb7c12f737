"""How a graph gets in and out, and what people run."""
