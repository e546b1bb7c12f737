// On 950, Gather becomes GatherV2, and Where becomes NonZero.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=GatherToGatherV2FusionPass,WhereFusionPass
// RUN: %{fuse} --fusion-pipeline=950 2> %t | filecheck %s --check-prefixes=CHECK,ON-950
// RUN: filecheck %s --check-prefixes=WHY-ON-950 < %t
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s --check-prefixes=CHECK,NOT-950
// RUN: %{fuse} --fusion-pipeline=950 --ge-version=8.5 2> %t | filecheck %s --check-prefixes=CHECK,OLD-GE
// RUN: filecheck %s --check-prefixes=WHY-OLD-GE < %t

// CHECK-LABEL: @rows(
// ON-950-NEXT: %0 = ascend.const dense<0> : tensor<i64>
// ON-950-NEXT: %y = ascend.gather_v2 %x, %i, %0 : tensor<4x2x8x3xf32>
// ON-950-NEXT: func.return %y : tensor<4x2x8x3xf32>
// NOT-950-NEXT: %y = ascend.gather
// NOT-950-NEXT: func.return
// OLD-GE-NEXT: %y = ascend.gather
// OLD-GE-NEXT: func.return
func.func @rows(%x: tensor<4x8x3xf32>, %i: tensor<4x2xi32>) -> tensor<4x2x8x3xf32> {
  %y = ascend.gather %x, %i : tensor<4x2x8x3xf32>
  func.return %y : tensor<4x2x8x3xf32>
}

// -----

// CHECK-LABEL: @dynamic_list(
// ON-950-NEXT: %0 = ascend.const dense<0> : tensor<i64>
// ON-950-NEXT: %y = ascend.gather_v2 %x, %i, %0 : tensor<?xf16>
// ON-950-NEXT: func.return %y : tensor<?xf16>
// NOT-950-NEXT: %y = ascend.gather
// NOT-950-NEXT: func.return
// OLD-GE-NEXT: %y = ascend.gather
// OLD-GE-NEXT: func.return
func.func @dynamic_list(%x: tensor<100xf16>, %i: tensor<?xi64>) -> tensor<?xf16> {
  %y = ascend.gather %x, %i : tensor<?xf16>
  func.return %y : tensor<?xf16>
}

// -----

// CHECK-LABEL: @mask(
// ON-950-NEXT: %y = ascend.non_zero %x : tensor<?x3xi64>
// ON-950-NEXT: func.return %y : tensor<?x3xi64>
// NOT-950-NEXT: %y = ascend.where
// NOT-950-NEXT: func.return
// OLD-GE-NEXT: %y = ascend.non_zero %x : tensor<?x3xi64>
// OLD-GE-NEXT: func.return %y : tensor<?x3xi64>
func.func @mask(%x: tensor<2x3x4xi1>) -> tensor<?x3xi64> {
  %y = ascend.where %x : tensor<?x3xi64>
  func.return %y : tensor<?x3xi64>
}

// -----

// CHECK-LABEL: @no_kernel_for_i64(
// CHECK-NEXT: %y = ascend.where
// CHECK-NEXT: func.return
// WHY-ON-950: declined: 950 has no kernel for non_zero on i64
// WHY-OLD-GE: declined: 950 has no kernel for non_zero on i64
func.func @no_kernel_for_i64(%x: tensor<5xi64>) -> tensor<?x1xi64> {
  %y = ascend.where %x : tensor<?x1xi64>
  func.return %y : tensor<?x1xi64>
}
