// RUN: ascend-opt --split-input-file --verify-diagnostics %s
// The shape rules of auto_pad, transposed convolution and resampling.

func.func @f(%x: tensor<1x4x4x4xf32>) {
  // expected-error @+1 {{auto_pad must be}}
  %y = ascend.conv2d %x, %x {auto_pad = "SAME"} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<1x4x4x4xf32>) {
  // expected-error @+1 {{has both pads and auto_pad}}
  %y = ascend.conv2d %x, %x {auto_pad = "SAME_UPPER", pads = [1, 0, 0, 0]} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%line: tensor<1x2x?xf32>) {
  // expected-error @+1 {{has both ceil_mode and auto_pad}}
  %y = ascend.max_pool1d %line {ksize = [1, 1, 2], ceil_mode = true, auto_pad = "SAME_UPPER"} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<1x4x4x4xf32>, %w2: tensor<4x1x2x2xf32>, %zeros: tensor<?xi64>) {
  // expected-error @+1 {{output_shape needs 2 sizes}}
  %y = ascend.conv2d_transpose %zeros, %x, %w2 {output_shape = [5]} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<1x4x4x4xf32>, %w2: tensor<4x1x2x2xf32>, %scales: tensor<4xf32>) {
  // expected-error @+1 {{input_size must hold i32 or i64}}
  %y = ascend.conv2d_transpose %scales, %x, %w2 : tensor<*xf32>
  func.return
}
// -----
func.func @f(%zeros: tensor<?xi64>, %ints: tensor<1x4x4x4xi32>) {
  // expected-error @+1 {{x must hold floats}}
  %y = ascend.conv2d_transpose %zeros, %ints, %ints : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<1x4x4x4xf32>, %zeros: tensor<?xi64>, %grid2: tensor<1x5x6x2xf32>) {
  // expected-error @+1 {{the filter does not fit x's channels}}
  %y = ascend.conv2d_transpose %zeros, %x, %grid2 : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<1x4x4x4xf32>, %w2: tensor<4x1x2x2xf32>, %zeros: tensor<?xi64>) {
  // expected-error @+1 {{groups must divide the inputs}}
  %y = ascend.conv2d_transpose %zeros, %x, %w2 {groups = 3} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<1x4x4x4xf32>, %w2: tensor<4x1x2x2xf32>, %zeros: tensor<?xi64>) {
  // expected-error @+1 {{the result would be empty}}
  %y = ascend.conv2d_transpose %zeros, %x, %w2 {pads = [3, 3, 0, 0]} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<1x4x4x4xf32>, %w2: tensor<4x1x2x2xf32>) {
  %c = ascend.const dense<[1, 1, 5, 6]> : tensor<4xi64>
  // expected-error @+1 {{input_size must be zeros, or the result's shape}}
  %y = ascend.conv2d_transpose %c, %x, %w2 : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<1x4x4x4xf32>, %scales: tensor<4xf32>) {
  // expected-error @+1 {{mode must be one of}}
  %y = ascend.resize %x, none, %scales {mode = "area"} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%scales: tensor<4xf32>, %ints: tensor<1x4x4x4xi32>) {
  // expected-error @+1 {{x must hold floats}}
  %y = ascend.resize %ints, none, %scales {mode = "linear"} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<1x4x4x4xf32>, %scales: tensor<4xf32>) {
  // expected-error @+1 {{tf_crop_and_resize needs roi}}
  %y = ascend.resize %x, none, %scales {coordinate_transformation_mode = "tf_crop_and_resize"} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<1x4x4x4xf32>, %half: tensor<4xf16>) {
  // expected-error @+1 {{scales must hold f32}}
  %y = ascend.resize %x, none, %half : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<1x4x4x4xf32>) {
  // expected-error @+1 {{needs scales or sizes}}
  %y = ascend.resize %x : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<1x4x4x4xf32>, %size: tensor<2xi32>) {
  // expected-error @+1 {{needs an entry for each axis}}
  %y = ascend.resize %x, none, none, %size : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<1x4x4x4xf32>, %size: tensor<2xi32>) {
  // expected-error @+1 {{out of range}}
  %y = ascend.resize %x, none, none, %size {axes = [2, 4]} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<1x4x4x4xf32>, %scales: tensor<4xf32>) {
  // expected-error @+1 {{roi needs two entries}}
  %y = ascend.resize %x, %scales, %scales {coordinate_transformation_mode = "tf_crop_and_resize"} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<1x4x4x4xf32>) {
  %c = ascend.const dense<[1.0, 1.0, 0.0, 1.0]> : tensor<4xf32>
  // expected-error @+1 {{scales must be positive}}
  %y = ascend.resize %x, none, %c : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<1x4x4x4xf32>) {
  %c = ascend.const dense<[1, 4, -1, 4]> : tensor<4xi64>
  // expected-error @+1 {{sizes holds a negative size}}
  %y = ascend.resize %x, none, none, %c : tensor<*xf32>
  func.return
}
// -----
func.func @f(%size: tensor<2xi32>, %odd: tensor<1x4x4x4xf32, #ascend.format<HWCN>>) {
  // expected-error @+1 {{x must be ND, NCHW or NHWC}}
  %y = ascend.resize_nearest_neighbor_v2 %odd, %size : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<1x4x4x4xf32>, %size: tensor<2xi32>) {
  // expected-error @+1 {{has both align_corners}}
  %y = ascend.resize_nearest_neighbor_v2 %x, %size {align_corners = true, half_pixel_centers = true} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<1x4x4x4xf32>, %zeros: tensor<?xi64>) {
  // expected-error @+1 {{size must hold two i32}}
  %y = ascend.resize_nearest_neighbor_v2 %x, %zeros : tensor<*xf32>
  func.return
}
// -----
func.func @f(%ints: tensor<1x4x4x4xi32>) {
  // expected-error @+1 {{x must hold floats}}
  %y = ascend.grid_sampler2d %ints, %ints : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<1x4x4x4xf32>, %grid16: tensor<1x5x6x2xf16>) {
  // expected-error @+1 {{operands mix}}
  %y = ascend.grid_sampler2d %x, %grid16 : tensor<*xf32>
  func.return
}
// -----
func.func @f(%grid2: tensor<1x5x6x2xf32>, %odd: tensor<1x4x4x4xf32, #ascend.format<HWCN>>) {
  // expected-error @+1 {{x must be ND or NCHW}}
  %y = ascend.grid_sampler2d %odd, %grid2 : tensor<*xf32>
  func.return
}
// -----
func.func @f(%cube: tensor<1x2x4x4x4xf32>, %grid3: tensor<1x5x6x7x3xf32>) {
  // expected-error @+1 {{interpolation_mode must be}}
  %y = ascend.grid_sampler3d %cube, %grid3 {interpolation_mode = "bicubic"} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<1x4x4x4xf32>, %grid2: tensor<1x5x6x2xf32>) {
  // expected-error @+1 {{padding_mode must be}}
  %y = ascend.grid_sampler2d %x, %grid2 {padding_mode = "wrap"} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<1x4x4x4xf32>, %flat: tensor<1x5x6x3xf32>) {
  // expected-error @+1 {{spatial axes differ}}
  %y = ascend.grid_sampler2d %x, %flat : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<1x4x4x4xf32>, %two: tensor<2x5x6x2xf32>) {
  // expected-error @+1 {{the batches differ}}
  %y = ascend.grid_sampler2d %x, %two : tensor<*xf32>
  func.return
}
// -----
func.func @f(%odd: tensor<1x4x4x4xf32, #ascend.format<HWCN>>) {
  // expected-error @+1 {{x must be ND, NCHW or NHWC}}
  %y = ascend.depth_to_space %odd {block_size = 2} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<1x4x4x4xf32>) {
  // expected-error @+1 {{block_size must be positive}}
  %y = ascend.depth_to_space %x {block_size = 0} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<1x4x4x4xf32>) {
  // expected-error @+1 {{mode must be DCR or CRD}}
  %y = ascend.depth_to_space %x {block_size = 2, mode = "RCD"} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<1x4x4x4xf32>) {
  // expected-error @+1 {{3 does not divide x's height}}
  %y = ascend.space_to_depth %x {block_size = 3} : tensor<*xf32>
  func.return
}
