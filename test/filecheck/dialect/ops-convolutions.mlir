// RUN: ascend-opt %s | filecheck %s
// RUN: ASCEND_ROUNDTRIP
// The special forms of convolution and pooling that CANN's passes read and make.

func.func @f(%x: tensor<1x2x4x4xf16>, %w: tensor<2x2x2x2xf16>, %offsets: tensor<1x24x3x3xf16>, %cube: tensor<1x2x4x4x4xf16>, %w3: tensor<2x2x2x2x2xf16>, %zeros: tensor<5xi32>, %axis: tensor<i32>, %q: tensor<1x2x4x4xi8>, %wq: tensor<2x2x1x1xi8>, %q3: tensor<2x2x1x1x1xi8>, %sums: tensor<3x2xi32>, %scale: tensor<2xui64>) {
  // CHECK: ascend.depthwise_conv2d %x, %w {groups = 2} : tensor<1x4x3x3xf16>
  %y0 = ascend.depthwise_conv2d %x, %w {groups = 2} : tensor<1x4x3x3xf16>
  // CHECK: ascend.deformable_conv2d %x, %w, %offsets {deformable_groups = 2} : tensor<1x2x3x3xf16>
  %y1 = ascend.deformable_conv2d %x, %w, %offsets {deformable_groups = 2} : tensor<1x2x3x3xf16>
  // CHECK: ascend.deformable_offsets %x, %offsets {ksize = [2, 2], deformable_groups = 2} : tensor<1x2x6x6xf16>
  %y2 = ascend.deformable_offsets %x, %offsets {ksize = [2, 2], deformable_groups = 2} : tensor<1x2x6x6xf16>
  // CHECK: ascend.conv3d_v2 %cube, %w3 : tensor<1x2x3x3x3xf16>
  %y3 = ascend.conv3d_v2 %cube, %w3 : tensor<1x2x3x3x3xf16>
  // CHECK: ascend.conv3d_transpose_v2 %zeros, %cube, %w3 : tensor<1x2x5x5x5xf16>
  %y4 = ascend.conv3d_transpose_v2 %zeros, %cube, %w3 : tensor<1x2x5x5x5xf16>
  // CHECK: ascend.max_pool %x {ksize = [1, 1, 2, 1]} : tensor<1x2x3x4xf16>
  %y5 = ascend.max_pool %x {ksize = [1, 1, 2, 1]} : tensor<1x2x3x4xf16>
  // CHECK: ascend.max_pool_with_argmax_v1 %x {ksize = [1, 2, 1, 1]} : tensor<1x2x3x4xf16>
  %y6 = ascend.max_pool_with_argmax_v1 %x {ksize = [1, 2, 1, 1]} : tensor<1x2x3x4xf16>
  // CHECK: ascend.max_pool_with_argmax_v2 %x {ksize = [1, 1, 2, 1]} : tensor<1x2x3x4xf16>, tensor<1x2x3x4xi32>
  %y7, %at7 = ascend.max_pool_with_argmax_v2 %x {ksize = [1, 1, 2, 1]} : tensor<1x2x3x4xf16>, tensor<1x2x3x4xi32>
  // CHECK: ascend.max_pool_with_argmax_v3 %x {dtype = i64, ksize = [1, 1, 2, 1]} : tensor<1x2x3x4xf16>, tensor<1x2x3x4xi64>
  %y8, %at8 = ascend.max_pool_with_argmax_v3 %x {dtype = i64, ksize = [1, 1, 2, 1]} : tensor<1x2x3x4xf16>, tensor<1x2x3x4xi64>
  // CHECK: ascend.concat %axis, %x, %x : tensor<?x?x?x?xf16>
  %y9 = ascend.concat %axis, %x, %x : tensor<?x?x?x?xf16>
  // CHECK: ascend.extend_conv2d %x, %w {enable_relu0 = true} : tensor<1x2x3x3xf16>
  %y10 = ascend.extend_conv2d %x, %w {enable_relu0 = true} : tensor<1x2x3x3xf16>
  // CHECK: ascend.extend_conv2d %q, %wq, none, %scale, %scale {enable_relu1 = true, dtype0 = f16, dtype1 = i8, dual_output = true, offset_x = 3} : tensor<1x2x4x4xf16>, tensor<1x2x4x4xi8>
  %y11, %y12 = ascend.extend_conv2d %q, %wq, none, %scale, %scale {enable_relu1 = true, dtype0 = f16, dtype1 = i8, dual_output = true, offset_x = 3} : tensor<1x2x4x4xf16>, tensor<1x2x4x4xi8>
  // CHECK: ascend.quant_conv3d %q3, %q3, %scale : tensor<2x2x1x1x1xf16>
  %y13 = ascend.quant_conv3d %q3, %q3, %scale : tensor<2x2x1x1x1xf16>
  // CHECK: ascend.ascend_requant %sums, %scale {relu_flag = true} : tensor<3x2xi8>
  %y14 = ascend.ascend_requant %sums, %scale {relu_flag = true} : tensor<3x2xi8>
  func.return
}
