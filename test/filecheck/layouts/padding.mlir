// An op stays blocked only if its storage broadcasts and joins as its origin shapes do, and a
// convolution, which sums over the padding, gets zeros there.

// RUN: ascend-opt %s --split-input-file -p 'ascend-assign-layouts{target=910b}' | filecheck %s

// relu(0) is 0.
func.func @zero_stays_zero(%x: tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 4]>>) -> tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>> {
  %a = ascend.relu %x : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 4]>>
  %w = ascend.const dense<0.5> : tensor<16x3x1x1xf16>
  %y = ascend.conv2d %a, %w : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>
  func.return %y : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>
}
// CHECK-LABEL: @zero_stays_zero(
// CHECK-NEXT: %a = ascend.relu %x : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 4]>>
// CHECK-NEXT: %w = ascend.const {{.*}} : tensor<1x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [16, 3, 1, 1]>>
// CHECK-NEXT: %y = ascend.conv2d %a, %w : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>
// CHECK-NEXT: func.return %y : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>

// -----

// sigmoid(0) is 0.5, and only a trans_data clears it.
func.func @zero_becomes_a_half(%x: tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 4]>>) -> tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>> {
  %a = ascend.sigmoid %x : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 4]>>
  %w = ascend.const dense<0.5> : tensor<16x3x1x1xf16>
  %y = ascend.conv2d %a, %w : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>
  func.return %y : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>
}
// CHECK-LABEL: @zero_becomes_a_half(
// CHECK-NEXT: %a = ascend.sigmoid %x : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 4]>>
// CHECK-NEXT: %0 = ascend.trans_data %a : tensor<1x3x4x4xf16, #ascend.format<NCHW>>
// CHECK-NEXT: %1 = ascend.trans_data %0 : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 4]>>
// CHECK-NEXT: %w = ascend.const {{.*}} : tensor<1x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [16, 3, 1, 1]>>
// CHECK-NEXT: %y = ascend.conv2d %1, %w : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>
// CHECK-NEXT: func.return %y : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>

// -----

// Sixteen channels fill their tile.
func.func @no_padding(%x: tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>) -> tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>> {
  %a = ascend.sigmoid %x : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>
  %w = ascend.const dense<0.5> : tensor<16x16x1x1xf16>
  %y = ascend.conv2d %a, %w : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>
  func.return %y : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>
}
// CHECK-LABEL: @no_padding(
// CHECK-NEXT: %a = ascend.sigmoid %x : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>
// CHECK-NEXT: %w = ascend.const {{.*}} : tensor<1x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [16, 16, 1, 1]>>
// CHECK-NEXT: %y = ascend.conv2d %a, %w : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>
// CHECK-NEXT: func.return %y : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>

// -----

// 0 * sigmoid(0) is 0 again.
func.func @zero_comes_back(%x: tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 4]>>) -> tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>> {
  %s = ascend.sigmoid %x : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 4]>>
  %a = ascend.mul %x, %s : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 4]>>
  %w = ascend.const dense<0.5> : tensor<16x3x1x1xf16>
  %y = ascend.conv2d %a, %w : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>
  func.return %y : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>
}
// CHECK-LABEL: @zero_comes_back(
// CHECK-NEXT: %s = ascend.sigmoid %x : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 4]>>
// CHECK-NEXT: %a = ascend.mul %x, %s : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 4]>>
// CHECK-NEXT: %w = ascend.const {{.*}} : tensor<1x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [16, 3, 1, 1]>>
// CHECK-NEXT: %y = ascend.conv2d %a, %w : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>
// CHECK-NEXT: func.return %y : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>

// -----

// 0 * log(0) is NaN.
func.func @zero_times_infinity(%x: tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 4]>>) -> tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>> {
  %s = ascend.log %x : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 4]>>
  %a = ascend.mul %x, %s : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 4]>>
  %w = ascend.const dense<0.5> : tensor<16x3x1x1xf16>
  %y = ascend.conv2d %a, %w : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>
  func.return %y : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>
}
// CHECK-LABEL: @zero_times_infinity(
// CHECK-NEXT: %s = ascend.log %x : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 4]>>
// CHECK-NEXT: %a = ascend.mul %x, %s : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 4]>>
// CHECK-NEXT: %0 = ascend.trans_data %a : tensor<1x3x4x4xf16, #ascend.format<NCHW>>
// CHECK-NEXT: %1 = ascend.trans_data %0 : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 4]>>
// CHECK-NEXT: %w = ascend.const {{.*}} : tensor<1x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [16, 3, 1, 1]>>
// CHECK-NEXT: %y = ascend.conv2d %1, %w : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>
// CHECK-NEXT: func.return %y : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>

// -----

// A weight is broadcast and packed at compile time.
func.func @weight_of_lower_rank(%x: tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 4]>>) -> tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>> {
  %p = ascend.trans_data %x : tensor<1x3x4x4xf16>
  %k = ascend.const dense<2.0> : tensor<4xf16>
  %q = ascend.add %p, %k : tensor<1x3x4x4xf16>
  %a = ascend.trans_data %q : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 4]>>
  %w = ascend.const dense<0.5> : tensor<16x3x1x1xf16>
  %y = ascend.conv2d %a, %w : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>
  func.return %y : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>
}
// CHECK-LABEL: @weight_of_lower_rank(
// CHECK-NEXT: %k = ascend.const {{.*}} : tensor<1x1x1x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 1, 4]>>
// CHECK-NEXT: %q = ascend.add %x, %k : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 4]>>
// CHECK-NEXT: %w = ascend.const {{.*}} : tensor<1x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [16, 3, 1, 1]>>
// CHECK-NEXT: %y = ascend.conv2d %q, %w : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>
// CHECK-NEXT: func.return %y : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>

// -----

// One channel at run time would be one lane of sixteen.
func.func @broadcast_over_channels(%x: tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>) -> tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>> {
  %p = ascend.trans_data %x : tensor<1x16x4x4xf16>
  %axes = ascend.const dense<1> : tensor<1xi64>
  %m = ascend.reduce_mean %p, %axes {keep_dims = true} : tensor<1x1x4x4xf16>
  %q = ascend.mul %p, %m : tensor<1x16x4x4xf16>
  %a = ascend.trans_data %q : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>
  %w = ascend.const dense<0.5> : tensor<16x16x1x1xf16>
  %y = ascend.conv2d %a, %w : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>
  func.return %y : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>
}
// CHECK-LABEL: @broadcast_over_channels(
// CHECK-NEXT: %p = ascend.trans_data %x : tensor<1x16x4x4xf16>
// CHECK-NEXT: %axes = ascend.const dense<1> : tensor<1xi64>
// CHECK-NEXT: %m = ascend.reduce_mean %p, %axes {keep_dims = true} : tensor<1x1x4x4xf16>
// CHECK-NEXT: %q = ascend.mul %p, %m : tensor<1x16x4x4xf16>
// CHECK-NEXT: %a = ascend.trans_data %q : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>
// CHECK-NEXT: %w = ascend.const {{.*}} : tensor<1x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [16, 16, 1, 1]>>
// CHECK-NEXT: %y = ascend.conv2d %a, %w : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>
// CHECK-NEXT: func.return %y : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>

// -----

// The tiles follow one another.
func.func @concat_of_whole_tiles(%x: tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>) -> tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>> {
  %p = ascend.trans_data %x : tensor<1x16x4x4xf16>
  %q = ascend.concat_d %p, %p {concat_dim = 1} : tensor<1x32x4x4xf16>
  %a = ascend.trans_data %q : tensor<1x2x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 32, 4, 4]>>
  %w = ascend.const dense<0.5> : tensor<16x32x1x1xf16>
  %y = ascend.conv2d %a, %w : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>
  func.return %y : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>
}
// CHECK-LABEL: @concat_of_whole_tiles(
// CHECK-NEXT: %q = ascend.concat_d %x, %x {concat_dim = 1} : tensor<1x2x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 32, 4, 4]>>
// CHECK-NEXT: %w = ascend.const {{.*}} : tensor<2x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [16, 32, 1, 1]>>
// CHECK-NEXT: %y = ascend.conv2d %q, %w : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>
// CHECK-NEXT: func.return %y : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>

// -----

// Padding would end up between the channels.
func.func @concat_of_padded_tiles(%x: tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 4]>>) -> tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>> {
  %p = ascend.trans_data %x : tensor<1x3x4x4xf16>
  %q = ascend.concat_d %p, %p {concat_dim = 1} : tensor<1x6x4x4xf16>
  %a = ascend.trans_data %q : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 6, 4, 4]>>
  %w = ascend.const dense<0.5> : tensor<16x6x1x1xf16>
  %y = ascend.conv2d %a, %w : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>
  func.return %y : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>
}
// CHECK-LABEL: @concat_of_padded_tiles(
// CHECK-NEXT: %p = ascend.trans_data %x : tensor<1x3x4x4xf16>
// CHECK-NEXT: %q = ascend.concat_d %p, %p {concat_dim = 1} : tensor<1x6x4x4xf16>
// CHECK-NEXT: %a = ascend.trans_data %q : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 6, 4, 4]>>
// CHECK-NEXT: %w = ascend.const {{.*}} : tensor<1x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [16, 6, 1, 1]>>
// CHECK-NEXT: %y = ascend.conv2d %a, %w : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>
// CHECK-NEXT: func.return %y : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 16, 4, 4]>>
