"""Running opaque ops and whole files with onnxruntime, which is imported only then."""

import ctypes
import math
import re
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from copy import deepcopy
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto, TypeProto, helper, numpy_helper
from xdsl.dialects.builtin import ModuleOp

from ascend_dialect.errors import AscendError
from ascend_dialect.ir.constants import read_bytes
from ascend_dialect.ir.tensors import Array
from ascend_dialect.ops import ConstOp, OpaqueOp
from ascend_dialect.reference.execute import Evaluator, ExecutionError
from ascend_tools import budget
from ascend_tools.budget import OverBudget
from ascend_tools.onnx import opaque
from ascend_tools.onnx.accessors import domain_of
from ascend_tools.onnx.header import Header
from ascend_tools.onnx.stand_ins import save_runnable
from ascend_tools.onnx.value_types import export_type, tensor_proto_type

_NUMPY_LACKS = ("bfloat16", "float8", "float6", "float4", "int4)", "int2)")
_UNREGISTERED = re.compile(r"([\w.-]+):(\w+)\(-?\d+\) is not a registered function/op")


def _interruptibly(run: Callable[[], Any], options: Any, seconds: float) -> Any:
    """Call `run` in a thread, since Python handles no signal while onnxruntime has the main one.

    `options` are the run's, through which it is told to stop.
    """
    result: Future[Any] = Future()

    def work() -> None:
        try:
            result.set_result(run())
        except Exception as error:
            result.set_exception(error)

    thread, started = threading.Thread(target=work, daemon=True), time.monotonic()
    try:
        thread.start()
        while not wait([result], 0.05).done:
            budget.check()
            if time.monotonic() - started > seconds:
                raise OverBudget(f"onnxruntime was stopped at its time limit of {seconds:g} s")
    except BaseException:
        options.terminate = True
        wait([result], 2)  # It stops only between two nodes.
        raise
    return result.result()


class _Session:
    """An inference session that also takes and gives the element types that numpy lacks."""

    def __init__(self, model: str | bytes) -> None:
        try:
            import onnxruntime
        except ImportError as error:
            raise ExecutionError(
                "running ONNX ops needs the 'onnx' extra: pip install 'ascend-opt[onnx]'"
            ) from error
        self._runtime: Any = onnxruntime
        options = self._runtime.SessionOptions()
        options.graph_optimization_level = self._runtime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.log_severity_level = 4
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        if isinstance(model, bytes):  # One op, of which there may be thousands.
            options.intra_op_num_threads = 1
            options.enable_cpu_mem_arena = False
        self._session = self._runtime.InferenceSession(
            model, options, ["CPUExecutionProvider"], enable_fallback=False
        )

    def _feed(self, value: Any, as_ort_value: bool) -> Any:
        if not isinstance(value, np.ndarray):
            return value
        if value.dtype.type.__module__ == "numpy" and not as_ort_value:
            return np.asarray(value, order="C")
        proto = numpy_helper.from_array(value)
        fed = self._runtime.OrtValue.ortvalue_from_shape_and_type(value.shape, proto.data_type)
        data = proto.raw_data
        ctypes.memmove(fed.data_ptr(), data, min(len(data), fed.tensor_size_in_bytes()))
        return fed

    def run(self, inputs: Mapping[str, Any], seconds: float) -> list[Any]:
        types = [output.type for output in self._session.get_outputs()]
        is_raw = any(name in type for type in types for name in _NUMPY_LACKS)
        feeds = {name: self._feed(value, is_raw) for name, value in inputs.items()}
        options = self._runtime.RunOptions()
        options.log_severity_level = 4
        method = self._session.run_with_ort_values if is_raw else self._session.run
        results = _interruptibly(partial(method, None, feeds, options), options, seconds)
        if not is_raw:
            return deepcopy(results)  # A result in the session's arena would keep all of it alive.
        return [
            numpy_helper.to_array(
                TensorProto(
                    data_type=value.element_type(),
                    dims=value.shape(),
                    raw_data=ctypes.string_at(value.data_ptr(), value.tensor_size_in_bytes()),
                )
            )
            for value in results
        ]


def _session_of(path: Path) -> _Session:
    try:
        return _Session(str(path))
    except Exception:
        with (
            tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
            suppress(AscendError),
        ):
            if save_runnable(path, copy := Path(folder, "model.onnx")):
                return _Session(str(copy))
        raise


def runner(path: Path | str) -> Callable[[Mapping[str, Array]], list[Array]]:
    """A function that runs a model file under onnxruntime, with its optimizations off.

    Huawei's nodes are run as their standard spelling.
    """
    try:
        session = _session_of(Path(path))
    except Exception as error:  # onnxruntime's errors share no narrower base.
        raise ExecutionError(f"onnxruntime cannot load it: {opaque.first_line(error)}") from error

    def run(inputs: Mapping[str, Array]) -> list[Array]:
        try:
            limits = budget.current()
            return session.run(inputs, limits.model_seconds if limits else math.inf)
        except OverBudget:
            raise
        except Exception as error:
            raise ExecutionError(
                f"onnxruntime cannot run it: {opaque.first_line(error)}"
            ) from error

    return run


def missing_custom_op(error: AscendError, module: ModuleOp) -> str | None:
    """The custom op for lack of which a file did not load, unless `module` defines it."""
    if not (match := _UNREGISTERED.search(str(error.__cause__))):
        return None
    defined = {(domain_of(each), each.name) for each in Header.of(module).model.functions}
    return None if match.groups() in defined else "::".join(match.groups())


def random_op(op: OpaqueOp, module: ModuleOp) -> str | None:
    """The type of a node that draws random numbers: `op`, or one in its bodies or functions."""
    node = opaque.payload_of(op).node[0]
    mode = op.operands[-1].owner if op.operands else None
    is_off = isinstance(mode, ConstOp) and mode.inline_values() == (0,)
    for each in Header.of(module).reached(node)[0]:
        trains = each.op_type == "Dropout" and any(each.input[2:]) and not (each == node and is_off)
        if not domain_of(each) and (each.op_type in opaque.RANDOM or trains):
            return each.op_type
    return None


def _type_of(value: Any, declared: TypeProto) -> TypeProto:
    """An operand's type, without a shape, so that one session serves all."""
    if isinstance(value, np.ndarray) and not declared.HasField("optional_type"):
        return tensor_proto_type(helper.np_dtype_to_tensor_dtype(value.dtype), None)
    return declared


def evaluator(module: ModuleOp) -> Evaluator:
    """Runs the opaque ops of a module that came from ONNX."""
    header = Header.of(module)
    session_for = lru_cache(maxsize=256)(_Session)

    def run(op: OpaqueOp, values: Sequence[Any]) -> Sequence[Any]:
        if opaque.is_initializer(op):
            tensor = opaque.initializer_of(op)
            assert op.payload is not None
            tensor.raw_data = read_bytes(op.payload)
            return [numpy_helper.to_array(tensor)]
        node = opaque.payload_of(op).node[0]
        types = [
            _type_of(value, export_type(type)) for value, type in zip(values, op.operand_types)
        ]
        model = opaque.model_of(node, header, types)
        session = session_for(model.SerializeToString())
        feeds, limits = dict(zip(opaque.operand_names(node), values)), budget.current()
        return session.run(feeds, limits.node_seconds if limits else math.inf)

    def evaluate(op: OpaqueOp, values: Sequence[Any]) -> Sequence[Any]:
        try:
            return run(op, values)
        except OverBudget as error:
            raise OverBudget(f"{error} in {op.op_type}", op) from error
        except AscendError as error:
            raise ExecutionError(str(error), op) from error
        except Exception as error:
            reason = opaque.first_line(error)
            raise ExecutionError(f"onnxruntime cannot run {op.op_type}: {reason}", op) from error

    return evaluate
