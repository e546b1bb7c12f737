// RUN: ascend-opt %s | filecheck %s
// The core ops in the generic form, which other tools write and which therefore does not change.

func.func @f(%x: tensor<2x3xf16>, %n: tensor<0xf16>) {
  %c = "ascend.const"() <{value = dense<[1, 0]> : tensor<2xi64>}> : () -> tensor<2xi64>
  // CHECK: %c = ascend.const dense<[1, 0]> : tensor<2xi64>
  %cast = "ascend.cast"(%x) : (tensor<2x3xf16>) -> tensor<2x3xf32>
  // CHECK: %cast = ascend.cast %x : tensor<2x3xf32>
  %nz = "ascend.trans_data"(%x) : (tensor<2x3xf16>) -> tensor<1x1x16x16xf16, #ascend.format<FRACTAL_NZ, ND, [2, 3]>>
  // CHECK: %nz = ascend.trans_data %x : tensor<1x1x16x16xf16, #ascend.format<FRACTAL_NZ, ND, [2, 3]>>
  %permute = "ascend.permute"(%x) <{perm = array<i64: 1, 0>, order = array<i64: 0, 1>}> : (tensor<2x3xf16>) -> tensor<3x2xf16>
  // CHECK: %permute = ascend.permute %x {perm = [1, 0], order = [0, 1]} : tensor<3x2xf16>
  %transpose_d = "ascend.transpose_d"(%x) <{perm = array<i64: 1, 0>}> : (tensor<2x3xf16>) -> tensor<3x2xf16>
  // CHECK: %transpose_d = ascend.transpose_d %x {perm = [1, 0]} : tensor<3x2xf16>
  %transpose = "ascend.transpose"(%x, %c) : (tensor<2x3xf16>, tensor<2xi64>) -> tensor<3x2xf16>
  // CHECK: %transpose = ascend.transpose %x, %c : tensor<3x2xf16>
  %reshape = "ascend.reshape"(%n, %c) <{allowzero = true}> : (tensor<0xf16>, tensor<2xi64>) -> tensor<1x0xf16>
  // CHECK: %reshape = ascend.reshape %n, %c {allowzero = true} : tensor<1x0xf16>
  %pool = "ascend.global_average_pool"(%x) : (tensor<2x3xf16>) -> tensor<2x3xf16>
  // CHECK: %pool = ascend.global_average_pool %x : tensor<2x3xf16>
  %mean = "ascend.reduce_mean"(%x, %c) <{keep_dims = true, noop_with_empty_axes = false}> : (tensor<2x3xf16>, tensor<2xi64>) -> tensor<1x1xf16>
  // CHECK: %mean = ascend.reduce_mean %x, %c {noop_with_empty_axes = false, keep_dims = true} : tensor<1x1xf16>
  %wide = "ascend.reduce_mean_with_cast"(%x, %c) <{dtype = f32}> : (tensor<2x3xf16>, tensor<2xi64>) -> tensor<f32>
  // CHECK: %wide = ascend.reduce_mean_with_cast %x, %c {dtype = f32} : tensor<f32>
  %finite = "ascend.is_finite"(%x) : (tensor<2x3xf16>) -> tensor<2x3xi1>
  // CHECK: %finite = ascend.is_finite %x : tensor<2x3xi1>
  %all = "ascend.reduce_all"(%finite, %c) <{keep_dims = false}> : (tensor<2x3xi1>, tensor<2xi64>) -> tensor<i1>
  // CHECK: %all = ascend.reduce_all %finite, %c : tensor<i1>
  %counts = "ascend.histogram"(%x) <{bins = 4 : i64, min = 0.0 : f32, max = 2.0 : f32}> : (tensor<2x3xf16>) -> tensor<4xi32>
  // CHECK: %counts = ascend.histogram %x {max = 2.000000e+00, bins = 4} : tensor<4xi32>
  %counts_v2 = "ascend.histogram_v2"(%x, %mean, %mean) : (tensor<2x3xf16>, tensor<1x1xf16>, tensor<1x1xf16>) -> tensor<100xi32>
  // CHECK: %counts_v2 = ascend.histogram_v2 %x, %mean, %mean : tensor<100xi32>
  %relu = "ascend.relu"(%x) : (tensor<2x3xf16>) -> tensor<2x3xf16>
  // CHECK: %relu = ascend.relu %x : tensor<2x3xf16>
  %add = "ascend.add"(%x, %mean) : (tensor<2x3xf16>, tensor<1x1xf16>) -> tensor<2x3xf16>
  // CHECK: %add = ascend.add %x, %mean : tensor<2x3xf16>
  %sub = "ascend.sub"(%x, %mean) : (tensor<2x3xf16>, tensor<1x1xf16>) -> tensor<2x3xf16>
  // CHECK: %sub = ascend.sub %x, %mean : tensor<2x3xf16>
  %status = "ascend.float_status"(%x) : (tensor<2x3xf16>) -> tensor<1xf32>
  // CHECK: %status = ascend.float_status %x : tensor<1xf32>
  %ordered = "ascend.depend"(%x, %status) : (tensor<2x3xf16>, tensor<1xf32>) -> tensor<2x3xf16>
  // CHECK: %ordered = ascend.depend %x, %status : tensor<2x3xf16>
  %foo = "ascend.opaque"(%x) <{op_type = "Foo"}> : (tensor<2x3xf16>) -> tensor<*xf16>
  // CHECK: %foo = ascend.opaque %x {op_type = "Foo"} : tensor<*xf16>
  func.return
}
