"""CANN's passes on convolution and pooling."""
