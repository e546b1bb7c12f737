// GELU in both forms, FastGelu, Swish and HardSigmoid.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=GeluErfFusionPass,GeluFusionPass,FastGeluFusionPass,SwishFusionPass,HardSigmoidFusionPass
// RUN: %{fuse} --fusion-pipeline=310b 2> %t | filecheck %s
// RUN: filecheck %s --check-prefixes=WHY < %t
// RUN: %{fuse} --fusion-pipeline=310p 2> %t | filecheck %s
// RUN: filecheck %s --check-prefixes=WHY < %t
// RUN: %{fuse} --fusion-pipeline=910 2> %t | filecheck %s
// RUN: filecheck %s --check-prefixes=WHY < %t
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s
// RUN: filecheck %s --check-prefixes=WHY < %t
// RUN: %{fuse} --fusion-pipeline=A3 2> %t | filecheck %s
// RUN: filecheck %s --check-prefixes=WHY < %t
// RUN: %{fuse} --fusion-pipeline=950 2> %t | filecheck %s
// RUN: filecheck %s --check-prefixes=WHY < %t

// CHECK-LABEL: @erf(
// CHECK-NEXT: %0 = ascend.gelu_v2 %x : tensor<?x4xf32>
// CHECK-NEXT: func.return %0 : tensor<?x4xf32>
func.func @erf(%x: tensor<?x4xf32> {ascend.dims = ["b", ""]}) -> tensor<?x4xf32> {
  %0 = ascend.const dense<1.41421354> : tensor<f32>
  %1 = ascend.real_div %x, %0 : tensor<?x4xf32>
  %2 = ascend.erf %1 : tensor<?x4xf32>
  %3 = ascend.const dense<1.000000e+00> : tensor<f32>
  %4 = ascend.add %2, %3 : tensor<?x4xf32>
  %5 = ascend.mul %x, %4 : tensor<?x4xf32>
  %6 = ascend.const dense<5.000000e-01> : tensor<f32>
  %7 = ascend.mul %5, %6 : tensor<?x4xf32>
  func.return %7 : tensor<?x4xf32>
}

// -----

// CHECK-LABEL: @erf_in_f16_regrouped(
// CHECK-NEXT: %0 = ascend.gelu_v2 %x : tensor<?x4xf16>
// CHECK-NEXT: func.return %0 : tensor<?x4xf16>
func.func @erf_in_f16_regrouped(%x: tensor<?x4xf16> {ascend.dims = ["b", ""]}) -> tensor<?x4xf16> {
  %0 = ascend.const dense<7.070310e-01> : tensor<f16>
  %1 = ascend.mul %0, %x : tensor<?x4xf16>
  %2 = ascend.erf %1 : tensor<?x4xf16>
  %3 = ascend.const dense<1.000000e+00> : tensor<f16>
  %4 = ascend.add %3, %2 : tensor<?x4xf16>
  %5 = ascend.const dense<5.000000e-01> : tensor<f16>
  %6 = ascend.mul %5, %x : tensor<?x4xf16>
  %7 = ascend.mul %4, %6 : tensor<?x4xf16>
  func.return %7 : tensor<?x4xf16>
}

// -----

// CHECK-LABEL: @erf_of_a_product(
// CHECK-NEXT: %0 = ascend.const dense<3.000000e+00> : tensor<f32>
// CHECK-NEXT: %1 = ascend.mul %x, %0 : tensor<?x4xf32>
// CHECK-NEXT: %2 = ascend.gelu_v2 %1 : tensor<?x4xf32>
// CHECK-NEXT: func.return %2 : tensor<?x4xf32>
func.func @erf_of_a_product(%x: tensor<?x4xf32> {ascend.dims = ["b", ""]}) -> tensor<?x4xf32> {
  %0 = ascend.const dense<3.000000e+00> : tensor<f32>
  %1 = ascend.mul %x, %0 : tensor<?x4xf32>
  %2 = ascend.const dense<1.41421354> : tensor<f32>
  %3 = ascend.real_div %1, %2 : tensor<?x4xf32>
  %4 = ascend.erf %3 : tensor<?x4xf32>
  %5 = ascend.const dense<1.000000e+00> : tensor<f32>
  %6 = ascend.add %4, %5 : tensor<?x4xf32>
  %7 = ascend.const dense<5.000000e-01> : tensor<f32>
  %8 = ascend.mul %6, %7 : tensor<?x4xf32>
  %9 = ascend.mul %1, %8 : tensor<?x4xf32>
  func.return %9 : tensor<?x4xf32>
}

// -----

// CHECK-LABEL: @erf_with_another_divisor(
// CHECK-NEXT: %0 = ascend.const dense<1.410000e+00> : tensor<f32>
// CHECK-NEXT: %1 = ascend.real_div %x, %0 : tensor<?x4xf32>
// CHECK-NEXT: %2 = ascend.erf %1 : tensor<?x4xf32>
// CHECK-NEXT: %3 = ascend.const dense<1.000000e+00> : tensor<f32>
// CHECK-NEXT: %4 = ascend.add %2, %3 : tensor<?x4xf32>
// CHECK-NEXT: %5 = ascend.mul %x, %4 : tensor<?x4xf32>
// CHECK-NEXT: %6 = ascend.const dense<5.000000e-01> : tensor<f32>
// CHECK-NEXT: %7 = ascend.mul %5, %6 : tensor<?x4xf32>
// CHECK-NEXT: func.return %7 : tensor<?x4xf32>
// WHY: GeluErfFusionPass declined: a factor is 0.70922, not 0.707107
func.func @erf_with_another_divisor(%x: tensor<?x4xf32> {ascend.dims = ["b", ""]}) -> tensor<?x4xf32> {
  %0 = ascend.const dense<1.410000e+00> : tensor<f32>
  %1 = ascend.real_div %x, %0 : tensor<?x4xf32>
  %2 = ascend.erf %1 : tensor<?x4xf32>
  %3 = ascend.const dense<1.000000e+00> : tensor<f32>
  %4 = ascend.add %2, %3 : tensor<?x4xf32>
  %5 = ascend.mul %x, %4 : tensor<?x4xf32>
  %6 = ascend.const dense<5.000000e-01> : tensor<f32>
  %7 = ascend.mul %5, %6 : tensor<?x4xf32>
  func.return %7 : tensor<?x4xf32>
}

// -----

// CHECK-LABEL: @erf_with_a_list_of_divisors(
// CHECK-NEXT: %0 = ascend.const dense<[1.41421354, 4.000000e+00, 2.500000e-01, 1.000000e+00]> : tensor<4xf32>
// CHECK-NEXT: %1 = ascend.real_div %x, %0 : tensor<?x4xf32>
// CHECK-NEXT: %2 = ascend.erf %1 : tensor<?x4xf32>
// CHECK-NEXT: %3 = ascend.const dense<1.000000e+00> : tensor<f32>
// CHECK-NEXT: %4 = ascend.add %2, %3 : tensor<?x4xf32>
// CHECK-NEXT: %5 = ascend.mul %x, %4 : tensor<?x4xf32>
// CHECK-NEXT: %6 = ascend.const dense<5.000000e-01> : tensor<f32>
// CHECK-NEXT: %7 = ascend.mul %5, %6 : tensor<?x4xf32>
// CHECK-NEXT: func.return %7 : tensor<?x4xf32>
func.func @erf_with_a_list_of_divisors(%x: tensor<?x4xf32> {ascend.dims = ["b", ""]}) -> tensor<?x4xf32> {
  %0 = ascend.const dense<[1.41421354, 4.000000e+00, 2.500000e-01, 1.000000e+00]> : tensor<4xf32>
  %1 = ascend.real_div %x, %0 : tensor<?x4xf32>
  %2 = ascend.erf %1 : tensor<?x4xf32>
  %3 = ascend.const dense<1.000000e+00> : tensor<f32>
  %4 = ascend.add %2, %3 : tensor<?x4xf32>
  %5 = ascend.mul %x, %4 : tensor<?x4xf32>
  %6 = ascend.const dense<5.000000e-01> : tensor<f32>
  %7 = ascend.mul %5, %6 : tensor<?x4xf32>
  func.return %7 : tensor<?x4xf32>
}

// -----

// CHECK-LABEL: @erf_widens(
// CHECK-NEXT: %0 = ascend.const dense<1.41421354> : tensor<f32>
// CHECK-NEXT: %1 = ascend.real_div %x, %0 : tensor<?x4xf32>
// CHECK-NEXT: %2 = ascend.erf %1 : tensor<?x4xf32>
// CHECK-NEXT: %3 = ascend.const dense<1.000000e+00> : tensor<f32>
// CHECK-NEXT: %4 = ascend.add %2, %3 : tensor<?x4xf32>
// CHECK-NEXT: %5 = ascend.mul %x, %4 : tensor<?x4xf32>
// CHECK-NEXT: %6 = ascend.const dense<5.000000e-01> : tensor<1x1x1xf32>
// CHECK-NEXT: %7 = ascend.mul %5, %6 : tensor<1x?x4xf32>
// CHECK-NEXT: func.return %7 : tensor<1x?x4xf32>
// WHY: GeluErfFusionPass declined: a broadcast may widen the result
func.func @erf_widens(%x: tensor<?x4xf32> {ascend.dims = ["b", ""]}) -> tensor<1x?x4xf32> {
  %0 = ascend.const dense<1.41421354> : tensor<f32>
  %1 = ascend.real_div %x, %0 : tensor<?x4xf32>
  %2 = ascend.erf %1 : tensor<?x4xf32>
  %3 = ascend.const dense<1.000000e+00> : tensor<f32>
  %4 = ascend.add %2, %3 : tensor<?x4xf32>
  %5 = ascend.mul %x, %4 : tensor<?x4xf32>
  %6 = ascend.const dense<5.000000e-01> : tensor<1x1x1xf32>
  %7 = ascend.mul %5, %6 : tensor<1x?x4xf32>
  func.return %7 : tensor<1x?x4xf32>
}

// -----

// CHECK-LABEL: @erf_of_another_value(
// CHECK-NEXT: %0 = ascend.const dense<1.41421354> : tensor<f32>
// CHECK-NEXT: %1 = ascend.real_div %z, %0 : tensor<?x4xf32>
// CHECK-NEXT: %2 = ascend.erf %1 : tensor<?x4xf32>
// CHECK-NEXT: %3 = ascend.const dense<1.000000e+00> : tensor<f32>
// CHECK-NEXT: %4 = ascend.add %2, %3 : tensor<?x4xf32>
// CHECK-NEXT: %5 = ascend.mul %x, %4 : tensor<?x4xf32>
// CHECK-NEXT: %6 = ascend.const dense<5.000000e-01> : tensor<f32>
// CHECK-NEXT: %7 = ascend.mul %5, %6 : tensor<?x4xf32>
// CHECK-NEXT: func.return %7 : tensor<?x4xf32>
func.func @erf_of_another_value(%x: tensor<?x4xf32> {ascend.dims = ["b", ""]}, %z: tensor<?x4xf32> {ascend.dims = ["b", ""]}) -> tensor<?x4xf32> {
  %0 = ascend.const dense<1.41421354> : tensor<f32>
  %1 = ascend.real_div %z, %0 : tensor<?x4xf32>
  %2 = ascend.erf %1 : tensor<?x4xf32>
  %3 = ascend.const dense<1.000000e+00> : tensor<f32>
  %4 = ascend.add %2, %3 : tensor<?x4xf32>
  %5 = ascend.mul %x, %4 : tensor<?x4xf32>
  %6 = ascend.const dense<5.000000e-01> : tensor<f32>
  %7 = ascend.mul %5, %6 : tensor<?x4xf32>
  func.return %7 : tensor<?x4xf32>
}

// -----

// CHECK-LABEL: @tanh(
// CHECK-NEXT: %0 = ascend.gelu %x : tensor<?x4xf32>
// CHECK-NEXT: func.return %0 : tensor<?x4xf32>
func.func @tanh(%x: tensor<?x4xf32> {ascend.dims = ["b", ""]}) -> tensor<?x4xf32> {
  %0 = ascend.const dense<5.000000e-01> : tensor<f32>
  %1 = ascend.mul %x, %0 : tensor<?x4xf32>
  %2 = ascend.const dense<3.000000e+00> : tensor<f32>
  %3 = ascend.pow %x, %2 : tensor<?x4xf32>
  %4 = ascend.const dense<4.471500e-02> : tensor<f32>
  %5 = ascend.mul %3, %4 : tensor<?x4xf32>
  %6 = ascend.add %x, %5 : tensor<?x4xf32>
  %7 = ascend.const dense<0.797884583> : tensor<f32>
  %8 = ascend.mul %6, %7 : tensor<?x4xf32>
  %9 = ascend.tanh %8 : tensor<?x4xf32>
  %10 = ascend.const dense<1.000000e+00> : tensor<f32>
  %11 = ascend.add %9, %10 : tensor<?x4xf32>
  %12 = ascend.mul %1, %11 : tensor<?x4xf32>
  func.return %12 : tensor<?x4xf32>
}

// -----

// CHECK-LABEL: @tanh_factored(
// CHECK-NEXT: %0 = ascend.gelu %x : tensor<?x4xf32>
// CHECK-NEXT: func.return %0 : tensor<?x4xf32>
func.func @tanh_factored(%x: tensor<?x4xf32> {ascend.dims = ["b", ""]}) -> tensor<?x4xf32> {
  %0 = ascend.const dense<5.000000e-01> : tensor<f32>
  %1 = ascend.mul %0, %x : tensor<?x4xf32>
  %2 = ascend.const dense<0.797884583> : tensor<f32>
  %3 = ascend.mul %x, %2 : tensor<?x4xf32>
  %4 = ascend.const dense<4.471500e-02> : tensor<f32>
  %5 = ascend.mul %4, %x : tensor<?x4xf32>
  %6 = ascend.mul %5, %x : tensor<?x4xf32>
  %7 = ascend.const dense<1.000000e+00> : tensor<f32>
  %8 = ascend.add %7, %6 : tensor<?x4xf32>
  %9 = ascend.mul %3, %8 : tensor<?x4xf32>
  %10 = ascend.tanh %9 : tensor<?x4xf32>
  %11 = ascend.const dense<1.000000e+00> : tensor<f32>
  %12 = ascend.add %11, %10 : tensor<?x4xf32>
  %13 = ascend.mul %1, %12 : tensor<?x4xf32>
  func.return %13 : tensor<?x4xf32>
}

// -----

// CHECK-LABEL: @tanh_with_another_constant(
// CHECK-NEXT: %0 = ascend.const dense<5.000000e-01> : tensor<f32>
// CHECK-NEXT: %1 = ascend.mul %x, %0 : tensor<?x4xf32>
// CHECK-NEXT: %2 = ascend.const dense<3.000000e+00> : tensor<f32>
// CHECK-NEXT: %3 = ascend.pow %x, %2 : tensor<?x4xf32>
// CHECK-NEXT: %4 = ascend.const dense<4.500000e-02> : tensor<f32>
// CHECK-NEXT: %5 = ascend.mul %3, %4 : tensor<?x4xf32>
// CHECK-NEXT: %6 = ascend.add %x, %5 : tensor<?x4xf32>
// CHECK-NEXT: %7 = ascend.const dense<0.797884583> : tensor<f32>
// CHECK-NEXT: %8 = ascend.mul %6, %7 : tensor<?x4xf32>
// CHECK-NEXT: %9 = ascend.tanh %8 : tensor<?x4xf32>
// CHECK-NEXT: %10 = ascend.const dense<1.000000e+00> : tensor<f32>
// CHECK-NEXT: %11 = ascend.add %9, %10 : tensor<?x4xf32>
// CHECK-NEXT: %12 = ascend.mul %1, %11 : tensor<?x4xf32>
// CHECK-NEXT: func.return %12 : tensor<?x4xf32>
// WHY: GeluFusionPass declined: a factor is 0.045, not 0.044715
func.func @tanh_with_another_constant(%x: tensor<?x4xf32> {ascend.dims = ["b", ""]}) -> tensor<?x4xf32> {
  %0 = ascend.const dense<5.000000e-01> : tensor<f32>
  %1 = ascend.mul %x, %0 : tensor<?x4xf32>
  %2 = ascend.const dense<3.000000e+00> : tensor<f32>
  %3 = ascend.pow %x, %2 : tensor<?x4xf32>
  %4 = ascend.const dense<4.500000e-02> : tensor<f32>
  %5 = ascend.mul %3, %4 : tensor<?x4xf32>
  %6 = ascend.add %x, %5 : tensor<?x4xf32>
  %7 = ascend.const dense<0.797884583> : tensor<f32>
  %8 = ascend.mul %6, %7 : tensor<?x4xf32>
  %9 = ascend.tanh %8 : tensor<?x4xf32>
  %10 = ascend.const dense<1.000000e+00> : tensor<f32>
  %11 = ascend.add %9, %10 : tensor<?x4xf32>
  %12 = ascend.mul %1, %11 : tensor<?x4xf32>
  func.return %12 : tensor<?x4xf32>
}

// -----

// CHECK-LABEL: @tanh_with_a_square(
// CHECK-NEXT: %0 = ascend.const dense<5.000000e-01> : tensor<f32>
// CHECK-NEXT: %1 = ascend.mul %x, %0 : tensor<?x4xf32>
// CHECK-NEXT: %2 = ascend.const dense<2.000000e+00> : tensor<f32>
// CHECK-NEXT: %3 = ascend.pow %x, %2 : tensor<?x4xf32>
// CHECK-NEXT: %4 = ascend.const dense<4.471500e-02> : tensor<f32>
// CHECK-NEXT: %5 = ascend.mul %3, %4 : tensor<?x4xf32>
// CHECK-NEXT: %6 = ascend.add %x, %5 : tensor<?x4xf32>
// CHECK-NEXT: %7 = ascend.const dense<0.797884583> : tensor<f32>
// CHECK-NEXT: %8 = ascend.mul %6, %7 : tensor<?x4xf32>
// CHECK-NEXT: %9 = ascend.tanh %8 : tensor<?x4xf32>
// CHECK-NEXT: %10 = ascend.const dense<1.000000e+00> : tensor<f32>
// CHECK-NEXT: %11 = ascend.add %9, %10 : tensor<?x4xf32>
// CHECK-NEXT: %12 = ascend.mul %1, %11 : tensor<?x4xf32>
// CHECK-NEXT: func.return %12 : tensor<?x4xf32>
// WHY: GeluFusionPass declined: an exponent is 2, not 3
func.func @tanh_with_a_square(%x: tensor<?x4xf32> {ascend.dims = ["b", ""]}) -> tensor<?x4xf32> {
  %0 = ascend.const dense<5.000000e-01> : tensor<f32>
  %1 = ascend.mul %x, %0 : tensor<?x4xf32>
  %2 = ascend.const dense<2.000000e+00> : tensor<f32>
  %3 = ascend.pow %x, %2 : tensor<?x4xf32>
  %4 = ascend.const dense<4.471500e-02> : tensor<f32>
  %5 = ascend.mul %3, %4 : tensor<?x4xf32>
  %6 = ascend.add %x, %5 : tensor<?x4xf32>
  %7 = ascend.const dense<0.797884583> : tensor<f32>
  %8 = ascend.mul %6, %7 : tensor<?x4xf32>
  %9 = ascend.tanh %8 : tensor<?x4xf32>
  %10 = ascend.const dense<1.000000e+00> : tensor<f32>
  %11 = ascend.add %9, %10 : tensor<?x4xf32>
  %12 = ascend.mul %1, %11 : tensor<?x4xf32>
  func.return %12 : tensor<?x4xf32>
}

// -----

// CHECK-LABEL: @fast_gelu(
// CHECK-NEXT: %0 = ascend.fast_gelu %x : tensor<?x4xf32>
// CHECK-NEXT: func.return %0 : tensor<?x4xf32>
func.func @fast_gelu(%x: tensor<?x4xf32> {ascend.dims = ["b", ""]}) -> tensor<?x4xf32> {
  %0 = ascend.const dense<1.702000e+00> : tensor<f32>
  %1 = ascend.mul %x, %0 : tensor<?x4xf32>
  %2 = ascend.sigmoid %1 : tensor<?x4xf32>
  %3 = ascend.mul %x, %2 : tensor<?x4xf32>
  func.return %3 : tensor<?x4xf32>
}

// -----

// CHECK-LABEL: @swish(
// CHECK-NEXT: %0 = ascend.swish %x : tensor<?x4xf32>
// CHECK-NEXT: func.return %0 : tensor<?x4xf32>
func.func @swish(%x: tensor<?x4xf32> {ascend.dims = ["b", ""]}) -> tensor<?x4xf32> {
  %0 = ascend.sigmoid %x : tensor<?x4xf32>
  %1 = ascend.mul %0, %x : tensor<?x4xf32>
  func.return %1 : tensor<?x4xf32>
}

// -----

// CHECK-LABEL: @swish_is_not_fast_gelu(
// CHECK-NEXT: %0 = ascend.swish %x {scale = 1.700000e+00} : tensor<?x4xf32>
// CHECK-NEXT: func.return %0 : tensor<?x4xf32>
func.func @swish_is_not_fast_gelu(%x: tensor<?x4xf32> {ascend.dims = ["b", ""]}) -> tensor<?x4xf32> {
  %0 = ascend.const dense<1.700000e+00> : tensor<f32>
  %1 = ascend.mul %x, %0 : tensor<?x4xf32>
  %2 = ascend.sigmoid %1 : tensor<?x4xf32>
  %3 = ascend.mul %x, %2 : tensor<?x4xf32>
  func.return %3 : tensor<?x4xf32>
}

// -----

// CHECK-LABEL: @gate_is_a_result(
// CHECK-NEXT: %0 = ascend.const dense<1.702000e+00> : tensor<f32>
// CHECK-NEXT: %1 = ascend.mul %x, %0 : tensor<?x4xf32>
// CHECK-NEXT: %2 = ascend.sigmoid %1 : tensor<?x4xf32>
// CHECK-NEXT: %3 = ascend.mul %x, %2 : tensor<?x4xf32>
// CHECK-NEXT: func.return %2, %3 : tensor<?x4xf32>, tensor<?x4xf32>
// WHY: FastGeluFusionPass declined: the result of the inner ascend.sigmoid is also used elsewhere
func.func @gate_is_a_result(%x: tensor<?x4xf32> {ascend.dims = ["b", ""]}) -> (tensor<?x4xf32>, tensor<?x4xf32>) {
  %0 = ascend.const dense<1.702000e+00> : tensor<f32>
  %1 = ascend.mul %x, %0 : tensor<?x4xf32>
  %2 = ascend.sigmoid %1 : tensor<?x4xf32>
  %3 = ascend.mul %x, %2 : tensor<?x4xf32>
  func.return %2, %3 : tensor<?x4xf32>, tensor<?x4xf32>
}

// -----

// CHECK-LABEL: @gate_of_another_value(
// CHECK-NEXT: %0 = ascend.sigmoid %z : tensor<?x4xf32>
// CHECK-NEXT: %1 = ascend.mul %x, %0 : tensor<?x4xf32>
// CHECK-NEXT: func.return %1 : tensor<?x4xf32>
func.func @gate_of_another_value(%x: tensor<?x4xf32> {ascend.dims = ["b", ""]}, %z: tensor<?x4xf32> {ascend.dims = ["b", ""]}) -> tensor<?x4xf32> {
  %0 = ascend.sigmoid %z : tensor<?x4xf32>
  %1 = ascend.mul %x, %0 : tensor<?x4xf32>
  func.return %1 : tensor<?x4xf32>
}

// -----

// CHECK-LABEL: @hard_sigmoid(
// CHECK-NEXT: %0 = ascend.hard_sigmoid %x : tensor<?x4xf32>
// CHECK-NEXT: func.return %0 : tensor<?x4xf32>
func.func @hard_sigmoid(%x: tensor<?x4xf32> {ascend.dims = ["b", ""]}) -> tensor<?x4xf32> {
  %0 = ascend.const dense<3.000000e+00> : tensor<f32>
  %1 = ascend.add %x, %0 : tensor<?x4xf32>
  %2 = ascend.const dense<0.000000e+00> : tensor<f32>
  %3 = ascend.const dense<6.000000e+00> : tensor<f32>
  %4 = ascend.clip_by_value %1, %2, %3 : tensor<?x4xf32>
  %5 = ascend.const dense<6.000000e+00> : tensor<f32>
  %6 = ascend.real_div %4, %5 : tensor<?x4xf32>
  func.return %6 : tensor<?x4xf32>
}

// -----

// CHECK-LABEL: @hard_sigmoid_with_another_top(
// CHECK-NEXT: %0 = ascend.const dense<3.000000e+00> : tensor<f32>
// CHECK-NEXT: %1 = ascend.add %x, %0 : tensor<?x4xf32>
// CHECK-NEXT: %2 = ascend.const dense<0.000000e+00> : tensor<f32>
// CHECK-NEXT: %3 = ascend.const dense<6.000000e+00> : tensor<f32>
// CHECK-NEXT: %4 = ascend.clip_by_value %1, %2, %3 : tensor<?x4xf32>
// CHECK-NEXT: %5 = ascend.const dense<5.000000e+00> : tensor<f32>
// CHECK-NEXT: %6 = ascend.real_div %4, %5 : tensor<?x4xf32>
// CHECK-NEXT: func.return %6 : tensor<?x4xf32>
// WHY: HardSigmoidFusionPass declined: the top of the range is 1.2, not 1
func.func @hard_sigmoid_with_another_top(%x: tensor<?x4xf32> {ascend.dims = ["b", ""]}) -> tensor<?x4xf32> {
  %0 = ascend.const dense<3.000000e+00> : tensor<f32>
  %1 = ascend.add %x, %0 : tensor<?x4xf32>
  %2 = ascend.const dense<0.000000e+00> : tensor<f32>
  %3 = ascend.const dense<6.000000e+00> : tensor<f32>
  %4 = ascend.clip_by_value %1, %2, %3 : tensor<?x4xf32>
  %5 = ascend.const dense<5.000000e+00> : tensor<f32>
  %6 = ascend.real_div %4, %5 : tensor<?x4xf32>
  func.return %6 : tensor<?x4xf32>
}

// -----

// CHECK-LABEL: @hard_sigmoid_with_another_bottom(
// CHECK-NEXT: %0 = ascend.const dense<-1.000000e+00> : tensor<f32>
// CHECK-NEXT: %1 = ascend.const dense<6.000000e+00> : tensor<f32>
// CHECK-NEXT: %2 = ascend.clip_by_value %x, %0, %1 : tensor<?x4xf32>
// CHECK-NEXT: %3 = ascend.const dense<6.000000e+00> : tensor<f32>
// CHECK-NEXT: %4 = ascend.real_div %2, %3 : tensor<?x4xf32>
// CHECK-NEXT: func.return %4 : tensor<?x4xf32>
// WHY: HardSigmoidFusionPass declined: the range does not start at 0
func.func @hard_sigmoid_with_another_bottom(%x: tensor<?x4xf32> {ascend.dims = ["b", ""]}) -> tensor<?x4xf32> {
  %0 = ascend.const dense<-1.000000e+00> : tensor<f32>
  %1 = ascend.const dense<6.000000e+00> : tensor<f32>
  %2 = ascend.clip_by_value %x, %0, %1 : tensor<?x4xf32>
  %3 = ascend.const dense<6.000000e+00> : tensor<f32>
  %4 = ascend.real_div %2, %3 : tensor<?x4xf32>
  func.return %4 : tensor<?x4xf32>
}

// -----

// CHECK-LABEL: @gelu_from_erfc(
// CHECK-NEXT: %y = ascend.gelu_v2 %x : tensor<2x4xf32>
// CHECK-NEXT: func.return %y : tensor<2x4xf32>
func.func @gelu_from_erfc(%x: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %k = ascend.const dense<0.70710678> : tensor<f32>
  %one = ascend.const dense<1.0> : tensor<f32>
  %half = ascend.const dense<0.5> : tensor<f32>
  %minus = ascend.neg %x : tensor<2x4xf32>
  %scaled = ascend.mul %minus, %k : tensor<2x4xf32>
  %erf = ascend.erf %scaled : tensor<2x4xf32>
  %erfc = ascend.sub %one, %erf : tensor<2x4xf32>
  %halved = ascend.mul %x, %half : tensor<2x4xf32>
  %y = ascend.mul %halved, %erfc : tensor<2x4xf32>
  func.return %y : tensor<2x4xf32>
}

// -----

// CHECK-LABEL: @erfc_of_the_other_sign(
// CHECK-NEXT: %k = ascend.const dense<-0.707106769> : tensor<f32>
// CHECK-NEXT: %one = ascend.const dense<1.000000e+00> : tensor<f32>
// CHECK-NEXT: %half = ascend.const dense<5.000000e-01> : tensor<f32>
// CHECK-NEXT: %minus = ascend.neg %x : tensor<2x4xf32>
// CHECK-NEXT: %scaled = ascend.mul %minus, %k : tensor<2x4xf32>
// CHECK-NEXT: %erf = ascend.erf %scaled : tensor<2x4xf32>
// CHECK-NEXT: %erfc = ascend.sub %one, %erf : tensor<2x4xf32>
// CHECK-NEXT: %halved = ascend.mul %x, %half : tensor<2x4xf32>
// CHECK-NEXT: %y = ascend.mul %halved, %erfc : tensor<2x4xf32>
// CHECK-NEXT: func.return %y : tensor<2x4xf32>
// WHY: GeluErfFusionPass declined: a factor is 0.707107, not -0.707107
func.func @erfc_of_the_other_sign(%x: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %k = ascend.const dense<-0.70710678> : tensor<f32>
  %one = ascend.const dense<1.0> : tensor<f32>
  %half = ascend.const dense<0.5> : tensor<f32>
  %minus = ascend.neg %x : tensor<2x4xf32>
  %scaled = ascend.mul %minus, %k : tensor<2x4xf32>
  %erf = ascend.erf %scaled : tensor<2x4xf32>
  %erfc = ascend.sub %one, %erf : tensor<2x4xf32>
  %halved = ascend.mul %x, %half : tensor<2x4xf32>
  %y = ascend.mul %halved, %erfc : tensor<2x4xf32>
  func.return %y : tensor<2x4xf32>
}

// -----

// CHECK-LABEL: @hard_swish_divided_last(
// CHECK-NEXT: %0 = ascend.hard_sigmoid %x : tensor<2x4xf32>
// CHECK-NEXT: %y = ascend.mul %x, %0 : tensor<2x4xf32>
// CHECK-NEXT: func.return %y : tensor<2x4xf32>
func.func @hard_swish_divided_last(%x: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %zero = ascend.const dense<0.0> : tensor<f32>
  %three = ascend.const dense<3.0> : tensor<f32>
  %six = ascend.const dense<6.0> : tensor<f32>
  %shifted = ascend.add %x, %three : tensor<2x4xf32>
  %clipped = ascend.clip_by_value %shifted, %zero, %six : tensor<2x4xf32>
  %gated = ascend.mul %x, %clipped : tensor<2x4xf32>
  %y = ascend.real_div %gated, %six : tensor<2x4xf32>
  func.return %y : tensor<2x4xf32>
}
