// RUN: ascend-opt --split-input-file --verify-diagnostics %s
// The rules for types, syntax, constants, control edges and signatures.

// expected-error @+1 {{rank 33 is above the limit of 32}}
func.func @f(%a: tensor<1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1xf32>) {
  func.return
}
// -----
// expected-error @+1 {{a dimension is out of range}}
func.func @f(%a: tensor<9223372036854775808xf32>) {
  func.return
}
// -----
// expected-error @+1 {{ND is written without an encoding}}
func.func @f(%a: tensor<2xf32, #ascend.format<ND>>) {
  func.return
}
// -----
// expected-error @+1 {{unknown format 'nchw'; the formats are NCHW, NHWC}}
func.func @f(%a: tensor<1x1x1x1xf32, #ascend.format<nchw>>) {
  func.return
}
// -----
// expected-error @+1 {{the origin format and shape after NC1HWC0}}
func.func @f(%a: tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0>>) {
  func.return
}
// -----
// expected-error @+1 {{the origin of NC1HWC0 is one of NCHW, NHWC}}
func.func @f(%a: tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, HWCN, [4, 4, 3, 1]>>) {
  func.return
}
// -----
// expected-error @+1 {{groups must be positive}}
func.func @f(%a: tensor<9x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [16, 3, 3, 3], groups = 0>>) {
  func.return
}
// -----
// expected-error @+1 {{NC1HWC0 has no groups}}
func.func @f(%a: tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 4], groups = 3>>) {
  func.return
}
// -----
// expected-error @+1 {{NCHW needs rank 4, not 3}}
func.func @f(%a: tensor<1x2x3xf32, #ascend.format<NCHW>>) {
  func.return
}
// -----
// expected-error @+1 {{NC1HWC0 needs a static, positive C0}}
func.func @f(%a: tensor<1x1x4x4x?xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 4]>>) {
  func.return
}
// -----
// expected-error @+1 {{FRACTAL_NZ needs an origin of rank 1 or more}}
func.func @f(%a: tensor<1x1x16x16xf16, #ascend.format<FRACTAL_NZ, ND, []>>) {
  func.return
}
// -----
// expected-error @+1 {{3 groups do not divide 32 output channels}}
func.func @f(%a: tensor<18x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [32, 1, 3, 3], groups = 3>>) {
  func.return
}
// -----
// expected-error @+1 {{NC1HWC0 stores [1, 17, 4, 4] as [1, 2, 4, 4, 16], not [1, 1, 4, 4, 16]}}
func.func @f(%a: tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 17, 4, 4]>>) {
  func.return
}
// -----
// expected-error @+1 {{FRACTAL_NZ stores [100, 70] as [5, 7, 16, 16], not [7, 5, 16, 16]}}
func.func @f(%a: tensor<7x5x16x16xf16, #ascend.format<FRACTAL_NZ, ND, [100, 70]>>) {
  func.return
}
// -----
func.func @f() {
  // expected-error @+1 {{rank 33 is above the limit of 32}}
  %y = ascend.opaque {op_type = "Foo"} : tensor<1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1xf32>
  func.return
}
// -----
func.func @f(%a: tensor<2xf32>) {
  // expected-error @+1 {{ascend.relu has no property 'alpha'; it has none}}
  %y = ascend.relu %a {alpha = 1.0} : tensor<2xf32>
  func.return
}
// -----
func.func @f(%a: tensor<2xf32>) {
  // expected-error @+1 {{the property 'scale' is given twice}}
  %y = ascend.swish %a {scale = 1.0, scale = 2.0} : tensor<2xf32>
  func.return
}
// -----
func.func @f(%a: tensor<2xf32>) {
  // expected-error @+1 {{the integer does not fit in 64 bits}}
  %y = ascend.flatten %a {axis = 9223372036854775808} : tensor<2x1xf32>
  func.return
}
// -----
func.func @f(%a: tensor<2xf32>) {
  // expected-error @+1 {{the number does not fit in f32}}
  %y = ascend.swish %a {scale = 1.0e39} : tensor<2xf32>
  func.return
}
// -----
func.func @f(%a: tensor<2xf32>) {
  // expected-error @+1 {{expected an operand}}
  %y = ascend.add %a, : tensor<2xf32>
  func.return
}
// -----
func.func @f(%a: tensor<2xf32>) {
  // expected-error @+1 {{before the result type}}
  %y = ascend.relu %a tensor<2xf32>
  func.return
}
// -----
func.func @f(%a: tensor<2xf32>) {
  // expected-error @+1 {{%y is used before it is defined}}
  %y = ascend.add %a, %y : tensor<2xf32>
  func.return
}
// -----
func.func @f() {
  // expected-error @+1 {{operand 0 is used before it is defined}}
  %x = "ascend.relu"(%y) : (tensor<2xf32>) -> tensor<2xf32>
  %y = "ascend.relu"(%x) : (tensor<2xf32>) -> tensor<2xf32>
  func.return
}
// -----
func.func @f(%a: tensor<2xf32>) {
  // expected-error @+1 {{operand}}
  %y = ascend.add %a : tensor<2xf32>
  func.return
}
// -----
func.func @f(%a: tensor<2x3xf32>) {
  // expected-error @+1 {{perm}}
  %y = ascend.transpose_d %a : tensor<3x2xf32>
  func.return
}
// -----
func.func @f(%a: tensor<2x3xf32>) {
  // expected-error @+1 {{i64}}
  %y = "ascend.transpose_d"(%a) <{perm = array<i32: 1, 0>}> : (tensor<2x3xf32>) -> tensor<3x2xf32>
  func.return
}
// -----
func.func @f(%a: i32) {
  // expected-error @+1 {{an operand is not a tensor of a modelled type}}
  %y = ascend.cast %a : tensor<f32>
  func.return
}
// -----
func.func @f(%a: tensor<2xcomplex<f32>>) {
  // expected-error @+1 {{an operand is not a tensor of a modelled type}}
  %y = ascend.cast %a : tensor<2xf32>
  func.return
}
// -----
func.func @f(%a: tensor<2xf32>) {
  // expected-error @+1 {{a result is not a tensor of a modelled type}}
  %y = ascend.cast %a : tensor<2xi4>
  func.return
}
// -----
func.func @f(%a: tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 4]>>) {
  // expected-error @+1 {{needs a plain format, not NC1HWC0}}
  %y = ascend.softmax_v2 %a : tensor<1x1x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 3, 4, 4]>>
  func.return
}
// -----
func.func @f(%a: tensor<4xf32>) {
  // expected-error @+1 {{has the wrong number of results}}
  %y = ascend.split_v_d %a {size_splits = [2, 2], split_dim = 0} : tensor<2xf32>
  func.return
}
// -----
func.func @f(%a: tensor<2xf32>) {
  // expected-error @+1 {{the result must be tensor<2xf32>, not tensor<3xf32>}}
  %y = ascend.relu %a : tensor<3xf32>
  func.return
}
// -----
func.func @f(%a: tensor<2xf32>) {
  // expected-error @+1 {{the result must be tensor<2xf32>, not tensor<2xf16>}}
  %y = ascend.relu %a : tensor<2xf16>
  func.return
}
// -----
func.func @f(%a: tensor<?xf32>) {
  // expected-error @+1 {{the result must be tensor<?xf32>, not tensor<?x?xf32>}}
  %y = ascend.relu %a : tensor<?x?xf32>
  func.return
}
// -----
func.func @f(%a: tensor<1x2x3x4xf32, #ascend.format<NCHW>>) {
  // expected-error @+1 {{#ascend.format<NCHW>>, not tensor<1x2x3x4xf32>}}
  %y = ascend.relu %a : tensor<1x2x3x4xf32>
  func.return
}
// -----
func.func @f() {
  // expected-error @+1 {{a constant must be a tensor of a modelled type}}
  %y = ascend.const #ascend.bits<"0x01"> : tensor<1xi4>
  func.return
}
// -----
func.func @f() {
  // expected-error @+1 {{a constant needs a static shape}}
  %y = ascend.const #ascend.bits<"0x01"> : tensor<?xi8>
  func.return
}
// -----
func.func @f() {
  // expected-error @+1 {{the value's type is not the result's}}
  %y = "ascend.const"() <{value = dense<1> : tensor<2xi32>}> : () -> tensor<1xi64>
  func.return
}
// -----
func.func @f() {
  // expected-error @+1 {{the value must be dense, bits or a weight}}
  %y = ascend.const "text" : tensor<4xi8>
  func.return
}
// -----
func.func @f() {
  // expected-error @+1 {{the value has 2 bytes, not 4}}
  %y = ascend.const #ascend.bits<"0x0100"> : tensor<1xf32>
  func.return
}
// -----
func.func @f() {
  // expected-error @+1 {{expected pairs of hexadecimal digits}}
  %y = ascend.const #ascend.bits<"0x010"> : tensor<1xf16>
  func.return
}
// -----
func.func @f() {
  // expected-error @+1 {{a weight file must lie inside the folder of its .mlir file}}
  %y = ascend.const #ascend.weight<"../w.safetensors", "w"> : tensor<2xf32>
  func.return
}
// -----
func.func @f() {
  // expected-error @+1 {{a weight file must lie inside the folder of its .mlir file}}
  %y = ascend.const #ascend.weight<"/w.safetensors", "w"> : tensor<2xf32>
  func.return
}
// -----
func.func @f() {
  // expected-error @+1 {{a weight file must lie inside the folder of its .mlir file}}
  %y = ascend.const #ascend.weight<"C:w.safetensors", "w"> : tensor<2xf32>
  func.return
}
// -----
func.func @f(%a: tensor<2xf32>, %b: tensor<3xf32>) {
  // expected-error @+1 {{the result must have x's type}}
  %y = ascend.depend %a, %b : tensor<3xf32>
  func.return
}
// -----
// expected-error @+1 {{has attributes for too few or many values}}
"func.func"() <{sym_name = "f", function_type = (tensor<2xf32>) -> (), arg_attrs = [{}, {}]}> ({
^bb0(%a: tensor<2xf32>):
  func.return
}) : () -> ()
// -----
// expected-error @+1 {{ascend.dims needs a name for each dimension}}
func.func @f(%a: tensor<?x2xf32> {ascend.dims = ["batch"]}) {
  func.return
}
// -----
// expected-error @+1 {{the value has 1 bytes, not 8}}
func.func @f(%a: tensor<2xf32> {ascend.default = #ascend.bits<"0x00">}) {
  func.return
}
// -----
// expected-error @+1 {{terminator}}
func.func @f(%a: tensor<2xf32>) {
}
// -----
func.func @f(%a: tensor<2xf32>) {
  // expected-error @+1 {{ascend.add needs its operand 0}}
  %y = ascend.add none, %a : tensor<2xf32>
  func.return
}
