"""`--precision-mode`: the search for the ops that need f32, and ATC's list of them."""
