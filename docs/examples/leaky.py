from ascend_dialect import ops
from ascend_passes import Fusion, require
from ascend_passes.formulas import Call, Number, Value, find

x, slope = Value(), Number()


class LeakyRelu(Fusion):
    """maximum(x, slope * x) -> leaky_relu(x) [0 < slope < 1]"""

    name = "LeakyReluFusionPass"
    root = ops.MaximumOp

    def rewrite(self, op, build):
        match = find(op, x, build, Call(ops.MaximumOp, x, slope * x))
        if match is None:
            return None
        require(0 < match.numbers[slope] < 1, "the slope is not between 0 and 1")
        return build(ops.LeakyReluOp(match.values[x], negative_slope=match.numbers[slope]))
