// GELU as exporters spell it, after two casts that cancel.
func.func @main(%x: tensor<?x64xf32> {ascend.name = "x"}) -> (tensor<?x64xf32> {ascend.name = "y"}) {
  %root2 = ascend.const dense<1.41421354> : tensor<f32>
  %one = ascend.const dense<1.0> : tensor<f32>
  %half = ascend.const dense<0.5> : tensor<f32>
  %wide = ascend.cast %x : tensor<?x64xf64>
  %0 = ascend.cast %wide : tensor<?x64xf32>
  %1 = ascend.real_div %0, %root2 : tensor<?x64xf32>
  %2 = ascend.erf %1 : tensor<?x64xf32>
  %3 = ascend.add %2, %one : tensor<?x64xf32>
  %4 = ascend.mul %0, %3 : tensor<?x64xf32>
  %gelu = ascend.mul %4, %half : tensor<?x64xf32>
  %y = ascend.tanh %gelu : tensor<?x64xf32>
  return %y : tensor<?x64xf32>
}
