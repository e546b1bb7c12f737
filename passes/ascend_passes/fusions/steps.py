"""Building a rewrite in the short notation of an expansion, as in `b.mul(x, 0.5)`."""

from xdsl.ir import Operation, SSAValue

from ascend_dialect.ir.dims import Shape
from ascend_dialect.ops.fused import Body
from ascend_passes.engine.builder import Builder
from ascend_passes.matching import known


class Steps(Body):
    def __init__(self, build: Builder) -> None:
        super().__init__(build.tensor)
        self.build = build

    def insert(self, op: Operation) -> None:
        self.build.insert(op)

    def dims(self, x: SSAValue) -> Shape:
        return known(self.tensor(x).shape, "a rank is unknown")

    def with_rank_4(self, x: SSAValue) -> SSAValue:
        missing = range(4 - len(self.dims(x)))
        return self.unsqueeze(x, axes=missing) if missing else x
