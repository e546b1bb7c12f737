// The limits of the gated kernels on each target.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --only-fusions=SwiGluFusionPass,GeGluV2FusionPass,GroupNormSiluFusionPass
// RUN: %{fuse} --fusion-pipeline=310b | filecheck %s --check-prefix=NONE
// RUN: %{fuse} --fusion-pipeline=910 | filecheck %s --check-prefix=NONE
// RUN: %{fuse} --fusion-pipeline=310p | filecheck %s --check-prefixes=CHECK,P
// RUN: %{fuse} --fusion-pipeline=A3 | filecheck %s --check-prefixes=CHECK,A2

// NONE-NOT: ascend.{{swi_glu|ge_glu|group_norm_silu}}

// CHECK-LABEL: @rows_of_64_bytes(
// CHECK: ascend.swi_glu
func.func @rows_of_64_bytes(%x: tensor<2x3x64xf16>) -> (tensor<2x3x32xf16>) {
  %u, %v = ascend.split_v_d %x {size_splits = [32, 32], split_dim = -1} : tensor<2x3x32xf16>, tensor<2x3x32xf16>
  %0 = ascend.swish %u : tensor<2x3x32xf16>
  %y = ascend.mul %0, %v : tensor<2x3x32xf16>
  func.return %y : tensor<2x3x32xf16>
}

// -----

// CHECK-LABEL: @rows_of_32_bytes(
// P-NOT: ascend.{{swi_glu|ge_glu|group_norm_silu}}
// A2: ascend.swi_glu
func.func @rows_of_32_bytes(%x: tensor<2x32xf16>) -> (tensor<2x16xf16>) {
  %u, %v = ascend.split_v_d %x {size_splits = [16, 16], split_dim = -1} : tensor<2x16xf16>, tensor<2x16xf16>
  %0 = ascend.swish %u : tensor<2x16xf16>
  %y = ascend.mul %0, %v : tensor<2x16xf16>
  func.return %y : tensor<2x16xf16>
}

// -----

// CHECK-LABEL: @bf16(
// P-NOT: ascend.{{swi_glu|ge_glu|group_norm_silu}}
// A2: ascend.swi_glu
func.func @bf16(%x: tensor<2x64xbf16>) -> (tensor<2x32xbf16>) {
  %u, %v = ascend.split_v_d %x {size_splits = [32, 32], split_dim = -1} : tensor<2x32xbf16>, tensor<2x32xbf16>
  %0 = ascend.swish %u : tensor<2x32xbf16>
  %y = ascend.mul %0, %v : tensor<2x32xbf16>
  func.return %y : tensor<2x32xbf16>
}

// -----

// CHECK-LABEL: @tanh(
// CHECK: ascend.ge_glu_v2
func.func @tanh(%x: tensor<2x3x64xf16>) -> (tensor<2x3x32xf16>) {
  %u, %v = ascend.split_v_d %x {size_splits = [32, 32], split_dim = -1} : tensor<2x3x32xf16>, tensor<2x3x32xf16>
  %0 = ascend.gelu %u : tensor<2x3x32xf16>
  %y = ascend.mul %0, %v : tensor<2x3x32xf16>
  func.return %y : tensor<2x3x32xf16>
}

// -----

// CHECK-LABEL: @erf(
// P-NOT: ascend.{{swi_glu|ge_glu|group_norm_silu}}
// A2: ascend.ge_glu_v2
func.func @erf(%x: tensor<2x3x64xf16>) -> (tensor<2x3x32xf16>) {
  %u, %v = ascend.split_v_d %x {size_splits = [32, 32], split_dim = -1} : tensor<2x3x32xf16>, tensor<2x3x32xf16>
  %0 = ascend.gelu_v2 %u : tensor<2x3x32xf16>
  %y = ascend.mul %0, %v : tensor<2x3x32xf16>
  func.return %y : tensor<2x3x32xf16>
}

// -----

// CHECK-LABEL: @group_norm(
// CHECK: ascend.group_norm_silu
func.func @group_norm(%x: tensor<2x4x3x3xf32>, %g: tensor<4xf32>, %o: tensor<4xf32>) -> (tensor<2x4x3x3xf32>) {
  %0 = ascend.group_norm %x, %g, %o {num_groups = 2} : tensor<2x4x3x3xf32>
  %y = ascend.swish %0 : tensor<2x4x3x3xf32>
  func.return %y : tensor<2x4x3x3xf32>
}

// -----

// Apart, the projections, the swish and the product can all stay in FRACTAL_NZ.
// CHECK-LABEL: @two_projections(
// P-NOT: ascend.{{swi_glu|ge_glu|group_norm_silu}}
// A2: ascend.swi_glu
func.func @two_projections(%x: tensor<2x4xf16>) -> (tensor<2x32xf16>) {
  %w = ascend.const dense<0.5> : tensor<4x32xf16>
  %v = ascend.const dense<0.25> : tensor<4x32xf16>
  %gate = ascend.mat_mul_v2 %x, %w : tensor<2x32xf16>
  %up = ascend.mat_mul_v2 %x, %v : tensor<2x32xf16>
  %0 = ascend.swish %gate : tensor<2x32xf16>
  %y = ascend.mul %0, %up : tensor<2x32xf16>
  func.return %y : tensor<2x32xf16>
}
