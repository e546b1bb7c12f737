// Llama casts before it scales, and Gemma scales by 1 + w in f32.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --only-fusions=RmsNormScaleFusionPass,RmsNormGammaPass,AddRmsNormFusionGraphPass
// RUN: %{fuse} --fusion-pipeline=910b | filecheck %s --check-prefixes=CHECK,EXACT
// RUN: %{fuse} --fusion-pipeline=910b --precision-mode=fp16 | filecheck %s --check-prefix=FP16
// RUN: %{fuse} --fusion-pipeline=310b | filecheck %s --check-prefix=NONE

// NONE-NOT: ascend.add_rms_norm

// CHECK-LABEL: @llama(
// CHECK: %[[Y:.*]] = ascend.rms_norm
// CHECK-NEXT: %y = ascend.cast %[[Y]]
func.func @llama(%x: tensor<2x4xf32>) -> (tensor<2x4xf16>) {
  %0 = ascend.const dense<[0.5, 0.75, -1.0, 0.75]> : tensor<4xf16>
  %1 = ascend.const dense<1.0> : tensor<4xf32>
  %2 = ascend.rms_norm %x, %1 : tensor<2x4xf32>
  %3 = ascend.cast %2 : tensor<2x4xf16>
  %y = ascend.mul %0, %3 : tensor<2x4xf16>
  func.return %y : tensor<2x4xf16>
}

// -----

// CHECK-LABEL: @widened(
// CHECK: %y = ascend.mul
func.func @widened(%x: tensor<2x4xf16>) -> (tensor<2x4xf32>) {
  %0 = ascend.const dense<[1.0, 0.25, 0.5, 1.0]> : tensor<4xf32>
  %1 = ascend.const dense<1.0> : tensor<4xf16>
  %2 = ascend.rms_norm %x, %1 : tensor<2x4xf16>
  %3 = ascend.cast %2 : tensor<2x4xf32>
  %y = ascend.mul %0, %3 : tensor<2x4xf32>
  func.return %y : tensor<2x4xf32>
}

// -----

// CHECK-LABEL: @gamma_that_f16_holds(
// CHECK: ascend.add_rms_norm
func.func @gamma_that_f16_holds(%x: tensor<2x4xf16>, %w: tensor<2x4xf16>) -> (tensor<2x4xf16>) {
  %0 = ascend.add %x, %w : tensor<2x4xf16>
  %1 = ascend.const dense<1.5> : tensor<4xf32>
  %y = ascend.rms_norm %0, %1 : tensor<2x4xf16>
  func.return %y : tensor<2x4xf16>
}

// -----

// CHECK-LABEL: @gemma(
// EXACT-NOT: ascend.add_rms_norm
// FP16-LABEL: @gemma(
// FP16: ascend.add_rms_norm
func.func @gemma(%x: tensor<2x4xf16>, %w: tensor<2x4xf16>) -> (tensor<2x4xf16>) {
  %0 = ascend.add %x, %w : tensor<2x4xf16>
  %1 = ascend.const dense<1.1> : tensor<4xf32>
  %y = ascend.rms_norm %0, %1 : tensor<2x4xf16>
  func.return %y : tensor<2x4xf16>
}
