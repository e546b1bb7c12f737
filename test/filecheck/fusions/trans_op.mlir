// Chains of conversions become one cast and one trans_data at most, bit for bit.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=TransOpWithoutReshapeFusionPass
// RUN: %{fuse} --fusion-pipeline=310b 2> %t | filecheck %s --check-prefixes=CHECK,ON-310B
// RUN: filecheck %s --check-prefixes=WHY,WHY-310B < %t
// RUN: %{fuse} --fusion-pipeline=310p 2> %t | filecheck %s --check-prefixes=CHECK,ON-310P
// RUN: filecheck %s --check-prefixes=WHY,WHY-310P < %t
// RUN: %{fuse} --fusion-pipeline=910 2> %t | filecheck %s --check-prefixes=CHECK,ON-910
// RUN: filecheck %s --check-prefixes=WHY,WHY-910 < %t
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s --check-prefixes=CHECK,ON-910B,ON-910B-A3-950
// RUN: filecheck %s --check-prefixes=WHY,WHY-910B < %t
// RUN: %{fuse} --fusion-pipeline=A3 2> %t | filecheck %s --check-prefixes=CHECK,ON-910B-A3-950,ON-A3
// RUN: filecheck %s --check-prefixes=WHY,WHY-A3 < %t
// RUN: %{fuse} --fusion-pipeline=950 2> %t | filecheck %s --check-prefixes=CHECK,ON-910B-A3-950,ON-950
// RUN: filecheck %s --check-prefixes=WHY < %t

// CHECK-LABEL: @f16_through_f32(
// CHECK-NEXT: func.return %x : tensor<4xf16>
func.func @f16_through_f32(%x: tensor<4xf16>) -> tensor<4xf16> {
  %0 = ascend.cast %x : tensor<4xf32>
  %1 = ascend.cast %0 : tensor<4xf16>
  func.return %1 : tensor<4xf16>
}

// -----

// CHECK-LABEL: @i8_through_i32(
// CHECK-NEXT: func.return %x : tensor<4xi8>
func.func @i8_through_i32(%x: tensor<4xi8>) -> tensor<4xi8> {
  %0 = ascend.cast %x : tensor<4xi32>
  %1 = ascend.cast %0 : tensor<4xi8>
  func.return %1 : tensor<4xi8>
}

// -----

// CHECK-LABEL: @two_casts_as_one(
// CHECK-NEXT: %0 = ascend.cast %x : tensor<4xf32>
// CHECK-NEXT: func.return %0 : tensor<4xf32>
func.func @two_casts_as_one(%x: tensor<4xi8>) -> tensor<4xf32> {
  %0 = ascend.cast %x : tensor<4xi32>
  %1 = ascend.cast %0 : tensor<4xf32>
  func.return %1 : tensor<4xf32>
}

// -----

// CHECK-LABEL: @f32_through_f16(
// CHECK-NEXT: %0 = ascend.cast %x : tensor<4xf16>
// CHECK-NEXT: %1 = ascend.cast %0 : tensor<4xf32>
// CHECK-NEXT: func.return %1 : tensor<4xf32>
// WHY: TransOpWithoutReshapeFusionPass declined: f32 -> f16 -> f32 changes values on the way
func.func @f32_through_f16(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = ascend.cast %x : tensor<4xf16>
  %1 = ascend.cast %0 : tensor<4xf32>
  func.return %1 : tensor<4xf32>
}

// -----

// CHECK-LABEL: @f16_through_bf16(
// CHECK-NEXT: %0 = ascend.cast %x : tensor<4xbf16>
// CHECK-NEXT: %1 = ascend.cast %0 : tensor<4xf16>
// CHECK-NEXT: func.return %1 : tensor<4xf16>
// WHY: TransOpWithoutReshapeFusionPass declined: f16 -> bf16 -> f16 changes values on the way
func.func @f16_through_bf16(%x: tensor<4xf16>) -> tensor<4xf16> {
  %0 = ascend.cast %x : tensor<4xbf16>
  %1 = ascend.cast %0 : tensor<4xf16>
  func.return %1 : tensor<4xf16>
}

// -----

// CHECK-LABEL: @i32_through_i8(
// CHECK-NEXT: %0 = ascend.cast %x : tensor<4xi8>
// CHECK-NEXT: %1 = ascend.cast %0 : tensor<4xi32>
// CHECK-NEXT: func.return %1 : tensor<4xi32>
// WHY: TransOpWithoutReshapeFusionPass declined: i32 -> i8 -> i32 changes values on the way
func.func @i32_through_i8(%x: tensor<4xi32>) -> tensor<4xi32> {
  %0 = ascend.cast %x : tensor<4xi8>
  %1 = ascend.cast %0 : tensor<4xi32>
  func.return %1 : tensor<4xi32>
}

// -----

// CHECK-LABEL: @through_bool(
// CHECK-NEXT: %0 = ascend.cast %x : tensor<4xi1>
// CHECK-NEXT: %1 = ascend.cast %0 : tensor<4xf32>
// CHECK-NEXT: func.return %1 : tensor<4xf32>
// WHY: TransOpWithoutReshapeFusionPass declined: f32 -> i1 -> f32 changes values on the way
func.func @through_bool(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = ascend.cast %x : tensor<4xi1>
  %1 = ascend.cast %0 : tensor<4xf32>
  func.return %1 : tensor<4xf32>
}

// -----

// CHECK-LABEL: @f32_through_i8(
// CHECK-NEXT: %0 = ascend.cast %x : tensor<4xi8>
// CHECK-NEXT: %1 = ascend.cast %0 : tensor<4xf32>
// CHECK-NEXT: func.return %1 : tensor<4xf32>
// WHY: TransOpWithoutReshapeFusionPass declined: f32 -> i8 -> f32 changes values on the way
func.func @f32_through_i8(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = ascend.cast %x : tensor<4xi8>
  %1 = ascend.cast %0 : tensor<4xf32>
  func.return %1 : tensor<4xf32>
}

// -----

// CHECK-LABEL: @signed_through_unsigned(
// CHECK-NEXT: %0 = ascend.cast %x : tensor<4xui32>
// CHECK-NEXT: %1 = ascend.cast %0 : tensor<4xi64>
// CHECK-NEXT: func.return %1 : tensor<4xi64>
// WHY: TransOpWithoutReshapeFusionPass declined: i8 -> ui32 -> i64 changes values on the way
func.func @signed_through_unsigned(%x: tensor<4xi8>) -> tensor<4xi64> {
  %0 = ascend.cast %x : tensor<4xui32>
  %1 = ascend.cast %0 : tensor<4xi64>
  func.return %1 : tensor<4xi64>
}

// -----

// CHECK-LABEL: @integer_through_float_to_narrower(
// CHECK-NEXT: %0 = ascend.cast %x : tensor<4xf32>
// CHECK-NEXT: %1 = ascend.cast %0 : tensor<4xi8>
// CHECK-NEXT: func.return %1 : tensor<4xi8>
// WHY: TransOpWithoutReshapeFusionPass declined: i16 -> f32 -> i8 changes values on the way
func.func @integer_through_float_to_narrower(%x: tensor<4xi16>) -> tensor<4xi8> {
  %0 = ascend.cast %x : tensor<4xf32>
  %1 = ascend.cast %0 : tensor<4xi8>
  func.return %1 : tensor<4xi8>
}

// -----

// CHECK-LABEL: @there_and_back(
// CHECK-NEXT: func.return %x : tensor<?x3x4x5xf16, #ascend.format<NCHW>>
func.func @there_and_back(%x: tensor<?x3x4x5xf16, #ascend.format<NCHW>>) -> tensor<?x3x4x5xf16, #ascend.format<NCHW>> {
  %0 = ascend.cast %x : tensor<?x3x4x5xf32, #ascend.format<NCHW>>
  %1 = ascend.trans_data %0 : tensor<?x1x4x5x16xf32, #ascend.format<NC1HWC0, NCHW, [?, 3, 4, 5]>>
  %2 = ascend.cast %1 : tensor<?x1x4x5x16xf16, #ascend.format<NC1HWC0, NCHW, [?, 3, 4, 5]>>
  %3 = ascend.trans_data %2 : tensor<?x3x4x5xf16, #ascend.format<NCHW>>
  func.return %3 : tensor<?x3x4x5xf16, #ascend.format<NCHW>>
}

// -----

// CHECK-LABEL: @cast_to_f16_goes_first(
// CHECK-NEXT: %0 = ascend.cast %x : tensor<1x3x4x5xf16, #ascend.format<NCHW>>
// CHECK-NEXT: %1 = ascend.trans_data %0 : tensor<1x1x4x5x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
// CHECK-NEXT: func.return %1 : tensor<1x1x4x5x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
func.func @cast_to_f16_goes_first(%x: tensor<1x3x4x5xf32, #ascend.format<NCHW>>) -> tensor<1x1x4x5x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>> {
  %0 = ascend.trans_data %x : tensor<1x4x5x3xf32, #ascend.format<NHWC>>
  %1 = ascend.cast %0 : tensor<1x4x5x3xf16, #ascend.format<NHWC>>
  %2 = ascend.trans_data %1 : tensor<1x1x4x5x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
  func.return %2 : tensor<1x1x4x5x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
}

// -----

// CHECK-LABEL: @other_casts_go_last(
// CHECK-NEXT: %0 = ascend.trans_data %x : tensor<1x1x4x5x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
// CHECK-NEXT: %1 = ascend.cast %0 : tensor<1x1x4x5x16xf32, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
// CHECK-NEXT: func.return %1 : tensor<1x1x4x5x16xf32, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
func.func @other_casts_go_last(%x: tensor<1x3x4x5xf16, #ascend.format<NCHW>>) -> tensor<1x1x4x5x16xf32, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>> {
  %0 = ascend.cast %x : tensor<1x3x4x5xf32, #ascend.format<NCHW>>
  %1 = ascend.trans_data %0 : tensor<1x4x5x3xf32, #ascend.format<NHWC>>
  %2 = ascend.trans_data %1 : tensor<1x1x4x5x16xf32, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
  func.return %2 : tensor<1x1x4x5x16xf32, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
}

// -----

// CHECK-LABEL: @layout_transpose(
// CHECK-NEXT: %0 = ascend.trans_data %x : tensor<1x1x4x5x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
// CHECK-NEXT: func.return %0 : tensor<1x1x4x5x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
func.func @layout_transpose(%x: tensor<1x3x4x5xf16, #ascend.format<NCHW>>) -> tensor<1x1x4x5x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>> {
  %0 = ascend.transpose_d %x {perm = [0, 2, 3, 1]} : tensor<1x4x5x3xf16, #ascend.format<NHWC>>
  %1 = ascend.trans_data %0 : tensor<1x1x4x5x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
  func.return %1 : tensor<1x1x4x5x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
}

// -----

// CHECK-LABEL: @models_own_transpose(
// CHECK-NEXT: %0 = ascend.trans_data %x : tensor<1x3x4x5xf16, #ascend.format<NCHW>>
// CHECK-NEXT: %1 = ascend.transpose_d %0 {perm = [0, 1, 3, 2]} : tensor<1x3x5x4xf16, #ascend.format<NCHW>>
// CHECK-NEXT: %2 = ascend.trans_data %1 : tensor<1x1x5x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 5, 4]>>
// CHECK-NEXT: func.return %2 : tensor<1x1x5x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 5, 4]>>
func.func @models_own_transpose(%x: tensor<1x1x4x5x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>) -> tensor<1x1x5x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 5, 4]>> {
  %0 = ascend.trans_data %x : tensor<1x3x4x5xf16, #ascend.format<NCHW>>
  %1 = ascend.transpose_d %0 {perm = [0, 1, 3, 2]} : tensor<1x3x5x4xf16, #ascend.format<NCHW>>
  %2 = ascend.trans_data %1 : tensor<1x1x5x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 5, 4]>>
  func.return %2 : tensor<1x1x5x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 5, 4]>>
}

// -----

// CHECK-LABEL: @wrong_permutation_for_the_formats(
// CHECK-NEXT: %0 = ascend.transpose_d %x {perm = [0, 3, 2, 1]} : tensor<1x5x4x3xf16, #ascend.format<NHWC>>
// CHECK-NEXT: %1 = ascend.trans_data %0 : tensor<1x1x5x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 5, 4]>>
// CHECK-NEXT: func.return %1 : tensor<1x1x5x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 5, 4]>>
func.func @wrong_permutation_for_the_formats(%x: tensor<1x3x4x5xf16, #ascend.format<NCHW>>) -> tensor<1x1x5x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 5, 4]>> {
  %0 = ascend.transpose_d %x {perm = [0, 3, 2, 1]} : tensor<1x5x4x3xf16, #ascend.format<NHWC>>
  %1 = ascend.trans_data %0 : tensor<1x1x5x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 5, 4]>>
  func.return %1 : tensor<1x1x5x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 5, 4]>>
}

// -----

// CHECK-LABEL: @runs_on_both_sides_of_a_reshape(
// CHECK-NEXT: %0 = ascend.const dense<6> : tensor<1xi64>
// CHECK-NEXT: %1 = ascend.reshape %x, %0 : tensor<6xf16>
// CHECK-NEXT: func.return %1 : tensor<6xf16>
func.func @runs_on_both_sides_of_a_reshape(%x: tensor<2x3xf16>) -> tensor<6xf16> {
  %0 = ascend.cast %x : tensor<2x3xf32>
  %1 = ascend.cast %0 : tensor<2x3xf16>
  %2 = ascend.const dense<6> : tensor<1xi64>
  %3 = ascend.reshape %1, %2 : tensor<6xf16>
  %4 = ascend.cast %3 : tensor<6xf32>
  %5 = ascend.cast %4 : tensor<6xf16>
  func.return %5 : tensor<6xf16>
}

// -----

// CHECK-LABEL: @runs_on_both_sides_of_a_lossy_cast(
// CHECK-NEXT: %0 = ascend.cast %x : tensor<1x3x4x5xf16, #ascend.format<NCHW>>
// CHECK-NEXT: %1 = ascend.cast %0 : tensor<1x3x4x5xf32, #ascend.format<NCHW>>
// CHECK-NEXT: func.return %1 : tensor<1x3x4x5xf32, #ascend.format<NCHW>>
func.func @runs_on_both_sides_of_a_lossy_cast(%x: tensor<1x3x4x5xf32, #ascend.format<NCHW>>) -> tensor<1x3x4x5xf32, #ascend.format<NCHW>> {
  %0 = ascend.trans_data %x : tensor<1x1x4x5x16xf32, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
  %1 = ascend.trans_data %0 : tensor<1x3x4x5xf32, #ascend.format<NCHW>>
  %2 = ascend.cast %1 : tensor<1x3x4x5xf16, #ascend.format<NCHW>>
  %3 = ascend.cast %2 : tensor<1x3x4x5xf32, #ascend.format<NCHW>>
  %4 = ascend.trans_data %3 : tensor<1x4x5x3xf32, #ascend.format<NHWC>>
  %5 = ascend.trans_data %4 : tensor<1x3x4x5xf32, #ascend.format<NCHW>>
  func.return %5 : tensor<1x3x4x5xf32, #ascend.format<NCHW>>
}

// -----

// CHECK-LABEL: @already_shortest(
// CHECK-NEXT: %0 = ascend.cast %x : tensor<1x3x4x5xf16, #ascend.format<NCHW>>
// CHECK-NEXT: %1 = ascend.trans_data %0 : tensor<1x1x4x5x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
// CHECK-NEXT: func.return %1 : tensor<1x1x4x5x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
// WHY: TransOpWithoutReshapeFusionPass declined: the path would not get shorter
func.func @already_shortest(%x: tensor<1x3x4x5xf32, #ascend.format<NCHW>>) -> tensor<1x1x4x5x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>> {
  %0 = ascend.cast %x : tensor<1x3x4x5xf16, #ascend.format<NCHW>>
  %1 = ascend.trans_data %0 : tensor<1x1x4x5x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
  func.return %1 : tensor<1x1x4x5x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
}

// -----

// CHECK-LABEL: @branch_keeps_its_conversion(
// CHECK-NEXT: %0 = ascend.trans_data %x : tensor<1x1x4x5x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
// CHECK-NEXT: func.return %0, %x : tensor<1x1x4x5x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>, tensor<1x3x4x5xf16, #ascend.format<NCHW>>
func.func @branch_keeps_its_conversion(%x: tensor<1x3x4x5xf16, #ascend.format<NCHW>>) -> (tensor<1x1x4x5x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>, tensor<1x3x4x5xf16, #ascend.format<NCHW>>) {
  %0 = ascend.trans_data %x : tensor<1x1x4x5x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
  %1 = ascend.trans_data %0 : tensor<1x3x4x5xf16, #ascend.format<NCHW>>
  func.return %0, %1 : tensor<1x1x4x5x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>, tensor<1x3x4x5xf16, #ascend.format<NCHW>>
}

// -----

// CHECK-LABEL: @branches_never_grow(
// CHECK-NEXT: %0 = ascend.trans_data %x : tensor<1x4x5x3xf16, #ascend.format<NHWC>>
// CHECK-NEXT: %1 = ascend.cast %0 : tensor<1x4x5x3xf32, #ascend.format<NHWC>>
// CHECK-NEXT: %2 = ascend.trans_data %1 : tensor<1x1x4x5x16xf32, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
// CHECK-NEXT: func.return %1, %2 : tensor<1x4x5x3xf32, #ascend.format<NHWC>>, tensor<1x1x4x5x16xf32, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
// WHY: TransOpWithoutReshapeFusionPass declined: other paths need these conversions, so ops would be added
func.func @branches_never_grow(%x: tensor<1x3x4x5xf16, #ascend.format<NCHW>>) -> (tensor<1x4x5x3xf32, #ascend.format<NHWC>>, tensor<1x1x4x5x16xf32, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>) {
  %0 = ascend.trans_data %x : tensor<1x4x5x3xf16, #ascend.format<NHWC>>
  %1 = ascend.cast %0 : tensor<1x4x5x3xf32, #ascend.format<NHWC>>
  %2 = ascend.trans_data %1 : tensor<1x1x4x5x16xf32, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
  func.return %1, %2 : tensor<1x4x5x3xf32, #ascend.format<NHWC>>, tensor<1x1x4x5x16xf32, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
}

// -----

// No target converts NHWC to FRACTAL_Z, but 950 has neither of the old conversions either.
// CHECK-LABEL: @no_kernel(
// ON-310B-NEXT: %0 = ascend.trans_data %x : tensor<1x5x3x4xf16, #ascend.format<NCHW>>
// ON-310B-NEXT: %1 = ascend.trans_data %0 : tensor<12x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [1, 5, 3, 4]>>
// ON-310B-NEXT: func.return %1 : tensor<12x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [1, 5, 3, 4]>>
// ON-310P-NEXT: %0 = ascend.trans_data %x : tensor<1x5x3x4xf16, #ascend.format<NCHW>>
// ON-310P-NEXT: %1 = ascend.trans_data %0 : tensor<12x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [1, 5, 3, 4]>>
// ON-310P-NEXT: func.return %1 : tensor<12x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [1, 5, 3, 4]>>
// ON-910-NEXT: %0 = ascend.trans_data %x : tensor<1x5x3x4xf16, #ascend.format<NCHW>>
// ON-910-NEXT: %1 = ascend.trans_data %0 : tensor<12x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [1, 5, 3, 4]>>
// ON-910-NEXT: func.return %1 : tensor<12x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [1, 5, 3, 4]>>
// ON-910B-NEXT: %0 = ascend.trans_data %x : tensor<1x5x3x4xf16, #ascend.format<NCHW>>
// ON-910B-NEXT: %1 = ascend.trans_data %0 : tensor<12x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [1, 5, 3, 4]>>
// ON-910B-NEXT: func.return %1 : tensor<12x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [1, 5, 3, 4]>>
// ON-A3-NEXT: %0 = ascend.trans_data %x : tensor<1x5x3x4xf16, #ascend.format<NCHW>>
// ON-A3-NEXT: %1 = ascend.trans_data %0 : tensor<12x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [1, 5, 3, 4]>>
// ON-A3-NEXT: func.return %1 : tensor<12x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [1, 5, 3, 4]>>
// ON-950-NEXT: %0 = ascend.trans_data %x : tensor<12x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [1, 5, 3, 4]>>
// ON-950-NEXT: func.return %0 : tensor<12x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [1, 5, 3, 4]>>
// WHY-310B: TransOpWithoutReshapeFusionPass declined: 310b has no kernel for the direct conversion
// WHY-310P: TransOpWithoutReshapeFusionPass declined: 310p has no kernel for the direct conversion
// WHY-910: TransOpWithoutReshapeFusionPass declined: 910 has no kernel for the direct conversion
// WHY-910B: TransOpWithoutReshapeFusionPass declined: 910b has no kernel for the direct conversion
// WHY-A3: TransOpWithoutReshapeFusionPass declined: A3 has no kernel for the direct conversion
func.func @no_kernel(%x: tensor<1x3x4x5xf16, #ascend.format<NHWC>>) -> tensor<12x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [1, 5, 3, 4]>> {
  %0 = ascend.trans_data %x : tensor<1x5x3x4xf16, #ascend.format<NCHW>>
  %1 = ascend.trans_data %0 : tensor<12x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [1, 5, 3, 4]>>
  func.return %1 : tensor<12x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [1, 5, 3, 4]>>
}

// -----

// CHECK-LABEL: @cast_without_kernel(
// ON-310B-NEXT: %0 = ascend.cast %x : tensor<4xi32>
// ON-310B-NEXT: %1 = ascend.cast %0 : tensor<4xi64>
// ON-310B-NEXT: func.return %1 : tensor<4xi64>
// ON-310P-NEXT: %0 = ascend.cast %x : tensor<4xi32>
// ON-310P-NEXT: %1 = ascend.cast %0 : tensor<4xi64>
// ON-310P-NEXT: func.return %1 : tensor<4xi64>
// ON-910-NEXT: %0 = ascend.cast %x : tensor<4xi32>
// ON-910-NEXT: %1 = ascend.cast %0 : tensor<4xi64>
// ON-910-NEXT: func.return %1 : tensor<4xi64>
// ON-910B-A3-950-NEXT: %0 = ascend.cast %x : tensor<4xi64>
// ON-910B-A3-950-NEXT: func.return %0 : tensor<4xi64>
// WHY-310B: TransOpWithoutReshapeFusionPass declined: 310b has no kernel for the direct conversion
// WHY-310P: TransOpWithoutReshapeFusionPass declined: 310p has no kernel for the direct conversion
// WHY-910: TransOpWithoutReshapeFusionPass declined: 910 has no kernel for the direct conversion
func.func @cast_without_kernel(%x: tensor<4xi8>) -> tensor<4xi64> {
  %0 = ascend.cast %x : tensor<4xi32>
  %1 = ascend.cast %0 : tensor<4xi64>
  func.return %1 : tensor<4xi64>
}

// -----

// CHECK-LABEL: @fractal_nz(
// CHECK-NEXT: %0 = ascend.trans_data %x : tensor<1x1x16x16xf16, #ascend.format<FRACTAL_NZ, ND, [4, 5]>>
// CHECK-NEXT: %1 = ascend.trans_data %0 : tensor<4x5xf16>
// CHECK-NEXT: func.return %1 : tensor<4x5xf16>
// WHY: TransOpWithoutReshapeFusionPass declined: conversions from or to ND do not take part
func.func @fractal_nz(%x: tensor<4x5xf16>) -> tensor<4x5xf16> {
  %0 = ascend.trans_data %x : tensor<1x1x16x16xf16, #ascend.format<FRACTAL_NZ, ND, [4, 5]>>
  %1 = ascend.trans_data %0 : tensor<4x5xf16>
  func.return %1 : tensor<4x5xf16>
}

// -----

// CHECK-LABEL: @hwcn(
// CHECK-NEXT: %0 = ascend.trans_data %x : tensor<4x5x3x1xf16, #ascend.format<HWCN>>
// CHECK-NEXT: %1 = ascend.trans_data %0 : tensor<1x3x4x5xf16, #ascend.format<NCHW>>
// CHECK-NEXT: func.return %1 : tensor<1x3x4x5xf16, #ascend.format<NCHW>>
// WHY: TransOpWithoutReshapeFusionPass declined: conversions from or to HWCN do not take part
func.func @hwcn(%x: tensor<1x3x4x5xf16, #ascend.format<NCHW>>) -> tensor<1x3x4x5xf16, #ascend.format<NCHW>> {
  %0 = ascend.trans_data %x : tensor<4x5x3x1xf16, #ascend.format<HWCN>>
  %1 = ascend.trans_data %0 : tensor<1x3x4x5xf16, #ascend.format<NCHW>>
  func.return %1 : tensor<1x3x4x5xf16, #ascend.format<NCHW>>
}

// -----

// CHECK-LABEL: @casts_in_any_format(
// CHECK-NEXT: func.return %x : tensor<1x1x16x16xf16, #ascend.format<FRACTAL_NZ, ND, [4, 5]>>
func.func @casts_in_any_format(%x: tensor<1x1x16x16xf16, #ascend.format<FRACTAL_NZ, ND, [4, 5]>>) -> tensor<1x1x16x16xf16, #ascend.format<FRACTAL_NZ, ND, [4, 5]>> {
  %0 = ascend.cast %x : tensor<1x1x16x16xf32, #ascend.format<FRACTAL_NZ, ND, [4, 5]>>
  %1 = ascend.cast %0 : tensor<1x1x16x16xf16, #ascend.format<FRACTAL_NZ, ND, [4, 5]>>
  func.return %1 : tensor<1x1x16x16xf16, #ascend.format<FRACTAL_NZ, ND, [4, 5]>>
}

// -----

// CHECK-LABEL: @ends_differ_in_c0(
// CHECK-NEXT: %0 = ascend.trans_data %x : tensor<1x3x4x5xf32, #ascend.format<NCHW>>
// CHECK-NEXT: %1 = ascend.trans_data %0 : tensor<1x1x4x5x8xf32, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
// CHECK-NEXT: func.return %1 : tensor<1x1x4x5x8xf32, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
// WHY: TransOpWithoutReshapeFusionPass declined: the ends have the same format, but not the same shape
func.func @ends_differ_in_c0(%x: tensor<1x1x4x5x16xf32, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>) -> tensor<1x1x4x5x8xf32, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>> {
  %0 = ascend.trans_data %x : tensor<1x3x4x5xf32, #ascend.format<NCHW>>
  %1 = ascend.trans_data %0 : tensor<1x1x4x5x8xf32, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
  func.return %1 : tensor<1x1x4x5x8xf32, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
}

// -----

// CHECK-LABEL: @unknown_rank(
// CHECK-NEXT: %0 = ascend.cast %x : tensor<*xf32>
// CHECK-NEXT: %1 = ascend.cast %0 : tensor<*xf16>
// CHECK-NEXT: func.return %1 : tensor<*xf16>
// WHY: TransOpWithoutReshapeFusionPass declined: the source's rank is unknown
func.func @unknown_rank(%x: tensor<*xf16>) -> tensor<*xf16> {
  %0 = ascend.cast %x : tensor<*xf32>
  %1 = ascend.cast %0 : tensor<*xf16>
  func.return %1 : tensor<*xf16>
}

// -----

// CHECK-LABEL: @edge_into_the_run(
// CHECK-NEXT: %0 = ascend.relu %z : tensor<4xf32>
// CHECK-NEXT: %1 = ascend.depend %x, %0 : tensor<4xf16>
// CHECK-NEXT: func.return %1 : tensor<4xf16>
func.func @edge_into_the_run(%x: tensor<4xf16>, %z: tensor<4xf32>) -> tensor<4xf16> {
  %0 = ascend.relu %z : tensor<4xf32>
  %1 = ascend.cast %x : tensor<4xf32>
  %2 = ascend.depend %1, %0 : tensor<4xf32>
  %3 = ascend.cast %2 : tensor<4xf16>
  func.return %3 : tensor<4xf16>
}

// -----

// CHECK-LABEL: @edge_out_of_the_run(
// CHECK-NEXT: %0 = ascend.relu %x : tensor<4xf16>
// CHECK-NEXT: %1 = ascend.depend %z, %0 : tensor<4xf32>
// CHECK-NEXT: func.return %0, %1 : tensor<4xf16>, tensor<4xf32>
func.func @edge_out_of_the_run(%x: tensor<4xf16>, %z: tensor<4xf32>) -> (tensor<4xf16>, tensor<4xf32>) {
  %0 = ascend.relu %x : tensor<4xf16>
  %1 = ascend.cast %0 : tensor<4xf32>
  %2 = ascend.cast %1 : tensor<4xf16>
  %3 = ascend.depend %z, %1 : tensor<4xf32>
  func.return %2, %3 : tensor<4xf16>, tensor<4xf32>
}

// -----

// CHECK-LABEL: @edge_leaves_and_returns(
// CHECK-NEXT: %0 = ascend.relu %z : tensor<4xf32>
// CHECK-NEXT: %1 = ascend.depend %x, %0 : tensor<1x3x4x5xf16, #ascend.format<NCHW>>
// CHECK-NEXT: %2 = ascend.depend %z, %1 : tensor<4xf32>
// CHECK-NEXT: %3 = ascend.neg %2 : tensor<4xf32>
// CHECK-NEXT: %4 = ascend.depend %1, %3 : tensor<1x3x4x5xf16, #ascend.format<NCHW>>
// CHECK-NEXT: func.return %4 : tensor<1x3x4x5xf16, #ascend.format<NCHW>>
func.func @edge_leaves_and_returns(%x: tensor<1x3x4x5xf16, #ascend.format<NCHW>>, %z: tensor<4xf32>) -> tensor<1x3x4x5xf16, #ascend.format<NCHW>> {
  %0 = ascend.relu %z : tensor<4xf32>
  %1 = ascend.cast %x : tensor<1x3x4x5xf32, #ascend.format<NCHW>>
  %2 = ascend.depend %1, %0 : tensor<1x3x4x5xf32, #ascend.format<NCHW>>
  %3 = ascend.cast %2 : tensor<1x3x4x5xf64, #ascend.format<NCHW>>
  %4 = ascend.depend %z, %3 : tensor<4xf32>
  %5 = ascend.neg %4 : tensor<4xf32>
  %6 = ascend.depend %3, %5 : tensor<1x3x4x5xf64, #ascend.format<NCHW>>
  %7 = ascend.cast %6 : tensor<1x3x4x5xf16, #ascend.format<NCHW>>
  func.return %7 : tensor<1x3x4x5xf16, #ascend.format<NCHW>>
}
