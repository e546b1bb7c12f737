// RUN: ascend-opt --split-input-file --verify-diagnostics %s
// The shape rules, in the order of the modules in ascend_dialect/ops/.

func.func @f(%a: tensor<1x2x3x4xf32, #ascend.format<NCHW>>) {
  // expected-error @+1 {{NCHW and NCDHW have different axes}}
  %y = ascend.trans_data %a : tensor<1x2x1x3x4xf32, #ascend.format<NCDHW>>
  func.return
}
// -----
func.func @f(%a: tensor<1x2x3x4xf32, #ascend.format<NCHW>>) {
  // expected-error @+1 {{the result must be tensor<1x3x4x2xf32, #ascend.format<NHWC>>}}
  %y = ascend.trans_data %a : tensor<1x2x3x4xf32, #ascend.format<NHWC>>
  func.return
}
// -----
func.func @f(%a: tensor<1x3x4x4xf32, #ascend.format<NCHW>>) {
  // expected-error @+1 {{the result must be tensor<1x1x4x4x16xf32}}
  %y = ascend.trans_data %a : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 4]>>
  func.return
}
// -----
func.func @f(%a: tensor<2x2xf32>) {
  // expected-error @+1 {{[0, 0] is not a permutation of x's 2 axes}}
  %y = ascend.transpose_d %a {perm = [0, 0]} : tensor<2x2xf32>
  func.return
}
// -----
func.func @f(%a: tensor<2x2xf32>) {
  %p = ascend.const dense<[0]> : tensor<1xi64>
  // expected-error @+1 {{[0] is not a permutation of x's 2 axes}}
  %y = ascend.transpose %a, %p : tensor<2x2xf32>
  func.return
}
// -----
func.func @f(%a: tensor<3x2xf16>) {
  // expected-error @+1 {{needs a plain format, not FRACTAL_NZ}}
  %y = ascend.transpose_d %a {perm = [1, 0]} : tensor<1x1x16x16xf16, #ascend.format<FRACTAL_NZ, ND, [2, 3]>>
  func.return
}
// -----
func.func @f(%a: tensor<2x2xf32>) {
  // expected-error @+1 {{needs perm or order}}
  %y = ascend.permute %a : tensor<2x2xf32>
  func.return
}
// -----
func.func @f(%a: tensor<2x2xf32>, %b: tensor<2xf32>) {
  // expected-error @+1 {{perm must hold i32 or i64, not f32}}
  %y = ascend.transpose %a, %b : tensor<2x2xf32>
  func.return
}
// -----
func.func @f(%a: tensor<2x2xf32>, %b: tensor<1x2xi64>) {
  // expected-error @+1 {{perm must be a scalar or a list}}
  %y = ascend.transpose %a, %b : tensor<2x2xf32>
  func.return
}
// -----
func.func @f(%a: tensor<2x2xf32>, %b: tensor<3xi64>) {
  // expected-error @+1 {{perm needs one entry for each axis}}
  %y = ascend.transpose %a, %b : tensor<2x2xf32>
  func.return
}
// -----
func.func @f(%a: tensor<3x2xf16>, %b: tensor<2xi64>) {
  // expected-error @+1 {{needs a plain format, not FRACTAL_NZ}}
  %y = ascend.transpose %a, %b : tensor<1x1x16x16xf16, #ascend.format<FRACTAL_NZ, ND, [2, 3]>>
  func.return
}
// -----
func.func @f(%a: tensor<2xf32>, %b: tensor<3xf32>) {
  // expected-error @+1 {{dimensions that must broadcast differ: 2 and 3}}
  %y = ascend.add %a, %b : tensor<3xf32>
  func.return
}
// -----
func.func @f(%a: tensor<2x2x2x2xf32, #ascend.format<NCHW>>, %b: tensor<2x2x2x2xf32, #ascend.format<NHWC>>) {
  // expected-error @+1 {{operands mix the formats NCHW and NHWC}}
  %y = ascend.add %a, %b : tensor<2x2x2x2xf32, #ascend.format<NCHW>>
  func.return
}
// -----
func.func @f(%a: tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 4]>>, %b: tensor<1x3x4x4xf16>) {
  // expected-error @+1 {{operands mix the formats NC1HWC0 (from NCHW, C0 = 16) and ND}}
  %y = ascend.add %a, %b : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 4]>>
  func.return
}
// -----
func.func @f(%a: tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 4]>>, %b: tensor<1x1x1x1x1xf16>) {
  // expected-error @+1 {{broadcasting cannot raise the rank of NC1HWC0}}
  %y = ascend.add %a, %b : tensor<1x1x3x4x4xf16>
  func.return
}
// -----
func.func @f(%a: tensor<2xi1>) {
  // expected-error @+1 {{x1 must hold numbers, not i1}}
  %y = ascend.add %a, %a : tensor<2xi1>
  func.return
}
// -----
func.func @f(%a: tensor<2xf32>, %b: tensor<2xf16>) {
  // expected-error @+1 {{operands mix f32 and f16}}
  %y = ascend.sub %a, %b : tensor<2xf32>
  func.return
}
// -----
func.func @f(%a: tensor<2xf32>, %b: tensor<2xi32>) {
  // expected-error @+1 {{operands mix f32 and i32}}
  %y = ascend.less %a, %b : tensor<2xi1>
  func.return
}
// -----
func.func @f(%a: tensor<2xi1>, %b: tensor<2xi8>) {
  // expected-error @+1 {{both operands must hold i1}}
  %y = ascend.logical_and %a, %b : tensor<2xi1>
  func.return
}
// -----
func.func @f(%a: tensor<2xf32>) {
  // expected-error @+1 {{the condition must hold i1}}
  %y = ascend.select_v2 %a, %a, %a : tensor<2xf32>
  func.return
}
// -----
func.func @f(%a: tensor<2xi1>, %b: tensor<2xf32>, %c: tensor<2xf16>) {
  // expected-error @+1 {{operands mix f32 and f16}}
  %y = ascend.select_v2 %a, %b, %c : tensor<2xf32>
  func.return
}
// -----
func.func @f(%a: tensor<2xi1>) {
  // expected-error @+1 {{x must hold numbers, not i1}}
  %y = ascend.clip_by_value %a, %a, %a : tensor<2xi1>
  func.return
}
// -----
func.func @f(%a: tensor<2xf32>, %b: tensor<f16>) {
  // expected-error @+1 {{operands mix f32 and f16}}
  %y = ascend.clip_by_value %a, %a, %b : tensor<2xf32>
  func.return
}
// -----
func.func @f(%a: tensor<2xi1>) {
  // expected-error @+1 {{x must hold numbers, not i1}}
  %y = ascend.relu %a : tensor<2xi1>
  func.return
}
// -----
func.func @f(%a: tensor<2xi32>) {
  // expected-error @+1 {{x must hold floats, not i32}}
  %y = ascend.sqrt %a : tensor<2xi32>
  func.return
}
// -----
func.func @f(%a: tensor<2xf32>) {
  // expected-error @+1 {{approximate must be "none" or "tanh"}}
  %y = ascend.gelu_v2 %a {approximate = "erf"} : tensor<2xf32>
  func.return
}
// -----
func.func @f(%a: tensor<2xi8>) {
  // expected-error @+1 {{x must hold i1}}
  %y = ascend.logical_not %a : tensor<2xi8>
  func.return
}
// -----
func.func @f() {
  // expected-error @+1 {{needs an operand}}
  %y = ascend.concat_d {concat_dim = 0} : tensor<0xf32>
  func.return
}
// -----
func.func @f(%a: tensor<2xf32>, %b: tensor<2xf16>) {
  // expected-error @+1 {{operands mix f32 and f16}}
  %y = ascend.concat_d %a, %b {concat_dim = 0} : tensor<4xf32>
  func.return
}
// -----
func.func @f(%a: tensor<1x1x1x1xf32, #ascend.format<NCHW>>, %b: tensor<1x1x1x1xf32>) {
  // expected-error @+1 {{the operands' formats differ}}
  %y = ascend.concat_d %a, %b {concat_dim = 0} : tensor<2x1x1x1xf32>
  func.return
}
// -----
func.func @f(%a: tensor<2xf32>) {
  // expected-error @+1 {{axes [1] are out of range for rank 1}}
  %y = ascend.concat_d %a, %a {concat_dim = 1} : tensor<4xf32>
  func.return
}
// -----
func.func @f(%a: tensor<2xf32>, %b: tensor<2x1xf32>) {
  // expected-error @+1 {{each operand must have rank 1, not 2}}
  %y = ascend.concat_d %a, %b {concat_dim = 0} : tensor<4xf32>
  func.return
}
// -----
func.func @f(%a: tensor<1x2xf32>, %b: tensor<1x3xf32>) {
  // expected-error @+1 {{other dimensions differ: 2 and 3}}
  %y = ascend.concat_d %a, %b {concat_dim = 0} : tensor<2x2xf32>
  func.return
}
// -----
func.func @f(%a: tensor<4xf32>) {
  // expected-error @+1 {{size_splits needs sizes, none of them negative}}
  %y = ascend.split_v_d %a {size_splits = [-1], split_dim = 0} : tensor<4xf32>
  func.return
}
// -----
func.func @f(%a: tensor<4xf32>) {
  // expected-error @+1 {{axes [-2] are out of range for rank 1}}
  %y = ascend.split_v_d %a {size_splits = [4], split_dim = -2} : tensor<4xf32>
  func.return
}
// -----
func.func @f(%a: tensor<4xf32>) {
  // expected-error @+1 {{size_splits does not add up to the dimension}}
  %y = ascend.split_v_d %a {size_splits = [3], split_dim = 0} : tensor<3xf32>
  func.return
}
// -----
func.func @f(%a: tensor<4xf32>) {
  %k = ascend.const dense<[0]> : tensor<1xi64>
  // expected-error @+1 {{a stride is 0}}
  %y = ascend.strided_slice_v2 %a, %k, %k, %k, %k : tensor<?xf32>
  func.return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<1xi64>, %c: tensor<2xi64>) {
  // expected-error @+1 {{begin, end, axes and strides differ in length}}
  %y = ascend.strided_slice_v2 %a, %b, %c, %b, %b : tensor<?xf32>
  func.return
}
// -----
func.func @f(%a: tensor<4xf32>) {
  %k = ascend.const dense<[1]> : tensor<1xi64>
  // expected-error @+1 {{axes [1] are out of range for rank 1}}
  %y = ascend.strided_slice_v2 %a, %k, %k, %k, %k : tensor<?xf32>
  func.return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<2xi64>) {
  // expected-error @+1 {{mode must be constant, reflect or edge}}
  %y = ascend.pad_v3 %a, %b {mode = "mirror"} : tensor<?xf32>
  func.return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<2xi64>, %c: tensor<f16>) {
  // expected-error @+1 {{operands mix f32 and f16}}
  %y = ascend.pad_v3 %a, %b, %c : tensor<?xf32>
  func.return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<2xi64>) {
  // expected-error @+1 {{constant_values must have one element}}
  %y = ascend.pad_v3 %a, %b, %a : tensor<?xf32>
  func.return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<4xi64>) {
  // expected-error @+1 {{paddings needs two entries for each axis}}
  %y = ascend.pad_v3 %a, %b : tensor<?xf32>
  func.return
}
// -----
func.func @f(%a: tensor<4xf32>) {
  %k = ascend.const dense<[-3, -2]> : tensor<2xi64>
  // expected-error @+1 {{removes more than x has}}
  %y = ascend.pad_v3 %a, %k : tensor<?xf32>
  func.return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<i64>) {
  // expected-error @+1 {{indices must hold i32 or i64, not f32}}
  %y = ascend.gather_v2 %a, %a, %b : tensor<4xf32>
  func.return
}
// -----
func.func @f(%a: tensor<4xi64>, %b: tensor<i8>) {
  // expected-error @+1 {{axis must hold i32 or i64, not i8}}
  %y = ascend.gather_v2 %a, %a, %b : tensor<4xi64>
  func.return
}
// -----
func.func @f(%a: tensor<4xi64>) {
  // expected-error @+1 {{axis must have one element}}
  %y = ascend.gather_v2 %a, %a, %a : tensor<4xi64>
  func.return
}
// -----
func.func @f(%a: tensor<4xi64>) {
  %k = ascend.const dense<1> : tensor<i64>
  // expected-error @+1 {{axes [1] are out of range for rank 1}}
  %y = ascend.gather_v2 %a, %a, %k : tensor<4xi64>
  func.return
}
// -----
func.func @f(%a: tensor<4xf32>) {
  // expected-error @+1 {{index must hold i32 or i64, not f32}}
  %y = ascend.gather_elements %a, %a : tensor<4xf32>
  func.return
}
// -----
func.func @f(%a: tensor<4xi64>) {
  // expected-error @+1 {{axes [1] are out of range for rank 1}}
  %y = ascend.gather_elements %a, %a {dim = 1} : tensor<4xi64>
  func.return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<2x2xi64>) {
  // expected-error @+1 {{index must have rank 1, not 2}}
  %y = ascend.gather_elements %a, %b : tensor<2x2xf32>
  func.return
}
// -----
func.func @f(%a: tensor<1xf32>) {
  // expected-error @+1 {{indices must hold i32 or i64, not f32}}
  %y = ascend.gather_nd %a, %a : tensor<f32>
  func.return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<i64>) {
  // expected-error @+1 {{indices must not be a scalar}}
  %y = ascend.gather_nd %a, %b : tensor<f32>
  func.return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<2xi64>) {
  // expected-error @+1 {{a coordinate needs 1 to rank(x) entries}}
  %y = ascend.gather_nd %a, %b : tensor<f32>
  func.return
}
// -----
func.func @f(%a: tensor<2x2xi1>) {
  // expected-error @+1 {{x must hold numbers, not i1}}
  %y = ascend.mat_mul_v2 %a, %a : tensor<2x2xi1>
  func.return
}
// -----
func.func @f(%a: tensor<2x2xf16>, %b: tensor<2x2xf32>) {
  // expected-error @+1 {{operands mix f16 and f32}}
  %y = ascend.mat_mul_v2 %a, %b : tensor<2x2xf32>
  func.return
}
// -----
func.func @f(%a: tensor<2x2xf32>, %b: tensor<2xf16>) {
  // expected-error @+1 {{the bias has the wrong dtype}}
  %y = ascend.mat_mul_v2 %a, %a, %b : tensor<2x2xf32>
  func.return
}
// -----
func.func @f(%a: tensor<2x2xf32>) {
  // expected-error @+1 {{the result must be tensor<2x2xf32>, not tensor<2x2xf16>}}
  %y = ascend.mat_mul_v2 %a, %a : tensor<2x2xf16>
  func.return
}
// -----
func.func @f(%a: tensor<2x2xf16>, %b: tensor<1x1x16x16xf16, #ascend.format<FRACTAL_NZ, ND, [2]>>) {
  // expected-error @+1 {{the bias needs a plain format}}
  %y = ascend.mat_mul_v2 %a, %a, %b : tensor<2x2xf16>
  func.return
}
// -----
func.func @f(%a: tensor<2x2xf16>) {
  // expected-error @+1 {{the bias must have rank 1, not 2}}
  %y = ascend.mat_mul_v2 %a, %a, %a : tensor<2x2xf16>
  func.return
}
// -----
func.func @f(%a: tensor<2x2xf16>, %b: tensor<3xf16>) {
  // expected-error @+1 {{the bias and the channels differ: 2 and 3}}
  %y = ascend.mat_mul_v2 %a, %a, %b : tensor<2x2xf16>
  func.return
}
// -----
func.func @f(%a: tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 4]>>) {
  // expected-error @+1 {{needs plain formats or FRACTAL_NZ}}
  %y = ascend.batch_mat_mul_v2 %a, %a : tensor<1x3x4x4xf16>
  func.return
}
// -----
func.func @f(%a: tensor<2xf16>) {
  // expected-error @+1 {{both operands need rank 2 or more}}
  %y = ascend.batch_mat_mul_v2 %a, %a : tensor<f16>
  func.return
}
// -----
func.func @f(%a: tensor<2x3xf16>) {
  // expected-error @+1 {{the inner dimensions differ: 3 and 2}}
  %y = ascend.mat_mul_v3 %a, %a : tensor<2x3xf16>
  func.return
}
// -----
func.func @f(%a: tensor<2x1x1xf16>, %b: tensor<3x1x1xf16>) {
  // expected-error @+1 {{dimensions that must broadcast differ: 2 and 3}}
  %y = ascend.batch_mat_mul_v3 %a, %b : tensor<3x1x1xf16>
  func.return
}
// -----
func.func @f(%a: tensor<1x2x2xf16>) {
  // expected-error @+1 {{each operand must have rank 2, not 3}}
  %y = ascend.mat_mul_v2 %a, %a : tensor<1x2x2xf16>
  func.return
}
// -----
func.func @f(%a: tensor<1x1x1x1xf16, #ascend.format<HWCN>>) {
  // expected-error @+1 {{x must be ND, NCHW, NHWC or NC1HWC0}}
  %y = ascend.conv2d %a, %a : tensor<*xf16>
  func.return
}
// -----
func.func @f(%a: tensor<1x1x1xf16>) {
  // expected-error @+1 {{x must have rank 4, not 3}}
  %y = ascend.conv2d %a, %a : tensor<*xf16>
  func.return
}
// -----
func.func @f(%a: tensor<1x1x1x1xf16>) {
  // expected-error @+1 {{pads needs 4 sizes}}
  %y = ascend.conv2d %a, %a {pads = [1, 1]} : tensor<*xf16>
  func.return
}
// -----
func.func @f(%a: tensor<1x1x1x1xf16>) {
  // expected-error @+1 {{pads needs 4 sizes}}
  %y = ascend.conv2d %a, %a {pads = [1, -1, 0, 0]} : tensor<*xf16>
  func.return
}
// -----
func.func @f(%a: tensor<1x1x1x1xf16>) {
  // expected-error @+1 {{strides needs 4 positive entries}}
  %y = ascend.conv2d %a, %a {strides = [1, 1, 0, 1]} : tensor<*xf16>
  func.return
}
// -----
func.func @f(%a: tensor<1x1x1x1xf16, #ascend.format<NHWC>>) {
  // expected-error @+1 {{dilations must be 1 for batch and channel}}
  %y = ascend.conv2d %a, %a {dilations = [1, 1, 2, 2]} : tensor<*xf16>
  func.return
}
// -----
func.func @f(%a: tensor<1x1x2x2xf16>, %b: tensor<1x1x3x3xf16>) {
  // expected-error @+1 {{the window is larger than the image}}
  %y = ascend.conv2d %a, %b : tensor<*xf16>
  func.return
}
// -----
func.func @f(%a: tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 4]>>) {
  // expected-error @+1 {{the filter must be ND, NCHW, NHWC, HWCN or FRACTAL_Z}}
  %y = ascend.conv2d %a, %a : tensor<*xf16>
  func.return
}
// -----
func.func @f(%a: tensor<1x1x1x1xf16>) {
  // expected-error @+1 {{groups must be positive}}
  %y = ascend.conv2d %a, %a {groups = 0} : tensor<*xf16>
  func.return
}
// -----
func.func @f(%a: tensor<1x2x1x1xf16>, %b: tensor<1x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [2, 1, 1, 1]>>) {
  // expected-error @+1 {{the filter is packed for other groups}}
  %y = ascend.conv2d %a, %b {groups = 2} : tensor<*xf16>
  func.return
}
// -----
func.func @f(%a: tensor<1x1x1x1xf16>, %b: tensor<1x1xf16>) {
  // expected-error @+1 {{the filter must have rank 4, not 2}}
  %y = ascend.conv2d %a, %b : tensor<*xf16>
  func.return
}
// -----
func.func @f(%a: tensor<1x3x1x1xf16>, %b: tensor<1x2x1x1xf16>) {
  // expected-error @+1 {{the filter does not fit x's channels}}
  %y = ascend.conv2d_v2 %a, %b : tensor<*xf16>
  func.return
}
// -----
func.func @f(%a: tensor<1x1x1x1xf16>, %b: tensor<1x1x0x1xf16>) {
  // expected-error @+1 {{the filter is empty}}
  %y = ascend.conv2d %a, %b : tensor<*xf16>
  func.return
}
// -----
func.func @f(%a: tensor<1x2x1x1xf16>, %b: tensor<3x1x1x1xf16>) {
  // expected-error @+1 {{groups must divide the outputs}}
  %y = ascend.conv2d %a, %b {groups = 2} : tensor<*xf16>
  func.return
}
// -----
func.func @f(%a: tensor<1x1x1x1xi1>) {
  // expected-error @+1 {{x must hold numbers, not i1}}
  %y = ascend.max_pool_v3 %a {ksize = [1, 1, 1, 1]} : tensor<*xi1>
  func.return
}
// -----
func.func @f(%a: tensor<1x1x4x4xf16>) {
  // expected-error @+1 {{pads must be below the window}}
  %y = ascend.max_pool_v3 %a {pads = [2, 0, 0, 0], ksize = [1, 1, 2, 2]} : tensor<*xf16>
  func.return
}
// -----
func.func @f(%a: tensor<1x1x1x1xi8>) {
  // expected-error @+1 {{x must hold floats, not i8}}
  %y = ascend.avg_pool_v2 %a {ksize = [1, 1, 1, 1]} : tensor<*xi8>
  func.return
}
// -----
func.func @f(%a: tensor<2xi32>) {
  // expected-error @+1 {{x must hold floats, not i32}}
  %y = ascend.rms_norm %a, %a : tensor<2xi32>
  func.return
}
// -----
func.func @f(%a: tensor<2xf32>, %b: tensor<2xf16>) {
  // expected-error @+1 {{parameters must hold f32 or x's dtype}}
  %y = ascend.rms_norm %a, %b : tensor<2xf32>
  func.return
}
// -----
func.func @f(%a: tensor<*xi32>) {
  // expected-error @+1 {{x must hold floats, not i32}}
  %y = ascend.layer_norm %a, %a, %a : tensor<*xi32>
  func.return
}
// -----
func.func @f(%a: tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 4]>>) {
  // expected-error @+1 {{parameters need a plain format}}
  %y = ascend.bn_infer %a, %a, %a, %a, %a {epsilon = 1.0e-5} : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 4]>>
  func.return
}
// -----
func.func @f(%a: tensor<2x2xf32>) {
  // expected-error @+1 {{each parameter must have rank 1, not 2}}
  %y = ascend.bn_infer %a, %a, %a, %a, %a {epsilon = 1.0e-5} : tensor<2x2xf32>
  func.return
}
// -----
func.func @f(%a: tensor<3x2xf32>, %b: tensor<3xf32>) {
  // expected-error @+1 {{x's and a parameter's dimensions differ: 2 and 3}}
  %y = ascend.rms_norm %a, %b : tensor<3x2xf32>
  func.return
}
// -----
func.func @f(%a: tensor<2xf32>, %b: tensor<f32>) {
  // expected-error @+1 {{gamma's rank must be from 1 to x's}}
  %y = ascend.rms_norm %a, %b : tensor<2xf32>
  func.return
}
// -----
func.func @f(%a: tensor<2xf32>, %b: tensor<2xf16>) {
  // expected-error @+1 {{operands mix f32 and f16}}
  %y, %x = ascend.add_rms_norm %a, %b, %a : tensor<2xf32>, tensor<2xf32>
  func.return
}
// -----
func.func @f(%a: tensor<2xf32>, %b: tensor<1xf32>) {
  // expected-error @+1 {{x1 and x2 must have the same shape and format}}
  %y, %x = ascend.add_layer_norm %a, %b, %a, %a : tensor<2xf32>, tensor<2xf32>
  func.return
}
// -----
func.func @f(%a: tensor<2xf32>) {
  // expected-error @+1 {{x needs rank 2 or more}}
  %y = ascend.bn_infer %a, %a, %a, %a, %a {epsilon = 1.0e-5} : tensor<2xf32>
  func.return
}
// -----
func.func @f(%a: tensor<2xf32>) {
  // expected-error @+1 {{axes [1] are out of range for rank 1}}
  %y = ascend.layer_norm %a, %a, %a {begin_norm_axis = 1} : tensor<2xf32>
  func.return
}
// -----
func.func @f(%a: tensor<2xf32>) {
  // expected-error @+1 {{axes [-2] are out of range for rank 1}}
  %y = ascend.layer_norm %a, %a, %a {begin_params_axis = -2} : tensor<2xf32>
  func.return
}
// -----
func.func @f(%a: tensor<2xi32>) {
  // expected-error @+1 {{x must hold floats, not i32}}
  %y = ascend.softmax_v2 %a : tensor<2xi32>
  func.return
}
// -----
func.func @f(%a: tensor<2xf32>) {
  // expected-error @+1 {{needs an axis}}
  %y = ascend.softmax_v2 %a {axes = []} : tensor<2xf32>
  func.return
}
// -----
func.func @f(%a: tensor<2xf32>) {
  // expected-error @+1 {{axes [0, -1] name an axis twice}}
  %y = ascend.softmax_v2 %a {axes = [0, -1]} : tensor<2xf32>
  func.return
}
// -----
func.func @f(%a: tensor<2x2xf32>) {
  %k = ascend.const dense<[2]> : tensor<1xi64>
  // expected-error @+1 {{axes [2] are out of range for rank 2}}
  %y = ascend.reduce_mean %a, %k : tensor<2xf32>
  func.return
}
// -----
func.func @f(%a: tensor<1xf32>) {
  // expected-error @+1 {{axes must hold i32 or i64, not f32}}
  %y = ascend.reduce_sum %a, %a : tensor<f32>
  func.return
}
// -----
func.func @f(%a: tensor<2xf32>, %b: tensor<2xi64>) {
  // expected-error @+1 {{there are more axes than x has}}
  %y = ascend.reduce_max %a, %b : tensor<f32>
  func.return
}
// -----
func.func @f(%a: tensor<2x2xf32>) {
  %k = ascend.const dense<[1]> : tensor<1xi64>
  // expected-error @+1 {{the result must be tensor<2x1xf32>, not tensor<2xf32>}}
  %y = ascend.reduce_mean %a, %k {keep_dims = true} : tensor<2xf32>
  func.return
}
// -----
func.func @f(%a: tensor<2xi1>, %b: tensor<1xi64>) {
  // expected-error @+1 {{x must hold numbers, not i1}}
  %y = ascend.reduce_mean %a, %b : tensor<i1>
  func.return
}
// -----
func.func @f(%a: tensor<2xf32>, %b: tensor<1xi64>) {
  // expected-error @+1 {{dtype is not a modelled element type}}
  %y = ascend.reduce_mean_with_cast %a, %b {dtype = i3} : tensor<f32>
  func.return
}
// -----
func.func @f(%a: tensor<1xi64>) {
  // expected-error @+1 {{x must hold i1 or floats}}
  %y = ascend.reduce_all %a, %a : tensor<i1>
  func.return
}
// -----
func.func @f(%a: tensor<1x1x2x2xi32>) {
  // expected-error @+1 {{x must hold floats, not i32}}
  %y = ascend.global_average_pool %a : tensor<1x1x1x1xi32>
  func.return
}
// -----
func.func @f(%a: tensor<2xi1>) {
  // expected-error @+1 {{x must hold numbers, not i1}}
  %y = ascend.histogram %a : tensor<100xi32>
  func.return
}
// -----
func.func @f(%a: tensor<2xf32>) {
  // expected-error @+1 {{the result must hold numbers, not i1}}
  %y = ascend.histogram %a : tensor<100xi1>
  func.return
}
// -----
func.func @f(%a: tensor<2xf32>) {
  // expected-error @+1 {{bins must be positive}}
  %y = ascend.histogram %a {bins = 0} : tensor<0xi32>
  func.return
}
// -----
func.func @f(%a: tensor<2xf32>) {
  // expected-error @+1 {{min must not be above max}}
  %y = ascend.histogram %a {min = 1.0} : tensor<100xi32>
  func.return
}
// -----
func.func @f(%a: tensor<2xf32>) {
  // expected-error @+1 {{min and max must be finite}}
  %y = ascend.histogram %a {max = 0x7F800000} : tensor<100xi32>
  func.return
}
// -----
func.func @f(%a: tensor<1xf32>, %b: tensor<1xf16>) {
  // expected-error @+1 {{operands mix f32 and f16}}
  %y = ascend.histogram_v2 %a, %a, %b : tensor<100xi32>
  func.return
}
// -----
func.func @f(%a: tensor<2xf32>, %b: tensor<f32>) {
  // expected-error @+1 {{min must have one element}}
  %y = ascend.histogram_v2 %a, %a, %b : tensor<100xi32>
  func.return
}
// -----
func.func @f(%a: tensor<2xf32>, %b: tensor<f32>) {
  // expected-error @+1 {{max must have one element}}
  %y = ascend.histogram_v2 %a, %b, %a : tensor<100xi32>
  func.return
}
// -----
func.func @f(%a: tensor<1xf32>) {
  // expected-error @+1 {{the result must hold i32 or f32}}
  %y = ascend.histogram_v2 %a, %a, %a : tensor<100xi64>
  func.return
}
// -----
func.func @f(%a: tensor<2xi32>) {
  // expected-error @+1 {{x must hold f16, bf16, f32 or f64}}
  %y = ascend.float_status %a : tensor<1xf32>
  func.return
}
// -----
func.func @f(%a: tensor<2xf32>) {
  // expected-error @+1 {{the result needs a plain format}}
  %y = ascend.float_status %a : tensor<1x1x16x16xf32, #ascend.format<FRACTAL_NZ, ND, [1]>>
  func.return
}
// -----
func.func @f(%a: tensor<2xf32>) {
  // expected-error @+1 {{the result must be tensor<1xf32>, not tensor<8xf32>}}
  %y = ascend.float_status %a : tensor<8xf32>
  func.return
}
// -----
func.func @f(%a: tensor<1xf32>) {
  // expected-error @+1 {{shape must hold i32 or i64, not f32}}
  %y = ascend.reshape %a, %a : tensor<1xf32>
  func.return
}
// -----
func.func @f(%a: tensor<1xf32>, %b: tensor<65xi64>) {
  // expected-error @+1 {{shape has too many entries}}
  %y = ascend.reshape %a, %b : tensor<*xf32>
  func.return
}
// -----
func.func @f(%a: tensor<1xf32>) {
  %k = ascend.const dense<[-1]> : tensor<1xi64>
  // expected-error @+1 {{shape holds a negative size}}
  %y = ascend.expand %a, %k : tensor<?xf32>
  func.return
}
// -----
func.func @f(%a: tensor<2xf32>) {
  // expected-error @+1 {{the result must hold i32 or i64}}
  %y = ascend.shape %a : tensor<1xf32>
  func.return
}
// -----
func.func @f(%a: tensor<2xf32>) {
  %k = ascend.const dense<[2, 0]> : tensor<2xi64>
  // expected-error @+1 {{shape copies a dimension that x lacks}}
  %y = ascend.reshape %a, %k : tensor<2x?xf32>
  func.return
}
// -----
func.func @f(%a: tensor<2xf32>) {
  %k = ascend.const dense<[-2]> : tensor<1xi64>
  // expected-error @+1 {{shape holds a negative size}}
  %y = ascend.reshape %a, %k : tensor<2xf32>
  func.return
}
// -----
func.func @f(%a: tensor<6xf16>, %b: tensor<2xi64>) {
  // expected-error @+1 {{needs a plain format, not FRACTAL_NZ}}
  %y = ascend.reshape %a, %b : tensor<1x1x16x16xf16, #ascend.format<FRACTAL_NZ, ND, [2, 3]>>
  func.return
}
// -----
func.func @f(%a: tensor<2xf32>) {
  %k = ascend.const dense<[-1, -1]> : tensor<2xi64>
  // expected-error @+1 {{shape holds more than one -1}}
  %y = ascend.reshape %a, %k : tensor<?x?xf32>
  func.return
}
// -----
func.func @f(%a: tensor<0xf32>) {
  %k = ascend.const dense<[0, -1]> : tensor<2xi64>
  // expected-error @+1 {{-1 cannot be solved beside a dimension of 0}}
  %y = ascend.reshape %a, %k : tensor<0x?xf32>
  func.return
}
// -----
func.func @f(%a: tensor<5xf32>) {
  %k = ascend.const dense<[2, -1]> : tensor<2xi64>
  // expected-error @+1 {{5 elements do not fit the shape [2, -1]}}
  %y = ascend.reshape %a, %k : tensor<2x?xf32>
  func.return
}
// -----
func.func @f(%a: tensor<5xf32>) {
  %k = ascend.const dense<[2, 3]> : tensor<2xi64>
  // expected-error @+1 {{5 elements do not fit the shape [2, 3]}}
  %y = ascend.reshape %a, %k : tensor<2x3xf32>
  func.return
}
// -----
func.func @f(%a: tensor<1xf32>) {
  // expected-error @+1 {{axes [1] are out of range for rank 1}}
  %y = ascend.squeeze %a {axis = [1]} : tensor<f32>
  func.return
}
// -----
func.func @f(%a: tensor<2xf32>) {
  // expected-error @+1 {{a squeezed dimension is not 1}}
  %y = ascend.squeeze %a {axis = [0]} : tensor<f32>
  func.return
}
// -----
func.func @f(%a: tensor<2xf32>) {
  // expected-error @+1 {{axes [2] are out of range for rank 2}}
  %y = ascend.unsqueeze %a {axes = [2]} : tensor<2x1xf32>
  func.return
}
// -----
func.func @f(%a: tensor<2xf32>) {
  // expected-error @+1 {{axis is out of range}}
  %y = ascend.flatten %a {axis = 2} : tensor<2x1xf32>
  func.return
}
// -----
func.func @f(%a: tensor<2xf32>) {
  %k = ascend.const dense<[3]> : tensor<1xi64>
  // expected-error @+1 {{dimensions that must broadcast differ: 2 and 3}}
  %y = ascend.expand %a, %k : tensor<3xf32>
  func.return
}
// -----
func.func @f(%a: tensor<2xi64>) {
  // expected-error @+1 {{value must have one element}}
  %y = ascend.fill %a, %a : tensor<?x?xi64>
  func.return
}
// -----
func.func @f(%a: tensor<i1>) {
  // expected-error @+1 {{start must hold numbers, not i1}}
  %y = ascend.range %a, %a, %a : tensor<?xi1>
  func.return
}
// -----
func.func @f(%a: tensor<i64>, %b: tensor<f32>) {
  // expected-error @+1 {{operands mix i64 and f32}}
  %y = ascend.range %a, %a, %b : tensor<?xi64>
  func.return
}
// -----
func.func @f(%a: tensor<i64>, %b: tensor<2xi64>) {
  // expected-error @+1 {{each operand must have one element}}
  %y = ascend.range %a, %b, %a : tensor<?xi64>
  func.return
}
// -----
func.func @f(%a: tensor<i64>) {
  %k = ascend.const dense<0> : tensor<i64>
  // expected-error @+1 {{delta must not be 0}}
  %y = ascend.range %a, %a, %k : tensor<?xi64>
  func.return
}
