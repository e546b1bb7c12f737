from ascend_dialect import define_op, ops
from ascend_passes import Fusion, require
from ascend_passes.formulas import Call, Number, Value, find


@define_op(ge="Snake", onnx="com.example::Snake", targets=["910b", "950"])
def snake(b, x, *, alpha: float = 1.0):
    """x + sin(alpha * x)^2 / alpha"""
    wave = b.sin(b.mul(x, alpha))
    return b.add(x, b.real_div(b.mul(wave, wave), alpha))


x, alpha, gain = Value(), Number(), Number()


class Snake(Fusion):
    """x + gain * sin(alpha * x)^2 -> snake(x) [gain = 1 / alpha]"""

    name = "SnakeFusionPass"
    root = ops.AddOp

    def rewrite(self, op, build):
        if match := find(op, x, build, x + gain * Call(ops.SinOp, alpha * x) ** 2):
            require(match.numbers[alpha] * match.numbers[gain] == 1, "the gain is not 1 / alpha")
            return build(snake(match.values[x], alpha=match.numbers[alpha]))
