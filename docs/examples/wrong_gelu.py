from ascend_dialect import ops
from ascend_passes import Fusion


class CheaperGelu(Fusion):
    """gelu_v2(x) -> gelu(x), which is wrong: the tanh form is only near the erf form"""

    name = "CheaperGeluPass"
    root = ops.GeluV2Op

    def rewrite(self, op, build):
        return build(ops.GeluOp(op.x))
