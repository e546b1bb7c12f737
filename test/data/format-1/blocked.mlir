builtin.module attributes {onnx.opset = 18 : i64, onnx.model = #ascend.bits<"0x08083A481201675A240A05696D616765121B0A19080112150A07120562617463680A0208030A0208080A020808621D0A0673636F72657312130A110801120D0A07120562617463680A02080A42040A001012">} {
  func.func @main(%0: tensor<2x3x8x8xf32> {ascend.name = "image"}) -> (tensor<2x10xf32> {ascend.name = "scores"}) {
    %1 = ascend.cast %0 : tensor<2x3x8x8xf16> loc("conv")
    %2 = ascend.trans_data %1 : tensor<2x1x8x8x16xf16, #ascend.format<NC1HWC0, NCHW, [2, 3, 8, 8]>> loc("conv")
    %3 = ascend.const #ascend.weight<"blocked.safetensors", "2b5cf683"> : tensor<9x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [8, 3, 3, 3]>> loc("bn")
    %4 = ascend.const dense<[2.126950e+00, 1.244140e+00, -3.046880e+00, -1.688480e+00, -1.023440e+00, 8.125000e-01, -2.966800e+00, 8.100590e-01]> : tensor<8xf16> loc("bn")
    %5 = ascend.conv2d %2, %3, %4 {pads = [1, 1, 1, 1]} : tensor<2x1x8x8x16xf16, #ascend.format<NC1HWC0, NCHW, [2, 8, 8, 8]>> loc("conv")
    %6 = ascend.trans_data %5 : tensor<2x8x8x8xf16>
    %7 = ascend.swish %6 : tensor<2x8x8x8xf16>
    %8 = ascend.const dense<[0, 0, 1, 1, 0, 0, 1, 1]> : tensor<8xi64> loc("pads")
    %9 = ascend.pad_v3 %7, %8 {paddings_contiguous = false} : tensor<2x8x10x10xf16>
    %10 = ascend.trans_data %9 : tensor<2x1x10x10x16xf16, #ascend.format<NC1HWC0, NCHW, [2, 8, 10, 10]>>
    %11 = ascend.max_pool_v3 %10 {ksize = [1, 1, 2, 2], strides = [1, 1, 2, 2]} : tensor<2x1x5x5x16xf16, #ascend.format<NC1HWC0, NCHW, [2, 8, 5, 5]>>
    %12 = ascend.const dense<1> : tensor<1xi64> loc("st")
    %13 = ascend.const dense<5> : tensor<1xi64> loc("en")
    %14 = ascend.const dense<2> : tensor<1xi64> loc("ax")
    %15 = ascend.trans_data %11 : tensor<2x8x5x5xf16>
    %16 = ascend.strided_slice_v2 %15, %12, %13, %14, %12 : tensor<2x8x4x5xf16>
    %17, %18 = ascend.split_v_d %16 {size_splits = [4, 4], split_dim = 1} : tensor<2x4x4x5xf16>, tensor<2x4x4x5xf16>
    %19 = ascend.concat_d %18, %17 {concat_dim = 1} : tensor<2x8x4x5xf16>
    %20 = ascend.trans_data %19 : tensor<2x1x4x5x16xf16, #ascend.format<NC1HWC0, NCHW, [2, 8, 4, 5]>>
    %21 = ascend.avg_pool_v2 %20 {ksize = [1, 1, 2, 2]} : tensor<2x1x3x4x16xf16, #ascend.format<NC1HWC0, NCHW, [2, 8, 3, 4]>>
    %22 = ascend.const dense<[2, 3]> : tensor<2xi64>
    %23 = ascend.reduce_mean %21, %22 {keep_dims = true} : tensor<2x1x1x1x16xf16, #ascend.format<NC1HWC0, NCHW, [2, 8, 1, 1]>>
    %24 = ascend.trans_data %23 : tensor<2x8x1x1xf16>
    %25 = ascend.flatten %24 : tensor<2x8xf16>
    %26 = ascend.const dense<[-5.000000e-01, 1.360350e+00, 1.001950e+00, -1.523440e-01, -4.721680e-01, -1.004880e+00, -7.001950e-01, -1.472660e+00]> : tensor<8xf16> loc("s")
    %27 = ascend.const dense<[1.204100e+00, 1.590820e+00, -1.255860e+00, -1.181640e+00, -1.768550e+00, -9.638670e-01, -3.105470e+00, -1.142580e+00]> : tensor<8xf16> loc("o")
    %28 = ascend.layer_norm %25, %26, %27 {begin_norm_axis = -1, begin_params_axis = -1, epsilon = 1.000000e-05} : tensor<2x8xf16>
    %29 = ascend.trans_data %28 : tensor<1x1x16x16xf16, #ascend.format<FRACTAL_NZ, ND, [2, 8]>> loc("%E5%88%86%E7%B1%BB")
    %30 = ascend.const #ascend.weight<"blocked.safetensors", "fc"> : tensor<1x1x16x16xf16, #ascend.format<FRACTAL_NZ, ND, [10, 8]>> loc("fc")
    %31 = ascend.const dense<[6.756590e-02, -2.912600e-01, 2.939450e-01, -1.509770e+00, 6.440430e-01, -2.299800e-01, 3.586430e-01, -3.403320e-01, 3.203120e-01, -1.072270e+00]> : tensor<10xf16> loc("fb")
    %32 = ascend.mat_mul_v2 %29, %30, %31 {transpose_x2 = true} : tensor<1x1x16x16xf16, #ascend.format<FRACTAL_NZ, ND, [2, 10]>> loc("%E5%88%86%E7%B1%BB")
    %33 = ascend.trans_data %32 : tensor<2x10xf16>
    %34 = ascend.softmax_v2 %33 : tensor<2x10xf16>
    %35 = ascend.cast %34 : tensor<2x10xf32>
    func.return %35 : tensor<2x10xf32>
  }
}
