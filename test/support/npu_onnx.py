"""Runs an ONNX file with Huawei's quantisation nodes, and shares no code with the project.

The nodes are written from CANN's plugins and prototypes (ops-nn: quant/ascend_quant,
ascend_anti_quant and ascend_dequant). ONNX's reference evaluator runs all others.
"""

import numpy as np
import onnx
from onnx.reference import ReferenceEvaluator
from onnx.reference.op_run import OpRun
from onnx.reference.ops.op_conv import Conv as FloatConv
from onnx.reference.ops.op_conv_transpose import ConvTranspose as FloatConvTranspose

FLOATS = (np.float32, np.float16)


def evaluate(model, feeds, corrects_offsets=True, scale_bits=32):
    """The outputs, and the dtype that each convolution and product multiplied.

    `corrects_offsets` says whether ATC's passes take an AscendQuant's offset out of the sums behind
    it. A device keeps only the top 19 `scale_bits` of a `deq_scale`.
    """
    makers = {name: node for node in model.graph.node for name in node.output}
    dtypes = []

    def operands(node, x, weight):
        dtypes.append(x.dtype.name)
        if x.dtype != np.int8:
            return x, weight, x.dtype
        assert weight.dtype == np.int8
        maker, offset = makers.get(node.input[0]), 0
        if corrects_offsets and maker is not None and maker.op_type == "AscendQuant":
            offset = sum(int(each.f) for each in maker.attribute if each.name == "offset")
        return x.astype(np.float64) - offset, weight.astype(np.float64), np.int32

    def convolution(base):
        def run(self, x, weight, bias=None, **attributes):
            x, weight, dtype = operands(self.onnx_node, x, weight)
            assert bias is None or bias.dtype == dtype
            return (base._run(self, x, weight, bias, **attributes)[0].astype(dtype),)

        return type(base.__name__, (base,), {"_run": run, "op_domain": ""})

    class MatMul(OpRun):
        def _run(self, a, b):
            a, b, dtype = operands(self.onnx_node, a, b)
            return ((a @ b).astype(dtype),)

    class Gemm(OpRun):
        def _run(self, a, b, c=0, alpha=1, beta=1, transA=0, transB=0):
            a, b, dtype = operands(self.onnx_node, a, b)
            product = (a.T if transA else a) @ (b.T if transB else b)
            return ((alpha * product + beta * c).astype(dtype),)

    class AscendQuant(OpRun):
        def _run(self, x, scale=0.0, offset=0.0, sqrt_mode=0, **unread):
            assert x.dtype in FLOATS
            y = x.astype(np.float32) * scale * (scale if sqrt_mode else 1) + offset
            return (np.clip(np.rint(y), -128, 127).astype(np.int8),)

    class AscendAntiQuant(OpRun):
        def _run(self, x, scale=0.0, offset=0.0, sqrt_mode=0, dtype=0, **unread):
            assert x.dtype == np.int8
            y = (x.astype(np.float32) + offset * -1) * scale * (scale if sqrt_mode else 1)
            return (y.astype(FLOATS[dtype]),)

    class AscendDequant(OpRun):
        def _run(self, x, deq_scale, sqrt_mode=0, relu_flag=0, dtype=0):
            assert (x.dtype, deq_scale.dtype, deq_scale.ndim) == (np.int32, np.uint64, 1)
            mask = np.uint64(2**32 - 2 ** (32 - scale_bits))
            scale = (deq_scale & mask).astype(np.uint32).view(np.float32)
            if makers[self.onnx_node.input[0]].op_type.startswith("Conv"):
                scale = scale.reshape(-1, *[1] * (x.ndim - 2))
            y = x.astype(np.float32) * scale * (scale if sqrt_mode else 1)
            return ((np.maximum(y, 0) if relu_flag else y).astype(FLOATS[dtype]),)

    own = [convolution(FloatConv), convolution(FloatConvTranspose), MatMul, Gemm]
    own += [AscendQuant, AscendAntiQuant, AscendDequant]
    return ReferenceEvaluator(model, new_ops=own).run(None, feeds), dtypes


def evaluate_file(path, feeds, **options):
    return evaluate(onnx.load(path), feeds, **options)
