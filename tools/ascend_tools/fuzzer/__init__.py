"""A fuzzer for one fusion: small graphs that it rewrites, each through the numeric check."""

from ascend_tools.fuzzer.hunt import Counterexample, Findings, fuzz, fuzz_test

__all__ = ["Counterexample", "Findings", "fuzz", "fuzz_test"]
