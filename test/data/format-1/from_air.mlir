builtin.module attributes {ge.model = #ascend.weight<"from_air.safetensors", "ge.model">} {
  func.func @main(%0: tensor<?x3x8x8xf32> {ascend.name = "image", ascend.dims = ["batch", "", "", ""]}) -> (tensor<?x10xf32> {ascend.name = "scores"}) attributes {ge.graph = 0 : i64} {
    %1 = ascend.const attributes {ge.node = "bn"} #ascend.weight<"from_air.safetensors", "bn"> : tensor<8x3x3x3xf32> loc("bn")
    %2 = ascend.const attributes {ge.node = "bn_1"} dense<[2.1265595, 1.24377131, -3.04762697, -1.68826818, -1.0234803, 0.812286377, -2.96669126, 0.810205042]> : tensor<8xf32> loc("bn_1")
    %3 = ascend.conv2d %0, %1, %2 {pads = [1, 1, 1, 1]} attributes {ge.node = "conv"} : tensor<?x8x8x8xf32> loc("conv")
    %4 = ascend.swish %3 attributes {ge.node = "swish"} : tensor<?x8x8x8xf32> loc("swish")
    %5 = ascend.const attributes {ge.node = "pads"} dense<[0, 0, 1, 1, 0, 0, 1, 1]> : tensor<8xi64> loc("pads")
    %6 = ascend.pad_v3 %4, %5 {paddings_contiguous = false} attributes {ge.node = "pad_v3"} : tensor<?x8x10x10xf32> loc("pad_v3")
    %7 = ascend.max_pool_v3 %6 {ksize = [1, 1, 2, 2], strides = [1, 1, 2, 2]} attributes {ge.node = "max_pool_v3"} : tensor<?x8x5x5xf32> loc("max_pool_v3")
    %8 = ascend.const attributes {ge.node = "st"} dense<1> : tensor<1xi64> loc("st")
    %9 = ascend.const attributes {ge.node = "en"} dense<5> : tensor<1xi64> loc("en")
    %10 = ascend.const attributes {ge.node = "ax"} dense<2> : tensor<1xi64> loc("ax")
    %11 = ascend.strided_slice_v2 %7, %8, %9, %10, %8 attributes {ge.node = "strided_slice_v2"} : tensor<?x8x4x5xf32> loc("strided_slice_v2")
    %12, %13 = ascend.split_v_d %11 {size_splits = [4, 4], split_dim = 1} attributes {ge.node = "split_v_d"} : tensor<?x4x4x5xf32>, tensor<?x4x4x5xf32> loc("split_v_d")
    %14 = ascend.concat_d %13, %12 {concat_dim = 1} attributes {ge.node = "concat_d"} : tensor<?x8x4x5xf32> loc("concat_d")
    %15 = ascend.avg_pool_v2 %14 {ksize = [1, 1, 2, 2]} attributes {ge.node = "avg_pool_v2"} : tensor<?x8x3x4xf32> loc("avg_pool_v2")
    %16 = ascend.const attributes {ge.node = "const"} dense<[2, 3]> : tensor<2xi64> loc("const")
    %17 = ascend.reduce_mean %15, %16 {keep_dims = true} attributes {ge.node = "reduce_mean"} : tensor<?x8x1x1xf32> loc("reduce_mean")
    %18 = ascend.flatten %17 attributes {ge.node = "flatten"} : tensor<?x8xf32> loc("flatten")
    %19 = ascend.const attributes {ge.node = "s"} dense<[-0.500008404, 1.36044621, 1.00239825, -0.152338639, -0.47221595, -1.00480103, -0.69996655, -1.4731431]> : tensor<8xf32> loc("s")
    %20 = ascend.const attributes {ge.node = "o"} dense<[1.20439625, 1.59070075, -1.25613809, -1.18168294, -1.76851189, -0.963854253, -3.10633683, -1.14227891]> : tensor<8xf32> loc("o")
    %21 = ascend.layer_norm %18, %19, %20 {begin_norm_axis = -1, begin_params_axis = -1, epsilon = 1.000000e-05} attributes {ge.node = "layer_norm"} : tensor<?x8xf32> loc("layer_norm")
    %22 = ascend.const attributes {ge.node = "fc"} #ascend.weight<"from_air.safetensors", "fc"> : tensor<10x8xf32> loc("fc")
    %23 = ascend.const attributes {ge.node = "fb"} dense<[6.756920e-02, -0.291282922, 0.29404214, -1.50977254, 0.64419055, -0.229932487, 0.358608067, -0.340310127, 0.320361197, -1.07256281]> : tensor<10xf32> loc("fb")
    %24 = ascend.mat_mul_v2 %21, %22, %23 {transpose_x2 = true} attributes {ge.node = "%E5%88%86%E7%B1%BB"} : tensor<?x10xf32> loc("%E5%88%86%E7%B1%BB")
    %25 = ascend.softmax_v2 %24 attributes {ge.node = "softmax_v2"} : tensor<?x10xf32> loc("softmax_v2")
    func.return %25 : tensor<?x10xf32>
  }
}
