// RUN: ascend-opt %s | filecheck %s
// RUN: ASCEND_ROUNDTRIP
// RUN: xdsl-opt %s | xdsl-opt --print-op-generic | ascend-opt | filecheck %s
// Convolution and pooling in every rank, and resampling.

func.func @f(%line: tensor<1x2x?xf32>, %x: tensor<1x4x4x4xf32>, %cube: tensor<1x2x4x4x4xf32>, %w1: tensor<2x2x3xf32>, %w2: tensor<4x1x2x2xf32>, %w3: tensor<2x2x2x2x2xf32>, %zeros: tensor<?xi64>, %scales: tensor<4xf32>, %size: tensor<2xi32>, %grid2: tensor<1x5x6x2xf32>, %grid3: tensor<1x5x6x7x3xf32>) {
  // CHECK: ascend.conv1d %line, %w1 {strides = [1, 1, 2], auto_pad = "SAME_LOWER"} : tensor<1x2x?xf32>
  %y0 = ascend.conv1d %line, %w1 {strides = [1, 1, 2], auto_pad = "SAME_LOWER"} : tensor<1x2x?xf32>
  // CHECK: ascend.conv3d %cube, %w3 : tensor<1x2x3x3x3xf32>
  %y1 = ascend.conv3d %cube, %w3 : tensor<1x2x3x3x3xf32>
  // CHECK: ascend.conv1d_transpose %zeros, %line, %w1 {output_shape = [9]} : tensor<1x2x9xf32>
  %y2 = ascend.conv1d_transpose %zeros, %line, %w1 {output_shape = [9]} : tensor<1x2x9xf32>
  // CHECK: ascend.conv2d_transpose %zeros, %x, %w2 {output_padding = [0, 0, 1, 0], strides = [1, 1, 2, 2]} : tensor<1x1x9x8xf32>
  %y3 = ascend.conv2d_transpose %zeros, %x, %w2 {output_padding = [0, 0, 1, 0], strides = [1, 1, 2, 2]} : tensor<1x1x9x8xf32>
  // CHECK: ascend.conv3d_transpose %zeros, %cube, %w3 : tensor<1x2x5x5x5xf32>
  %y4 = ascend.conv3d_transpose %zeros, %cube, %w3 : tensor<1x2x5x5x5xf32>
  // CHECK: ascend.max_pool1d %line {ksize = [1, 1, 2]} : tensor<1x2x?xf32>
  %y5 = ascend.max_pool1d %line {ksize = [1, 1, 2]} : tensor<1x2x?xf32>
  // CHECK: ascend.avg_pool1d %line {ksize = [1, 1, 2]} : tensor<1x2x?xf32>
  %y6 = ascend.avg_pool1d %line {ksize = [1, 1, 2]} : tensor<1x2x?xf32>
  // CHECK: ascend.max_pool3d %cube {dilations = [1, 1, 2, 1, 1], ksize = [1, 1, 2, 2, 2]} : tensor<1x2x2x3x3xf32>
  %y7 = ascend.max_pool3d %cube {dilations = [1, 1, 2, 1, 1], ksize = [1, 1, 2, 2, 2]} : tensor<1x2x2x3x3xf32>
  // CHECK: ascend.avg_pool3d %cube {ksize = [1, 1, 2, 2, 2]} : tensor<1x2x3x3x3xf32>
  %y8 = ascend.avg_pool3d %cube {ksize = [1, 1, 2, 2, 2]} : tensor<1x2x3x3x3xf32>
  // CHECK: ascend.resize %x, none, %scales {nearest_mode = "floor", enlarges = true} : tensor<?x?x?x?xf32>
  %y9 = ascend.resize %x, none, %scales {nearest_mode = "floor", enlarges = true} : tensor<?x?x?x?xf32>
  // CHECK: ascend.resize %x, %scales, none, %size {mode = "cubic", coordinate_transformation_mode = "tf_crop_and_resize", cubic_coeff_a = -5.000000e-01, exclude_outside = true, extrapolation_value = 1.000000e+00, antialias = true, axes = [2, 3], keep_aspect_ratio_policy = "not_larger"} : tensor<1x4x?x?xf32>
  %y10 = ascend.resize %x, %scales, none, %size {mode = "cubic", coordinate_transformation_mode = "tf_crop_and_resize", cubic_coeff_a = -5.000000e-01, exclude_outside = true, extrapolation_value = 1.000000e+00, antialias = true, axes = [2, 3], keep_aspect_ratio_policy = "not_larger"} : tensor<1x4x?x?xf32>
  // CHECK: ascend.resize_nearest_neighbor_v2 %x, %size {half_pixel_centers = true} : tensor<1x4x?x?xf32>
  %y11 = ascend.resize_nearest_neighbor_v2 %x, %size {half_pixel_centers = true} : tensor<1x4x?x?xf32>
  // CHECK: ascend.grid_sampler2d %x, %grid2 {interpolation_mode = "nearest", padding_mode = "border", align_corners = true} : tensor<1x4x5x6xf32>
  %y12 = ascend.grid_sampler2d %x, %grid2 {interpolation_mode = "nearest", padding_mode = "border", align_corners = true} : tensor<1x4x5x6xf32>
  // CHECK: ascend.grid_sampler3d %cube, %grid3 : tensor<1x2x5x6x7xf32>
  %y13 = ascend.grid_sampler3d %cube, %grid3 : tensor<1x2x5x6x7xf32>
  // CHECK: ascend.depth_to_space %x {block_size = 2, mode = "CRD"} : tensor<1x1x8x8xf32>
  %y14 = ascend.depth_to_space %x {block_size = 2, mode = "CRD"} : tensor<1x1x8x8xf32>
  // CHECK: ascend.space_to_depth %x {block_size = 2} : tensor<1x16x2x2xf32>
  %y15 = ascend.space_to_depth %x {block_size = 2} : tensor<1x16x2x2xf32>
  func.return
}
