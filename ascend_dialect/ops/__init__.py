"""The ops, one module for each family, and the bases that a fusion may match on."""

# ruff: noqa: F403

from ascend_dialect.ops.activations import *
from ascend_dialect.ops.attention import *
from ascend_dialect.ops.attention_kernels import *
from ascend_dialect.ops.base import AscendOp
from ascend_dialect.ops.bits import *
from ascend_dialect.ops.bitwise import *
from ascend_dialect.ops.caches import *
from ascend_dialect.ops.contractions import *
from ascend_dialect.ops.control import *
from ascend_dialect.ops.conversions import *
from ascend_dialect.ops.convolutions import *
from ascend_dialect.ops.deformable import *
from ascend_dialect.ops.dynamic_quant import *
from ascend_dialect.ops.elementwise import *
from ascend_dialect.ops.fixpipe import *
from ascend_dialect.ops.gates import *
from ascend_dialect.ops.image_norms import *
from ascend_dialect.ops.indexing import *
from ascend_dialect.ops.movement import *
from ascend_dialect.ops.noise import *
from ascend_dialect.ops.norms import *
from ascend_dialect.ops.pixels import *
from ascend_dialect.ops.pools import *
from ascend_dialect.ops.product_forms import *
from ascend_dialect.ops.products import *
from ascend_dialect.ops.qdq import *
from ascend_dialect.ops.quantization import *
from ascend_dialect.ops.quantized_products import *
from ascend_dialect.ops.recurrent import *
from ascend_dialect.ops.reductions import *
from ascend_dialect.ops.resizing import *
from ascend_dialect.ops.rotary import *
from ascend_dialect.ops.scatters import *
from ascend_dialect.ops.searches import *
from ascend_dialect.ops.selection import *
from ascend_dialect.ops.shapes import *
from ascend_dialect.ops.splits import *
from ascend_dialect.ops.structure import *
from ascend_dialect.ops.subscripts import *
from ascend_dialect.ops.trigonometry import *
from ascend_dialect.ops.unary import *
from ascend_dialect.ops.variadic import *
from ascend_dialect.ops.vector_norms import *
from ascend_dialect.ops.windows import *

__all__ = [  # pyright: ignore[reportUnsupportedDunderAll]
    name for name, each in dict(vars()).items() if AscendOp in getattr(each, "__mro__", ())
]
