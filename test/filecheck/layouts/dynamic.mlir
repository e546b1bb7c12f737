// Dynamic sizes are assigned, an unknown rank is not, and both ask for --input-shape.

// DEFINE: %{assign} = ascend-opt %s --fusion-pipeline=310p --assign-layouts
// RUN: %{assign} 2>&1 | filecheck %s
// RUN: %{assign} "--input-shape=arg0:5,16;arg1:2,5,16" 2>&1 | filecheck %s --check-prefix=FIXED

// CHECK: note: ops on tensors of unknown rank stay in their origin format; give --input-shape
// CHECK: note: layouts were chosen as if each dynamic dimension were 16; give --input-shape
// CHECK: ascend.mat_mul_v2 {{.*}} : tensor<1x?x16x16xf16, #ascend.format<FRACTAL_NZ, ND, [?, 8]>>
// CHECK: ascend.batch_mat_mul_v2 {{.*}} : tensor<*xf16>

// FIXED-NOT: note:
// FIXED: ascend.mat_mul_v2 {{.*}} : tensor<1x1x16x16xf16, #ascend.format<FRACTAL_NZ, ND, [5, 8]>>
// FIXED: ascend.batch_mat_mul_v2 {{.*}} #ascend.format<FRACTAL_NZ, ND, [2, 5, 8]>>
func.func @main(%x: tensor<?x16xf16>, %any: tensor<*xf16>) -> (tensor<?x8xf16>, tensor<*xf16>) {
  %w = ascend.const dense<0.5> : tensor<16x8xf16>
  %a = ascend.mat_mul_v2 %x, %w : tensor<?x8xf16>
  %b = ascend.batch_mat_mul_v2 %any, %w : tensor<*xf16>
  func.return %a, %b : tensor<?x8xf16>, tensor<*xf16>
}
