// The overflow check becomes one op, in all four forms.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=FloatStatusFusion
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

// CHECK-LABEL: @plain(
// CHECK-NEXT: %0 = ascend.float_status %x : tensor<f32>
// CHECK-NEXT: func.return %0 : tensor<f32>
func.func @plain(%x: tensor<2x3xf32>) -> tensor<f32> {
  %0 = ascend.const dense<1.000000e+00> : tensor<f32>
  %1 = ascend.is_finite %x : tensor<2x3xi1>
  %2 = ascend.const dense<[0, 1]> : tensor<2xi64>
  %3 = ascend.reduce_all %1, %2 : tensor<i1>
  %4 = ascend.cast %3 : tensor<f32>
  %5 = ascend.sub %0, %4 : tensor<f32>
  func.return %5 : tensor<f32>
}

// -----

// CHECK-LABEL: @leading_cast(
// CHECK-NEXT: %0 = ascend.float_status %x : tensor<f32>
// CHECK-NEXT: func.return %0 : tensor<f32>
func.func @leading_cast(%x: tensor<2x3xf16>) -> tensor<f32> {
  %0 = ascend.cast %x : tensor<2x3xf32>
  %1 = ascend.const dense<1.000000e+00> : tensor<f32>
  %2 = ascend.is_finite %0 : tensor<2x3xi1>
  %3 = ascend.const dense<> : tensor<0xi64>
  %4 = ascend.reduce_all %2, %3 : tensor<i1>
  %5 = ascend.cast %4 : tensor<f32>
  %6 = ascend.sub %1, %5 : tensor<f32>
  func.return %6 : tensor<f32>
}

// -----

// CHECK-LABEL: @trailing_reshape(
// CHECK-NEXT: %0 = ascend.float_status %x : tensor<1xf32>
// CHECK-NEXT: func.return %0 : tensor<1xf32>
func.func @trailing_reshape(%x: tensor<2x3xbf16>) -> tensor<1xf32> {
  %0 = ascend.const dense<1.000000e+00> : tensor<f32>
  %1 = ascend.is_finite %x : tensor<2x3xi1>
  %2 = ascend.const dense<[-1, 0]> : tensor<2xi64>
  %3 = ascend.reduce_all %1, %2 : tensor<i1>
  %4 = ascend.cast %3 : tensor<f32>
  %5 = ascend.sub %0, %4 : tensor<f32>
  %6 = ascend.const dense<1> : tensor<1xi64>
  %7 = ascend.reshape %5, %6 : tensor<1xf32>
  func.return %7 : tensor<1xf32>
}

// -----

// CHECK-LABEL: @cast_and_reshape(
// CHECK-NEXT: %0 = ascend.float_status %x : tensor<1xf32>
// CHECK-NEXT: func.return %0 : tensor<1xf32>
func.func @cast_and_reshape(%x: tensor<?x3xf16>) -> tensor<1xf32> {
  %0 = ascend.cast %x : tensor<?x3xf32>
  %1 = ascend.const dense<1.000000e+00> : tensor<f32>
  %2 = ascend.is_finite %0 : tensor<?x3xi1>
  %3 = ascend.const dense<[0, 1]> : tensor<2xi64>
  %4 = ascend.reduce_all %2, %3 {keep_dims = true} : tensor<1x1xi1>
  %5 = ascend.cast %4 : tensor<1x1xf32>
  %6 = ascend.sub %1, %5 : tensor<1x1xf32>
  %7 = ascend.const dense<1> : tensor<1xi64>
  %8 = ascend.reshape %6, %7 : tensor<1xf32>
  func.return %8 : tensor<1xf32>
}

// -----

// CHECK-LABEL: @narrowing_cast_stays(
// CHECK-NEXT: %0 = ascend.cast %x : tensor<2x3xf16>
// CHECK-NEXT: %1 = ascend.float_status %0 : tensor<f32>
// CHECK-NEXT: func.return %1 : tensor<f32>
func.func @narrowing_cast_stays(%x: tensor<2x3xf32>) -> tensor<f32> {
  %0 = ascend.cast %x : tensor<2x3xf16>
  %1 = ascend.const dense<1.000000e+00> : tensor<f32>
  %2 = ascend.is_finite %0 : tensor<2x3xi1>
  %3 = ascend.const dense<> : tensor<0xi64>
  %4 = ascend.reduce_all %2, %3 : tensor<i1>
  %5 = ascend.cast %4 : tensor<f32>
  %6 = ascend.sub %1, %5 : tensor<f32>
  func.return %6 : tensor<f32>
}

// -----

// CHECK-LABEL: @unknown_rank_all_axes(
// CHECK-NEXT: %0 = ascend.float_status %x : tensor<f32>
// CHECK-NEXT: func.return %0 : tensor<f32>
func.func @unknown_rank_all_axes(%x: tensor<*xf32>) -> tensor<f32> {
  %0 = ascend.const dense<1.000000e+00> : tensor<f32>
  %1 = ascend.is_finite %x : tensor<*xi1>
  %2 = ascend.const dense<> : tensor<0xi64>
  %3 = ascend.reduce_all %1, %2 : tensor<i1>
  %4 = ascend.cast %3 : tensor<f32>
  %5 = ascend.sub %0, %4 : tensor<f32>
  func.return %5 : tensor<f32>
}

// -----

// CHECK-LABEL: @some_axes(
// CHECK-NEXT: %0 = ascend.const dense<1.000000e+00> : tensor<f32>
// CHECK-NEXT: %1 = ascend.is_finite %x : tensor<2x3xi1>
// CHECK-NEXT: %2 = ascend.const dense<1> : tensor<1xi64>
// CHECK-NEXT: %3 = ascend.reduce_all %1, %2 : tensor<2xi1>
// CHECK-NEXT: %4 = ascend.cast %3 : tensor<2xf32>
// CHECK-NEXT: %5 = ascend.sub %0, %4 : tensor<2xf32>
// CHECK-NEXT: func.return %5 : tensor<2xf32>
// WHY: FloatStatusFusion declined: the reduction does not cover every axis
func.func @some_axes(%x: tensor<2x3xf32>) -> tensor<2xf32> {
  %0 = ascend.const dense<1.000000e+00> : tensor<f32>
  %1 = ascend.is_finite %x : tensor<2x3xi1>
  %2 = ascend.const dense<1> : tensor<1xi64>
  %3 = ascend.reduce_all %1, %2 : tensor<2xi1>
  %4 = ascend.cast %3 : tensor<2xf32>
  %5 = ascend.sub %0, %4 : tensor<2xf32>
  func.return %5 : tensor<2xf32>
}

// -----

// CHECK-LABEL: @computed_axes(
// CHECK-NEXT: %0 = ascend.const dense<1.000000e+00> : tensor<f32>
// CHECK-NEXT: %1 = ascend.is_finite %x : tensor<2x3xi1>
// CHECK-NEXT: %2 = ascend.reduce_all %1, %z : tensor<i1>
// CHECK-NEXT: %3 = ascend.cast %2 : tensor<f32>
// CHECK-NEXT: %4 = ascend.sub %0, %3 : tensor<f32>
// CHECK-NEXT: func.return %4 : tensor<f32>
// WHY: FloatStatusFusion declined: the axes are not constant
func.func @computed_axes(%x: tensor<2x3xf32>, %z: tensor<2xi64>) -> tensor<f32> {
  %0 = ascend.const dense<1.000000e+00> : tensor<f32>
  %1 = ascend.is_finite %x : tensor<2x3xi1>
  %2 = ascend.reduce_all %1, %z : tensor<i1>
  %3 = ascend.cast %2 : tensor<f32>
  %4 = ascend.sub %0, %3 : tensor<f32>
  func.return %4 : tensor<f32>
}

// -----

// CHECK-LABEL: @minuend_two(
// CHECK-NEXT: %0 = ascend.const dense<2.000000e+00> : tensor<f32>
// CHECK-NEXT: %1 = ascend.is_finite %x : tensor<2x3xi1>
// CHECK-NEXT: %2 = ascend.const dense<> : tensor<0xi64>
// CHECK-NEXT: %3 = ascend.reduce_all %1, %2 : tensor<i1>
// CHECK-NEXT: %4 = ascend.cast %3 : tensor<f32>
// CHECK-NEXT: %5 = ascend.sub %0, %4 : tensor<f32>
// CHECK-NEXT: func.return %5 : tensor<f32>
// WHY: FloatStatusFusion declined: the minuend is not a constant with one element equal to 1
func.func @minuend_two(%x: tensor<2x3xf32>) -> tensor<f32> {
  %0 = ascend.const dense<2.000000e+00> : tensor<f32>
  %1 = ascend.is_finite %x : tensor<2x3xi1>
  %2 = ascend.const dense<> : tensor<0xi64>
  %3 = ascend.reduce_all %1, %2 : tensor<i1>
  %4 = ascend.cast %3 : tensor<f32>
  %5 = ascend.sub %0, %4 : tensor<f32>
  func.return %5 : tensor<f32>
}

// -----

// CHECK-LABEL: @minuend_of_two_elements(
// CHECK-NEXT: %0 = ascend.const dense<1.000000e+00> : tensor<2xf32>
// CHECK-NEXT: %1 = ascend.is_finite %x : tensor<2x3xi1>
// CHECK-NEXT: %2 = ascend.const dense<> : tensor<0xi64>
// CHECK-NEXT: %3 = ascend.reduce_all %1, %2 : tensor<i1>
// CHECK-NEXT: %4 = ascend.cast %3 : tensor<f32>
// CHECK-NEXT: %5 = ascend.sub %0, %4 : tensor<2xf32>
// CHECK-NEXT: func.return %5 : tensor<2xf32>
// WHY: FloatStatusFusion declined: the minuend is not a constant with one element equal to 1
func.func @minuend_of_two_elements(%x: tensor<2x3xf32>) -> tensor<2xf32> {
  %0 = ascend.const dense<1.000000e+00> : tensor<2xf32>
  %1 = ascend.is_finite %x : tensor<2x3xi1>
  %2 = ascend.const dense<> : tensor<0xi64>
  %3 = ascend.reduce_all %1, %2 : tensor<i1>
  %4 = ascend.cast %3 : tensor<f32>
  %5 = ascend.sub %0, %4 : tensor<2xf32>
  func.return %5 : tensor<2xf32>
}

// -----

// CHECK-LABEL: @flag_in_f16(
// CHECK-NEXT: %0 = ascend.const dense<1.000000e+00> : tensor<f16>
// CHECK-NEXT: %1 = ascend.is_finite %x : tensor<2x3xi1>
// CHECK-NEXT: %2 = ascend.const dense<> : tensor<0xi64>
// CHECK-NEXT: %3 = ascend.reduce_all %1, %2 : tensor<i1>
// CHECK-NEXT: %4 = ascend.cast %3 : tensor<f16>
// CHECK-NEXT: %5 = ascend.sub %0, %4 : tensor<f16>
// CHECK-NEXT: func.return %5 : tensor<f16>
// WHY: FloatStatusFusion declined: the flag is not cast to f32
func.func @flag_in_f16(%x: tensor<2x3xf32>) -> tensor<f16> {
  %0 = ascend.const dense<1.000000e+00> : tensor<f16>
  %1 = ascend.is_finite %x : tensor<2x3xi1>
  %2 = ascend.const dense<> : tensor<0xi64>
  %3 = ascend.reduce_all %1, %2 : tensor<i1>
  %4 = ascend.cast %3 : tensor<f16>
  %5 = ascend.sub %0, %4 : tensor<f16>
  func.return %5 : tensor<f16>
}

// -----

// CHECK-LABEL: @f64_input(
// CHECK-NEXT: %0 = ascend.const dense<1.000000e+00> : tensor<f32>
// CHECK-NEXT: %1 = ascend.is_finite %x : tensor<2x3xi1>
// CHECK-NEXT: %2 = ascend.const dense<> : tensor<0xi64>
// CHECK-NEXT: %3 = ascend.reduce_all %1, %2 : tensor<i1>
// CHECK-NEXT: %4 = ascend.cast %3 : tensor<f32>
// CHECK-NEXT: %5 = ascend.sub %0, %4 : tensor<f32>
// CHECK-NEXT: func.return %5 : tensor<f32>
// WHY: FloatStatusFusion declined: the input is not f16, bf16 or f32
func.func @f64_input(%x: tensor<2x3xf64>) -> tensor<f32> {
  %0 = ascend.const dense<1.000000e+00> : tensor<f32>
  %1 = ascend.is_finite %x : tensor<2x3xi1>
  %2 = ascend.const dense<> : tensor<0xi64>
  %3 = ascend.reduce_all %1, %2 : tensor<i1>
  %4 = ascend.cast %3 : tensor<f32>
  %5 = ascend.sub %0, %4 : tensor<f32>
  func.return %5 : tensor<f32>
}

// -----

// CHECK-LABEL: @integer_input(
// CHECK-NEXT: %0 = ascend.const dense<1.000000e+00> : tensor<f32>
// CHECK-NEXT: %1 = ascend.is_finite %x : tensor<2x3xi1>
// CHECK-NEXT: %2 = ascend.const dense<> : tensor<0xi64>
// CHECK-NEXT: %3 = ascend.reduce_all %1, %2 : tensor<i1>
// CHECK-NEXT: %4 = ascend.cast %3 : tensor<f32>
// CHECK-NEXT: %5 = ascend.sub %0, %4 : tensor<f32>
// CHECK-NEXT: func.return %5 : tensor<f32>
// WHY: FloatStatusFusion declined: the input is not f16, bf16 or f32
func.func @integer_input(%x: tensor<2x3xi32>) -> tensor<f32> {
  %0 = ascend.const dense<1.000000e+00> : tensor<f32>
  %1 = ascend.is_finite %x : tensor<2x3xi1>
  %2 = ascend.const dense<> : tensor<0xi64>
  %3 = ascend.reduce_all %1, %2 : tensor<i1>
  %4 = ascend.cast %3 : tensor<f32>
  %5 = ascend.sub %0, %4 : tensor<f32>
  func.return %5 : tensor<f32>
}

// -----

// CHECK-LABEL: @blocked(
// CHECK-NEXT: %0 = ascend.const dense<1.000000e+00> : tensor<f32>
// CHECK-NEXT: %1 = ascend.is_finite %x : tensor<1x1x2x2x16xi1, #ascend.format<NC1HWC0, NCHW, [1, 3, 2, 2]>>
// CHECK-NEXT: %2 = ascend.const dense<> : tensor<0xi64>
// CHECK-NEXT: %3 = ascend.reduce_all %1, %2 : tensor<i1>
// CHECK-NEXT: %4 = ascend.cast %3 : tensor<f32>
// CHECK-NEXT: %5 = ascend.sub %0, %4 : tensor<f32>
// CHECK-NEXT: func.return %5 : tensor<f32>
// WHY: FloatStatusFusion declined: an operand is in a blocked format
func.func @blocked(%x: tensor<1x1x2x2x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 2, 2]>>) -> tensor<f32> {
  %0 = ascend.const dense<1.000000e+00> : tensor<f32>
  %1 = ascend.is_finite %x : tensor<1x1x2x2x16xi1, #ascend.format<NC1HWC0, NCHW, [1, 3, 2, 2]>>
  %2 = ascend.const dense<> : tensor<0xi64>
  %3 = ascend.reduce_all %1, %2 : tensor<i1>
  %4 = ascend.cast %3 : tensor<f32>
  %5 = ascend.sub %0, %4 : tensor<f32>
  func.return %5 : tensor<f32>
}

// -----

// CHECK-LABEL: @control_edges(
// CHECK-NEXT: %waiter = ascend.depend %c, %x, %a : tensor<f32>
// CHECK-NEXT: %0 = ascend.depend %x, %a, %waiter : tensor<4xf16>
// CHECK-NEXT: %1 = ascend.depend %0, %b : tensor<4xf16>
// CHECK-NEXT: %y = ascend.float_status %1 : tensor<1xf32>
// CHECK-NEXT: func.return %y, %waiter : tensor<1xf32>, tensor<f32>
func.func @control_edges(%x: tensor<4xf16>, %a: tensor<f32>, %b: tensor<f32>, %c: tensor<f32>) -> (tensor<1xf32>, tensor<f32>) {
  %wide = ascend.cast %x : tensor<4xf32>
  %late = ascend.depend %wide, %a : tensor<4xf32>
  %finite = ascend.is_finite %late : tensor<4xi1>
  %waiter = ascend.depend %c, %finite : tensor<f32>
  %axes = ascend.const dense<[0]> : tensor<1xi64>
  %every = ascend.reduce_all %finite, %axes : tensor<i1>
  %flag = ascend.cast %every : tensor<f32>
  %one = ascend.const dense<1.0> : tensor<f32>
  %late_one = ascend.depend %one, %waiter : tensor<f32>
  %status = ascend.sub %late_one, %flag : tensor<f32>
  %late_status = ascend.depend %status, %b : tensor<f32>
  %shape = ascend.const dense<[1]> : tensor<1xi64>
  %y = ascend.reshape %late_status, %shape : tensor<1xf32>
  func.return %y, %waiter : tensor<1xf32>, tensor<f32>
}

// -----

// CHECK-LABEL: @result_of_unknown_rank(
// CHECK-NEXT: %finite = ascend.is_finite %x : tensor<2x3xi1>
// CHECK-NEXT: %axes = ascend.const dense<[0, 1]> : tensor<2xi64>
// CHECK-NEXT: %every = ascend.reduce_all %finite, %axes {keep_dims = true} : tensor<1x1xi1>
// CHECK-NEXT: %flag = ascend.cast %every : tensor<1x1xf32>
// CHECK-NEXT: %one = ascend.const dense<1.000000e+00> : tensor<f32>
// CHECK-NEXT: %y = ascend.sub %one, %flag : tensor<*xf32>
// CHECK-NEXT: func.return %y : tensor<*xf32>
// WHY: FloatStatusFusion declined: the result's rank is unknown
func.func @result_of_unknown_rank(%x: tensor<2x3xf32>) -> tensor<*xf32> {
  %finite = ascend.is_finite %x : tensor<2x3xi1>
  %axes = ascend.const dense<[0, 1]> : tensor<2xi64>
  %every = ascend.reduce_all %finite, %axes {keep_dims = true} : tensor<1x1xi1>
  %flag = ascend.cast %every : tensor<1x1xf32>
  %one = ascend.const dense<1.0> : tensor<f32>
  %y = ascend.sub %one, %flag : tensor<*xf32>
  func.return %y : tensor<*xf32>
}
