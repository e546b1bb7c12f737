// A fused op is made only within the limits of the target's kernel.

// DEFINE: %{fuse} = ascend-opt %s --remarks --only-fusions=AddLayerNormFusionPass
// RUN: %{fuse} --fusion-pipeline=310p 2> %t | filecheck %s --check-prefix=ON-310P
// RUN: filecheck %s --check-prefix=WHY < %t
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s --check-prefix=ON-910B

// ON-310P: ascend.layer_norm
// ON-910B: ascend.add_layer_norm
// WHY: declined: 310p's kernel for add_layer_norm needs a last axis of 32 bytes or more
func.func @narrow_rows(%x: tensor<2x4xf32>, %z: tensor<2x4xf32>, %g: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<2x4xf32> {
  %sum = ascend.add %x, %z : tensor<2x4xf32>
  %y = ascend.layer_norm %sum, %g, %b {begin_norm_axis = -1, begin_params_axis = -1} : tensor<2x4xf32>
  func.return %y : tensor<2x4xf32>
}
