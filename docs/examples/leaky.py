from ascend_dialect import ops
from ascend_passes import Rule, require
from ascend_passes.patterns import Formula, Number, Op, Value

x, slope = Value(), Number()


class LeakyRelu(Rule):
    """maximum(x, slope * x) -> leaky_relu(x) [0 < slope < 1]"""

    pattern = Formula(Op(ops.MaximumOp, x, slope * x), of=x)

    def rewrite(self, match, build):
        require(0 < match[slope] < 1, "the slope is not between 0 and 1")
        return build(ops.LeakyReluOp(match[x], negative_slope=match[slope]))
