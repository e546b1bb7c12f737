// A scatter that gives a copy becomes a copy, and a scatter that overwrites it.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=AInplaceAddFusionPass,AInplaceSubFusionPass,AInplaceUpdateFusionPass,TensorScatterAddFusionPass
// RUN: %{fuse} --fusion-pipeline=950 2> %t | filecheck %s --check-prefixes=CHECK,ON-950
// RUN: filecheck %s --check-prefixes=WHY-ON-950 < %t
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s --check-prefixes=CHECK,NOT-950
// RUN: filecheck %s --check-prefixes=WHY-NOT-950 < %t

// CHECK-LABEL: @add(
// CHECK-NEXT: %0 = ascend.tensor_move %x : tensor<4x3xf32>
// CHECK-NEXT: %y = ascend.scatter_add %0, %i, %v : tensor<4x3xf32>
// CHECK-NEXT: func.return %y : tensor<4x3xf32>
func.func @add(%x: tensor<4x3xf32>, %i: tensor<2xi32>, %v: tensor<2x3xf32>) -> tensor<4x3xf32> {
  %y = ascend.inplace_add %x, %i, %v : tensor<4x3xf32>
  func.return %y : tensor<4x3xf32>
}

// -----

// CHECK-LABEL: @add_high_rank(
// CHECK-NEXT: %0 = ascend.tensor_move %x : tensor<4x2x3x2xbf16>
// CHECK-NEXT: %y = ascend.scatter_add %0, %i, %v : tensor<4x2x3x2xbf16>
// CHECK-NEXT: func.return %y : tensor<4x2x3x2xbf16>
func.func @add_high_rank(%x: tensor<4x2x3x2xbf16>, %i: tensor<2xi64>, %v: tensor<2x2x3x2xbf16>) -> tensor<4x2x3x2xbf16> {
  %y = ascend.inplace_add %x, %i, %v : tensor<4x2x3x2xbf16>
  func.return %y : tensor<4x2x3x2xbf16>
}

// -----

// CHECK-LABEL: @sub(
// CHECK-NEXT: %0 = ascend.tensor_move %x : tensor<4x3xf16>
// CHECK-NEXT: %y = ascend.scatter_sub %0, %i, %v : tensor<4x3xf16>
// CHECK-NEXT: func.return %y : tensor<4x3xf16>
func.func @sub(%x: tensor<4x3xf16>, %i: tensor<2xi32>, %v: tensor<2x3xf16>) -> tensor<4x3xf16> {
  %y = ascend.inplace_sub %x, %i, %v : tensor<4x3xf16>
  func.return %y : tensor<4x3xf16>
}

// -----

// CHECK-LABEL: @sub_unsigned_list(
// CHECK-NEXT: %0 = ascend.tensor_move %x : tensor<5xui8>
// CHECK-NEXT: %y = ascend.scatter_sub %0, %i, %v : tensor<5xui8>
// CHECK-NEXT: func.return %y : tensor<5xui8>
func.func @sub_unsigned_list(%x: tensor<5xui8>, %i: tensor<2xi32>, %v: tensor<2xui8>) -> tensor<5xui8> {
  %y = ascend.inplace_sub %x, %i, %v : tensor<5xui8>
  func.return %y : tensor<5xui8>
}

// -----

// CHECK-LABEL: @update(
// CHECK-NEXT: %0 = ascend.tensor_move %x : tensor<4x3xi64>
// CHECK-NEXT: %y = ascend.scatter_update %0, %i, %v : tensor<4x3xi64>
// CHECK-NEXT: func.return %y : tensor<4x3xi64>
func.func @update(%x: tensor<4x3xi64>, %i: tensor<2xi32>, %v: tensor<2x3xi64>) -> tensor<4x3xi64> {
  %y = ascend.inplace_update %x, %i, %v : tensor<4x3xi64>
  func.return %y : tensor<4x3xi64>
}

// -----

// CHECK-LABEL: @add_i64(
// CHECK-NEXT: %y = ascend.inplace_add
// CHECK-NEXT: func.return
// WHY-ON-950: declined: 950 has no kernel for scatter_add on i64
// WHY-NOT-950: declined: 910b has no kernel for scatter_add on i64
func.func @add_i64(%x: tensor<4x3xi64>, %i: tensor<2xi32>, %v: tensor<2x3xi64>) -> tensor<4x3xi64> {
  %y = ascend.inplace_add %x, %i, %v : tensor<4x3xi64>
  func.return %y : tensor<4x3xi64>
}

// -----

// CHECK-LABEL: @sub_f64(
// CHECK-NEXT: %y = ascend.inplace_sub
// CHECK-NEXT: func.return
// WHY-ON-950: declined: 950 has no kernel for scatter_sub on f64
// WHY-NOT-950: declined: 910b has no kernel for scatter_sub on f64
func.func @sub_f64(%x: tensor<4x3xf64>, %i: tensor<2xi32>, %v: tensor<2x3xf64>) -> tensor<4x3xf64> {
  %y = ascend.inplace_sub %x, %i, %v : tensor<4x3xf64>
  func.return %y : tensor<4x3xf64>
}

// -----

// CHECK-LABEL: @update_f64(
// CHECK-NEXT: %y = ascend.inplace_update
// CHECK-NEXT: func.return
// WHY-ON-950: declined: 950 has no kernel for scatter_update on f64
// WHY-NOT-950: declined: 910b has no kernel for scatter_update on f64
func.func @update_f64(%x: tensor<4x3xf64>, %i: tensor<2xi32>, %v: tensor<2x3xf64>) -> tensor<4x3xf64> {
  %y = ascend.inplace_update %x, %i, %v : tensor<4x3xf64>
  func.return %y : tensor<4x3xf64>
}

// -----

// CHECK-LABEL: @coordinates(
// CHECK-NEXT: %0 = ascend.tensor_move %x : tensor<4x2x3xf32>
// CHECK-NEXT: %y = ascend.scatter_nd_add %0, %i, %v : tensor<4x2x3xf32>
// CHECK-NEXT: func.return %y : tensor<4x2x3xf32>
func.func @coordinates(%x: tensor<4x2x3xf32>, %i: tensor<5x2xi64>, %v: tensor<5x3xf32>) -> tensor<4x2x3xf32> {
  %y = ascend.tensor_scatter_update %x, %i, %v {reduction = "add"} : tensor<4x2x3xf32>
  func.return %y : tensor<4x2x3xf32>
}

// -----

// CHECK-LABEL: @non_aliasing(
// ON-950-NEXT: %y = ascend.scatter_non_aliasing_add
// ON-950-NEXT: func.return
// NOT-950-NEXT: %0 = ascend.tensor_move %x : tensor<4x3xi32>
// NOT-950-NEXT: %y = ascend.scatter_nd_add %0, %i, %v : tensor<4x3xi32>
// NOT-950-NEXT: func.return %y : tensor<4x3xi32>
// WHY-ON-950: declined: 950 has a kernel for the op itself
func.func @non_aliasing(%x: tensor<4x3xi32>, %i: tensor<2x1xi32>, %v: tensor<2x3xi32>) -> tensor<4x3xi32> {
  %y = ascend.scatter_non_aliasing_add %x, %i, %v : tensor<4x3xi32>
  func.return %y : tensor<4x3xi32>
}

// -----

// CHECK-LABEL: @coordinates_bf16(
// CHECK-NEXT: %y = ascend.scatter_non_aliasing_add
// CHECK-NEXT: func.return
// WHY-ON-950: declined: 950 has a kernel for the op itself
// WHY-NOT-950: declined: 910b has no kernel for scatter_nd_add on bf16
func.func @coordinates_bf16(%x: tensor<4x3xbf16>, %i: tensor<2x1xi32>, %v: tensor<2x3xbf16>) -> tensor<4x3xbf16> {
  %y = ascend.scatter_non_aliasing_add %x, %i, %v : tensor<4x3xbf16>
  func.return %y : tensor<4x3xbf16>
}

// -----

// CHECK-LABEL: @no_sum(
// CHECK-NEXT: %y = ascend.tensor_scatter_update
// CHECK-NEXT: func.return
func.func @no_sum(%x: tensor<4x3xf32>, %i: tensor<2x1xi32>, %v: tensor<2x3xf32>) -> tensor<4x3xf32> {
  %y = ascend.tensor_scatter_update %x, %i, %v : tensor<4x3xf32>
  func.return %y : tensor<4x3xf32>
}
