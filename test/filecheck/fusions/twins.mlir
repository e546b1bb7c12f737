// An op that is computed already is not computed again.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=CommonSubexpressionEliminationPass,TransOpBreadthFusionPass,ConstantFuseSamePass
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s
// RUN: filecheck %s --check-prefixes=WHY < %t
// RUN: %{fuse} --fusion-pipeline=950 2> %t | filecheck %s
// RUN: filecheck %s --check-prefixes=WHY < %t

// CHECK-LABEL: @equal_ops(
// CHECK-NEXT: %0 = ascend.relu %x : tensor<2xf32>
// CHECK-NEXT: %1 = ascend.neg %0 : tensor<2xf32>
// CHECK-NEXT: func.return %1, %1 : tensor<2xf32>, tensor<2xf32>
func.func @equal_ops(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  %0 = ascend.relu %x : tensor<2xf32>
  %1 = ascend.neg %0 : tensor<2xf32>
  %2 = ascend.relu %x : tensor<2xf32>
  %3 = ascend.neg %2 : tensor<2xf32>
  func.return %1, %3 : tensor<2xf32>, tensor<2xf32>
}

// -----

// CHECK-LABEL: @equal_conversions(
// CHECK-NEXT: %0 = ascend.trans_data %x : tensor<1x1x4x5x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
// CHECK-NEXT: %1 = ascend.cast %x : tensor<1x3x4x5xf32, #ascend.format<NCHW>>
// CHECK-NEXT: func.return %0, %0, %1, %1 : tensor<1x1x4x5x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>, tensor<1x1x4x5x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>, tensor<1x3x4x5xf32, #ascend.format<NCHW>>, tensor<1x3x4x5xf32, #ascend.format<NCHW>>
func.func @equal_conversions(%x: tensor<1x3x4x5xf16, #ascend.format<NCHW>>) -> (tensor<1x1x4x5x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>, tensor<1x1x4x5x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>, tensor<1x3x4x5xf32, #ascend.format<NCHW>>, tensor<1x3x4x5xf32, #ascend.format<NCHW>>) {
  %0 = ascend.trans_data %x : tensor<1x1x4x5x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
  %1 = ascend.trans_data %x : tensor<1x1x4x5x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>
  %2 = ascend.cast %x : tensor<1x3x4x5xf32, #ascend.format<NCHW>>
  %3 = ascend.cast %x : tensor<1x3x4x5xf32, #ascend.format<NCHW>>
  func.return %0, %1, %2, %3 : tensor<1x1x4x5x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>, tensor<1x1x4x5x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 5]>>, tensor<1x3x4x5xf32, #ascend.format<NCHW>>, tensor<1x3x4x5xf32, #ascend.format<NCHW>>
}

// -----

// CHECK-LABEL: @equal_constants(
// CHECK-NEXT: %0 = ascend.const dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf32>
// CHECK-NEXT: %1 = ascend.add %x, %0 : tensor<2xf32>
// CHECK-NEXT: %2 = ascend.mul %x, %0 : tensor<2xf32>
// CHECK-NEXT: func.return %1, %2 : tensor<2xf32>, tensor<2xf32>
func.func @equal_constants(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  %0 = ascend.const dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf32>
  %1 = ascend.add %x, %0 : tensor<2xf32>
  %2 = ascend.const dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf32>
  %3 = ascend.mul %x, %2 : tensor<2xf32>
  func.return %1, %3 : tensor<2xf32>, tensor<2xf32>
}

// -----

// CHECK-LABEL: @other_property(
// CHECK-NEXT: %0 = ascend.leaky_relu %x {negative_slope = 5.000000e-01} : tensor<2xf32>
// CHECK-NEXT: %1 = ascend.leaky_relu %x {negative_slope = 2.500000e-01} : tensor<2xf32>
// CHECK-NEXT: func.return %0, %1 : tensor<2xf32>, tensor<2xf32>
func.func @other_property(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  %0 = ascend.leaky_relu %x {negative_slope = 5.000000e-01} : tensor<2xf32>
  %1 = ascend.leaky_relu %x {negative_slope = 2.500000e-01} : tensor<2xf32>
  func.return %0, %1 : tensor<2xf32>, tensor<2xf32>
}

// -----

// CHECK-LABEL: @other_result_type(
// CHECK-NEXT: %0 = ascend.cast %x : tensor<2xf16>
// CHECK-NEXT: %1 = ascend.cast %x : tensor<2xbf16>
// CHECK-NEXT: func.return %0, %1 : tensor<2xf16>, tensor<2xbf16>
func.func @other_result_type(%x: tensor<2xf32>) -> (tensor<2xf16>, tensor<2xbf16>) {
  %0 = ascend.cast %x : tensor<2xf16>
  %1 = ascend.cast %x : tensor<2xbf16>
  func.return %0, %1 : tensor<2xf16>, tensor<2xbf16>
}

// -----

// CHECK-LABEL: @signed_zeros(
// CHECK-NEXT: %0 = ascend.const dense<0.000000e+00> : tensor<f32>
// CHECK-NEXT: %1 = ascend.const #ascend.bits<"0x00000080"> : tensor<f32>
// CHECK-NEXT: func.return %0, %1 : tensor<f32>, tensor<f32>
func.func @signed_zeros() -> (tensor<f32>, tensor<f32>) {
  %0 = ascend.const dense<0.000000e+00> : tensor<f32>
  %1 = ascend.const #ascend.bits<"0x00000080"> : tensor<f32>
  func.return %0, %1 : tensor<f32>, tensor<f32>
}

// -----

// CHECK-LABEL: @same_bits_in_another_type(
// CHECK-NEXT: %0 = ascend.const dense<0.000000e+00> : tensor<f32>
// CHECK-NEXT: %1 = ascend.const dense<0> : tensor<i32>
// CHECK-NEXT: func.return %0, %1 : tensor<f32>, tensor<i32>
func.func @same_bits_in_another_type() -> (tensor<f32>, tensor<i32>) {
  %0 = ascend.const dense<0.000000e+00> : tensor<f32>
  %1 = ascend.const dense<0> : tensor<i32>
  func.return %0, %1 : tensor<f32>, tensor<i32>
}

// -----

// CHECK-LABEL: @random(
// CHECK-NEXT: %0 = ascend.opaque %x {op_type = "RandomUniformLike"} : tensor<2xf32>
// CHECK-NEXT: %1 = ascend.opaque %x {op_type = "RandomUniformLike"} : tensor<2xf32>
// CHECK-NEXT: func.return %0, %1 : tensor<2xf32>, tensor<2xf32>
// WHY: CommonSubexpressionEliminationPass declined: the op may be random, or have effects
func.func @random(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  %0 = ascend.opaque %x {op_type = "RandomUniformLike"} : tensor<2xf32>
  %1 = ascend.opaque %x {op_type = "RandomUniformLike"} : tensor<2xf32>
  func.return %0, %1 : tensor<2xf32>, tensor<2xf32>
}

// -----

// CHECK-LABEL: @pure_opaque(
// CHECK-NEXT: %0 = ascend.opaque %x {op_type = "Sinh", pure = true} : tensor<2xf32>
// CHECK-NEXT: func.return %0, %0 : tensor<2xf32>, tensor<2xf32>
func.func @pure_opaque(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  %0 = ascend.opaque %x {op_type = "Sinh", pure = true} : tensor<2xf32>
  %1 = ascend.opaque %x {op_type = "Sinh", pure = true} : tensor<2xf32>
  func.return %0, %1 : tensor<2xf32>, tensor<2xf32>
}

// -----

// CHECK-LABEL: @from_two_ge_nodes(
// CHECK-NEXT: %0 = ascend.cast %x attributes {ge.node = "a"} : tensor<2xf32>
// CHECK-NEXT: %1 = ascend.cast %x attributes {ge.node = "c", mine = 1 : i64} : tensor<2xf32>
// CHECK-NEXT: func.return %0, %0, %1 : tensor<2xf32>, tensor<2xf32>, tensor<2xf32>
func.func @from_two_ge_nodes(%x: tensor<2xf16>) -> (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) {
  %0 = ascend.cast %x attributes {ge.node = "a"} : tensor<2xf32>
  %1 = ascend.cast %x attributes {ge.node = "b"} : tensor<2xf32>
  %2 = ascend.cast %x attributes {ge.node = "c", mine = 1 : i64} : tensor<2xf32>
  func.return %0, %1, %2 : tensor<2xf32>, tensor<2xf32>, tensor<2xf32>
}
