// Before 950, a flag on QuantBatchMatmulV3 shortens a last axis that its kernel cannot take.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=QuantBatchMatmulV3TransposeLimitFusionPass
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s --check-prefixes=CHECK,NOT-950
// RUN: filecheck %s --check-prefixes=WHY-NOT-950 < %t
// RUN: %{fuse} --fusion-pipeline=950 2> %t | filecheck %s --check-prefixes=CHECK,ON-950

// CHECK-LABEL: @vocabulary(
// NOT-950-NEXT: %y = ascend.quant_batch_matmul_v3 %a, %b, %s {transpose_x2 = true} : tensor<1x65536xf32>
// NOT-950-NEXT: func.return %y : tensor<1x65536xf32>
// ON-950-NEXT: %t = ascend.transpose_d
// ON-950-NEXT: %y = ascend.quant_batch_matmul_v3
// ON-950-NEXT: func.return
func.func @vocabulary(%a: tensor<1x2xi8>, %b: tensor<65536x2xi8>, %s: tensor<1xf32>) -> tensor<1x65536xf32> {
  %t = ascend.transpose_d %b {perm = [1, 0]} : tensor<2x65536xi8>
  %y = ascend.quant_batch_matmul_v3 %a, %t, %s : tensor<1x65536xf32>
  func.return %y : tensor<1x65536xf32>
}

// -----

// CHECK-LABEL: @dynamic(
// CHECK-NEXT: %t = ascend.transpose_d
// CHECK-NEXT: %y = ascend.quant_batch_matmul_v3
// CHECK-NEXT: func.return
// WHY-NOT-950: declined: it would not bring the operand's last axis within 65535
func.func @dynamic(%a: tensor<1x?xi8>, %b: tensor<?x?xi8>, %s: tensor<1xf32>) -> tensor<1x?xf32> {
  %t = ascend.transpose_d %b {perm = [1, 0]} : tensor<?x?xi8>
  %y = ascend.quant_batch_matmul_v3 %a, %t, %s : tensor<1x?xf32>
  func.return %y : tensor<1x?xf32>
}
