// On 910b, A3 and 950, a 3-D convolution takes the newer kernel.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=Conv3dToConv3dV2FusionPass
// RUN: %{fuse} --fusion-pipeline=310b 2> %t | filecheck %s --check-prefixes=CHECK,ON-310B
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s --check-prefixes=CHECK,ON-910B
// RUN: filecheck %s --check-prefixes=WHY-910B < %t
// RUN: %{fuse} --fusion-pipeline=950 2> %t | filecheck %s --check-prefixes=CHECK,ON-950
// RUN: filecheck %s --check-prefixes=WHY-950 < %t

// CHECK-LABEL: @f16(
// ON-310B: ascend.conv3d %
// ON-910B: %0 = ascend.conv3d_v2 %x, %w, %bias {strides = [1, 1, 1, 2, 1], pads = [1, 0, 0, 1, 0, 0]} : tensor<1x2x3x2x2xf16>
// ON-910B: func.return %0 :
// ON-950: %0 = ascend.conv3d_v2 %x, %w, %bias {strides = [1, 1, 1, 2, 1], pads = [1, 0, 0, 1, 0, 0]} : tensor<1x2x3x2x2xf16>
// ON-950: func.return %0 :
func.func @f16(%x: tensor<1x2x3x3x3xf16>, %w: tensor<2x2x2x2x2xf16>, %bias: tensor<2xf16>) -> tensor<1x2x3x2x2xf16> {
  %0 = ascend.conv3d %x, %w, %bias {strides = [1, 1, 1, 2, 1], pads = [1, 0, 0, 1, 0, 0]} : tensor<1x2x3x2x2xf16>
  func.return %0 : tensor<1x2x3x2x2xf16>
}

// -----

// CHECK-LABEL: @f32_ndhwc(
// ON-310B: ascend.conv3d %
// ON-910B: %0 = ascend.conv3d_v2 %x, %w {auto_pad = "SAME_UPPER"} : tensor<1x3x3x3x2xf32, #ascend.format<NDHWC>>
// ON-910B: func.return %0 :
// ON-950: %0 = ascend.conv3d_v2 %x, %w {auto_pad = "SAME_UPPER"} : tensor<1x3x3x3x2xf32, #ascend.format<NDHWC>>
// ON-950: func.return %0 :
func.func @f32_ndhwc(%x: tensor<1x3x3x3x2xf32, #ascend.format<NDHWC>>, %w: tensor<2x2x2x2x2xf32, #ascend.format<DHWCN>>) -> tensor<1x3x3x3x2xf32, #ascend.format<NDHWC>> {
  %0 = ascend.conv3d %x, %w {auto_pad = "SAME_UPPER"} : tensor<1x3x3x3x2xf32, #ascend.format<NDHWC>>
  func.return %0 : tensor<1x3x3x3x2xf32, #ascend.format<NDHWC>>
}

// -----

// CHECK-LABEL: @bf16_bias(
// ON-310B: ascend.conv3d %
// ON-910B: ascend.conv3d %
// ON-950: %0 = ascend.conv3d_v2 %x, %w, %bias : tensor<1x2x2x2x2xbf16>
// ON-950: func.return %0 :
// WHY-910B: Conv3dToConv3dV2FusionPass declined: the bias is not f32
func.func @bf16_bias(%x: tensor<1x2x3x3x3xbf16>, %w: tensor<2x2x2x2x2xbf16>, %bias: tensor<2xbf16>) -> tensor<1x2x2x2x2xbf16> {
  %0 = ascend.conv3d %x, %w, %bias : tensor<1x2x2x2x2xbf16>
  func.return %0 : tensor<1x2x2x2x2xbf16>
}

// -----

// CHECK-LABEL: @bf16_with_f32_bias(
// ON-310B: ascend.conv3d %
// ON-910B: %0 = ascend.conv3d_v2 %x, %w, %bias : tensor<1x2x2x2x2xbf16>
// ON-910B: func.return %0 :
// ON-950: ascend.conv3d %
// WHY-950: Conv3dToConv3dV2FusionPass declined: the bias is not bf16
func.func @bf16_with_f32_bias(%x: tensor<1x2x3x3x3xbf16>, %w: tensor<2x2x2x2x2xbf16>, %bias: tensor<2xf32>) -> tensor<1x2x2x2x2xbf16> {
  %0 = ascend.conv3d %x, %w, %bias : tensor<1x2x2x2x2xbf16>
  func.return %0 : tensor<1x2x2x2x2xbf16>
}

// -----

// CHECK-LABEL: @dynamic(
// ON-310B: ascend.conv3d %
// ON-910B: ascend.conv3d %
// ON-950: %0 = ascend.conv3d_v2 %x, %w : tensor<?x2x2x2x2xf16>
// ON-950: func.return %0 :
// WHY-910B: Conv3dToConv3dV2FusionPass declined: a shape is dynamic
func.func @dynamic(%x: tensor<?x2x3x3x3xf16>, %w: tensor<2x2x2x2x2xf16>) -> tensor<?x2x2x2x2xf16> {
  %0 = ascend.conv3d %x, %w : tensor<?x2x2x2x2xf16>
  func.return %0 : tensor<?x2x2x2x2xf16>
}

// -----

// CHECK-LABEL: @before_fix_pipe(
// ON-310B: ascend.conv3d %
// ON-310B: ascend.opaque %
// ON-910B: ascend.conv3d %
// ON-910B: ascend.opaque %
// ON-950: %0 = ascend.conv3d_v2 %x, %w : tensor<1x2x2x2x2xf16>
// ON-950: %1 = ascend.opaque %0 {op_type = "FixPipe", domain = "ge"} : tensor<1x2x2x2x2xf16>
// ON-950: func.return %1 :
// WHY-910B: Conv3dToConv3dV2FusionPass declined: a FixPipe reads the result
func.func @before_fix_pipe(%x: tensor<1x2x3x3x3xf16>, %w: tensor<2x2x2x2x2xf16>) -> tensor<1x2x2x2x2xf16> {
  %0 = ascend.conv3d %x, %w : tensor<1x2x2x2x2xf16>
  %1 = ascend.opaque %0 {op_type = "FixPipe", domain = "ge"} : tensor<1x2x2x2x2xf16>
  func.return %1 : tensor<1x2x2x2x2xf16>
}

// -----

// CHECK-LABEL: @calibrated(
// ON-310B: ascend.conv3d %
// ON-310B: ascend.opaque %
// ON-310B: ascend.add %
// ON-910B: ascend.conv3d %
// ON-910B: ascend.opaque %
// ON-910B: ascend.add %
// ON-950: %0 = ascend.conv3d_v2 %x, %w : tensor<1x2x2x2x2xf16>
// ON-950: %1 = ascend.opaque %z {op_type = "IFMR", domain = "ge"} : tensor<1x2x2x2x2xf16>
// ON-950: %2 = ascend.add %0, %1 : tensor<1x2x2x2x2xf16>
// ON-950: func.return %2 :
// WHY-910B: Conv3dToConv3dV2FusionPass declined: an op reads the result together with an IFMR's
func.func @calibrated(%x: tensor<1x2x3x3x3xf16>, %w: tensor<2x2x2x2x2xf16>, %z: tensor<1x2x2x2x2xf16>) -> tensor<1x2x2x2x2xf16> {
  %0 = ascend.conv3d %x, %w : tensor<1x2x2x2x2xf16>
  %1 = ascend.opaque %z {op_type = "IFMR", domain = "ge"} : tensor<1x2x2x2x2xf16>
  %2 = ascend.add %0, %1 : tensor<1x2x2x2x2xf16>
  func.return %2 : tensor<1x2x2x2x2xf16>
}

// -----

// CHECK-LABEL: @from_ndhwc(
// CHECK: ascend.trans_data %
// CHECK: ascend.conv3d %
// WHY-910B: Conv3dToConv3dV2FusionPass declined: x comes from NDHWC
// WHY-950: Conv3dToConv3dV2FusionPass declined: an operand is in a blocked format
func.func @from_ndhwc(%x: tensor<1x2x2x2x16xf16, #ascend.format<NDHWC>>, %w: tensor<1x1x1x16x2xf16, #ascend.format<DHWCN>>) -> tensor<1x2x1x2x2x16xf16, #ascend.format<NDC1HWC0, NDHWC, [1, 2, 2, 2, 2]>> {
  %0 = ascend.trans_data %x : tensor<1x2x1x2x2x16xf16, #ascend.format<NDC1HWC0, NDHWC, [1, 2, 2, 2, 16]>>
  %1 = ascend.conv3d %0, %w : tensor<1x2x1x2x2x16xf16, #ascend.format<NDC1HWC0, NDHWC, [1, 2, 2, 2, 2]>>
  func.return %1 : tensor<1x2x1x2x2x16xf16, #ascend.format<NDC1HWC0, NDHWC, [1, 2, 2, 2, 2]>>
}

// -----

// CHECK-LABEL: @from_narrow_ndhwc(
// ON-310B: ascend.trans_data %
// ON-310B: ascend.conv3d %
// ON-910B: %0 = ascend.trans_data %x : tensor<1x2x1x2x2x16xf16, #ascend.format<NDC1HWC0, NDHWC, [1, 2, 2, 2, 3]>>
// ON-910B: %1 = ascend.conv3d_v2 %0, %w : tensor<1x2x1x2x2x16xf16, #ascend.format<NDC1HWC0, NDHWC, [1, 2, 2, 2, 2]>>
// ON-910B: func.return %1 :
// ON-950: ascend.trans_data %
// ON-950: ascend.conv3d %
// WHY-950: Conv3dToConv3dV2FusionPass declined: an operand is in a blocked format
func.func @from_narrow_ndhwc(%x: tensor<1x2x2x2x3xf16, #ascend.format<NDHWC>>, %w: tensor<1x1x1x3x2xf16, #ascend.format<DHWCN>>) -> tensor<1x2x1x2x2x16xf16, #ascend.format<NDC1HWC0, NDHWC, [1, 2, 2, 2, 2]>> {
  %0 = ascend.trans_data %x : tensor<1x2x1x2x2x16xf16, #ascend.format<NDC1HWC0, NDHWC, [1, 2, 2, 2, 3]>>
  %1 = ascend.conv3d %0, %w : tensor<1x2x1x2x2x16xf16, #ascend.format<NDC1HWC0, NDHWC, [1, 2, 2, 2, 2]>>
  func.return %1 : tensor<1x2x1x2x2x16xf16, #ascend.format<NDC1HWC0, NDHWC, [1, 2, 2, 2, 2]>>
}

// -----

// CHECK-LABEL: @f64(
// CHECK: ascend.conv3d %
// WHY-910B: Conv3dToConv3dV2FusionPass declined: 910b has no kernel for conv3d_v2 on f64
// WHY-950: Conv3dToConv3dV2FusionPass declined: 950 has no kernel for conv3d_v2 on f64
func.func @f64(%x: tensor<1x2x3x3x3xf64>, %w: tensor<2x2x2x2x2xf64>) -> tensor<1x2x2x2x2xf64> {
  %0 = ascend.conv3d %x, %w : tensor<1x2x2x2x2xf64>
  func.return %0 : tensor<1x2x2x2x2xf64>
}

// -----

// CHECK-LABEL: @wider_result(
// CHECK: ascend.conv3d %
// WHY-910B: Conv3dToConv3dV2FusionPass declined: the result is not f16
// WHY-950: Conv3dToConv3dV2FusionPass declined: the result is not f16
func.func @wider_result(%x: tensor<1x2x3x3x3xf16>, %w: tensor<2x2x2x2x2xf16>) -> tensor<1x2x2x2x2xf32> {
  %0 = ascend.conv3d %x, %w : tensor<1x2x2x2x2xf32>
  func.return %0 : tensor<1x2x2x2x2xf32>
}
