// RUN: ascend-opt %s | filecheck %s
// RUN: ASCEND_ROUNDTRIP
// Rotary position embedding, through the custom and the generic syntax.

func.func @kernels(%x: tensor<?x4x?x64xf16>, %cos: tensor<1x1x?x64xf16>, %sin: tensor<1x1x?x64xf16>) {
  %a = ascend.rotary_mul %x, %cos, %sin : tensor<?x4x?x64xf16>
  %b = ascend.rotary_position_embedding %x, %cos, %sin {mode = 1} : tensor<?x4x?x64xf16>
  func.return
}
// CHECK-LABEL: func.func @kernels(
// CHECK-NEXT: %a = ascend.rotary_mul %x, %cos, %sin : tensor<?x4x?x64xf16>
// CHECK-NEXT: %b = ascend.rotary_position_embedding %x, %cos, %sin {mode = 1} : tensor<?x4x?x64xf16>

func.func @onnx(%x: tensor<2x5x32xf32>, %rows: tensor<2x5x4xf32>, %table: tensor<9x2xf32>, %ids: tensor<2x5xi64>) {
  %a = ascend.rotary_embedding %x, %rows, %rows {num_heads = 4} : tensor<2x5x32xf32>
  %b = ascend.rotary_embedding %x, %table, %table, %ids {interleaved = true, num_heads = 4, rotary_embedding_dim = 4} : tensor<2x5x32xf32>
  func.return
}
// CHECK-LABEL: func.func @onnx(
// CHECK-NEXT: %a = ascend.rotary_embedding %x, %rows, %rows {num_heads = 4} : tensor<2x5x32xf32>
// CHECK-NEXT: %b = ascend.rotary_embedding %x, %table, %table, %ids {interleaved = true, num_heads = 4, rotary_embedding_dim = 4} : tensor<2x5x32xf32>
