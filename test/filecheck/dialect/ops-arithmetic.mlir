// RUN: ascend-opt %s | filecheck %s
// RUN: ASCEND_ROUNDTRIP
// Functions, norms, sums and contractions, with each of their properties.

func.func @arithmetic(%x: tensor<?x4x3xf32>, %v: tensor<3xf32>, %c: tensor<4xf32>, %w: tensor<3x4xf32>, %i: tensor<3xi32>, %p: tensor<?x4x3xi1>) {
  %axes = ascend.const dense<[1]> : tensor<1xi64>
  // CHECK: %axes = ascend.const
  %0 = ascend.tan %x : tensor<?x4x3xf32>
  // CHECK-NEXT: = ascend.tan %x : tensor<?x4x3xf32>
  %1 = ascend.sinh %x : tensor<?x4x3xf32>
  // CHECK-NEXT: = ascend.sinh %x : tensor<?x4x3xf32>
  %2 = ascend.cosh %x : tensor<?x4x3xf32>
  // CHECK-NEXT: = ascend.cosh %x : tensor<?x4x3xf32>
  %3 = ascend.asin %x : tensor<?x4x3xf32>
  // CHECK-NEXT: = ascend.asin %x : tensor<?x4x3xf32>
  %4 = ascend.acos %x : tensor<?x4x3xf32>
  // CHECK-NEXT: = ascend.acos %x : tensor<?x4x3xf32>
  %5 = ascend.atan %x : tensor<?x4x3xf32>
  // CHECK-NEXT: = ascend.atan %x : tensor<?x4x3xf32>
  %6 = ascend.asinh %x : tensor<?x4x3xf32>
  // CHECK-NEXT: = ascend.asinh %x : tensor<?x4x3xf32>
  %7 = ascend.acosh %x : tensor<?x4x3xf32>
  // CHECK-NEXT: = ascend.acosh %x : tensor<?x4x3xf32>
  %8 = ascend.atanh %x : tensor<?x4x3xf32>
  // CHECK-NEXT: = ascend.atanh %x : tensor<?x4x3xf32>
  %9 = ascend.expm1 %x : tensor<?x4x3xf32>
  // CHECK-NEXT: = ascend.expm1 %x : tensor<?x4x3xf32>
  %10 = ascend.log1p %x : tensor<?x4x3xf32>
  // CHECK-NEXT: = ascend.log1p %x : tensor<?x4x3xf32>
  %11 = ascend.round %x : tensor<?x4x3xf32>
  // CHECK-NEXT: = ascend.round %x : tensor<?x4x3xf32>
  %12 = ascend.sign %x : tensor<?x4x3xf32>
  // CHECK-NEXT: = ascend.sign %x : tensor<?x4x3xf32>
  %13 = ascend.selu %x : tensor<?x4x3xf32>
  // CHECK-NEXT: = ascend.selu %x : tensor<?x4x3xf32>
  %14 = ascend.softplus %x : tensor<?x4x3xf32>
  // CHECK-NEXT: = ascend.softplus %x : tensor<?x4x3xf32>
  %15 = ascend.softsign %x : tensor<?x4x3xf32>
  // CHECK-NEXT: = ascend.softsign %x : tensor<?x4x3xf32>
  %16 = ascend.mish %x : tensor<?x4x3xf32>
  // CHECK-NEXT: = ascend.mish %x : tensor<?x4x3xf32>
  %17 = ascend.is_nan %x : tensor<?x4x3xi1>
  // CHECK-NEXT: = ascend.is_nan %x : tensor<?x4x3xi1>
  %18 = ascend.is_inf %x : tensor<?x4x3xi1>
  // CHECK-NEXT: = ascend.is_inf %x : tensor<?x4x3xi1>
  %19 = ascend.is_pos_inf %x : tensor<?x4x3xi1>
  // CHECK-NEXT: = ascend.is_pos_inf %x : tensor<?x4x3xi1>
  %20 = ascend.is_neg_inf %x : tensor<?x4x3xi1>
  // CHECK-NEXT: = ascend.is_neg_inf %x : tensor<?x4x3xi1>
  %21 = ascend.mod %i, %i : tensor<3xi32>
  // CHECK-NEXT: = ascend.mod %i, %i : tensor<3xi32>
  %22 = ascend.bitwise_and %i, %i : tensor<3xi32>
  // CHECK-NEXT: = ascend.bitwise_and %i, %i : tensor<3xi32>
  %23 = ascend.bitwise_or %i, %i : tensor<3xi32>
  // CHECK-NEXT: = ascend.bitwise_or %i, %i : tensor<3xi32>
  %24 = ascend.bitwise_xor %i, %i : tensor<3xi32>
  // CHECK-NEXT: = ascend.bitwise_xor %i, %i : tensor<3xi32>
  %25 = ascend.left_shift %i, %i : tensor<3xi32>
  // CHECK-NEXT: = ascend.left_shift %i, %i : tensor<3xi32>
  %26 = ascend.right_shift %i, %i : tensor<3xi32>
  // CHECK-NEXT: = ascend.right_shift %i, %i : tensor<3xi32>
  %27 = ascend.invert %i : tensor<3xi32>
  // CHECK-NEXT: = ascend.invert %i : tensor<3xi32>
  %28 = ascend.logical_xor %p, %p : tensor<?x4x3xi1>
  // CHECK-NEXT: = ascend.logical_xor %p, %p : tensor<?x4x3xi1>
  %29 = ascend.pow %x, %i : tensor<?x4x3xf32>
  // CHECK-NEXT: = ascend.pow %x, %i : tensor<?x4x3xf32>
  %30 = ascend.size %x : tensor<i64>
  // CHECK-NEXT: = ascend.size %x : tensor<i64>
  %31 = ascend.p_relu %x, %v : tensor<?x4x3xf32>
  // CHECK-NEXT: = ascend.p_relu %x, %v : tensor<?x4x3xf32>
  %32 = ascend.add_n %x, %v, %x : tensor<?x4x3xf32>
  // CHECK-NEXT: = ascend.add_n %x, %v, %x : tensor<?x4x3xf32>
  %33 = ascend.mean_n %x, %v, %x : tensor<?x4x3xf32>
  // CHECK-NEXT: = ascend.mean_n %x, %v, %x : tensor<?x4x3xf32>
  %34 = ascend.max_n %x, %v, %x : tensor<?x4x3xf32>
  // CHECK-NEXT: = ascend.max_n %x, %v, %x : tensor<?x4x3xf32>
  %35 = ascend.min_n %x, %v, %x : tensor<?x4x3xf32>
  // CHECK-NEXT: = ascend.min_n %x, %v, %x : tensor<?x4x3xf32>
  %36 = ascend.elu %x {alpha = 2.000000e+00, scale = 3.000000e+00} : tensor<?x4x3xf32>
  // CHECK-NEXT: = ascend.elu %x {alpha = 2.000000e+00, scale = 3.000000e+00} : tensor<?x4x3xf32>
  %37 = ascend.celu_v2 %x {alpha = 2.000000e+00} : tensor<?x4x3xf32>
  // CHECK-NEXT: = ascend.celu_v2 %x {alpha = 2.000000e+00} : tensor<?x4x3xf32>
  %38 = ascend.thresholded_relu %x {alpha = 2.000000e+00} : tensor<?x4x3xf32>
  // CHECK-NEXT: = ascend.thresholded_relu %x {alpha = 2.000000e+00} : tensor<?x4x3xf32>
  %39 = ascend.shrink %x {lambd = 1.000000e+00, bias = 2.000000e+00} : tensor<?x4x3xf32>
  // CHECK-NEXT: = ascend.shrink %x {lambd = 1.000000e+00, bias = 2.000000e+00} : tensor<?x4x3xf32>
  %40 = ascend.log_softmax_v2 %x {axes = [1]} : tensor<?x4x3xf32>
  // CHECK-NEXT: = ascend.log_softmax_v2 %x {axes = [1]} : tensor<?x4x3xf32>
  %41 = ascend.lp_normalization %x {p = 1, axis = 1} : tensor<?x4x3xf32>
  // CHECK-NEXT: = ascend.lp_normalization %x {p = 1, axis = 1} : tensor<?x4x3xf32>
  %42 = ascend.instance_norm %x, %c, %c {epsilon = 1.000000e-03} : tensor<?x4x3xf32>
  // CHECK-NEXT: = ascend.instance_norm %x, %c, %c {epsilon = 1.000000e-03} : tensor<?x4x3xf32>
  %43 = ascend.group_norm %x, %c, %c {num_groups = 2, eps = 1.000000e-03} : tensor<?x4x3xf32>
  // CHECK-NEXT: = ascend.group_norm %x, %c, %c {num_groups = 2, eps = 1.000000e-03} : tensor<?x4x3xf32>
  %44 = ascend.reduce_l1 %x, %axes : tensor<?x3xf32>
  // CHECK-NEXT: = ascend.reduce_l1 %x, %axes : tensor<?x3xf32>
  %45 = ascend.reduce_l2 %x, %axes : tensor<?x3xf32>
  // CHECK-NEXT: = ascend.reduce_l2 %x, %axes : tensor<?x3xf32>
  %46 = ascend.reduce_sum_square %x, %axes : tensor<?x3xf32>
  // CHECK-NEXT: = ascend.reduce_sum_square %x, %axes : tensor<?x3xf32>
  %47 = ascend.reduce_log_sum %x, %axes : tensor<?x3xf32>
  // CHECK-NEXT: = ascend.reduce_log_sum %x, %axes : tensor<?x3xf32>
  %48 = ascend.reduce_log_sum_exp %x, %axes : tensor<?x3xf32>
  // CHECK-NEXT: = ascend.reduce_log_sum_exp %x, %axes : tensor<?x3xf32>
  %49 = ascend.lp_norm_v2 %x {p = 1.000000e+00, axes = [1], keepdim = true, epsilon = 0.000000e+00} : tensor<?x1x3xf32>
  // CHECK-NEXT: = ascend.lp_norm_v2 %x {p = 1.000000e+00, axes = [1], keepdim = true, epsilon = 0.000000e+00} : tensor<?x1x3xf32>
  %50 = ascend.gemm %x, %w, %v {alpha = 2.000000e+00, beta = 3.000000e+00, transpose_x1 = true, transpose_x2 = true} : tensor<?x3x3xf32>
  // CHECK-NEXT: = ascend.gemm %x, %w, %v {alpha = 2.000000e+00, beta = 3.000000e+00, transpose_x1 = true, transpose_x2 = true} : tensor<?x3x3xf32>
  %51 = ascend.einsum %x, %w {equation = "...ij,jk->...ik"} : tensor<?x4x4xf32>
  // CHECK-NEXT: = ascend.einsum %x, %w {equation = "...ij,jk->...ik"} : tensor<?x4x4xf32>
  %52:3 = ascend.layer_normalization %x, %v {axis = 1} : tensor<?x4x3xf32>, tensor<?x1x1xf32>, tensor<?x1x1xf32>
  // CHECK-NEXT: = ascend.layer_normalization %x, %v {axis = 1} : tensor<?x4x3xf32>, tensor<?x1x1xf32>, tensor<?x1x1xf32>
  func.return
}
