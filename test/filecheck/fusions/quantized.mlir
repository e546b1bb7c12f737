// DEFINE: %{only} = --only-fusions=QLinearToQdqPass,QdqConvFusionPass,QdqMatMulFusionPass,QdqBeforeQuantRemovePass,QdqToAscendQuantPass
// RUN: ascend-opt %s --fusion-pipeline=910b %{only} --remarks -o %t.air 2>%t
// RUN: ascend-opt %t.air | filecheck %s
// RUN: filecheck %s --check-prefix=WHY < %t
// RUN: ascend-opt %s --fusion-pipeline=910b %{only} | filecheck %s --check-prefix=KEPT

// Only an output for an NPU loses its QDQ ops.
// KEPT-NOT: {{ascend_dequant|ascend_anti_quant}}

func.func @main(%x: tensor<1x2x2x2xf32>, %codes: tensor<1x2x2x2xi8>, %a: tensor<2x2xi8>, %b: tensor<2x2xi8>) -> (tensor<1x2x3x2xf32>, tensor<1x2x2x2xf32>, tensor<2x2xf32>, tensor<2x2xi8>, tensor<2x2xf32>, tensor<1x2x2x2xf32>) {
  %s = ascend.const dense<0.125> : tensor<f32>
  %z = ascend.const dense<4> : tensor<i8>
  %zero = ascend.const dense<0> : tensor<i8>
  %unsigned = ascend.const dense<132> : tensor<ui8>
  %scales = ascend.const dense<[0.5, 0.25]> : tensor<2xf32>
  %w = ascend.const dense<[[[[1]], [[2]]], [[[3]], [[4]]]]> : tensor<2x2x1x1xi8>
  %m = ascend.const dense<[[1, 2], [3, 4]]> : tensor<2x2xi8>
  %bias = ascend.const dense<[1.0, 1.0]> : tensor<2xf32>

  // The zero point is 4 in i8. The bias is 16 and 32 units, less 4 times the sums 3 and 7.
  // CHECK:      ascend.pad_v3 %0,
  // CHECK:      ascend.add
  // CHECK-NEXT: ascend.ascend_quant {{.*}} {scale = 8.000000e+00} attributes
  // CHECK:      dense<4> : tensor<2xi32>
  // CHECK-NEXT: ascend.conv2d {{[^{]*}} attributes {{.*}} : tensor<1x2x3x2xi32
  // CHECK:      dense<[1031798784, 1023410176]> : tensor<2xui64>
  // CHECK-NEXT: ascend.ascend_dequant {{.*}} {axis = 1}
  %q = ascend.quantize_linear %x, %s, %unsigned : tensor<1x2x2x2xui8>
  %d = ascend.dequantize_linear %q, %s, %unsigned : tensor<1x2x2x2xf32>
  %filter = ascend.dequantize_linear %w, %scales {axis = 0} : tensor<2x2x1x1xf32>
  %y0 = ascend.conv2d %d, %filter, %bias {pads = [1, 0, 0, 0]} : tensor<1x2x3x2xf32>

  // CHECK:      ascend.conv2d {{.*}} : tensor<1x2x2x2xf32
  // WHY-DAG: QdqConvFusionPass declined: the weight's scales do not run along the output channels
  %image = ascend.dequantize_linear %codes, %s, %z : tensor<1x2x2x2xf32>
  %across = ascend.dequantize_linear %w, %scales {axis = 1} : tensor<2x2x1x1xf32>
  %y1 = ascend.conv2d %image, %across : tensor<1x2x2x2xf32>

  // Two activations, of which one has a zero point.
  // CHECK:      ascend.mat_mul_v2 {{.*}} : tensor<2x2xi32>
  // CHECK:      ascend.reduce_sum
  // CHECK:      ascend.sub
  %left = ascend.dequantize_linear %a, %s, %z : tensor<2x2xf32>
  %right = ascend.dequantize_linear %b, %s : tensor<2x2xf32>
  %y2 = ascend.mat_mul_v2 %left, %right : tensor<2x2xf32>

  // CHECK:      ascend.mat_mul_v2 {{.*}} : tensor<2x2xi32>
  // CHECK:      ascend.ascend_quant {{.*}} {scale = 8.000000e+00, offset = 4.000000e+00}
  %y3 = ascend.q_linear_mat_mul %a, %s, %zero, %m, %s, %zero, %s, %z : tensor<2x2xi8>

  // CHECK:      ascend.mat_mul_v2 {{.*}} : tensor<2x2xf32>
  // WHY-DAG: QdqMatMulFusionPass declined: only one of its operands is quantised
  %y4 = ascend.mat_mul_v2 %y2, %right : tensor<2x2xf32>

  // A second grid rounds again.
  // CHECK:      ascend.ascend_quant %0 {scale = 8.000000e+00, offset = 4.000000e+00}
  // CHECK-NEXT: ascend.ascend_anti_quant {{.*}} {scale = 1.250000e-01, offset = -4.000000e+00}
  // CHECK-NEXT: ascend.ascend_quant {{.*}} {scale = 3.000000e+00}
  // WHY-DAG: QdqBeforeQuantRemovePass: quantize_linear, dequantize_linear, pad_v3, add, ascend_quant -> pad_v3, add, ascend_quant
  %p = ascend.quantize_linear %x, %s, %z : tensor<1x2x2x2xi8>
  %r = ascend.dequantize_linear %p, %s, %z : tensor<1x2x2x2xf32>
  %coarse = ascend.ascend_quant %r {scale = 3.0} : tensor<1x2x2x2xi8>
  %y5 = ascend.cast %coarse : tensor<1x2x2x2xf32>
  func.return %y0, %y1, %y2, %y3, %y4, %y5 : tensor<1x2x3x2xf32>, tensor<1x2x2x2xf32>, tensor<2x2xf32>, tensor<2x2xi8>, tensor<2x2xf32>, tensor<1x2x2x2xf32>
}
