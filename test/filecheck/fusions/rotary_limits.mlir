// Which kernel each target gets for a rotation.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --only-fusions=RotaryFusionPass
// RUN: %{fuse} --fusion-pipeline=310b | filecheck %s --check-prefix=NONE
// RUN: %{fuse} --fusion-pipeline=310p | filecheck %s --check-prefixes=CHECK,OLD
// RUN: %{fuse} --fusion-pipeline=910 | filecheck %s --check-prefixes=CHECK,OLD
// RUN: %{fuse} --fusion-pipeline=910b --remarks 2> %t | filecheck %s --check-prefixes=CHECK,A2
// RUN: filecheck %s --check-prefix=WHY < %t
// RUN: %{fuse} --fusion-pipeline=A3 | filecheck %s --check-prefixes=CHECK,A2
// RUN: %{fuse} --fusion-pipeline=950 | filecheck %s --check-prefixes=CHECK,NEW

// NONE-NOT: ascend.rotary

// CHECK-LABEL: @heads_of_64(
// OLD: ascend.rotary_mul
// A2: ascend.rotary_mul
// NEW: ascend.rotary_position_embedding
func.func @heads_of_64(%x: tensor<?x3x?x64xf16> {ascend.dims = ["B", "", "S", ""]}, %c: tensor<?x1x?x64xf16> {ascend.dims = ["B", "", "S", ""]}, %s: tensor<?x1x?x64xf16> {ascend.dims = ["B", "", "S", ""]}) -> (tensor<?x3x?x64xf16>) {
  %0 = ascend.const dense<0> : tensor<1xi64>
  %1 = ascend.const dense<32> : tensor<1xi64>
  %2 = ascend.const dense<-1> : tensor<1xi64>
  %3 = ascend.const dense<1> : tensor<1xi64>
  %lo = ascend.strided_slice_v2 %x, %0, %1, %2, %3 : tensor<?x3x?x32xf16>
  %4 = ascend.const dense<32> : tensor<1xi64>
  %5 = ascend.const dense<64> : tensor<1xi64>
  %6 = ascend.const dense<-1> : tensor<1xi64>
  %7 = ascend.const dense<1> : tensor<1xi64>
  %hi = ascend.strided_slice_v2 %x, %4, %5, %6, %7 : tensor<?x3x?x32xf16>
  %minus = ascend.neg %hi : tensor<?x3x?x32xf16>
  %turned = ascend.concat_d %minus, %lo {concat_dim = -1} : tensor<?x3x?x64xf16>
  %p = ascend.mul %x, %c : tensor<?x3x?x64xf16>
  %q = ascend.mul %s, %turned : tensor<?x3x?x64xf16>
  %y = ascend.add %p, %q : tensor<?x3x?x64xf16>
  func.return %y : tensor<?x3x?x64xf16>
}

// -----

// CHECK-LABEL: @heads_of_80(
// OLD-NOT: ascend.rotary
// A2: ascend.rotary_position_embedding
// NEW: ascend.rotary_position_embedding
func.func @heads_of_80(%x: tensor<2x3x5x80xf16>, %c: tensor<1x1x5x80xf16>, %s: tensor<1x1x5x80xf16>) -> (tensor<2x3x5x80xf16>) {
  %0 = ascend.const dense<0> : tensor<1xi64>
  %1 = ascend.const dense<40> : tensor<1xi64>
  %2 = ascend.const dense<-1> : tensor<1xi64>
  %3 = ascend.const dense<1> : tensor<1xi64>
  %lo = ascend.strided_slice_v2 %x, %0, %1, %2, %3 : tensor<2x3x5x40xf16>
  %4 = ascend.const dense<40> : tensor<1xi64>
  %5 = ascend.const dense<80> : tensor<1xi64>
  %6 = ascend.const dense<-1> : tensor<1xi64>
  %7 = ascend.const dense<1> : tensor<1xi64>
  %hi = ascend.strided_slice_v2 %x, %4, %5, %6, %7 : tensor<2x3x5x40xf16>
  %minus = ascend.neg %hi : tensor<2x3x5x40xf16>
  %turned = ascend.concat_d %minus, %lo {concat_dim = -1} : tensor<2x3x5x80xf16>
  %p = ascend.mul %x, %c : tensor<2x3x5x80xf16>
  %q = ascend.mul %s, %turned : tensor<2x3x5x80xf16>
  %y = ascend.add %p, %q : tensor<2x3x5x80xf16>
  func.return %y : tensor<2x3x5x80xf16>
}

// -----

// CHECK-LABEL: @bf16(
// OLD-NOT: ascend.rotary
// A2: ascend.rotary_mul
// NEW: ascend.rotary_position_embedding
func.func @bf16(%x: tensor<2x3x5x64xbf16>, %c: tensor<1x1x5x64xbf16>, %s: tensor<1x1x5x64xbf16>) -> (tensor<2x3x5x64xbf16>) {
  %0 = ascend.const dense<0> : tensor<1xi64>
  %1 = ascend.const dense<32> : tensor<1xi64>
  %2 = ascend.const dense<-1> : tensor<1xi64>
  %3 = ascend.const dense<1> : tensor<1xi64>
  %lo = ascend.strided_slice_v2 %x, %0, %1, %2, %3 : tensor<2x3x5x32xbf16>
  %4 = ascend.const dense<32> : tensor<1xi64>
  %5 = ascend.const dense<64> : tensor<1xi64>
  %6 = ascend.const dense<-1> : tensor<1xi64>
  %7 = ascend.const dense<1> : tensor<1xi64>
  %hi = ascend.strided_slice_v2 %x, %4, %5, %6, %7 : tensor<2x3x5x32xbf16>
  %minus = ascend.neg %hi : tensor<2x3x5x32xbf16>
  %turned = ascend.concat_d %minus, %lo {concat_dim = -1} : tensor<2x3x5x64xbf16>
  %p = ascend.mul %x, %c : tensor<2x3x5x64xbf16>
  %q = ascend.mul %s, %turned : tensor<2x3x5x64xbf16>
  %y = ascend.add %p, %q : tensor<2x3x5x64xbf16>
  func.return %y : tensor<2x3x5x64xbf16>
}

// -----

// CHECK-LABEL: @heads_of_1024(
// OLD-NOT: ascend.rotary
// A2-NOT: ascend.rotary
// NEW: ascend.rotary_position_embedding
// WHY: needs heads of up to 894
func.func @heads_of_1024(%x: tensor<1x1x2x1024xf16>, %c: tensor<1x1x2x1024xf16>, %s: tensor<1x1x2x1024xf16>) -> (tensor<1x1x2x1024xf16>) {
  %0 = ascend.const dense<0> : tensor<1xi64>
  %1 = ascend.const dense<512> : tensor<1xi64>
  %2 = ascend.const dense<-1> : tensor<1xi64>
  %3 = ascend.const dense<1> : tensor<1xi64>
  %lo = ascend.strided_slice_v2 %x, %0, %1, %2, %3 : tensor<1x1x2x512xf16>
  %4 = ascend.const dense<512> : tensor<1xi64>
  %5 = ascend.const dense<1024> : tensor<1xi64>
  %6 = ascend.const dense<-1> : tensor<1xi64>
  %7 = ascend.const dense<1> : tensor<1xi64>
  %hi = ascend.strided_slice_v2 %x, %4, %5, %6, %7 : tensor<1x1x2x512xf16>
  %minus = ascend.neg %hi : tensor<1x1x2x512xf16>
  %turned = ascend.concat_d %minus, %lo {concat_dim = -1} : tensor<1x1x2x1024xf16>
  %p = ascend.mul %x, %c : tensor<1x1x2x1024xf16>
  %q = ascend.mul %s, %turned : tensor<1x1x2x1024xf16>
  %y = ascend.add %p, %q : tensor<1x1x2x1024xf16>
  func.return %y : tensor<1x1x2x1024xf16>
}

// -----

// CHECK-LABEL: @neighbours_with_a_table_for_each_batch_entry(
// OLD-NOT: ascend.rotary
// A2-NOT: ascend.rotary
// NEW: ascend.rotary_position_embedding
// WHY: needs cos and sin to be shared by the heads and the batch
func.func @neighbours_with_a_table_for_each_batch_entry(%x: tensor<2x3x5x64xf16>, %c: tensor<2x1x5x64xf16>, %s: tensor<2x1x5x64xf16>) -> (tensor<2x3x5x64xf16>) {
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

// CHECK-LABEL: @many_heads(
// OLD-NOT: ascend.rotary
// A2-NOT: ascend.rotary
// NEW: ascend.rotary_position_embedding
// WHY: repeats cos and sin fewer than 1000 times
func.func @many_heads(%x: tensor<40x32x2x4xf16>, %c: tensor<1x1x2x4xf16>, %s: tensor<1x1x2x4xf16>) -> (tensor<40x32x2x4xf16>) {
  %0 = ascend.const dense<0> : tensor<1xi64>
  %1 = ascend.const dense<2> : tensor<1xi64>
  %2 = ascend.const dense<-1> : tensor<1xi64>
  %3 = ascend.const dense<1> : tensor<1xi64>
  %lo = ascend.strided_slice_v2 %x, %0, %1, %2, %3 : tensor<40x32x2x2xf16>
  %4 = ascend.const dense<2> : tensor<1xi64>
  %5 = ascend.const dense<4> : tensor<1xi64>
  %6 = ascend.const dense<-1> : tensor<1xi64>
  %7 = ascend.const dense<1> : tensor<1xi64>
  %hi = ascend.strided_slice_v2 %x, %4, %5, %6, %7 : tensor<40x32x2x2xf16>
  %minus = ascend.neg %hi : tensor<40x32x2x2xf16>
  %turned = ascend.concat_d %minus, %lo {concat_dim = -1} : tensor<40x32x2x4xf16>
  %p = ascend.mul %x, %c : tensor<40x32x2x4xf16>
  %q = ascend.mul %s, %turned : tensor<40x32x2x4xf16>
  %y = ascend.add %p, %q : tensor<40x32x2x4xf16>
  func.return %y : tensor<40x32x2x4xf16>
}

// -----

// CHECK-LABEL: @lengths_not_known_to_be_equal(
// OLD-NOT: ascend.rotary
// A2-NOT: ascend.rotary
// NEW-NOT: ascend.rotary
// WHY: --input-shape may show
func.func @lengths_not_known_to_be_equal(%x: tensor<2x3x?x64xf16> {ascend.dims = ["", "", "S", ""]}, %c: tensor<1x1x?x64xf16> {ascend.dims = ["", "", "T", ""]}, %s: tensor<1x1x?x64xf16> {ascend.dims = ["", "", "T", ""]}) -> (tensor<2x3x?x64xf16>) {
  %0 = ascend.const dense<0> : tensor<1xi64>
  %1 = ascend.const dense<32> : tensor<1xi64>
  %2 = ascend.const dense<-1> : tensor<1xi64>
  %3 = ascend.const dense<1> : tensor<1xi64>
  %lo = ascend.strided_slice_v2 %x, %0, %1, %2, %3 : tensor<2x3x?x32xf16>
  %4 = ascend.const dense<32> : tensor<1xi64>
  %5 = ascend.const dense<64> : tensor<1xi64>
  %6 = ascend.const dense<-1> : tensor<1xi64>
  %7 = ascend.const dense<1> : tensor<1xi64>
  %hi = ascend.strided_slice_v2 %x, %4, %5, %6, %7 : tensor<2x3x?x32xf16>
  %minus = ascend.neg %hi : tensor<2x3x?x32xf16>
  %turned = ascend.concat_d %minus, %lo {concat_dim = -1} : tensor<2x3x?x64xf16>
  %p = ascend.mul %x, %c : tensor<2x3x?x64xf16>
  %q = ascend.mul %s, %turned : tensor<2x3x?x64xf16>
  %y = ascend.add %p, %q : tensor<2x3x?x64xf16>
  func.return %y : tensor<2x3x?x64xf16>
}
