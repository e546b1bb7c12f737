"""What folds into a convolution, a matrix product or a batch norm."""
