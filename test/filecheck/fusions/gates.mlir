// SwiGLU, GeGLU, group norm with SiLU, and the joining of projections.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --only-fusions=SwiGluFusionPass,GeGluV2FusionPass,GroupNormSiluFusionPass,MatMulJoinFusionPass
// RUN: %{fuse} --fusion-pipeline=910b | filecheck %s
// RUN: %{fuse} --fusion-pipeline=950 | filecheck %s

// CHECK-LABEL: @halves(
// CHECK-NEXT: %y = ascend.swi_glu %x :
func.func @halves(%x: tensor<2x3x64xf16>) -> (tensor<2x3x32xf16>) {
  %u, %v = ascend.split_v_d %x {size_splits = [32, 32], split_dim = -1} : tensor<2x3x32xf16>, tensor<2x3x32xf16>
  %0 = ascend.swish %u : tensor<2x3x32xf16>
  %y = ascend.mul %v, %0 : tensor<2x3x32xf16>
  func.return %y : tensor<2x3x32xf16>
}

// -----

// CHECK-LABEL: @slices_of_channels(
// CHECK-NEXT: %y = ascend.swi_glu %x {dim = 1}
func.func @slices_of_channels(%x: tensor<2x8x16xf32>) -> (tensor<2x4x16xf32>) {
  %0 = ascend.const dense<0> : tensor<1xi64>
  %1 = ascend.const dense<4> : tensor<1xi64>
  %2 = ascend.const dense<1> : tensor<1xi64>
  %3 = ascend.const dense<1> : tensor<1xi64>
  %u = ascend.strided_slice_v2 %x, %0, %1, %2, %3 : tensor<2x4x16xf32>
  %4 = ascend.const dense<4> : tensor<1xi64>
  %5 = ascend.const dense<99> : tensor<1xi64>
  %6 = ascend.const dense<1> : tensor<1xi64>
  %7 = ascend.const dense<1> : tensor<1xi64>
  %v = ascend.strided_slice_v2 %x, %4, %5, %6, %7 : tensor<2x4x16xf32>
  %8 = ascend.sigmoid %u : tensor<2x4x16xf32>
  %9 = ascend.mul %u, %8 : tensor<2x4x16xf32>
  %y = ascend.mul %9, %v : tensor<2x4x16xf32>
  func.return %y : tensor<2x4x16xf32>
}

// -----

// CHECK-LABEL: @two_projections(
// CHECK: ascend.batch_mat_mul_v2 %x, {{.*}}, {{.*}} : tensor<2x3x6xf32>
// CHECK-NEXT: %y = ascend.swi_glu
func.func @two_projections(%x: tensor<2x3x2xf32>) -> (tensor<2x3x3xf32>) {
  %0 = ascend.const dense<[[1.0, 0.5], [0.5, 0.75], [-0.5, -0.25]]> : tensor<3x2xf32>
  %up = ascend.batch_mat_mul_v2 %x, %0 {adj_x2 = true} : tensor<2x3x3xf32>
  %1 = ascend.const dense<[[-0.75, -1.0, -0.25], [0.25, 1.0, -0.75]]> : tensor<2x3xf32>
  %2 = ascend.const dense<[1.0, 0.5, 0.0]> : tensor<3xf32>
  %gate = ascend.batch_mat_mul_v2 %x, %1, %2 : tensor<2x3x3xf32>
  %3 = ascend.swish %gate : tensor<2x3x3xf32>
  %y = ascend.mul %3, %up : tensor<2x3x3xf32>
  func.return %y : tensor<2x3x3xf32>
}

// -----

// CHECK-LABEL: @gate_second_with_weights_to_swap(
// CHECK: %y = ascend.swi_glu
func.func @gate_second_with_weights_to_swap(%x: tensor<2x3x2xf32>) -> (tensor<2x3x3xf32>) {
  %0 = ascend.const dense<[[0.75, -0.75, 0.75, 0.25, -0.25, -0.25], [-0.5, -0.5, 0.25, 0.5, -0.25, 1.0]]> : tensor<2x6xf32>
  %1 = ascend.const dense<[0.75, 1.0, 0.5, 0.5, 0.25, 0.75]> : tensor<6xf32>
  %2 = ascend.batch_mat_mul_v2 %x, %0, %1 : tensor<2x3x6xf32>
  %u, %v = ascend.split_v_d %2 {size_splits = [3, 3], split_dim = 2} : tensor<2x3x3xf32>, tensor<2x3x3xf32>
  %3 = ascend.swish %v : tensor<2x3x3xf32>
  %y = ascend.mul %u, %3 : tensor<2x3x3xf32>
  func.return %y : tensor<2x3x3xf32>
}

// -----

// CHECK-LABEL: @gate_second(
// CHECK-NOT: glu
func.func @gate_second(%x: tensor<2x3x64xf16>) -> (tensor<2x3x32xf16>) {
  %u, %v = ascend.split_v_d %x {size_splits = [32, 32], split_dim = -1} : tensor<2x3x32xf16>, tensor<2x3x32xf16>
  %0 = ascend.swish %v : tensor<2x3x32xf16>
  %y = ascend.mul %u, %0 : tensor<2x3x32xf16>
  func.return %y : tensor<2x3x32xf16>
}

// -----

// CHECK-LABEL: @gate_times_itself(
// CHECK-NOT: glu
func.func @gate_times_itself(%x: tensor<2x3x64xf16>) -> (tensor<2x3x32xf16>) {
  %u, %v = ascend.split_v_d %x {size_splits = [32, 32], split_dim = -1} : tensor<2x3x32xf16>, tensor<2x3x32xf16>
  %0 = ascend.swish %u : tensor<2x3x32xf16>
  %y = ascend.mul %u, %0 : tensor<2x3x32xf16>
  func.return %y : tensor<2x3x32xf16>
}

// -----

// CHECK-LABEL: @another_slope(
// CHECK-NOT: glu
func.func @another_slope(%x: tensor<2x3x64xf16>) -> (tensor<2x3x32xf16>) {
  %u, %v = ascend.split_v_d %x {size_splits = [32, 32], split_dim = -1} : tensor<2x3x32xf16>, tensor<2x3x32xf16>
  %0 = ascend.swish %u {scale = 1.5} : tensor<2x3x32xf16>
  %y = ascend.mul %v, %0 : tensor<2x3x32xf16>
  func.return %y : tensor<2x3x32xf16>
}

// -----

// CHECK-LABEL: @neighbours(
// CHECK-NOT: glu
func.func @neighbours(%x: tensor<2x3x64xf16>) -> (tensor<2x3x32xf16>) {
  %0 = ascend.const dense<0> : tensor<1xi64>
  %1 = ascend.const dense<64> : tensor<1xi64>
  %2 = ascend.const dense<-1> : tensor<1xi64>
  %3 = ascend.const dense<2> : tensor<1xi64>
  %4 = ascend.strided_slice_v2 %x, %0, %1, %2, %3 : tensor<2x3x32xf16>
  %5 = ascend.swish %4 : tensor<2x3x32xf16>
  %6 = ascend.const dense<1> : tensor<1xi64>
  %7 = ascend.const dense<64> : tensor<1xi64>
  %8 = ascend.const dense<-1> : tensor<1xi64>
  %9 = ascend.const dense<2> : tensor<1xi64>
  %10 = ascend.strided_slice_v2 %x, %6, %7, %8, %9 : tensor<2x3x32xf16>
  %y = ascend.mul %5, %10 : tensor<2x3x32xf16>
  func.return %y : tensor<2x3x32xf16>
}

// -----

// CHECK-LABEL: @gate_is_a_result(
// CHECK-NOT: glu
func.func @gate_is_a_result(%x: tensor<2x3x2xf32>) -> (tensor<2x3x3xf32>, tensor<2x3x3xf32>) {
  %0 = ascend.const dense<[[0.0, 0.25, 0.75], [-0.25, 0.5, -1.0]]> : tensor<2x3xf32>
  %z = ascend.batch_mat_mul_v2 %x, %0 : tensor<2x3x3xf32>
  %1 = ascend.swish %z : tensor<2x3x3xf32>
  %2 = ascend.const dense<[[0.0, -0.25, -1.0], [0.25, 0.0, -1.0]]> : tensor<2x3xf32>
  %3 = ascend.batch_mat_mul_v2 %x, %2 : tensor<2x3x3xf32>
  %y = ascend.mul %1, %3 : tensor<2x3x3xf32>
  func.return %y, %z : tensor<2x3x3xf32>, tensor<2x3x3xf32>
}

// -----

// CHECK-LABEL: @one_gate_for_all(
// CHECK-NOT: glu
func.func @one_gate_for_all(%x: tensor<2x3x2xf32>) -> (tensor<2x3x3xf32>) {
  %0 = ascend.const dense<[[0.0], [0.25]]> : tensor<2x1xf32>
  %1 = ascend.batch_mat_mul_v2 %x, %0 : tensor<2x3x1xf32>
  %2 = ascend.swish %1 : tensor<2x3x1xf32>
  %3 = ascend.const dense<[[0.75, -0.25, 0.5], [-1.0, 0.0, -0.25]]> : tensor<2x3xf32>
  %4 = ascend.batch_mat_mul_v2 %x, %3 : tensor<2x3x3xf32>
  %y = ascend.mul %2, %4 : tensor<2x3x3xf32>
  func.return %y : tensor<2x3x3xf32>
}

// -----

// CHECK-LABEL: @projections_of_two_values(
// CHECK-NOT: glu
func.func @projections_of_two_values(%x: tensor<2x3x2xf32>, %w: tensor<2x3x2xf32>) -> (tensor<2x3x3xf32>) {
  %0 = ascend.const dense<[[0.0, -0.75, 0.75], [-1.0, -0.5, -0.75]]> : tensor<2x3xf32>
  %1 = ascend.batch_mat_mul_v2 %x, %0 : tensor<2x3x3xf32>
  %2 = ascend.swish %1 : tensor<2x3x3xf32>
  %3 = ascend.const dense<[[0.0, -0.25, -0.75], [-1.0, 0.25, -0.75]]> : tensor<2x3xf32>
  %4 = ascend.batch_mat_mul_v2 %w, %3 : tensor<2x3x3xf32>
  %y = ascend.mul %2, %4 : tensor<2x3x3xf32>
  func.return %y : tensor<2x3x3xf32>
}

// -----

// CHECK-LABEL: @gelu_second(
// CHECK-NEXT: %y = ascend.ge_glu_v2 %x :
func.func @gelu_second(%x: tensor<2x3x64xf16>) -> (tensor<2x3x32xf16>) {
  %u, %v = ascend.split_v_d %x {size_splits = [32, 32], split_dim = -1} : tensor<2x3x32xf16>, tensor<2x3x32xf16>
  %0 = ascend.gelu %v : tensor<2x3x32xf16>
  %y = ascend.mul %u, %0 : tensor<2x3x32xf16>
  func.return %y : tensor<2x3x32xf16>
}

// -----

// CHECK-LABEL: @erf_gelu_first(
// CHECK-NEXT: %y = ascend.ge_glu_v2 %x {approximate = 0, activate_left = true}
func.func @erf_gelu_first(%x: tensor<2x3x64xf16>) -> (tensor<2x3x32xf16>) {
  %u, %v = ascend.split_v_d %x {size_splits = [32, 32], split_dim = -1} : tensor<2x3x32xf16>, tensor<2x3x32xf16>
  %0 = ascend.gelu_v2 %u : tensor<2x3x32xf16>
  %y = ascend.mul %0, %v : tensor<2x3x32xf16>
  func.return %y : tensor<2x3x32xf16>
}

// -----

// CHECK-LABEL: @gelu_of_a_projection(
// CHECK: %y = ascend.ge_glu_v2 %{{[0-9]+}} : tensor<2x3x3xf32>
func.func @gelu_of_a_projection(%x: tensor<2x3x2xf32>) -> (tensor<2x3x3xf32>) {
  %0 = ascend.const dense<[[1.0, -0.5, -0.5], [0.0, 1.0, -0.75]]> : tensor<2x3xf32>
  %gate = ascend.batch_mat_mul_v2 %x, %0 : tensor<2x3x3xf32>
  %1 = ascend.const dense<[[-0.5, 0.0, -0.5], [-0.25, -0.25, -1.0]]> : tensor<2x3xf32>
  %up = ascend.batch_mat_mul_v2 %x, %1 : tensor<2x3x3xf32>
  %2 = ascend.gelu_v2 %gate {approximate = "tanh"} : tensor<2x3x3xf32>
  %y = ascend.mul %2, %up : tensor<2x3x3xf32>
  func.return %y : tensor<2x3x3xf32>
}

// -----

// CHECK-LABEL: @group_norm(
// CHECK-NEXT: %y = ascend.group_norm_silu %x, %g, %o {num_groups = 2, eps =
func.func @group_norm(%x: tensor<2x4x3x3xf16>, %g: tensor<4xf16>, %o: tensor<4xf16>) -> (tensor<2x4x3x3xf16>) {
  %0 = ascend.group_norm %x, %g, %o {num_groups = 2} : tensor<2x4x3x3xf16>
  %y = ascend.swish %0 : tensor<2x4x3x3xf16>
  func.return %y : tensor<2x4x3x3xf16>
}

// -----

// CHECK-LABEL: @group_norm_spelled_out(
// CHECK: %y = ascend.group_norm_silu %x
func.func @group_norm_spelled_out(%x: tensor<2x4x3xf32>) -> (tensor<2x4x3xf32>) {
  %0 = ascend.const dense<[0, 2, -1]> : tensor<3xi64>
  %1 = ascend.reshape %x, %0 : tensor<2x2x6xf32>
  %2 = ascend.const dense<1.0> : tensor<2xf32>
  %3 = ascend.const dense<0.0> : tensor<2xf32>
  %4 = ascend.instance_norm %1, %2, %3 {epsilon = 1.000000e-05} : tensor<2x2x6xf32>
  %5 = ascend.const dense<[2, 4, 3]> : tensor<3xi64>
  %n = ascend.reshape %4, %5 : tensor<2x4x3xf32>
  %6 = ascend.const dense<[[0.5], [-0.25], [0.25], [-0.75]]> : tensor<4x1xf32>
  %7 = ascend.mul %n, %6 : tensor<2x4x3xf32>
  %8 = ascend.const dense<[[1.0], [-1.0], [-0.5], [0.25]]> : tensor<4x1xf32>
  %a = ascend.add %7, %8 : tensor<2x4x3xf32>
  %9 = ascend.sigmoid %a : tensor<2x4x3xf32>
  %y = ascend.mul %a, %9 : tensor<2x4x3xf32>
  func.return %y : tensor<2x4x3xf32>
}

// -----

// CHECK-LABEL: @group_norm_is_a_result(
// CHECK-NOT: ascend.group_norm_silu
func.func @group_norm_is_a_result(%x: tensor<2x4x3xf16>, %g: tensor<4xf16>, %o: tensor<4xf16>) -> (tensor<2x4x3xf16>, tensor<2x4x3xf16>) {
  %z = ascend.group_norm %x, %g, %o {num_groups = 2} : tensor<2x4x3xf16>
  %y = ascend.swish %z : tensor<2x4x3xf16>
  func.return %y, %z : tensor<2x4x3xf16>, tensor<2x4x3xf16>
}

// -----

// CHECK-LABEL: @parameters_for_each_group(
// CHECK-NOT: ascend.group_norm_silu
func.func @parameters_for_each_group(%x: tensor<2x4x3xf16>, %g: tensor<2xf16>, %o: tensor<2xf16>) -> (tensor<2x4x3xf16>) {
  %0 = ascend.group_norm %x, %g, %o {num_groups = 2} : tensor<2x4x3xf16>
  %y = ascend.swish %0 : tensor<2x4x3xf16>
  func.return %y : tensor<2x4x3xf16>
}

// -----

// Joined, x is read once less, which is 7 elements of a row. The split reads and writes 3.
// CHECK-LABEL: @narrow_projections(
// CHECK: ascend.batch_mat_mul_v2 %x, {{.*}} : tensor<2x3x3xf32>
// CHECK-NEXT: %y, %z = ascend.split_v_d
func.func @narrow_projections(%x: tensor<2x3x7xf32>) -> (tensor<2x3x1xf32>, tensor<2x3x2xf32>) {
  %0 = ascend.const dense<[[1.0], [-0.25], [-0.75], [0.5], [0.75], [-0.5], [-0.25]]> : tensor<7x1xf32>
  %y = ascend.batch_mat_mul_v2 %x, %0 : tensor<2x3x1xf32>
  %1 = ascend.const dense<[[-1.0, 1.0], [1.0, 0.5], [0.25, 0.25], [0.25, 0.5], [0.25, 0.75], [0.0, -0.25], [-0.75, 0.75]]> : tensor<7x2xf32>
  %2 = ascend.const dense<[-0.5, 0.25]> : tensor<2xf32>
  %z = ascend.batch_mat_mul_v2 %x, %1, %2 : tensor<2x3x2xf32>
  func.return %y, %z : tensor<2x3x1xf32>, tensor<2x3x2xf32>
}

// -----

// CHECK-LABEL: @wide_projections(
// CHECK-NOT: ascend.split
func.func @wide_projections(%x: tensor<2x3x6xf32>) -> (tensor<2x3x1xf32>, tensor<2x3x2xf32>) {
  %0 = ascend.const dense<[[0.0], [0.25], [0.75], [-0.25], [0.5], [-1.0]]> : tensor<6x1xf32>
  %y = ascend.batch_mat_mul_v2 %x, %0 : tensor<2x3x1xf32>
  %1 = ascend.const dense<[[0.0, -0.25], [-1.0, 0.25], [0.0, -1.0], [-0.5, 0.75], [-1.0, 0.75], [0.75, -1.0]]> : tensor<6x2xf32>
  %z = ascend.batch_mat_mul_v2 %x, %1 : tensor<2x3x2xf32>
  func.return %y, %z : tensor<2x3x1xf32>, tensor<2x3x2xf32>
}
