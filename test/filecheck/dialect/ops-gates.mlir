// RUN: ascend-opt %s | filecheck %s
// RUN: ASCEND_ROUNDTRIP
// Gated activations, through the custom and the generic syntax.

func.func @gates(%x: tensor<?x8x6xf16>, %p: tensor<8xf32>) {
  %a = ascend.swi_glu %x {dim = 1} : tensor<?x4x6xf16>
  %b = ascend.ge_glu_v2 %x {approximate = 0, activate_left = true} : tensor<?x8x3xf16>
  %c = ascend.group_norm_silu %x, %p, %p {num_groups = 2} : tensor<?x8x6xf16>
  func.return
}
// CHECK-LABEL: func.func @gates(
// CHECK-NEXT: %a = ascend.swi_glu %x {dim = 1} : tensor<?x4x6xf16>
// CHECK-NEXT: %b = ascend.ge_glu_v2 %x {approximate = 0, activate_left = true} : tensor<?x8x3xf16>
// CHECK-NEXT: %c = ascend.group_norm_silu %x, %p, %p {num_groups = 2} : tensor<?x8x6xf16>
