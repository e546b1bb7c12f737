"""Running a module on arrays as its users hold them: by name, and in their storage shapes."""

from collections.abc import Mapping
from typing import Any

from xdsl.dialects.builtin import ModuleOp

from ascend_dialect.ir.graph import main_function
from ascend_dialect.ir.names import output_ports
from ascend_dialect.ir.packing import pack
from ascend_dialect.ir.tensors import layout_of
from ascend_dialect.ops.noise import seeded
from ascend_tools import files
from ascend_tools.numerics.search import random_trials
from ascend_tools.numerics.trials import given_trial


def run(module: ModuleOp, inputs: Mapping[str, Any] | None = None, seed: int = 0) -> dict[str, Any]:
    """The main function's results by name. Arrays are in their storage shapes.

    `seed` decides what random ops draw and, without `inputs`, the random inputs.
    """
    func = main_function(module)
    evaluate = files.evaluator_for(module)
    with seeded(seed):
        if inputs is None:
            trial = next(random_trials(func, seed, evaluate))
        else:
            trial = given_trial(func, inputs, evaluate)
    return {
        port.name: pack(array, layout_of(type))
        for port, array, type in zip(output_ports(func), trial.results, func.function_type.outputs)
    }
