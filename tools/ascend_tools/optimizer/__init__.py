"""`optimize()`, and all of `ascend-opt` that lies behind its parser."""
