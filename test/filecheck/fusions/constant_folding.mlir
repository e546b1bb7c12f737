// Ops on constants run at compile time.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=ConstantFoldingPass
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s
// RUN: filecheck %s --check-prefixes=WHY < %t
// RUN: %{fuse} --fusion-pipeline=950 2> %t | filecheck %s
// RUN: filecheck %s --check-prefixes=WHY < %t

// CHECK-LABEL: @arithmetic(
// CHECK-NEXT: %0 = ascend.const dense<[2.000000e+00, 4.000000e+00]> : tensor<2xf32>
// CHECK-NEXT: %1 = ascend.add %x, %0 : tensor<2xf32>
// CHECK-NEXT: func.return %1 : tensor<2xf32>
func.func @arithmetic(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = ascend.const dense<[2.000000e+00, 8.000000e+00]> : tensor<2xf32>
  %1 = ascend.const dense<2.000000e+00> : tensor<f32>
  %2 = ascend.mul %0, %1 : tensor<2xf32>
  %3 = ascend.sqrt %2 : tensor<2xf32>
  %4 = ascend.add %x, %3 : tensor<2xf32>
  func.return %4 : tensor<2xf32>
}

// -----

// CHECK-LABEL: @true_is_one(
// CHECK-NEXT: %0 = ascend.const dense<[1, 0]> : tensor<2xi64>
// CHECK-NEXT: func.return %0 : tensor<2xi64>
func.func @true_is_one() -> tensor<2xi64> {
  %0 = ascend.const dense<[true, false]> : tensor<2xi1>
  %1 = ascend.cast %0 : tensor<2xi8>
  %2 = ascend.cast %1 : tensor<2xi64>
  func.return %2 : tensor<2xi64>
}

// -----

// CHECK-LABEL: @into_a_blocked_format(
// CHECK-NEXT: %0 = ascend.const dense<{{\[}}[{{\[}}[1.000000e+00, 2.000000e+00], [0.000000e+00, 0.000000e+00], [0.000000e+00, 0.000000e+00], [0.000000e+00, 0.000000e+00], [0.000000e+00, 0.000000e+00], [0.000000e+00, 0.000000e+00], [0.000000e+00, 0.000000e+00], [0.000000e+00, 0.000000e+00], [0.000000e+00, 0.000000e+00], [0.000000e+00, 0.000000e+00], [0.000000e+00, 0.000000e+00], [0.000000e+00, 0.000000e+00], [0.000000e+00, 0.000000e+00], [0.000000e+00, 0.000000e+00], [0.000000e+00, 0.000000e+00], [0.000000e+00, 0.000000e+00]]]]> : tensor<1x1x16x2xf16, #ascend.format<FRACTAL_NZ, ND, [1, 2]>>
// CHECK-NEXT: func.return %0 : tensor<1x1x16x2xf16, #ascend.format<FRACTAL_NZ, ND, [1, 2]>>
func.func @into_a_blocked_format() -> tensor<1x1x16x2xf16, #ascend.format<FRACTAL_NZ, ND, [1, 2]>> {
  %0 = ascend.const dense<[[1.000000e+00, 2.000000e+00]]> : tensor<1x2xf16>
  %1 = ascend.trans_data %0 : tensor<1x1x16x2xf16, #ascend.format<FRACTAL_NZ, ND, [1, 2]>>
  func.return %1 : tensor<1x1x16x2xf16, #ascend.format<FRACTAL_NZ, ND, [1, 2]>>
}

// -----

// CHECK-LABEL: @several_results(
// CHECK-NEXT: %0 = ascend.const dense<1.000000e+00> : tensor<1xf32>
// CHECK-NEXT: %1 = ascend.const dense<[2.000000e+00, 3.000000e+00]> : tensor<2xf32>
// CHECK-NEXT: func.return %0, %1 : tensor<1xf32>, tensor<2xf32>
func.func @several_results() -> (tensor<1xf32>, tensor<2xf32>) {
  %0 = ascend.const dense<[1.000000e+00, 2.000000e+00, 3.000000e+00]> : tensor<3xf32>
  %1, %2 = ascend.split_v_d %0 {size_splits = [1, 2], split_dim = 0} : tensor<1xf32>, tensor<2xf32>
  func.return %1, %2 : tensor<1xf32>, tensor<2xf32>
}

// -----

// CHECK-LABEL: @would_grow(
// CHECK-NEXT: %0 = ascend.const dense<1.000000e+00> : tensor<f32>
// CHECK-NEXT: %1 = ascend.const dense<1024> : tensor<2xi64>
// CHECK-NEXT: %2 = ascend.fill %1, %0 : tensor<1024x1024xf32>
// CHECK-NEXT: %3 = ascend.mul %2, %x : tensor<1024x1024xf32>
// CHECK-NEXT: %4 = ascend.const dense<[0, 1]> : tensor<2xi64>
// CHECK-NEXT: %5 = ascend.reduce_sum %3, %4 : tensor<f32>
// CHECK-NEXT: func.return %5 : tensor<f32>
// WHY: ConstantFoldingPass declined: the constants would grow by 4,194,284 bytes
func.func @would_grow(%x: tensor<1xf32>) -> tensor<f32> {
  %0 = ascend.const dense<1.000000e+00> : tensor<f32>
  %1 = ascend.const dense<1024> : tensor<2xi64>
  %2 = ascend.fill %1, %0 : tensor<1024x1024xf32>
  %3 = ascend.mul %2, %x : tensor<1024x1024xf32>
  %4 = ascend.const dense<[0, 1]> : tensor<2xi64>
  %5 = ascend.reduce_sum %3, %4 : tensor<f32>
  func.return %5 : tensor<f32>
}

// -----

// CHECK-LABEL: @undefined_cast(
// CHECK-NEXT: %0 = ascend.const dense<3.000000e+02> : tensor<1xf32>
// CHECK-NEXT: %1 = ascend.cast %0 : tensor<1xi8>
// CHECK-NEXT: func.return %1 : tensor<1xi8>
// WHY: ConstantFoldingPass declined: a float outside the range of i8 has no defined value in it
func.func @undefined_cast() -> tensor<1xi8> {
  %0 = ascend.const dense<3.000000e+02> : tensor<1xf32>
  %1 = ascend.cast %0 : tensor<1xi8>
  func.return %1 : tensor<1xi8>
}

// -----

// CHECK-LABEL: @computed_operand(
// CHECK-NEXT: %0 = ascend.const dense<1.000000e+00> : tensor<f32>
// CHECK-NEXT: %1 = ascend.add %x, %0 : tensor<2xf32>
// CHECK-NEXT: func.return %1 : tensor<2xf32>
func.func @computed_operand(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = ascend.const dense<1.000000e+00> : tensor<f32>
  %1 = ascend.add %x, %0 : tensor<2xf32>
  func.return %1 : tensor<2xf32>
}

// -----

// CHECK-LABEL: @behind_a_control_edge(
// CHECK-NEXT: %0 = ascend.const dense<1.000000e+00> : tensor<f32>
// CHECK-NEXT: %1 = ascend.relu %x : tensor<2xf32>
// CHECK-NEXT: %2 = ascend.depend %0, %1 : tensor<f32>
// CHECK-NEXT: %3 = ascend.neg %2 : tensor<f32>
// CHECK-NEXT: func.return %3 : tensor<f32>
func.func @behind_a_control_edge(%x: tensor<2xf32>) -> tensor<f32> {
  %0 = ascend.const dense<1.000000e+00> : tensor<f32>
  %1 = ascend.relu %x : tensor<2xf32>
  %2 = ascend.depend %0, %1 : tensor<f32>
  %3 = ascend.neg %2 : tensor<f32>
  func.return %3 : tensor<f32>
}
