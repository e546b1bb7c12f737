// GE's smaller clean-ups of casts and formats.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=CastlikeFusionPass,CastRemovePass,TransOpSymmetryEliminationPass,TransposeTransDataPass,SameTransdataBreadthFusionPass
// RUN: %{fuse} --fusion-pipeline=310b 2> %t | filecheck %s --check-prefixes=CHECK,NOT-950,ON-310B
// RUN: filecheck %s --check-prefixes=WHY,WHY-310B < %t
// RUN: %{fuse} --fusion-pipeline=310p 2> %t | filecheck %s --check-prefixes=CHECK,NOT-950,ON-310P
// RUN: filecheck %s --check-prefixes=WHY,WHY-310P < %t
// RUN: %{fuse} --fusion-pipeline=910 2> %t | filecheck %s --check-prefixes=CHECK,NOT-950,ON-910
// RUN: filecheck %s --check-prefixes=WHY,WHY-910 < %t
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s --check-prefixes=CHECK,NOT-950,ON-910B
// RUN: filecheck %s --check-prefixes=WHY,WHY-910B < %t
// RUN: %{fuse} --fusion-pipeline=A3 2> %t | filecheck %s --check-prefixes=CHECK,NOT-950,ON-A3
// RUN: filecheck %s --check-prefixes=WHY,WHY-A3 < %t
// RUN: %{fuse} --fusion-pipeline=950 2> %t | filecheck %s --check-prefixes=CHECK,ON-950
// RUN: filecheck %s --check-prefixes=WHY,WHY-950 < %t

// CHECK-LABEL: @cast_like(
// CHECK-NEXT: %0 = ascend.cast %x : tensor<2xf16>
// CHECK-NEXT: func.return %0 : tensor<2xf16>
func.func @cast_like(%x: tensor<2xf32>, %z: tensor<3xf16>) -> tensor<2xf16> {
  %0 = ascend.cast_like %x, %z : tensor<2xf16>
  func.return %0 : tensor<2xf16>
}

// -----

// CHECK-LABEL: @cast_like_of_an_ordered_value(
// CHECK-NEXT: %0 = ascend.relu %x : tensor<2xf32>
// CHECK-NEXT: %1 = ascend.depend %z, %0 : tensor<3xf16>
// CHECK-NEXT: %2 = ascend.cast_like %x, %1 : tensor<2xf16>
// CHECK-NEXT: func.return %2 : tensor<2xf16>
// WHY: CastlikeFusionPass declined: the graph has control edges that could be lost
func.func @cast_like_of_an_ordered_value(%x: tensor<2xf32>, %z: tensor<3xf16>) -> tensor<2xf16> {
  %0 = ascend.relu %x : tensor<2xf32>
  %1 = ascend.depend %z, %0 : tensor<3xf16>
  %2 = ascend.cast_like %x, %1 : tensor<2xf16>
  func.return %2 : tensor<2xf16>
}

// -----

// CHECK-LABEL: @cast_to_the_same_type(
// CHECK-NEXT: func.return %x : tensor<*xf32>
func.func @cast_to_the_same_type(%x: tensor<*xf32>) -> tensor<*xf32> {
  %0 = ascend.cast %x : tensor<*xf32>
  func.return %0 : tensor<*xf32>
}

// -----

// CHECK-LABEL: @casts_around_movement(
// CHECK-NEXT: %0 = ascend.const dense<6> : tensor<1xi64>
// CHECK-NEXT: %1 = ascend.transpose_d %x {perm = [1, 0]} : tensor<3x2xf16>
// CHECK-NEXT: %2 = ascend.reshape %1, %0 : tensor<6xf16>
// CHECK-NEXT: func.return %2 : tensor<6xf16>
func.func @casts_around_movement(%x: tensor<2x3xf16>) -> tensor<6xf16> {
  %0 = ascend.cast %x : tensor<2x3xf32>
  %1 = ascend.transpose_d %0 {perm = [1, 0]} : tensor<3x2xf32>
  %2 = ascend.const dense<6> : tensor<1xi64>
  %3 = ascend.reshape %1, %2 : tensor<6xf32>
  %4 = ascend.cast %3 : tensor<6xf16>
  func.return %4 : tensor<6xf16>
}

// -----

// CHECK-LABEL: @lossy_casts_around_movement(
// CHECK-NEXT: %0 = ascend.cast %x : tensor<2x3xf16>
// CHECK-NEXT: %1 = ascend.const dense<6> : tensor<1xi64>
// CHECK-NEXT: %2 = ascend.reshape %0, %1 : tensor<6xf16>
// CHECK-NEXT: %3 = ascend.cast %2 : tensor<6xf32>
// CHECK-NEXT: func.return %3 : tensor<6xf32>
// WHY: CastRemovePass declined: f32 -> f16 -> f32 changes values on the way
func.func @lossy_casts_around_movement(%x: tensor<2x3xf32>) -> tensor<6xf32> {
  %0 = ascend.cast %x : tensor<2x3xf16>
  %1 = ascend.const dense<6> : tensor<1xi64>
  %2 = ascend.reshape %0, %1 : tensor<6xf16>
  %3 = ascend.cast %2 : tensor<6xf32>
  func.return %3 : tensor<6xf32>
}

// -----

// CHECK-LABEL: @moved_value_is_a_result(
// CHECK-NEXT: %0 = ascend.cast %x : tensor<2x3xf32>
// CHECK-NEXT: %1 = ascend.const dense<6> : tensor<1xi64>
// CHECK-NEXT: %2 = ascend.reshape %0, %1 : tensor<6xf32>
// CHECK-NEXT: %3 = ascend.cast %2 : tensor<6xf16>
// CHECK-NEXT: func.return %2, %3 : tensor<6xf32>, tensor<6xf16>
// WHY: CastRemovePass declined: a value between the casts is also used elsewhere
func.func @moved_value_is_a_result(%x: tensor<2x3xf16>) -> (tensor<6xf32>, tensor<6xf16>) {
  %0 = ascend.cast %x : tensor<2x3xf32>
  %1 = ascend.const dense<6> : tensor<1xi64>
  %2 = ascend.reshape %0, %1 : tensor<6xf32>
  %3 = ascend.cast %2 : tensor<6xf16>
  func.return %2, %3 : tensor<6xf32>, tensor<6xf16>
}

// -----

// CHECK-LABEL: @inverse_pair(
// CHECK-NEXT: func.return %x : tensor<4x5xf16>
func.func @inverse_pair(%x: tensor<4x5xf16>) -> tensor<4x5xf16> {
  %0 = ascend.trans_data %x : tensor<1x1x16x16xf16, #ascend.format<FRACTAL_NZ, ND, [4, 5]>>
  %1 = ascend.trans_data %0 : tensor<4x5xf16>
  func.return %1 : tensor<4x5xf16>
}

// -----

// CHECK-LABEL: @inverse_pair_around_a_cast(
// CHECK-NEXT: %0 = ascend.cast %x : tensor<4x5xf16>
// CHECK-NEXT: func.return %0 : tensor<4x5xf16>
func.func @inverse_pair_around_a_cast(%x: tensor<4x5xf32>) -> tensor<4x5xf16> {
  %0 = ascend.trans_data %x : tensor<1x1x16x16xf32, #ascend.format<FRACTAL_NZ, ND, [4, 5]>>
  %1 = ascend.cast %0 : tensor<1x1x16x16xf16, #ascend.format<FRACTAL_NZ, ND, [4, 5]>>
  %2 = ascend.trans_data %1 : tensor<4x5xf16>
  func.return %2 : tensor<4x5xf16>
}

// -----

// CHECK-LABEL: @nd_renames_the_axes(
// CHECK-NEXT: %0 = ascend.trans_data %x : tensor<1x3x4x5xf16>
// CHECK-NEXT: %1 = ascend.trans_data %0 : tensor<1x3x4x5xf16, #ascend.format<NHWC>>
// CHECK-NEXT: func.return %1 : tensor<1x3x4x5xf16, #ascend.format<NHWC>>
func.func @nd_renames_the_axes(%x: tensor<1x3x4x5xf16, #ascend.format<NCHW>>) -> tensor<1x3x4x5xf16, #ascend.format<NHWC>> {
  %0 = ascend.trans_data %x : tensor<1x3x4x5xf16>
  %1 = ascend.trans_data %0 : tensor<1x3x4x5xf16, #ascend.format<NHWC>>
  func.return %1 : tensor<1x3x4x5xf16, #ascend.format<NHWC>>
}

// -----

// CHECK-LABEL: @cast_between_is_a_result(
// CHECK-NEXT: %0 = ascend.trans_data %x : tensor<1x1x16x16xf32, #ascend.format<FRACTAL_NZ, ND, [4, 5]>>
// CHECK-NEXT: %1 = ascend.cast %0 : tensor<1x1x16x16xf16, #ascend.format<FRACTAL_NZ, ND, [4, 5]>>
// CHECK-NEXT: %2 = ascend.trans_data %1 : tensor<4x5xf16>
// CHECK-NEXT: func.return %1, %2 : tensor<1x1x16x16xf16, #ascend.format<FRACTAL_NZ, ND, [4, 5]>>, tensor<4x5xf16>
// WHY: TransOpSymmetryEliminationPass declined: a cast between the conversions is also used elsewhere
func.func @cast_between_is_a_result(%x: tensor<4x5xf32>) -> (tensor<1x1x16x16xf16, #ascend.format<FRACTAL_NZ, ND, [4, 5]>>, tensor<4x5xf16>) {
  %0 = ascend.trans_data %x : tensor<1x1x16x16xf32, #ascend.format<FRACTAL_NZ, ND, [4, 5]>>
  %1 = ascend.cast %0 : tensor<1x1x16x16xf16, #ascend.format<FRACTAL_NZ, ND, [4, 5]>>
  %2 = ascend.trans_data %1 : tensor<4x5xf16>
  func.return %1, %2 : tensor<1x1x16x16xf16, #ascend.format<FRACTAL_NZ, ND, [4, 5]>>, tensor<4x5xf16>
}

// -----

// CHECK-LABEL: @transpose_into_trans_data(
// NOT-950-NEXT: %0 = ascend.trans_data %x : tensor<3x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [5, 4, 1, 3]>>
// NOT-950-NEXT: func.return %0 : tensor<3x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [5, 4, 1, 3]>>
// ON-950-NEXT: %0 = ascend.transpose_d %x {perm = [3, 2, 0, 1]} : tensor<5x4x1x3xf16, #ascend.format<NCHW>>
// ON-950-NEXT: %1 = ascend.trans_data %0 : tensor<3x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [5, 4, 1, 3]>>
// ON-950-NEXT: func.return %1 : tensor<3x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [5, 4, 1, 3]>>
// WHY-950: TransposeTransDataPass declined: 950 has no kernel for the direct conversion
func.func @transpose_into_trans_data(%x: tensor<1x3x4x5xf16, #ascend.format<HWCN>>) -> tensor<3x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [5, 4, 1, 3]>> {
  %0 = ascend.transpose_d %x {perm = [3, 2, 0, 1]} : tensor<5x4x1x3xf16, #ascend.format<NCHW>>
  %1 = ascend.trans_data %0 : tensor<3x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [5, 4, 1, 3]>>
  func.return %1 : tensor<3x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [5, 4, 1, 3]>>
}

// -----

// CHECK-LABEL: @no_direct_kernel(
// ON-310B-NEXT: %0 = ascend.transpose_d %x {perm = [0, 3, 1, 2]} : tensor<1x5x3x4xf16, #ascend.format<NCHW>>
// ON-310B-NEXT: %1 = ascend.trans_data %0 : tensor<12x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [1, 5, 3, 4]>>
// ON-310B-NEXT: func.return %1 : tensor<12x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [1, 5, 3, 4]>>
// ON-310P-NEXT: %0 = ascend.transpose_d %x {perm = [0, 3, 1, 2]} : tensor<1x5x3x4xf16, #ascend.format<NCHW>>
// ON-310P-NEXT: %1 = ascend.trans_data %0 : tensor<12x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [1, 5, 3, 4]>>
// ON-310P-NEXT: func.return %1 : tensor<12x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [1, 5, 3, 4]>>
// ON-910-NEXT: %0 = ascend.transpose_d %x {perm = [0, 3, 1, 2]} : tensor<1x5x3x4xf16, #ascend.format<NCHW>>
// ON-910-NEXT: %1 = ascend.trans_data %0 : tensor<12x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [1, 5, 3, 4]>>
// ON-910-NEXT: func.return %1 : tensor<12x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [1, 5, 3, 4]>>
// ON-910B-NEXT: %0 = ascend.transpose_d %x {perm = [0, 3, 1, 2]} : tensor<1x5x3x4xf16, #ascend.format<NCHW>>
// ON-910B-NEXT: %1 = ascend.trans_data %0 : tensor<12x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [1, 5, 3, 4]>>
// ON-910B-NEXT: func.return %1 : tensor<12x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [1, 5, 3, 4]>>
// ON-A3-NEXT: %0 = ascend.transpose_d %x {perm = [0, 3, 1, 2]} : tensor<1x5x3x4xf16, #ascend.format<NCHW>>
// ON-A3-NEXT: %1 = ascend.trans_data %0 : tensor<12x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [1, 5, 3, 4]>>
// ON-A3-NEXT: func.return %1 : tensor<12x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [1, 5, 3, 4]>>
// ON-950-NEXT: %0 = ascend.transpose_d %x {perm = [0, 3, 1, 2]} : tensor<1x5x3x4xf16, #ascend.format<NCHW>>
// ON-950-NEXT: %1 = ascend.trans_data %0 : tensor<12x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [1, 5, 3, 4]>>
// ON-950-NEXT: func.return %1 : tensor<12x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [1, 5, 3, 4]>>
// WHY-310B: TransposeTransDataPass declined: 310b has no kernel for the direct conversion
// WHY-310P: TransposeTransDataPass declined: 310p has no kernel for the direct conversion
// WHY-910: TransposeTransDataPass declined: 910 has no kernel for the direct conversion
// WHY-910B: TransposeTransDataPass declined: 910b has no kernel for the direct conversion
// WHY-A3: TransposeTransDataPass declined: A3 has no kernel for the direct conversion
// WHY-950: TransposeTransDataPass declined: 950 has no kernel for the direct conversion
func.func @no_direct_kernel(%x: tensor<1x3x4x5xf16, #ascend.format<NHWC>>) -> tensor<12x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [1, 5, 3, 4]>> {
  %0 = ascend.transpose_d %x {perm = [0, 3, 1, 2]} : tensor<1x5x3x4xf16, #ascend.format<NCHW>>
  %1 = ascend.trans_data %0 : tensor<12x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [1, 5, 3, 4]>>
  func.return %1 : tensor<12x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [1, 5, 3, 4]>>
}

// -----

// CHECK-LABEL: @transpose_then_nd(
// CHECK-NEXT: %0 = ascend.transpose_d %x {perm = [0, 2, 3, 1]} : tensor<1x4x5x3xf16, #ascend.format<NHWC>>
// CHECK-NEXT: %1 = ascend.trans_data %0 : tensor<1x4x5x3xf16>
// CHECK-NEXT: func.return %1 : tensor<1x4x5x3xf16>
// WHY: TransposeTransDataPass declined: an ND end would keep the transposed order
func.func @transpose_then_nd(%x: tensor<1x3x4x5xf16, #ascend.format<NCHW>>) -> tensor<1x4x5x3xf16> {
  %0 = ascend.transpose_d %x {perm = [0, 2, 3, 1]} : tensor<1x4x5x3xf16, #ascend.format<NHWC>>
  %1 = ascend.trans_data %0 : tensor<1x4x5x3xf16>
  func.return %1 : tensor<1x4x5x3xf16>
}

// -----

// CHECK-LABEL: @siblings_behind_casts(
// NOT-950-NEXT: %0 = ascend.trans_data %x : tensor<1x1x4x5x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
// NOT-950-NEXT: %1 = ascend.cast %0 : tensor<1x1x4x5x16xf32, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
// NOT-950-NEXT: %2 = ascend.cast %0 : tensor<1x1x4x5x16xi32, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
// NOT-950-NEXT: func.return %1, %2 : tensor<1x1x4x5x16xf32, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>, tensor<1x1x4x5x16xi32, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
// ON-950-NEXT: %0 = ascend.cast %x : tensor<1x3x4x5xf32, #ascend.format<NCHW>>
// ON-950-NEXT: %1 = ascend.trans_data %0 : tensor<1x1x4x5x16xf32, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
// ON-950-NEXT: %2 = ascend.cast %x : tensor<1x3x4x5xi32, #ascend.format<NCHW>>
// ON-950-NEXT: %3 = ascend.trans_data %2 : tensor<1x1x4x5x16xi32, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
// ON-950-NEXT: func.return %1, %3 : tensor<1x1x4x5x16xf32, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>, tensor<1x1x4x5x16xi32, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
// WHY-950: SameTransdataBreadthFusionPass declined: 950 has no trans_data kernel for f16
func.func @siblings_behind_casts(%x: tensor<1x3x4x5xf16, #ascend.format<NCHW>>) -> (tensor<1x1x4x5x16xf32, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>, tensor<1x1x4x5x16xi32, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>) {
  %0 = ascend.cast %x : tensor<1x3x4x5xf32, #ascend.format<NCHW>>
  %1 = ascend.trans_data %0 : tensor<1x1x4x5x16xf32, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
  %2 = ascend.cast %x : tensor<1x3x4x5xi32, #ascend.format<NCHW>>
  %3 = ascend.trans_data %2 : tensor<1x1x4x5x16xi32, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
  func.return %1, %3 : tensor<1x1x4x5x16xf32, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>, tensor<1x1x4x5x16xi32, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
}

// -----

// CHECK-LABEL: @sibling_without_a_cast(
// CHECK-NEXT: %0 = ascend.trans_data %x : tensor<1x1x4x5x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
// CHECK-NEXT: %1 = ascend.cast %0 : tensor<1x1x4x5x16xf32, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
// CHECK-NEXT: func.return %0, %1 : tensor<1x1x4x5x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>, tensor<1x1x4x5x16xf32, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
func.func @sibling_without_a_cast(%x: tensor<1x3x4x5xf16, #ascend.format<NCHW>>) -> (tensor<1x1x4x5x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>, tensor<1x1x4x5x16xf32, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>) {
  %0 = ascend.trans_data %x : tensor<1x1x4x5x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
  %1 = ascend.cast %x : tensor<1x3x4x5xf32, #ascend.format<NCHW>>
  %2 = ascend.trans_data %1 : tensor<1x1x4x5x16xf32, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
  func.return %0, %2 : tensor<1x1x4x5x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>, tensor<1x1x4x5x16xf32, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
}

// -----

// CHECK-LABEL: @siblings_of_other_formats(
// CHECK-NEXT: %0 = ascend.trans_data %x : tensor<1x4x5x3xf16, #ascend.format<NHWC>>
// CHECK-NEXT: %1 = ascend.cast %x : tensor<1x3x4x5xf32, #ascend.format<NCHW>>
// CHECK-NEXT: %2 = ascend.trans_data %1 : tensor<1x1x4x5x16xf32, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
// CHECK-NEXT: func.return %0, %2 : tensor<1x4x5x3xf16, #ascend.format<NHWC>>, tensor<1x1x4x5x16xf32, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
func.func @siblings_of_other_formats(%x: tensor<1x3x4x5xf16, #ascend.format<NCHW>>) -> (tensor<1x4x5x3xf16, #ascend.format<NHWC>>, tensor<1x1x4x5x16xf32, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>) {
  %0 = ascend.trans_data %x : tensor<1x4x5x3xf16, #ascend.format<NHWC>>
  %1 = ascend.cast %x : tensor<1x3x4x5xf32, #ascend.format<NCHW>>
  %2 = ascend.trans_data %1 : tensor<1x1x4x5x16xf32, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
  func.return %0, %2 : tensor<1x4x5x3xf16, #ascend.format<NHWC>>, tensor<1x1x4x5x16xf32, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
}
