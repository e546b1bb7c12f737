"""The ONNX ops that have a typed twin. Import reads these tables one way, and export the other."""

from ascend_dialect import ops

SAME_OPERANDS: dict[str, type[ops.TypedOp]] = {
    "Abs": ops.AbsOp,
    "Add": ops.AddOp,
    "And": ops.LogicalAndOp,
    "Ceil": ops.CeilOp,
    "Cos": ops.CosOp,
    "Div": ops.RealDivOp,
    "Equal": ops.EqualOp,
    "Erf": ops.ErfOp,
    "Exp": ops.ExpOp,
    "Flatten": ops.FlattenOp,
    "Floor": ops.FloorOp,
    "GatherElements": ops.GatherElementsOp,
    "Gelu": ops.GeluV2Op,
    "GlobalAveragePool": ops.GlobalAveragePoolOp,
    "Greater": ops.GreaterOp,
    "GreaterOrEqual": ops.GreaterEqualOp,
    "HardSigmoid": ops.HardSigmoidOp,
    "HardSwish": ops.HardSwishOp,
    "Identity": ops.IdentityOp,
    "LeakyRelu": ops.LeakyReluOp,
    "Less": ops.LessOp,
    "LessOrEqual": ops.LessEqualOp,
    "Log": ops.LogOp,
    "Max": ops.MaximumOp,
    "Min": ops.MinimumOp,
    "Mul": ops.MulOp,
    "Neg": ops.NegOp,
    "Not": ops.LogicalNotOp,
    "Or": ops.LogicalOrOp,
    "Pow": ops.PowOp,
    "Reciprocal": ops.ReciprocalOp,
    "Relu": ops.ReluOp,
    "Sigmoid": ops.SigmoidOp,
    "Sin": ops.SinOp,
    "Sqrt": ops.SqrtOp,
    "Sub": ops.SubOp,
    "Swish": ops.SwishOp,
    "Tanh": ops.TanhOp,
    "Where": ops.SelectV2Op,
}

ATTRIBUTES: dict[str, dict[str, tuple[str, object]]] = {
    "Flatten": {"axis": ("axis", 1)},
    "GatherElements": {"dim": ("axis", 0)},
    "Gelu": {"approximate": ("approximate", "none")},
    "HardSigmoid": {"alpha": ("alpha", 0.2), "beta": ("beta", 0.5)},
    "LeakyRelu": {"negative_slope": ("alpha", 0.01)},
    "Swish": {"scale": ("alpha", 1.0)},
}
"""For each property of those ops: ONNX's name for it, and ONNX's default."""

REDUCTIONS: dict[str, type[ops.TypedOp]] = {
    "ReduceMax": ops.ReduceMaxOp,
    "ReduceMean": ops.ReduceMeanOp,
    "ReduceMin": ops.ReduceMinOp,
    "ReduceProd": ops.ReduceProdOp,
    "ReduceSum": ops.ReduceSumOp,
}
