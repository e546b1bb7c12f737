// RUN: ascend-opt %s | filecheck %s
// RUN: ASCEND_ROUNDTRIP
// RUN: xdsl-opt %s | xdsl-opt --print-op-generic | ascend-opt | filecheck %s

func.func @control(%flag: tensor<i1>, %n: tensor<i64>, %x: tensor<2xf32>) {
  %either = ascend.if %flag attributes {note = "kept"} : tensor<?xf32> {
    %twice = ascend.concat_d %x, %x {concat_dim = 0} : tensor<4xf32>
    ascend.yield %twice
  } else {
    ascend.yield %x
  }
  %last, %rows = ascend.loop %n, %flag, %x : tensor<?xf32>, tensor<?xi64> (%i: tensor<i64>, %go: tensor<i1>, %sum: tensor<?xf32>) {
    %next = ascend.concat_d %sum, %either {concat_dim = 0} : tensor<?xf32>
    ascend.yield %go, %next, %i
  }
  ascend.if %flag : () {
    ascend.yield
  } else {
    ascend.yield
  }
  func.return
}
// CHECK:      %either = ascend.if %flag attributes {note = "kept"} : tensor<?xf32> {
// CHECK-NEXT:   %twice = ascend.concat_d %x, %x {concat_dim = 0} : tensor<4xf32>
// CHECK-NEXT:   ascend.yield %twice
// CHECK-NEXT: } else {
// CHECK-NEXT:   ascend.yield %x
// CHECK-NEXT: }
// CHECK-NEXT: %last, %rows = ascend.loop %n, %flag, %x : tensor<?xf32>, tensor<?xi64> (%i: tensor<i64>, %go: tensor<i1>, %sum: tensor<?xf32>) {
// CHECK-NEXT:   %next = ascend.concat_d %sum, %either {concat_dim = 0} : tensor<?xf32>
// CHECK-NEXT:   ascend.yield %go, %next, %i
// CHECK-NEXT: }
// CHECK-NEXT: ascend.if %flag : () {
// CHECK-NEXT:   ascend.yield{{$}}
