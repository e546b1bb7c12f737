// Each target's formats for a convolution and for a matrix product.

// RUN: ascend-opt %s --split-input-file -p 'ascend-assign-layouts{target=310b}' | filecheck %s --check-prefixes=CHECK,A2
// RUN: ascend-opt %s --split-input-file -p 'ascend-assign-layouts{target=310p}' | filecheck %s --check-prefixes=CHECK,NZ
// RUN: ascend-opt %s --split-input-file -p 'ascend-assign-layouts{target=910}' | filecheck %s --check-prefixes=CHECK,NZ
// RUN: ascend-opt %s --split-input-file -p 'ascend-assign-layouts{target=910b}' | filecheck %s --check-prefixes=CHECK,A2
// RUN: ascend-opt %s --split-input-file -p 'ascend-assign-layouts{target=A3}' | filecheck %s --check-prefixes=CHECK,A2
// RUN: ascend-opt %s --split-input-file -p 'ascend-assign-layouts{target=950}' | filecheck %s --check-prefixes=CHECK,PLAIN

func.func @convolution_then_product(%x: tensor<1x3x4x4xf16>) -> tensor<1x10xf16> {
  %w = ascend.const dense<0.5> : tensor<20x3x1x1xf16>
  %conv = ascend.conv2d %x, %w : tensor<1x20x4x4xf16>
  %relu = ascend.relu %conv : tensor<1x20x4x4xf16>
  %mean = ascend.global_average_pool %relu : tensor<1x20x1x1xf16>
  %shape = ascend.const dense<[1, 20]> : tensor<2xi64>
  %flat = ascend.reshape %mean, %shape : tensor<1x20xf16>
  %v = ascend.const dense<0.5> : tensor<20x10xf16>
  %y = ascend.mat_mul_v2 %flat, %v : tensor<1x10xf16>
  func.return %y : tensor<1x10xf16>
}
// CHECK-LABEL: @convolution_then_product(
// A2-NEXT: %0 = ascend.trans_data %x : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 4]>>
// A2-NEXT: %w = ascend.const {{.*}} : tensor<1x2x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [20, 3, 1, 1]>>
// A2-NEXT: %conv = ascend.conv2d %0, %w : tensor<1x2x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 20, 4, 4]>>
// A2-NEXT: %relu = ascend.relu %conv : tensor<1x2x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 20, 4, 4]>>
// A2-NEXT: %mean = ascend.global_average_pool %relu : tensor<1x2x1x1x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 20, 1, 1]>>
// A2-NEXT: %shape = ascend.const dense<[1, 20]> : tensor<2xi64>
// A2-NEXT: %1 = ascend.trans_data %mean : tensor<1x20x1x1xf16>
// A2-NEXT: %flat = ascend.reshape %1, %shape : tensor<1x20xf16>
// A2-NEXT: %v = ascend.const dense<5.000000e-01> : tensor<20x10xf16>
// A2-NEXT: %y = ascend.mat_mul_v2 %flat, %v : tensor<1x10xf16>
// A2-NEXT: func.return %y : tensor<1x10xf16>
// NZ-NEXT: %0 = ascend.trans_data %x : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 4]>>
// NZ-NEXT: %w = ascend.const {{.*}} : tensor<1x2x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [20, 3, 1, 1]>>
// NZ-NEXT: %conv = ascend.conv2d %0, %w : tensor<1x2x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 20, 4, 4]>>
// NZ-NEXT: %relu = ascend.relu %conv : tensor<1x2x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 20, 4, 4]>>
// NZ-NEXT: %mean = ascend.global_average_pool %relu : tensor<1x2x1x1x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 20, 1, 1]>>
// NZ-NEXT: %shape = ascend.const dense<[1, 20]> : tensor<2xi64>
// NZ-NEXT: %1 = ascend.trans_data %mean : tensor<1x20x1x1xf16>
// NZ-NEXT: %flat = ascend.reshape %1, %shape : tensor<1x20xf16>
// NZ-NEXT: %2 = ascend.trans_data %flat : tensor<2x1x16x16xf16, #ascend.format<FRACTAL_NZ, ND, [1, 20]>>
// NZ-NEXT: %v = ascend.const {{.*}} : tensor<1x2x16x16xf16, #ascend.format<FRACTAL_NZ, ND, [20, 10]>>
// NZ-NEXT: %y = ascend.mat_mul_v2 %2, %v : tensor<1x1x16x16xf16, #ascend.format<FRACTAL_NZ, ND, [1, 10]>>
// NZ-NEXT: %3 = ascend.trans_data %y : tensor<1x10xf16>
// NZ-NEXT: func.return %3 : tensor<1x10xf16>
// PLAIN-NEXT: %w = ascend.const dense<5.000000e-01> : tensor<20x3x1x1xf16>
// PLAIN-NEXT: %conv = ascend.conv2d %x, %w : tensor<1x20x4x4xf16>
// PLAIN-NEXT: %relu = ascend.relu %conv : tensor<1x20x4x4xf16>
// PLAIN-NEXT: %mean = ascend.global_average_pool %relu : tensor<1x20x1x1xf16>
// PLAIN-NEXT: %shape = ascend.const dense<[1, 20]> : tensor<2xi64>
// PLAIN-NEXT: %flat = ascend.reshape %mean, %shape : tensor<1x20xf16>
// PLAIN-NEXT: %v = ascend.const dense<5.000000e-01> : tensor<20x10xf16>
// PLAIN-NEXT: %y = ascend.mat_mul_v2 %flat, %v : tensor<1x10xf16>
// PLAIN-NEXT: func.return %y : tensor<1x10xf16>
