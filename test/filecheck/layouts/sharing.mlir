// A conversion is made once for all its users, and where it moves the least.

// RUN: ascend-opt %s --split-input-file -p 'ascend-assign-layouts{target=910b}' | filecheck %s

func.func @two_users(%x: tensor<1x16x4x4xf16>) -> tensor<1x16x4x4xf16> {
  %a = ascend.max_pool_v3 %x {ksize = [1, 1, 1, 1]} : tensor<1x16x4x4xf16>
  %b = ascend.max_pool_v3 %x {ksize = [1, 1, 1, 1]} : tensor<1x16x4x4xf16>
  %y = ascend.add %a, %b : tensor<1x16x4x4xf16>
  func.return %y : tensor<1x16x4x4xf16>
}
// CHECK-LABEL: @two_users(
// CHECK-NEXT: %0 = ascend.trans_data %x : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>
// CHECK-NEXT: %a = ascend.max_pool_v3 %0 {ksize = [1, 1, 1, 1]} : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>
// CHECK-NEXT: %b = ascend.max_pool_v3 %0 {ksize = [1, 1, 1, 1]} : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>
// CHECK-NEXT: %y = ascend.add %a, %b : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>
// CHECK-NEXT: %1 = ascend.trans_data %y : tensor<1x16x4x4xf16>
// CHECK-NEXT: func.return %1 : tensor<1x16x4x4xf16>

// -----

// The trans_data goes where the elements are narrow.
func.func @narrow_side(%x: tensor<1x16x4x4xf32>) -> tensor<1x16x4x4xf32> {
  %half = ascend.cast %x : tensor<1x16x4x4xf16>
  %a = ascend.max_pool_v3 %half {ksize = [1, 1, 1, 1]} : tensor<1x16x4x4xf16>
  %y = ascend.cast %a : tensor<1x16x4x4xf32>
  func.return %y : tensor<1x16x4x4xf32>
}
// CHECK-LABEL: @narrow_side(
// CHECK-NEXT: %half = ascend.cast %x : tensor<1x16x4x4xf16>
// CHECK-NEXT: %0 = ascend.trans_data %half : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>
// CHECK-NEXT: %a = ascend.max_pool_v3 %0 {ksize = [1, 1, 1, 1]} : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>
// CHECK-NEXT: %1 = ascend.trans_data %a : tensor<1x16x4x4xf16>
// CHECK-NEXT: %y = ascend.cast %1 : tensor<1x16x4x4xf32>
// CHECK-NEXT: func.return %y : tensor<1x16x4x4xf32>

// -----

// A kernel would take the bias in f32, but the graph rounds it.
func.func @rounded_bias(%x: tensor<2x2xf16>, %b: tensor<2xf32>) -> tensor<2x2xf16> {
  %half = ascend.cast %b : tensor<2xf16>
  %y = ascend.mat_mul_v2 %x, %x, %half : tensor<2x2xf16>
  func.return %y : tensor<2x2xf16>
}
// CHECK-LABEL: @rounded_bias(
// CHECK-NEXT: %half = ascend.cast %b : tensor<2xf16>
// CHECK-NEXT: %y = ascend.mat_mul_v2 %x, %x, %half : tensor<2x2xf16>
// CHECK-NEXT: func.return %y : tensor<2x2xf16>

// -----

// An opaque op keeps its format, and a control edge keeps its place.
func.func @opaque_and_edge(%x: tensor<1x16x4x4xf16>) -> tensor<1x16x4x4xf16> {
  %a = ascend.max_pool_v3 %x {ksize = [1, 1, 1, 1]} : tensor<1x16x4x4xf16>
  %side = ascend.opaque %a {op_type = "Print"} : tensor<1x16x4x4xf16>
  %later = ascend.depend %a, %side : tensor<1x16x4x4xf16>
  %y = ascend.max_pool_v3 %later {ksize = [1, 1, 1, 1]} : tensor<1x16x4x4xf16>
  func.return %y : tensor<1x16x4x4xf16>
}
// CHECK-LABEL: @opaque_and_edge(
// CHECK-NEXT: %0 = ascend.trans_data %x : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>
// CHECK-NEXT: %a = ascend.max_pool_v3 %0 {ksize = [1, 1, 1, 1]} : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>
// CHECK-NEXT: %1 = ascend.trans_data %a : tensor<1x16x4x4xf16>
// CHECK-NEXT: %side = ascend.opaque %1 {op_type = "Print"} : tensor<1x16x4x4xf16>
// CHECK-NEXT: %later = ascend.depend %a, %side : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>
// CHECK-NEXT: %y = ascend.max_pool_v3 %later {ksize = [1, 1, 1, 1]} : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>
// CHECK-NEXT: %2 = ascend.trans_data %y : tensor<1x16x4x4xf16>
// CHECK-NEXT: func.return %2 : tensor<1x16x4x4xf16>

// -----

// A filter that is no constant is converted at run time.
func.func @filter_argument(%x: tensor<?x16x?x?xf16>, %w: tensor<16x16x1x1xf16>) -> tensor<?x16x?x?xf16> {
  %y = ascend.conv2d %x, %w : tensor<?x16x?x?xf16>
  func.return %y : tensor<?x16x?x?xf16>
}
// CHECK-LABEL: @filter_argument(
// CHECK-NEXT: %0 = ascend.trans_data %x : tensor<?x1x?x?x16xf16, #ascend.format<NC1HWC0, NCHW, [?, 16, ?, ?]>>
// CHECK-NEXT: %1 = ascend.trans_data %w : tensor<1x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [16, 16, 1, 1]>>
// CHECK-NEXT: %y = ascend.conv2d %0, %1 : tensor<?x1x?x?x16xf16, #ascend.format<NC1HWC0, NCHW, [?, 16, ?, ?]>>
// CHECK-NEXT: %2 = ascend.trans_data %y : tensor<?x16x?x?xf16>
// CHECK-NEXT: func.return %2 : tensor<?x16x?x?xf16>
