"""What a graph is made of: tensor types, constants, weights and names, and how one is built."""
