// RUN: ascend-opt --split-input-file --verify-diagnostics %s
// The shape rules of the special forms of convolution and pooling.

func.func @f(%x: tensor<1x2x4x4xf16>, %w: tensor<2x2x2x2xf16>) {
  // expected-error @+1 {{the filter's C must be 1}}
  %y = ascend.depthwise_conv2d %x, %w {groups = 3} : tensor<*xf16>
  func.return
}
// -----
func.func @f(%x: tensor<1x2x4x4xf16>, %offsets: tensor<1x12x3x3xf16>) {
  // expected-error @+1 {{ksize needs 2 positive sizes}}
  %y = ascend.deformable_offsets %x, %offsets {ksize = [2]} : tensor<*xf16>
  func.return
}
// -----
func.func @f(%x: tensor<1x2x4x4xf16>, %offsets: tensor<1x12x3x3xf16>) {
  // expected-error @+1 {{takes no auto_pad}}
  %y = ascend.deformable_offsets %x, %offsets {ksize = [2, 2], auto_pad = "SAME_UPPER"} : tensor<*xf16>
  func.return
}
// -----
func.func @f(%x: tensor<1x2x4x4xf16>, %offsets: tensor<1x12x3x3xf16>) {
  // expected-error @+1 {{deformable_groups must divide}}
  %y = ascend.deformable_offsets %x, %offsets {ksize = [2, 2], deformable_groups = 3} : tensor<*xf16>
  func.return
}
// -----
func.func @f(%x: tensor<1x2x4x4xf16>, %last: tensor<1x3x3x12xf16, #ascend.format<NHWC>>) {
  // expected-error @+1 {{offsets must have x's order}}
  %y = ascend.deformable_offsets %x, %last {ksize = [2, 2]} : tensor<*xf16>
  func.return
}
// -----
func.func @f(%x: tensor<1x2x4x4xf16>, %offsets: tensor<1x12x3x3xf16>) {
  // expected-error @+1 {{offsets needs 6 channels}}
  %y = ascend.deformable_offsets %x, %offsets {ksize = [2, 1]} : tensor<*xf16>
  func.return
}
// -----
func.func @f(%x: tensor<1x2x4x4xf16>, %offsets: tensor<1x12x3x3xf16>) {
  // expected-error @+1 {{the windows and the offsets}}
  %y = ascend.deformable_offsets %x, %offsets {ksize = [2, 2], strides = [1, 1, 2, 2]} : tensor<*xf16>
  func.return
}
// -----
func.func @f(%i: tensor<1x2x4x4xi32>, %offsets: tensor<1x12x3x3xf16>) {
  // expected-error @+1 {{must hold floats}}
  %y = ascend.deformable_offsets %i, %offsets {ksize = [2, 2]} : tensor<*xf16>
  func.return
}
// -----
func.func @f(%x: tensor<1x2x4x4xf16>, %f: tensor<1x12x3x3xf32>) {
  // expected-error @+1 {{operands mix}}
  %y = ascend.deformable_offsets %x, %f {ksize = [2, 2]} : tensor<*xf16>
  func.return
}
// -----
func.func @f(%x: tensor<1x2x4x4xf16>, %loose: tensor<2x2x?x2xf16>, %offsets: tensor<1x12x3x3xf16>) {
  // expected-error @+1 {{height and width must be static}}
  %y = ascend.deformable_conv2d %x, %loose, %offsets : tensor<*xf16>
  func.return
}
// -----
func.func @f(%x: tensor<1x2x4x4xf16>) {
  // expected-error @+1 {{takes no pads}}
  %y = ascend.max_pool %x {ksize = [1, 1, 2, 2], ceil_mode = true} : tensor<*xf16>
  func.return
}
// -----
func.func @f(%i: tensor<1x2x4x4xi32>) {
  // expected-error @+1 {{must hold floats}}
  %y = ascend.max_pool_with_argmax_v3 %i {ksize = [1, 1, 2, 2]} : tensor<*xf16>
  func.return
}
// -----
func.func @f(%x: tensor<1x2x4x4xf16>) {
  // expected-error @+1 {{needs equal pads}}
  %y = ascend.max_pool_with_argmax_v3 %x {ksize = [1, 1, 2, 2], pads = [1, 0, 0, 0]} : tensor<*xf16>
  func.return
}
// -----
func.func @f(%x: tensor<1x2x4x4xf16>) {
  // expected-error @+1 {{argmax must hold i32 or i64}}
  %y = ascend.max_pool_with_argmax_v3 %x {ksize = [1, 1, 2, 2], dtype = f32} : tensor<*xf16>
  func.return
}
// -----
func.func @f(%axis: tensor<i32>) {
  // expected-error @+1 {{needs an operand}}
  %y = ascend.concat %axis : tensor<*xf16>
  func.return
}
// -----
func.func @f(%axis: tensor<i32>, %x: tensor<1x2x4x4xf16>, %i: tensor<1x2x4x4xi32>) {
  // expected-error @+1 {{operands mix}}
  %y = ascend.concat %axis, %x, %i : tensor<*xf16>
  func.return
}
// -----
func.func @f(%x: tensor<1x2x4x4xf16>, %s: tensor<2xui64>) {
  // expected-error @+1 {{needs an x of i32}}
  %y = ascend.ascend_requant %x, %s : tensor<*xf16>
  func.return
}
// -----
func.func @f(%sums: tensor<2x3xi32>, %s: tensor<2xui64>) {
  // expected-error @+1 {{req_scale does not fit}}
  %y = ascend.ascend_requant %sums, %s : tensor<*xf16>
  func.return
}
// -----
func.func @f(%x: tensor<1x2x4x4xf16>) {
  // expected-error @+1 {{offset_x needs an x of i8}}
  %y = ascend.extend_conv2d %x, %x {offset_x = 1} : tensor<*xf16>
  func.return
}
// -----
func.func @f(%q: tensor<2x2x1x1xi8>) {
  // expected-error @+1 {{another dtype needs a scale}}
  %y = ascend.extend_conv2d %q, %q : tensor<*xf16>
  func.return
}
// -----
func.func @f(%q: tensor<2x2x1x1xi8>, %h: tensor<2xf16>) {
  // expected-error @+1 {{a scale must hold ui64}}
  %y = ascend.extend_conv2d %q, %q, none, %h : tensor<*xf16>
  func.return
}
