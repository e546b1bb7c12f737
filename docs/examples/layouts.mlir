// A small classifier.
func.func @main(%image: tensor<1x3x32x32xf32>) -> tensor<1x10xf32> {
  %filter = ascend.const dense<0.125> : tensor<32x3x3x3xf32>
  %stem = ascend.conv2d %image, %filter {pads = [1, 1, 1, 1]} : tensor<1x32x32x32xf32> loc("stem")
  %gate = ascend.sigmoid %stem : tensor<1x32x32x32xf32> loc("gate")
  %silu = ascend.mul %stem, %gate : tensor<1x32x32x32xf32> loc("silu")
  %pool = ascend.global_average_pool %silu : tensor<1x32x1x1xf32> loc("pool")
  %shape = ascend.const dense<[1, 32]> : tensor<2xi64>
  %flat = ascend.reshape %pool, %shape : tensor<1x32xf32> loc("flatten")
  %weights = ascend.const dense<0.25> : tensor<32x10xf32>
  %logits = ascend.mat_mul_v2 %flat, %weights : tensor<1x10xf32> loc("classifier")
  return %logits : tensor<1x10xf32>
}
