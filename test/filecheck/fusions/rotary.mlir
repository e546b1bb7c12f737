// The spellings of rotary embedding, and what only looks like it.

// RUN: ascend-opt %s --split-input-file --fusion-pipeline=910b --only-fusions=RotaryFusionPass,RotaryPairsFusionPass,RotaryEmbeddingFusionPass,RotaryTransposeFusionPass | filecheck %s

// CHECK-LABEL: @halves(
// CHECK-NEXT: %y = ascend.rotary_mul %x, %c, %s
func.func @halves(%x: tensor<2x3x5x64xf16>, %c: tensor<1x1x5x64xf16>, %s: tensor<1x1x5x64xf16>) -> (tensor<2x3x5x64xf16>) {
  %0 = ascend.const dense<0> : tensor<1xi64>
  %1 = ascend.const dense<32> : tensor<1xi64>
  %2 = ascend.const dense<-1> : tensor<1xi64>
  %3 = ascend.const dense<1> : tensor<1xi64>
  %lo = ascend.strided_slice_v2 %x, %0, %1, %2, %3 : tensor<2x3x5x32xf16>
  %4 = ascend.const dense<32> : tensor<1xi64>
  %5 = ascend.const dense<64> : tensor<1xi64>
  %6 = ascend.const dense<-1> : tensor<1xi64>
  %7 = ascend.const dense<1> : tensor<1xi64>
  %hi = ascend.strided_slice_v2 %x, %4, %5, %6, %7 : tensor<2x3x5x32xf16>
  %minus = ascend.neg %hi : tensor<2x3x5x32xf16>
  %turned = ascend.concat_d %minus, %lo {concat_dim = -1} : tensor<2x3x5x64xf16>
  %p = ascend.mul %x, %c : tensor<2x3x5x64xf16>
  %q = ascend.mul %s, %turned : tensor<2x3x5x64xf16>
  %y = ascend.add %p, %q : tensor<2x3x5x64xf16>
  func.return %y : tensor<2x3x5x64xf16>
}

// -----

// CHECK-LABEL: @neighbours(
// CHECK-NEXT: %y = ascend.rotary_position_embedding %x, %c, %s {mode = 1}
func.func @neighbours(%x: tensor<2x3x5x64xf16>, %c: tensor<1x1x5x64xf16>, %s: tensor<1x1x5x64xf16>) -> (tensor<2x3x5x64xf16>) {
  %0 = ascend.const dense<0> : tensor<1xi64>
  %1 = ascend.const dense<64> : tensor<1xi64>
  %2 = ascend.const dense<-1> : tensor<1xi64>
  %3 = ascend.const dense<2> : tensor<1xi64>
  %even = ascend.strided_slice_v2 %x, %0, %1, %2, %3 : tensor<2x3x5x32xf16>
  %4 = ascend.const dense<1> : tensor<1xi64>
  %5 = ascend.const dense<64> : tensor<1xi64>
  %6 = ascend.const dense<-1> : tensor<1xi64>
  %7 = ascend.const dense<2> : tensor<1xi64>
  %odd = ascend.strided_slice_v2 %x, %4, %5, %6, %7 : tensor<2x3x5x32xf16>
  %minus = ascend.neg %odd : tensor<2x3x5x32xf16>
  %8 = ascend.unsqueeze %minus {axes = [-1]} : tensor<2x3x5x32x1xf16>
  %9 = ascend.unsqueeze %even {axes = [-1]} : tensor<2x3x5x32x1xf16>
  %stacked = ascend.concat_d %8, %9 {concat_dim = -1} : tensor<2x3x5x32x2xf16>
  %10 = ascend.const dense<[0, 0, 0, 64]> : tensor<4xi64>
  %turned = ascend.reshape %stacked, %10 : tensor<2x3x5x64xf16>
  %p = ascend.mul %x, %c : tensor<2x3x5x64xf16>
  %q = ascend.mul %s, %turned : tensor<2x3x5x64xf16>
  %y = ascend.add %p, %q : tensor<2x3x5x64xf16>
  func.return %y : tensor<2x3x5x64xf16>
}

// -----

// CHECK-LABEL: @signs_in_the_table(
// CHECK: %[[SIN:.*]] = ascend.mul %s
// CHECK: %y = ascend.rotary_position_embedding %x, %c, %[[SIN]]
func.func @signs_in_the_table(%x: tensor<2x3x5x8xf16>, %c: tensor<1x1x5x8xf16>, %s: tensor<1x1x5x8xf16>) -> (tensor<2x3x5x8xf16>) {
  %lo, %hi = ascend.split_v_d %x {size_splits = [4, 4], split_dim = 3} : tensor<2x3x5x4xf16>, tensor<2x3x5x4xf16>
  %turned = ascend.concat_d %hi, %lo {concat_dim = -1} : tensor<2x3x5x8xf16>
  %p = ascend.mul %x, %c : tensor<2x3x5x8xf16>
  %q = ascend.mul %s, %turned : tensor<2x3x5x8xf16>
  %y = ascend.add %p, %q : tensor<2x3x5x8xf16>
  func.return %y : tensor<2x3x5x8xf16>
}

// -----

// CHECK-LABEL: @backwards(
// CHECK: ascend.mul %s
// CHECK: %y = ascend.rotary_position_embedding
func.func @backwards(%x: tensor<2x3x5x8xf16>, %c: tensor<1x1x5x8xf16>, %s: tensor<1x1x5x8xf16>) -> (tensor<2x3x5x8xf16>) {
  %0 = ascend.const dense<0> : tensor<1xi64>
  %1 = ascend.const dense<4> : tensor<1xi64>
  %2 = ascend.const dense<-1> : tensor<1xi64>
  %3 = ascend.const dense<1> : tensor<1xi64>
  %lo = ascend.strided_slice_v2 %x, %0, %1, %2, %3 : tensor<2x3x5x4xf16>
  %4 = ascend.const dense<4> : tensor<1xi64>
  %5 = ascend.const dense<8> : tensor<1xi64>
  %6 = ascend.const dense<-1> : tensor<1xi64>
  %7 = ascend.const dense<1> : tensor<1xi64>
  %hi = ascend.strided_slice_v2 %x, %4, %5, %6, %7 : tensor<2x3x5x4xf16>
  %minus = ascend.neg %hi : tensor<2x3x5x4xf16>
  %turned = ascend.concat_d %minus, %lo {concat_dim = -1} : tensor<2x3x5x8xf16>
  %p = ascend.mul %x, %c : tensor<2x3x5x8xf16>
  %q = ascend.mul %s, %turned : tensor<2x3x5x8xf16>
  %y = ascend.sub %p, %q : tensor<2x3x5x8xf16>
  func.return %y : tensor<2x3x5x8xf16>
}

// -----

// CHECK-LABEL: @rank_3(
// CHECK: ascend.rotary_mul
// CHECK-NEXT: %y = ascend.squeeze
func.func @rank_3(%x: tensor<5x3x64xf32>, %c: tensor<5x1x64xf32>, %s: tensor<5x1x64xf32>) -> (tensor<5x3x64xf32>) {
  %0 = ascend.const dense<0> : tensor<1xi64>
  %1 = ascend.const dense<32> : tensor<1xi64>
  %2 = ascend.const dense<-1> : tensor<1xi64>
  %3 = ascend.const dense<1> : tensor<1xi64>
  %lo = ascend.strided_slice_v2 %x, %0, %1, %2, %3 : tensor<5x3x32xf32>
  %4 = ascend.const dense<32> : tensor<1xi64>
  %5 = ascend.const dense<64> : tensor<1xi64>
  %6 = ascend.const dense<-1> : tensor<1xi64>
  %7 = ascend.const dense<1> : tensor<1xi64>
  %hi = ascend.strided_slice_v2 %x, %4, %5, %6, %7 : tensor<5x3x32xf32>
  %minus = ascend.neg %hi : tensor<5x3x32xf32>
  %turned = ascend.concat_d %minus, %lo {concat_dim = -1} : tensor<5x3x64xf32>
  %p = ascend.mul %x, %c : tensor<5x3x64xf32>
  %q = ascend.mul %s, %turned : tensor<5x3x64xf32>
  %y = ascend.add %p, %q : tensor<5x3x64xf32>
  func.return %y : tensor<5x3x64xf32>
}

// -----

// CHECK-LABEL: @part_of_a_head(
// CHECK: ascend.rotary_position_embedding %part, %c, %s
func.func @part_of_a_head(%x: tensor<2x3x5x64xf16>, %c: tensor<1x1x5x16xf16>, %s: tensor<1x1x5x16xf16>) -> (tensor<2x3x5x16xf16>) {
  %0 = ascend.const dense<0> : tensor<1xi64>
  %1 = ascend.const dense<16> : tensor<1xi64>
  %2 = ascend.const dense<-1> : tensor<1xi64>
  %3 = ascend.const dense<1> : tensor<1xi64>
  %part = ascend.strided_slice_v2 %x, %0, %1, %2, %3 : tensor<2x3x5x16xf16>
  %4 = ascend.const dense<0> : tensor<1xi64>
  %5 = ascend.const dense<8> : tensor<1xi64>
  %6 = ascend.const dense<-1> : tensor<1xi64>
  %7 = ascend.const dense<1> : tensor<1xi64>
  %lo = ascend.strided_slice_v2 %x, %4, %5, %6, %7 : tensor<2x3x5x8xf16>
  %8 = ascend.const dense<8> : tensor<1xi64>
  %9 = ascend.const dense<16> : tensor<1xi64>
  %10 = ascend.const dense<-1> : tensor<1xi64>
  %11 = ascend.const dense<1> : tensor<1xi64>
  %hi = ascend.strided_slice_v2 %x, %8, %9, %10, %11 : tensor<2x3x5x8xf16>
  %minus = ascend.neg %hi : tensor<2x3x5x8xf16>
  %turned = ascend.concat_d %minus, %lo {concat_dim = -1} : tensor<2x3x5x16xf16>
  %p = ascend.mul %part, %c : tensor<2x3x5x16xf16>
  %q = ascend.mul %s, %turned : tensor<2x3x5x16xf16>
  %y = ascend.add %p, %q : tensor<2x3x5x16xf16>
  func.return %y : tensor<2x3x5x16xf16>
}

// -----

// CHECK-LABEL: @halves_one_by_one(
// CHECK: ascend.concat_d %c, %c
// CHECK: %y = ascend.rotary_mul %x
func.func @halves_one_by_one(%x: tensor<2x3x5x64xf32>, %c: tensor<1x1x5x32xf32>, %s: tensor<1x1x5x32xf32>) -> (tensor<2x3x5x64xf32>) {
  %u, %v = ascend.split_v_d %x {size_splits = [32, 32], split_dim = -1} : tensor<2x3x5x32xf32>, tensor<2x3x5x32xf32>
  %0 = ascend.mul %u, %c : tensor<2x3x5x32xf32>
  %1 = ascend.mul %v, %s : tensor<2x3x5x32xf32>
  %real = ascend.sub %0, %1 : tensor<2x3x5x32xf32>
  %2 = ascend.mul %s, %u : tensor<2x3x5x32xf32>
  %3 = ascend.mul %c, %v : tensor<2x3x5x32xf32>
  %imag = ascend.add %2, %3 : tensor<2x3x5x32xf32>
  %y = ascend.concat_d %real, %imag {concat_dim = -1} : tensor<2x3x5x64xf32>
  func.return %y : tensor<2x3x5x64xf32>
}

// -----

// CHECK-LABEL: @complex_product(
// CHECK: ascend.rotary_position_embedding {{.*}} {mode = 1}
// CHECK-NOT: ascend.sub
func.func @complex_product(%x: tensor<2x5x192xf32>, %c: tensor<1x5x1x32xf32>, %s: tensor<1x5x1x32xf32>) -> (tensor<2x5x3x32x2xf32>) {
  %0 = ascend.const dense<[2, 5, 3, 32, 2]> : tensor<5xi64>
  %w = ascend.reshape %x, %0 : tensor<2x5x3x32x2xf32>
  %1 = ascend.const dense<0> : tensor<i64>
  %2 = ascend.const dense<-1> : tensor<i64>
  %u = ascend.gather_v2 %w, %1, %2 : tensor<2x5x3x32xf32>
  %3 = ascend.const dense<1> : tensor<i64>
  %4 = ascend.const dense<-1> : tensor<i64>
  %v = ascend.gather_v2 %w, %3, %4 : tensor<2x5x3x32xf32>
  %5 = ascend.mul %u, %c : tensor<2x5x3x32xf32>
  %6 = ascend.mul %v, %s : tensor<2x5x3x32xf32>
  %real = ascend.sub %5, %6 : tensor<2x5x3x32xf32>
  %7 = ascend.mul %s, %u : tensor<2x5x3x32xf32>
  %8 = ascend.mul %c, %v : tensor<2x5x3x32xf32>
  %imag = ascend.add %7, %8 : tensor<2x5x3x32xf32>
  %9 = ascend.unsqueeze %real {axes = [-1]} : tensor<2x5x3x32x1xf32>
  %10 = ascend.unsqueeze %imag {axes = [-1]} : tensor<2x5x3x32x1xf32>
  %y = ascend.concat_d %9, %10 {concat_dim = -1} : tensor<2x5x3x32x2xf32>
  func.return %y : tensor<2x5x3x32x2xf32>
}

// -----

// CHECK-LABEL: @pairs_and_a_rest(
// CHECK: %[[Y:.*]] = ascend.rotary_position_embedding
// CHECK: %y = ascend.concat_d %[[Y]], %rest
func.func @pairs_and_a_rest(%x: tensor<2x3x5x64xf32>, %c: tensor<5x8xf32>, %s: tensor<5x8xf32>) -> (tensor<2x3x5x64xf32>) {
  %0 = ascend.const dense<0> : tensor<1xi64>
  %1 = ascend.const dense<8> : tensor<1xi64>
  %2 = ascend.const dense<-1> : tensor<1xi64>
  %3 = ascend.const dense<1> : tensor<1xi64>
  %u = ascend.strided_slice_v2 %x, %0, %1, %2, %3 : tensor<2x3x5x8xf32>
  %4 = ascend.const dense<8> : tensor<1xi64>
  %5 = ascend.const dense<16> : tensor<1xi64>
  %6 = ascend.const dense<-1> : tensor<1xi64>
  %7 = ascend.const dense<1> : tensor<1xi64>
  %v = ascend.strided_slice_v2 %x, %4, %5, %6, %7 : tensor<2x3x5x8xf32>
  %8 = ascend.const dense<16> : tensor<1xi64>
  %9 = ascend.const dense<64> : tensor<1xi64>
  %10 = ascend.const dense<-1> : tensor<1xi64>
  %11 = ascend.const dense<1> : tensor<1xi64>
  %rest = ascend.strided_slice_v2 %x, %8, %9, %10, %11 : tensor<2x3x5x48xf32>
  %12 = ascend.mul %u, %c : tensor<2x3x5x8xf32>
  %13 = ascend.mul %v, %s : tensor<2x3x5x8xf32>
  %real = ascend.sub %12, %13 : tensor<2x3x5x8xf32>
  %14 = ascend.mul %s, %u : tensor<2x3x5x8xf32>
  %15 = ascend.mul %c, %v : tensor<2x3x5x8xf32>
  %imag = ascend.add %14, %15 : tensor<2x3x5x8xf32>
  %y = ascend.concat_d %real, %imag, %rest {concat_dim = -1} : tensor<2x3x5x64xf32>
  func.return %y : tensor<2x3x5x64xf32>
}

// -----

// CHECK-LABEL: @onnx_op(
// CHECK-NOT: ascend.expand
// CHECK: %y = ascend.rotary_position_embedding %x, {{.*}} {mode = 1}
func.func @onnx_op(%x: tensor<2x3x5x64xf16>, %c: tensor<1x5x32xf16>, %s: tensor<1x5x32xf16>) -> (tensor<2x3x5x64xf16>) {
  %0 = ascend.const dense<[2, 1, 1]> : tensor<3xi64>
  %1 = ascend.expand %c, %0 : tensor<2x5x32xf16>
  %2 = ascend.const dense<[2, 1, 1]> : tensor<3xi64>
  %3 = ascend.expand %s, %2 : tensor<2x5x32xf16>
  %y = ascend.rotary_embedding %x, %1, %3 {interleaved = true} : tensor<2x3x5x64xf16>
  func.return %y : tensor<2x3x5x64xf16>
}

// -----

// CHECK-LABEL: @after_a_transpose(
// CHECK: %[[Y:.*]] = ascend.rotary_mul %w, {{.*}} : tensor<2x5x3x64xf16>
// CHECK: %y = ascend.transpose_d %[[Y]]
func.func @after_a_transpose(%w: tensor<2x5x3x64xf16>, %c: tensor<2x1x5x64xf16>, %s: tensor<2x1x5x64xf16>) -> (tensor<2x3x5x64xf16>) {
  %x = ascend.transpose_d %w {perm = [0, 2, 1, 3]} : tensor<2x3x5x64xf16>
  %0 = ascend.const dense<0> : tensor<1xi64>
  %1 = ascend.const dense<32> : tensor<1xi64>
  %2 = ascend.const dense<-1> : tensor<1xi64>
  %3 = ascend.const dense<1> : tensor<1xi64>
  %lo = ascend.strided_slice_v2 %x, %0, %1, %2, %3 : tensor<2x3x5x32xf16>
  %4 = ascend.const dense<32> : tensor<1xi64>
  %5 = ascend.const dense<64> : tensor<1xi64>
  %6 = ascend.const dense<-1> : tensor<1xi64>
  %7 = ascend.const dense<1> : tensor<1xi64>
  %hi = ascend.strided_slice_v2 %x, %4, %5, %6, %7 : tensor<2x3x5x32xf16>
  %minus = ascend.neg %hi : tensor<2x3x5x32xf16>
  %turned = ascend.concat_d %minus, %lo {concat_dim = -1} : tensor<2x3x5x64xf16>
  %p = ascend.mul %x, %c : tensor<2x3x5x64xf16>
  %q = ascend.mul %s, %turned : tensor<2x3x5x64xf16>
  %y = ascend.add %p, %q : tensor<2x3x5x64xf16>
  func.return %y : tensor<2x3x5x64xf16>
}

// -----

// CHECK-LABEL: @part_after_a_transpose(
// CHECK: ascend.split_v_d %w
// CHECK: ascend.rotary_position_embedding
// CHECK: %y = ascend.transpose_d
func.func @part_after_a_transpose(%w: tensor<2x5x3x64xf16>, %c: tensor<1x1x5x16xf16>, %s: tensor<1x1x5x16xf16>) -> (tensor<2x3x5x64xf16>) {
  %whole = ascend.transpose_d %w {perm = [0, 2, 1, 3]} : tensor<2x3x5x64xf16>
  %0 = ascend.const dense<0> : tensor<1xi64>
  %1 = ascend.const dense<16> : tensor<1xi64>
  %2 = ascend.const dense<-1> : tensor<1xi64>
  %3 = ascend.const dense<1> : tensor<1xi64>
  %x = ascend.strided_slice_v2 %whole, %0, %1, %2, %3 : tensor<2x3x5x16xf16>
  %4 = ascend.const dense<16> : tensor<1xi64>
  %5 = ascend.const dense<64> : tensor<1xi64>
  %6 = ascend.const dense<-1> : tensor<1xi64>
  %7 = ascend.const dense<1> : tensor<1xi64>
  %rest = ascend.strided_slice_v2 %whole, %4, %5, %6, %7 : tensor<2x3x5x48xf16>
  %8 = ascend.const dense<0> : tensor<1xi64>
  %9 = ascend.const dense<8> : tensor<1xi64>
  %10 = ascend.const dense<-1> : tensor<1xi64>
  %11 = ascend.const dense<1> : tensor<1xi64>
  %lo = ascend.strided_slice_v2 %x, %8, %9, %10, %11 : tensor<2x3x5x8xf16>
  %12 = ascend.const dense<8> : tensor<1xi64>
  %13 = ascend.const dense<16> : tensor<1xi64>
  %14 = ascend.const dense<-1> : tensor<1xi64>
  %15 = ascend.const dense<1> : tensor<1xi64>
  %hi = ascend.strided_slice_v2 %x, %12, %13, %14, %15 : tensor<2x3x5x8xf16>
  %minus = ascend.neg %hi : tensor<2x3x5x8xf16>
  %turned = ascend.concat_d %minus, %lo {concat_dim = -1} : tensor<2x3x5x16xf16>
  %p = ascend.mul %x, %c : tensor<2x3x5x16xf16>
  %q = ascend.mul %s, %turned : tensor<2x3x5x16xf16>
  %r = ascend.add %p, %q : tensor<2x3x5x16xf16>
  %y = ascend.concat_d %r, %rest {concat_dim = -1} : tensor<2x3x5x64xf16>
  func.return %y : tensor<2x3x5x64xf16>
}

// -----

// CHECK-LABEL: @transpose_with_another_user(
// CHECK: %y = ascend.rotary_mul %z
func.func @transpose_with_another_user(%w: tensor<2x5x3x64xf16>, %c: tensor<2x1x5x64xf16>, %s: tensor<2x1x5x64xf16>) -> (tensor<2x3x5x64xf16>, tensor<2x3x5x64xf16>) {
  %z = ascend.transpose_d %w {perm = [0, 2, 1, 3]} : tensor<2x3x5x64xf16>
  %y = ascend.rotary_mul %z, %c, %s : tensor<2x3x5x64xf16>
  func.return %y, %z : tensor<2x3x5x64xf16>, tensor<2x3x5x64xf16>
}

// -----

// CHECK-LABEL: @uneven_halves(
// CHECK-NOT: ascend.rotary
func.func @uneven_halves(%x: tensor<2x3x5x64xf16>, %c: tensor<1x1x5x64xf16>, %s: tensor<1x1x5x64xf16>) -> (tensor<2x3x5x64xf16>) {
  %0 = ascend.const dense<0> : tensor<1xi64>
  %1 = ascend.const dense<16> : tensor<1xi64>
  %2 = ascend.const dense<-1> : tensor<1xi64>
  %3 = ascend.const dense<1> : tensor<1xi64>
  %lo = ascend.strided_slice_v2 %x, %0, %1, %2, %3 : tensor<2x3x5x16xf16>
  %4 = ascend.const dense<16> : tensor<1xi64>
  %5 = ascend.const dense<64> : tensor<1xi64>
  %6 = ascend.const dense<-1> : tensor<1xi64>
  %7 = ascend.const dense<1> : tensor<1xi64>
  %hi = ascend.strided_slice_v2 %x, %4, %5, %6, %7 : tensor<2x3x5x48xf16>
  %8 = ascend.neg %hi : tensor<2x3x5x48xf16>
  %turned = ascend.concat_d %8, %lo {concat_dim = -1} : tensor<2x3x5x64xf16>
  %p = ascend.mul %x, %c : tensor<2x3x5x64xf16>
  %q = ascend.mul %s, %turned : tensor<2x3x5x64xf16>
  %y = ascend.add %p, %q : tensor<2x3x5x64xf16>
  func.return %y : tensor<2x3x5x64xf16>
}

// -----

// CHECK-LABEL: @halves_of_another_value(
// CHECK-NOT: ascend.rotary
func.func @halves_of_another_value(%x: tensor<2x3x5x64xf16>, %c: tensor<1x1x5x64xf16>, %s: tensor<1x1x5x64xf16>, %w: tensor<2x3x5x64xf16>) -> (tensor<2x3x5x64xf16>) {
  %0 = ascend.const dense<0> : tensor<1xi64>
  %1 = ascend.const dense<32> : tensor<1xi64>
  %2 = ascend.const dense<-1> : tensor<1xi64>
  %3 = ascend.const dense<1> : tensor<1xi64>
  %lo = ascend.strided_slice_v2 %w, %0, %1, %2, %3 : tensor<2x3x5x32xf16>
  %4 = ascend.const dense<32> : tensor<1xi64>
  %5 = ascend.const dense<64> : tensor<1xi64>
  %6 = ascend.const dense<-1> : tensor<1xi64>
  %7 = ascend.const dense<1> : tensor<1xi64>
  %hi = ascend.strided_slice_v2 %w, %4, %5, %6, %7 : tensor<2x3x5x32xf16>
  %minus = ascend.neg %hi : tensor<2x3x5x32xf16>
  %turned = ascend.concat_d %minus, %lo {concat_dim = -1} : tensor<2x3x5x64xf16>
  %p = ascend.mul %x, %c : tensor<2x3x5x64xf16>
  %q = ascend.mul %s, %turned : tensor<2x3x5x64xf16>
  %y = ascend.add %p, %q : tensor<2x3x5x64xf16>
  func.return %y : tensor<2x3x5x64xf16>
}

// -----

// CHECK-LABEL: @halves_of_another_axis(
// CHECK-NOT: ascend.rotary
func.func @halves_of_another_axis(%x: tensor<1x2x64x64xf16>, %c: tensor<1x1x64x64xf16>, %s: tensor<1x1x64x64xf16>) -> (tensor<1x2x64x64xf16>) {
  %lo, %hi = ascend.split_v_d %x {size_splits = [32, 32], split_dim = 2} : tensor<1x2x32x64xf16>, tensor<1x2x32x64xf16>
  %0 = ascend.neg %hi : tensor<1x2x32x64xf16>
  %turned = ascend.concat_d %0, %lo {concat_dim = 2} : tensor<1x2x64x64xf16>
  %p = ascend.mul %x, %c : tensor<1x2x64x64xf16>
  %q = ascend.mul %s, %turned : tensor<1x2x64x64xf16>
  %y = ascend.add %p, %q : tensor<1x2x64x64xf16>
  func.return %y : tensor<1x2x64x64xf16>
}

// -----

// CHECK-LABEL: @tokens_reversed(
// CHECK-NOT: ascend.rotary
func.func @tokens_reversed(%x: tensor<2x3x5x64xf16>, %c: tensor<1x1x5x64xf16>, %s: tensor<1x1x5x64xf16>) -> (tensor<2x3x5x64xf16>) {
  %0 = ascend.const dense<-1> : tensor<1xi64>
  %1 = ascend.const dense<-9> : tensor<1xi64>
  %2 = ascend.const dense<2> : tensor<1xi64>
  %3 = ascend.const dense<-1> : tensor<1xi64>
  %w = ascend.strided_slice_v2 %x, %0, %1, %2, %3 : tensor<2x3x5x64xf16>
  %4 = ascend.const dense<0> : tensor<1xi64>
  %5 = ascend.const dense<32> : tensor<1xi64>
  %6 = ascend.const dense<-1> : tensor<1xi64>
  %7 = ascend.const dense<1> : tensor<1xi64>
  %lo = ascend.strided_slice_v2 %w, %4, %5, %6, %7 : tensor<2x3x5x32xf16>
  %8 = ascend.const dense<32> : tensor<1xi64>
  %9 = ascend.const dense<64> : tensor<1xi64>
  %10 = ascend.const dense<-1> : tensor<1xi64>
  %11 = ascend.const dense<1> : tensor<1xi64>
  %hi = ascend.strided_slice_v2 %w, %8, %9, %10, %11 : tensor<2x3x5x32xf16>
  %minus = ascend.neg %hi : tensor<2x3x5x32xf16>
  %turned = ascend.concat_d %minus, %lo {concat_dim = -1} : tensor<2x3x5x64xf16>
  %p = ascend.mul %x, %c : tensor<2x3x5x64xf16>
  %q = ascend.mul %s, %turned : tensor<2x3x5x64xf16>
  %y = ascend.add %p, %q : tensor<2x3x5x64xf16>
  func.return %y : tensor<2x3x5x64xf16>
}

// -----

// CHECK-LABEL: @rounded_on_the_way(
// CHECK-NOT: ascend.rotary
func.func @rounded_on_the_way(%x: tensor<2x3x5x64xf32>, %c: tensor<1x1x5x64xf32>, %s: tensor<1x1x5x64xf32>) -> (tensor<2x3x5x64xf32>) {
  %0 = ascend.cast %x : tensor<2x3x5x64xf16>
  %w = ascend.cast %0 : tensor<2x3x5x64xf32>
  %1 = ascend.const dense<0> : tensor<1xi64>
  %2 = ascend.const dense<32> : tensor<1xi64>
  %3 = ascend.const dense<-1> : tensor<1xi64>
  %4 = ascend.const dense<1> : tensor<1xi64>
  %lo = ascend.strided_slice_v2 %w, %1, %2, %3, %4 : tensor<2x3x5x32xf32>
  %5 = ascend.const dense<32> : tensor<1xi64>
  %6 = ascend.const dense<64> : tensor<1xi64>
  %7 = ascend.const dense<-1> : tensor<1xi64>
  %8 = ascend.const dense<1> : tensor<1xi64>
  %hi = ascend.strided_slice_v2 %w, %5, %6, %7, %8 : tensor<2x3x5x32xf32>
  %minus = ascend.neg %hi : tensor<2x3x5x32xf32>
  %turned = ascend.concat_d %minus, %lo {concat_dim = -1} : tensor<2x3x5x64xf32>
  %p = ascend.mul %x, %c : tensor<2x3x5x64xf32>
  %q = ascend.mul %s, %turned : tensor<2x3x5x64xf32>
  %y = ascend.add %p, %q : tensor<2x3x5x64xf32>
  func.return %y : tensor<2x3x5x64xf32>
}

// -----

// CHECK-LABEL: @neighbours_in_halves_out(
// CHECK-NOT: ascend.rotary
func.func @neighbours_in_halves_out(%x: tensor<2x3x5x64xf32>, %c: tensor<5x32xf32>, %s: tensor<5x32xf32>) -> (tensor<2x3x5x64xf32>) {
  %0 = ascend.const dense<0> : tensor<1xi64>
  %1 = ascend.const dense<64> : tensor<1xi64>
  %2 = ascend.const dense<-1> : tensor<1xi64>
  %3 = ascend.const dense<2> : tensor<1xi64>
  %u = ascend.strided_slice_v2 %x, %0, %1, %2, %3 : tensor<2x3x5x32xf32>
  %4 = ascend.const dense<1> : tensor<1xi64>
  %5 = ascend.const dense<64> : tensor<1xi64>
  %6 = ascend.const dense<-1> : tensor<1xi64>
  %7 = ascend.const dense<2> : tensor<1xi64>
  %v = ascend.strided_slice_v2 %x, %4, %5, %6, %7 : tensor<2x3x5x32xf32>
  %8 = ascend.mul %u, %c : tensor<2x3x5x32xf32>
  %9 = ascend.mul %v, %s : tensor<2x3x5x32xf32>
  %real = ascend.sub %8, %9 : tensor<2x3x5x32xf32>
  %10 = ascend.mul %s, %u : tensor<2x3x5x32xf32>
  %11 = ascend.mul %c, %v : tensor<2x3x5x32xf32>
  %imag = ascend.add %10, %11 : tensor<2x3x5x32xf32>
  %y = ascend.concat_d %real, %imag {concat_dim = -1} : tensor<2x3x5x64xf32>
  func.return %y : tensor<2x3x5x64xf32>
}

// -----

// CHECK-LABEL: @tables_swapped_in_one_half(
// CHECK-NOT: ascend.rotary
func.func @tables_swapped_in_one_half(%x: tensor<2x3x5x64xf32>, %c: tensor<5x32xf32>, %s: tensor<5x32xf32>) -> (tensor<2x3x5x64xf32>) {
  %0 = ascend.const dense<0> : tensor<1xi64>
  %1 = ascend.const dense<32> : tensor<1xi64>
  %2 = ascend.const dense<-1> : tensor<1xi64>
  %3 = ascend.const dense<1> : tensor<1xi64>
  %u = ascend.strided_slice_v2 %x, %0, %1, %2, %3 : tensor<2x3x5x32xf32>
  %4 = ascend.const dense<32> : tensor<1xi64>
  %5 = ascend.const dense<64> : tensor<1xi64>
  %6 = ascend.const dense<-1> : tensor<1xi64>
  %7 = ascend.const dense<1> : tensor<1xi64>
  %v = ascend.strided_slice_v2 %x, %4, %5, %6, %7 : tensor<2x3x5x32xf32>
  %8 = ascend.mul %u, %c : tensor<2x3x5x32xf32>
  %9 = ascend.mul %v, %s : tensor<2x3x5x32xf32>
  %real = ascend.sub %8, %9 : tensor<2x3x5x32xf32>
  %10 = ascend.mul %u, %c : tensor<2x3x5x32xf32>
  %11 = ascend.mul %v, %s : tensor<2x3x5x32xf32>
  %imag = ascend.add %10, %11 : tensor<2x3x5x32xf32>
  %y = ascend.concat_d %real, %imag {concat_dim = -1} : tensor<2x3x5x64xf32>
  func.return %y : tensor<2x3x5x64xf32>
}

// -----

// CHECK-LABEL: @table_widens_x(
// CHECK-NOT: ascend.rotary
func.func @table_widens_x(%x: tensor<1x3x5x64xf16>, %c: tensor<2x1x5x64xf16>, %s: tensor<2x1x5x64xf16>) -> (tensor<2x3x5x64xf16>) {
  %0 = ascend.const dense<0> : tensor<1xi64>
  %1 = ascend.const dense<32> : tensor<1xi64>
  %2 = ascend.const dense<-1> : tensor<1xi64>
  %3 = ascend.const dense<1> : tensor<1xi64>
  %lo = ascend.strided_slice_v2 %x, %0, %1, %2, %3 : tensor<1x3x5x32xf16>
  %4 = ascend.const dense<32> : tensor<1xi64>
  %5 = ascend.const dense<64> : tensor<1xi64>
  %6 = ascend.const dense<-1> : tensor<1xi64>
  %7 = ascend.const dense<1> : tensor<1xi64>
  %hi = ascend.strided_slice_v2 %x, %4, %5, %6, %7 : tensor<1x3x5x32xf16>
  %minus = ascend.neg %hi : tensor<1x3x5x32xf16>
  %turned = ascend.concat_d %minus, %lo {concat_dim = -1} : tensor<1x3x5x64xf16>
  %p = ascend.mul %x, %c : tensor<2x3x5x64xf16>
  %q = ascend.mul %s, %turned : tensor<2x3x5x64xf16>
  %y = ascend.add %p, %q : tensor<2x3x5x64xf16>
  func.return %y : tensor<2x3x5x64xf16>
}
