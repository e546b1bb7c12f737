// In f16, a zero point may go into the i32 bias, but is never subtracted in floats.

// RUN: ascend-opt %s --fusion-pipeline=910b --only-fusions=QdqMatMulFusionPass --remarks -o %t.air 2>%t
// RUN: ascend-opt %t.air | filecheck %s
// RUN: filecheck %s --check-prefix=WHY < %t

func.func @main(%a: tensor<2x2xi8>, %b: tensor<2x2xi8>) -> (tensor<2x2xf16>, tensor<2x2xf16>, tensor<2x2xf16>, tensor<2x2xf16>) {
  %s = ascend.const dense<0.125> : tensor<f16>
  %z = ascend.const dense<-120> : tensor<i8>
  %w = ascend.const dense<[[127, -128], [3, 4]]> : tensor<2x2xi8>
  %shifted = ascend.dequantize_linear %a, %s, %z : tensor<2x2xf16>
  %plain = ascend.dequantize_linear %b, %s : tensor<2x2xf16>
  %weight = ascend.dequantize_linear %w, %s : tensor<2x2xf16>
  %shifted_weight = ascend.dequantize_linear %w, %s, %z : tensor<2x2xf16>

  // CHECK: ascend.mat_mul_v2 {{.*}} : tensor<2x2xi32>
  %y0 = ascend.mat_mul_v2 %shifted, %weight : tensor<2x2xf16>
  // CHECK: ascend.mat_mul_v2 {{.*}} : tensor<2x2xi32>
  %y1 = ascend.mat_mul_v2 %plain, %plain : tensor<2x2xf16>

  // CHECK-NOT: tensor<2x2xi32>
  // WHY-COUNT-2: QdqMatMulFusionPass declined: in f16, taking a zero point out of the sums
  %y2 = ascend.mat_mul_v2 %shifted, %plain : tensor<2x2xf16>
  %y3 = ascend.mat_mul_v2 %plain, %shifted_weight : tensor<2x2xf16>
  func.return %y0, %y1, %y2, %y3 : tensor<2x2xf16>, tensor<2x2xf16>, tensor<2x2xf16>, tensor<2x2xf16>
}
