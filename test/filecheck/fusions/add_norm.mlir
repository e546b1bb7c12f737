// The residual sum joins its norm, on the targets that have the kernel.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=AddLayerNormFusionPass,AddRmsNormFusionGraphPass
// RUN: %{fuse} --fusion-pipeline=310b 2> %t | filecheck %s --check-prefixes=CHECK,ON-310B-910
// RUN: %{fuse} --fusion-pipeline=310p 2> %t | filecheck %s --check-prefixes=CHECK,NOT-310B-910
// RUN: filecheck %s --check-prefixes=WHY-310P-910B-A3-950 < %t
// RUN: %{fuse} --fusion-pipeline=910 2> %t | filecheck %s --check-prefixes=CHECK,ON-310B-910
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s --check-prefixes=CHECK,NOT-310B-910
// RUN: filecheck %s --check-prefixes=WHY-310P-910B-A3-950 < %t
// RUN: %{fuse} --fusion-pipeline=A3 2> %t | filecheck %s --check-prefixes=CHECK,NOT-310B-910
// RUN: filecheck %s --check-prefixes=WHY-310P-910B-A3-950 < %t
// RUN: %{fuse} --fusion-pipeline=950 2> %t | filecheck %s --check-prefixes=CHECK,NOT-310B-910
// RUN: filecheck %s --check-prefixes=WHY-310P-910B-A3-950 < %t

// CHECK-LABEL: @layer_norm(
// ON-310B-910-NEXT: %0 = ascend.add %x, %z : tensor<?x8xf32>
// ON-310B-910-NEXT: %1 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00, 5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<8xf32>
// ON-310B-910-NEXT: %2 = ascend.const dense<[2.500000e-01, 1.000000e+00, -2.000000e+00, 5.000000e-01, 2.500000e-01, 1.000000e+00, -2.000000e+00, 5.000000e-01]> : tensor<8xf32>
// ON-310B-910-NEXT: %3 = ascend.layer_norm %0, %1, %2 {begin_norm_axis = -1, begin_params_axis = -1, epsilon = 1.000000e-05} : tensor<?x8xf32>
// ON-310B-910-NEXT: func.return %3 : tensor<?x8xf32>
// NOT-310B-910-NEXT: %0 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00, 5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<8xf32>
// NOT-310B-910-NEXT: %1 = ascend.const dense<[2.500000e-01, 1.000000e+00, -2.000000e+00, 5.000000e-01, 2.500000e-01, 1.000000e+00, -2.000000e+00, 5.000000e-01]> : tensor<8xf32>
// NOT-310B-910-NEXT: %2, %3 = ascend.add_layer_norm %x, %z, %0, %1 : tensor<?x8xf32>, tensor<?x8xf32>
// NOT-310B-910-NEXT: func.return %2 : tensor<?x8xf32>
func.func @layer_norm(%x: tensor<?x8xf32> {ascend.dims = ["b", ""]}, %z: tensor<?x8xf32> {ascend.dims = ["b", ""]}) -> tensor<?x8xf32> {
  %0 = ascend.add %x, %z : tensor<?x8xf32>
  %1 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00, 5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<8xf32>
  %2 = ascend.const dense<[2.500000e-01, 1.000000e+00, -2.000000e+00, 5.000000e-01, 2.500000e-01, 1.000000e+00, -2.000000e+00, 5.000000e-01]> : tensor<8xf32>
  %3 = ascend.layer_norm %0, %1, %2 {begin_norm_axis = -1, begin_params_axis = -1, epsilon = 1.000000e-05} : tensor<?x8xf32>
  func.return %3 : tensor<?x8xf32>
}

// -----

// CHECK-LABEL: @rms_norm(
// ON-310B-910-NEXT: %0 = ascend.add %x, %z : tensor<?x8xf32>
// ON-310B-910-NEXT: %1 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00, 5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<8xf32>
// ON-310B-910-NEXT: %2 = ascend.rms_norm %0, %1 : tensor<?x8xf32>
// ON-310B-910-NEXT: func.return %2 : tensor<?x8xf32>
// NOT-310B-910-NEXT: %0 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00, 5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<8xf32>
// NOT-310B-910-NEXT: %1, %2 = ascend.add_rms_norm %x, %z, %0 : tensor<?x8xf32>, tensor<?x8xf32>
// NOT-310B-910-NEXT: func.return %1 : tensor<?x8xf32>
func.func @rms_norm(%x: tensor<?x8xf32> {ascend.dims = ["b", ""]}, %z: tensor<?x8xf32> {ascend.dims = ["b", ""]}) -> tensor<?x8xf32> {
  %0 = ascend.add %x, %z : tensor<?x8xf32>
  %1 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00, 5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<8xf32>
  %2 = ascend.rms_norm %0, %1 : tensor<?x8xf32>
  func.return %2 : tensor<?x8xf32>
}

// -----

// CHECK-LABEL: @sum_is_used_before_the_norm(
// ON-310B-910-NEXT: %0 = ascend.add %x, %z : tensor<?x8xf32>
// ON-310B-910-NEXT: %1 = ascend.relu %0 : tensor<?x8xf32>
// ON-310B-910-NEXT: %2 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00, 5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<8xf32>
// ON-310B-910-NEXT: %3 = ascend.const dense<[2.500000e-01, 1.000000e+00, -2.000000e+00, 5.000000e-01, 2.500000e-01, 1.000000e+00, -2.000000e+00, 5.000000e-01]> : tensor<8xf32>
// ON-310B-910-NEXT: %4 = ascend.layer_norm %0, %2, %3 {begin_norm_axis = -1, begin_params_axis = -1, epsilon = 1.000000e-05} : tensor<?x8xf32>
// ON-310B-910-NEXT: func.return %1, %4 : tensor<?x8xf32>, tensor<?x8xf32>
// NOT-310B-910-NEXT: %0 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00, 5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<8xf32>
// NOT-310B-910-NEXT: %1 = ascend.const dense<[2.500000e-01, 1.000000e+00, -2.000000e+00, 5.000000e-01, 2.500000e-01, 1.000000e+00, -2.000000e+00, 5.000000e-01]> : tensor<8xf32>
// NOT-310B-910-NEXT: %2, %3 = ascend.add_layer_norm %x, %z, %0, %1 : tensor<?x8xf32>, tensor<?x8xf32>
// NOT-310B-910-NEXT: %4 = ascend.relu %3 : tensor<?x8xf32>
// NOT-310B-910-NEXT: func.return %4, %2 : tensor<?x8xf32>, tensor<?x8xf32>
func.func @sum_is_used_before_the_norm(%x: tensor<?x8xf32> {ascend.dims = ["b", ""]}, %z: tensor<?x8xf32> {ascend.dims = ["b", ""]}) -> (tensor<?x8xf32>, tensor<?x8xf32>) {
  %0 = ascend.add %x, %z : tensor<?x8xf32>
  %1 = ascend.relu %0 : tensor<?x8xf32>
  %2 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00, 5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<8xf32>
  %3 = ascend.const dense<[2.500000e-01, 1.000000e+00, -2.000000e+00, 5.000000e-01, 2.500000e-01, 1.000000e+00, -2.000000e+00, 5.000000e-01]> : tensor<8xf32>
  %4 = ascend.layer_norm %0, %2, %3 {begin_norm_axis = -1, begin_params_axis = -1, epsilon = 1.000000e-05} : tensor<?x8xf32>
  func.return %1, %4 : tensor<?x8xf32>, tensor<?x8xf32>
}

// -----

// CHECK-LABEL: @sum_broadcasts(
// ON-310B-910-NEXT: %0 = ascend.add %x, %z : tensor<?x8xf32>
// ON-310B-910-NEXT: %1 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00, 5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<8xf32>
// ON-310B-910-NEXT: %2 = ascend.const dense<[2.500000e-01, 1.000000e+00, -2.000000e+00, 5.000000e-01, 2.500000e-01, 1.000000e+00, -2.000000e+00, 5.000000e-01]> : tensor<8xf32>
// ON-310B-910-NEXT: %3 = ascend.layer_norm %0, %1, %2 {begin_norm_axis = -1, begin_params_axis = -1, epsilon = 1.000000e-05} : tensor<?x8xf32>
// ON-310B-910-NEXT: func.return %3 : tensor<?x8xf32>
// NOT-310B-910-NEXT: %0 = ascend.add %x, %z : tensor<?x8xf32>
// NOT-310B-910-NEXT: %1 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00, 5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<8xf32>
// NOT-310B-910-NEXT: %2 = ascend.const dense<[2.500000e-01, 1.000000e+00, -2.000000e+00, 5.000000e-01, 2.500000e-01, 1.000000e+00, -2.000000e+00, 5.000000e-01]> : tensor<8xf32>
// NOT-310B-910-NEXT: %3 = ascend.layer_norm %0, %1, %2 {begin_norm_axis = -1, begin_params_axis = -1, epsilon = 1.000000e-05} : tensor<?x8xf32>
// NOT-310B-910-NEXT: func.return %3 : tensor<?x8xf32>
// WHY-310P-910B-A3-950: AddLayerNormFusionPass declined: the sum may broadcast
func.func @sum_broadcasts(%x: tensor<?x8xf32> {ascend.dims = ["b", ""]}, %z: tensor<1x8xf32>) -> tensor<?x8xf32> {
  %0 = ascend.add %x, %z : tensor<?x8xf32>
  %1 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00, 5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<8xf32>
  %2 = ascend.const dense<[2.500000e-01, 1.000000e+00, -2.000000e+00, 5.000000e-01, 2.500000e-01, 1.000000e+00, -2.000000e+00, 5.000000e-01]> : tensor<8xf32>
  %3 = ascend.layer_norm %0, %1, %2 {begin_norm_axis = -1, begin_params_axis = -1, epsilon = 1.000000e-05} : tensor<?x8xf32>
  func.return %3 : tensor<?x8xf32>
}

// -----

// CHECK-LABEL: @unnamed_dimensions_may_differ(
// ON-310B-910-NEXT: %0 = ascend.add %x, %z : tensor<?x8xf32>
// ON-310B-910-NEXT: %1 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00, 5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<8xf32>
// ON-310B-910-NEXT: %2 = ascend.rms_norm %0, %1 : tensor<?x8xf32>
// ON-310B-910-NEXT: func.return %2 : tensor<?x8xf32>
// NOT-310B-910-NEXT: %0 = ascend.add %x, %z : tensor<?x8xf32>
// NOT-310B-910-NEXT: %1 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00, 5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<8xf32>
// NOT-310B-910-NEXT: %2 = ascend.rms_norm %0, %1 : tensor<?x8xf32>
// NOT-310B-910-NEXT: func.return %2 : tensor<?x8xf32>
// WHY-310P-910B-A3-950: AddRmsNormFusionGraphPass declined: the sum may broadcast
func.func @unnamed_dimensions_may_differ(%x: tensor<?x8xf32>, %z: tensor<?x8xf32>) -> tensor<?x8xf32> {
  %0 = ascend.add %x, %z : tensor<?x8xf32>
  %1 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00, 5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<8xf32>
  %2 = ascend.rms_norm %0, %1 : tensor<?x8xf32>
  func.return %2 : tensor<?x8xf32>
}

// -----

// CHECK-LABEL: @two_axes(
// ON-310B-910-NEXT: %0 = ascend.add %x, %z : tensor<?x8xf32>
// ON-310B-910-NEXT: %1 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00, 5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<8xf32>
// ON-310B-910-NEXT: %2 = ascend.const dense<[2.500000e-01, 1.000000e+00, -2.000000e+00, 5.000000e-01, 2.500000e-01, 1.000000e+00, -2.000000e+00, 5.000000e-01]> : tensor<8xf32>
// ON-310B-910-NEXT: %3 = ascend.layer_norm %0, %1, %2 {begin_params_axis = 1} : tensor<?x8xf32>
// ON-310B-910-NEXT: func.return %3 : tensor<?x8xf32>
// NOT-310B-910-NEXT: %0 = ascend.add %x, %z : tensor<?x8xf32>
// NOT-310B-910-NEXT: %1 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00, 5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<8xf32>
// NOT-310B-910-NEXT: %2 = ascend.const dense<[2.500000e-01, 1.000000e+00, -2.000000e+00, 5.000000e-01, 2.500000e-01, 1.000000e+00, -2.000000e+00, 5.000000e-01]> : tensor<8xf32>
// NOT-310B-910-NEXT: %3 = ascend.layer_norm %0, %1, %2 {begin_params_axis = 1} : tensor<?x8xf32>
// NOT-310B-910-NEXT: func.return %3 : tensor<?x8xf32>
// WHY-310P-910B-A3-950: AddLayerNormFusionPass declined: the norm is not over the last axis alone
func.func @two_axes(%x: tensor<?x8xf32> {ascend.dims = ["b", ""]}, %z: tensor<?x8xf32> {ascend.dims = ["b", ""]}) -> tensor<?x8xf32> {
  %0 = ascend.add %x, %z : tensor<?x8xf32>
  %1 = ascend.const dense<[5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00, 5.000000e-01, -1.500000e+00, 2.000000e+00, 3.000000e+00]> : tensor<8xf32>
  %2 = ascend.const dense<[2.500000e-01, 1.000000e+00, -2.000000e+00, 5.000000e-01, 2.500000e-01, 1.000000e+00, -2.000000e+00, 5.000000e-01]> : tensor<8xf32>
  %3 = ascend.layer_norm %0, %1, %2 {begin_params_axis = 1} : tensor<?x8xf32>
  func.return %3 : tensor<?x8xf32>
}

// -----

// CHECK-LABEL: @scale_comes_from_the_sum(
// ON-310B-910-NEXT: %0 = ascend.add %x, %z : tensor<8xf32>
// ON-310B-910-NEXT: %1 = ascend.relu %0 : tensor<8xf32>
// ON-310B-910-NEXT: %2 = ascend.rms_norm %0, %1 : tensor<8xf32>
// ON-310B-910-NEXT: func.return %2 : tensor<8xf32>
// NOT-310B-910-NEXT: %0 = ascend.add %x, %z : tensor<8xf32>
// NOT-310B-910-NEXT: %1 = ascend.relu %0 : tensor<8xf32>
// NOT-310B-910-NEXT: %2 = ascend.rms_norm %0, %1 : tensor<8xf32>
// NOT-310B-910-NEXT: func.return %2 : tensor<8xf32>
// WHY-310P-910B-A3-950: AddRmsNormFusionGraphPass declined: the replacement needs a value that is computed after one of its users
func.func @scale_comes_from_the_sum(%x: tensor<8xf32>, %z: tensor<8xf32>) -> tensor<8xf32> {
  %0 = ascend.add %x, %z : tensor<8xf32>
  %1 = ascend.relu %0 : tensor<8xf32>
  %2 = ascend.rms_norm %0, %1 : tensor<8xf32>
  func.return %2 : tensor<8xf32>
}

// -----

// CHECK-LABEL: func.func @gamma_in_another_dtype
// CHECK-NOT: add_rms_norm
// WHY-310P-910B-A3-950: AddRmsNormFusionGraphPass declined: {{.*}} needs gamma in x's dtype
func.func @gamma_in_another_dtype(%x: tensor<2x16xf16>, %z: tensor<2x16xf16>, %gamma: tensor<16xf32>) -> tensor<2x16xf16> {
  %sum = ascend.add %x, %z : tensor<2x16xf16>
  %y = ascend.rms_norm %sum, %gamma : tensor<2x16xf16>
  func.return %y : tensor<2x16xf16>
}
