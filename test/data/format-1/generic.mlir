"builtin.module"() ({
  "func.func"() <{sym_name = "main", function_type = (tensor<?x3x8x8xf32>) -> tensor<?x10xf32>, arg_attrs = [{ascend.name = "image", ascend.dims = ["batch", "", "", ""]}], res_attrs = [{ascend.name = "scores", ascend.dims = ["batch", ""]}]}> ({
  ^bb0(%0: tensor<?x3x8x8xf32>):
    %1 = "ascend.const"() <{value = dense<[-0.500008404, 1.36044621, 1.00239825, -0.152338639, -0.47221595, -1.00480103, -0.69996655, -1.4731431]> : tensor<8xf32>}> : () -> tensor<8xf32> loc("s")
    %2 = "ascend.const"() <{value = dense<[1.20439625, 1.59070075, -1.25613809, -1.18168294, -1.76851189, -0.963854253, -3.10633683, -1.14227891]> : tensor<8xf32>}> : () -> tensor<8xf32> loc("o")
    %3 = "ascend.const"() <{value = #ascend.weight<"generic.safetensors", "2b5cf683">}> : () -> tensor<8x3x3x3xf32> loc("bn")
    %4 = "ascend.const"() <{value = dense<[2.1265595, 1.24377131, -3.04762697, -1.68826818, -1.0234803, 0.812286377, -2.96669126, 0.810205042]> : tensor<8xf32>}> : () -> tensor<8xf32> loc("bn")
    %5 = "ascend.conv2d_v2"(%0, %3, %4) <{dilations = array<i64: 1, 1, 1, 1>, groups = 1 : i64, strides = array<i64: 1, 1, 1, 1>, pads = array<i64: 1, 1, 1, 1>}> : (tensor<?x3x8x8xf32>, tensor<8x3x3x3xf32>, tensor<8xf32>) -> tensor<?x8x8x8xf32> loc("conv")
    %6 = "ascend.swish"(%5) <{scale = 1.000000e+00 : f32}> : (tensor<?x8x8x8xf32>) -> tensor<?x8x8x8xf32>
    %7 = "ascend.const"() <{value = dense<[0, 0, 1, 1, 0, 0, 1, 1]> : tensor<8xi64>}> : () -> tensor<8xi64> loc("pads")
    %8 = "ascend.pad_v3"(%6, %7) <{mode = "constant", paddings_contiguous = false}> : (tensor<?x8x8x8xf32>, tensor<8xi64>) -> tensor<?x8x10x10xf32>
    %9 = "ascend.max_pool_v3"(%8) <{ksize = array<i64: 1, 1, 2, 2>, ceil_mode = false, strides = array<i64: 1, 1, 2, 2>, pads = array<i64: 0, 0, 0, 0>}> : (tensor<?x8x10x10xf32>) -> tensor<?x8x5x5xf32>
    %10 = "ascend.const"() <{value = dense<1> : tensor<1xi64>}> : () -> tensor<1xi64> loc("st")
    %11 = "ascend.const"() <{value = dense<5> : tensor<1xi64>}> : () -> tensor<1xi64> loc("en")
    %12 = "ascend.const"() <{value = dense<2> : tensor<1xi64>}> : () -> tensor<1xi64> loc("ax")
    %13 = "ascend.strided_slice_v2"(%9, %10, %11, %12, %10) : (tensor<?x8x5x5xf32>, tensor<1xi64>, tensor<1xi64>, tensor<1xi64>, tensor<1xi64>) -> tensor<?x8x4x5xf32>
    %14, %15 = "ascend.split_v_d"(%13) <{size_splits = array<i64: 4, 4>, split_dim = 1 : i64}> : (tensor<?x8x4x5xf32>) -> (tensor<?x4x4x5xf32>, tensor<?x4x4x5xf32>)
    %16 = "ascend.concat_d"(%15, %14) <{concat_dim = 1 : i64}> : (tensor<?x4x4x5xf32>, tensor<?x4x4x5xf32>) -> tensor<?x8x4x5xf32>
    %17 = "ascend.avg_pool_v2"(%16) <{exclusive = true, ksize = array<i64: 1, 1, 2, 2>, ceil_mode = false, strides = array<i64: 1, 1, 1, 1>, pads = array<i64: 0, 0, 0, 0>}> : (tensor<?x8x4x5xf32>) -> tensor<?x8x3x4xf32>
    %18 = "ascend.const"() <{value = dense<[2, 3]> : tensor<2xi64>}> : () -> tensor<2xi64>
    %19 = "ascend.reduce_mean"(%17, %18) <{keep_dims = true, noop_with_empty_axes = true}> : (tensor<?x8x3x4xf32>, tensor<2xi64>) -> tensor<?x8x1x1xf32>
    %20 = "ascend.flatten"(%19) <{axis = 1 : i64}> : (tensor<?x8x1x1xf32>) -> tensor<?x8xf32>
    %21 = "ascend.layer_norm"(%20, %1, %2) <{begin_norm_axis = -1 : i64, begin_params_axis = -1 : i64, epsilon = 1.000000e-05 : f32}> : (tensor<?x8xf32>, tensor<8xf32>, tensor<8xf32>) -> tensor<?x8xf32>
    %22 = "ascend.const"() <{value = #ascend.weight<"generic.safetensors", "fc">}> : () -> tensor<10x8xf32> loc("fc")
    %23 = "ascend.const"() <{value = dense<[6.756920e-02, -0.291282922, 0.29404214, -1.50977254, 0.64419055, -0.229932487, 0.358608067, -0.340310127, 0.320361197, -1.07256281]> : tensor<10xf32>}> : () -> tensor<10xf32> loc("fb")
    %24 = "ascend.mat_mul_v3"(%21, %22, %23) <{transpose_x1 = false, transpose_x2 = true}> : (tensor<?x8xf32>, tensor<10x8xf32>, tensor<10xf32>) -> tensor<?x10xf32> loc("%E5%88%86%E7%B1%BB")
    %25 = "ascend.softmax_v2"(%24) <{axes = array<i64: -1>}> : (tensor<?x10xf32>) -> tensor<?x10xf32>
    "func.return"(%25) : (tensor<?x10xf32>) -> ()
  }) : () -> ()
}) {onnx.opset = 18 : i64, onnx.model = #ascend.bits<"0x08083A481201675A240A05696D616765121B0A19080112150A07120562617463680A0208030A0208080A020808621D0A0673636F72657312130A110801120D0A07120562617463680A02080A42040A001012">} : () -> ()
