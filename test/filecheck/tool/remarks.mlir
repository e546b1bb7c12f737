// RUN: ascend-opt %s --fusion-pipeline=950 --only-fusions=FuseMeanWithMeanPass,PermuteFusionPass --remarks -o %t.mlir 2>&1 | filecheck %s
// RUN: ascend-opt %s -p 'ascend-fuse-mean-with-mean{target=950},ascend-permute-fusion{target=950}' --remarks -o %t.mlir 2>&1 | filecheck %s --check-prefix=PASSES
// RUN: ascend-opt %t.mlir | filecheck %s --check-prefix=NAME

func.func @main(%x: tensor<2x3x4xi32>) -> (tensor<4xi32>, tensor<4x3x2xi32>) {
  %axes = ascend.const dense<0> : tensor<1xi64>
  %a = ascend.reduce_mean %x, %axes : tensor<3x4xi32>
  %b = ascend.reduce_mean %a, %axes : tensor<4xi32>
  %p = ascend.permute %x {perm = [2, 1, 0]} : tensor<4x3x2xi32> loc("block/flip")
  return %b, %p : tensor<4xi32>, tensor<4x3x2xi32>
}

// CHECK:      node 'block/flip': remark: PermuteFusionPass: permute -> transpose
// CHECK-NEXT: remarks.mlir:8:3: remark: FuseMeanWithMeanPass declined: each integer mean truncates

// PASSES:      remark: FuseMeanWithMeanPass declined
// PASSES-NEXT: remark: PermuteFusionPass:

// NAME: %p = ascend.transpose{{.*}} loc("block/flip")
