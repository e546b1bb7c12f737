from ascend_dialect import define_op, ops
from ascend_passes import Rule, require
from ascend_passes.patterns import Formula, Number, Op, Value


@define_op(ge="Snake", onnx="com.example::Snake", targets=["910b", "950"])
def snake(b, x, *, alpha: float = 1.0):
    """x + sin(alpha * x)^2 / alpha"""
    wave = b.sin(b.mul(x, alpha))
    return b.add(x, b.real_div(b.mul(wave, wave), alpha))


x, alpha, gain = Value(), Number(), Number()


class SnakeFusionPass(Rule):
    """x + gain * sin(alpha * x)^2 -> snake(x) [gain = 1 / alpha]"""

    pattern = Formula(x + gain * Op(ops.SinOp, alpha * x) ** 2, of=x)

    def rewrite(self, match, build):
        require(abs(match[alpha] * match[gain] - 1) < 1e-6, "the gain is not 1 / alpha")
        return build(snake(match[x], alpha=match[alpha]))
