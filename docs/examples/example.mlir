func.func @main(%x: tensor<1x7x7x64xf16>) -> tensor<1x64x1x1xf16> {
  %wide = ascend.cast %x : tensor<1x7x7x64xf32>
  %half = ascend.cast %wide : tensor<1x7x7x64xf16>
  %nchw = ascend.permute %half {perm = [0, 3, 1, 2]} : tensor<1x64x7x7xf16>
  %gate = ascend.sigmoid %nchw : tensor<1x64x7x7xf16>
  %silu = ascend.mul %nchw, %gate : tensor<1x64x7x7xf16>
  %pool = ascend.global_average_pool %silu : tensor<1x64x1x1xf16>
  return %pool : tensor<1x64x1x1xf16>
}
