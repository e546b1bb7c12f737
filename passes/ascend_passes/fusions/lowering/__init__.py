"""Ops as the ones that a target has kernels for."""
