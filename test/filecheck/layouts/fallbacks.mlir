// 310p has no f32 convolution, and there is no table for softmax or for an opaque op.

// DEFINE: %{assign} = ascend-opt %s --fusion-pipeline=310p --assign-layouts --stats
// RUN: %{assign} 2>&1 | filecheck %s --check-prefixes=CHECK,ORIGIN
// RUN: %{assign} --precision-mode=fp16 2>&1 | filecheck %s --check-prefixes=CHECK,FP16

// ORIGIN: note: 310p has no AI Core kernel for these ops, so they likely run on AI CPU: 1 conv2d on f32
// ORIGIN: likely AI CPU fallbacks: 1 (1 conv2d)
// FP16-NOT: note:
// FP16: likely AI CPU fallbacks: 0
// CHECK-NEXT: ops with no kernel table: 2 (1 softmax_v2, 1 opaque Mystery)
// ORIGIN: ascend.conv2d %x, %w : tensor<1x16x4x4xf32>
// FP16: ascend.conv2d {{.*}} : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0
// CHECK: ascend.opaque {{.*}} : tensor<1x16x4x4xf32>
func.func @main(%x: tensor<1x3x4x4xf32>) -> tensor<1x16x4x4xf32> {
  %w = ascend.const dense<0.5> : tensor<16x3x1x1xf32>
  %conv = ascend.conv2d %x, %w : tensor<1x16x4x4xf32>
  %soft = ascend.softmax_v2 %conv {axes = [1]} : tensor<1x16x4x4xf32>
  %y = ascend.opaque %soft {op_type = "Mystery"} : tensor<1x16x4x4xf32>
  func.return %y : tensor<1x16x4x4xf32>
}
