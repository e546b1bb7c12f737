func.func @main(%x: tensor<?x8x8x3xf16> {ascend.name = "image", ascend.dims = ["batch", "", "", ""]})
    -> tensor<?x3x8x8xf16> {
  %nchw = ascend.permute %x {perm = [0, 3, 1, 2]} : tensor<?x3x8x8xf16> loc("channels first")
  %tiles = ascend.trans_data %nchw : tensor<?x1x8x8x16xf16, #ascend.format<NC1HWC0, NCHW, [?, 3, 8, 8]>>
  %seen = ascend.opaque %tiles {op_type = "Print"} : tensor<i1>
  %later = ascend.depend %nchw, %seen : tensor<?x3x8x8xf16>
  %floor = ascend.const #ascend.bits<"0x00FC"> : tensor<f16>
  %y = ascend.maximum %later, %floor : tensor<?x3x8x8xf16>
  return %y : tensor<?x3x8x8xf16>
}
