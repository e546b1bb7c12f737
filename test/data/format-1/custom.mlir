builtin.module attributes {onnx.opset = 18 : i64, onnx.model = #ascend.bits<"0x08083A481201675A240A05696D616765121B0A19080112150A07120562617463680A0208030A0208080A020808621D0A0673636F72657312130A110801120D0A07120562617463680A02080A42040A001012">} {
  func.func @main(%0: tensor<?x3x8x8xf32> {ascend.name = "image", ascend.dims = ["batch", "", "", ""]}) -> (tensor<?x10xf32> {ascend.name = "scores", ascend.dims = ["batch", ""]}) {
    %1 = ascend.const #ascend.weight<"custom.safetensors", "w"> : tensor<8x3x3x3xf32> loc("w")
    %2 = ascend.const dense<[-0.00721135968, -0.561198115, -0.867616773, 3.0660367, -0.0773450583, -2.01666069, -0.648600578, 0.67803973]> : tensor<8xf32> loc("b")
    %3 = ascend.conv2d %0, %1, %2 {pads = [1, 1, 1, 1]} : tensor<?x8x8x8xf32> loc("conv")
    %4 = ascend.const dense<[-0.500008404, 1.36044621, 1.00239825, -0.152338639, -0.47221595, -1.00480103, -0.69996655, -1.4731431]> : tensor<8xf32> loc("s")
    %5 = ascend.const dense<[1.20439625, 1.59070075, -1.25613809, -1.18168294, -1.76851189, -0.963854253, -3.10633683, -1.14227891]> : tensor<8xf32> loc("o")
    %6 = ascend.const dense<[1.29691541, -0.345672518, 0.854584217, -0.488969058, 1.76066732, 0.19921799, -0.382002294, 2.55242395]> : tensor<8xf32> loc("mu")
    %7 = ascend.const dense<[5.000000e-01, 0.714285731, 0.928571403, 1.14285719, 1.35714281, 1.57142854, 1.78571427, 2.000000e+00]> : tensor<8xf32> loc("var")
    %8 = ascend.bn_infer %3, %4, %5, %6, %7 {epsilon = 1.000000e-05} : tensor<?x8x8x8xf32> loc("bn")
    %9 = ascend.sigmoid %8 : tensor<?x8x8x8xf32>
    %10 = ascend.mul %8, %9 : tensor<?x8x8x8xf32>
    %11 = ascend.const dense<[0, 0, 1, 1, 0, 0, 1, 1]> : tensor<8xi64> loc("pads")
    %12 = ascend.pad_v3 %10, %11 {paddings_contiguous = false} : tensor<?x8x10x10xf32>
    %13 = ascend.max_pool_v3 %12 {ksize = [1, 1, 2, 2], strides = [1, 1, 2, 2]} : tensor<?x8x5x5xf32>
    %14 = ascend.const dense<1> : tensor<1xi64> loc("st")
    %15 = ascend.const dense<5> : tensor<1xi64> loc("en")
    %16 = ascend.const dense<2> : tensor<1xi64> loc("ax")
    %17 = ascend.const dense<1> : tensor<1xi64>
    %18 = ascend.strided_slice_v2 %13, %14, %15, %16, %17 : tensor<?x8x4x5xf32>
    %19, %20 = ascend.split_v_d %18 {size_splits = [4, 4], split_dim = 1} : tensor<?x4x4x5xf32>, tensor<?x4x4x5xf32>
    %21 = ascend.concat_d %20, %19 {concat_dim = 1} : tensor<?x8x4x5xf32>
    %22 = ascend.avg_pool_v2 %21 {ksize = [1, 1, 2, 2]} : tensor<?x8x3x4xf32>
    %23 = ascend.global_average_pool %22 : tensor<?x8x1x1xf32>
    %24 = ascend.flatten %23 : tensor<?x8xf32>
    %25 = ascend.layer_norm %24, %4, %5 {begin_norm_axis = -1, begin_params_axis = -1, epsilon = 1.000000e-05} : tensor<?x8xf32>
    %26 = ascend.const #ascend.weight<"custom.safetensors", "fc"> : tensor<10x8xf32> loc("fc")
    %27 = ascend.const dense<[6.756920e-02, -0.291282922, 0.29404214, -1.50977254, 0.64419055, -0.229932487, 0.358608067, -0.340310127, 0.320361197, -1.07256281]> : tensor<10xf32> loc("fb")
    %28 = ascend.mat_mul_v2 %25, %26, %27 {transpose_x2 = true} : tensor<?x10xf32> loc("%E5%88%86%E7%B1%BB")
    %29 = ascend.softmax_v2 %28 : tensor<?x10xf32>
    func.return %29 : tensor<?x10xf32>
  }
}
