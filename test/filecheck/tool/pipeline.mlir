// RUN: ascend-opt %s | filecheck %s --check-prefix=KEPT
// RUN: ascend-opt %s --fusion-pipeline=Ascend910B4 | filecheck %s
// RUN: ascend-opt %s --fusion-pipeline=a3 --only-fusions=globalavgpoolpass | filecheck %s
// RUN: ascend-opt %s --fusion-pipeline=950 --disable-fusions=GlobalavgpoolPass | filecheck %s --check-prefix=KEPT
// RUN: ascend-opt %s --fusion-pipeline=950 --ge-version=8.0 | filecheck %s --check-prefix=KEPT
// RUN: ascend-opt %s -p 'ascend-fusion-pipeline{target=950},dce' | filecheck %s
// RUN: xdsl-opt %s -p 'ascend-fusion-pipeline{target=950}' | filecheck %s
// RUN: xdsl-opt %s -p 'ascend-globalavgpool{target=310p}' | filecheck %s
// RUN: xdsl-opt %s -p 'ascend-permute-fusion{target=310p}' | filecheck %s --check-prefix=KEPT

func.func @main(%x: tensor<1x8x7x7xf16>) -> tensor<1x8x1x1xf16> {
  %y = ascend.global_average_pool %x : tensor<1x8x1x1xf16>
  return %y : tensor<1x8x1x1xf16>
}

// CHECK:      %[[AXES:.*]] = ascend.const dense<[2, 3]>
// CHECK-NEXT: %y = ascend.reduce_mean %x, %[[AXES]] {keep_dims = true} : tensor<1x8x1x1xf16>

// KEPT: %y = ascend.global_average_pool %x : tensor<1x8x1x1xf16>
