"""The built-in fusions. Within a stage, an op is offered to them in this order."""

from ascend_passes.fusion import Fusion
from ascend_passes.fusions import float_status, histogram, lowerings, mean_mean, trans_op

FUSIONS: tuple[type[Fusion], ...] = (
    lowerings.PermuteToTranspose,
    lowerings.GlobalAveragePoolToMean,
    lowerings.SplitMeanWithCast,
    histogram.HistogramToV2,
    float_status.FloatStatus,
    mean_mean.MergeMeans,
    trans_op.ConversionChain,
    lowerings.CastLikeToCast,
)
