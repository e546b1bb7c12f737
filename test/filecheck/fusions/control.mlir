// RUN: ascend-opt %s --fusion-pipeline=910b --check-numerics --strict | filecheck %s
// RUN: ascend-opt %s --fusion-pipeline=310p --only-fusions=CondRemovePass,LoopRemovePass,UnusedResultsRemovePass | filecheck %s

// CHECK-LABEL: func.func @known_condition(
// CHECK-NEXT: %y = ascend.neg %x
// CHECK-NEXT: func.return %y
func.func @known_condition(%x: tensor<2xf32>) -> tensor<2xf32> {
  %no = ascend.const dense<false> : tensor<i1>
  %y = ascend.if %no : tensor<2xf32> {
    ascend.yield %x
  } else {
    %negated = ascend.neg %x : tensor<2xf32>
    ascend.yield %negated
  }
  func.return %y : tensor<2xf32>
}

// The condition is unknown, so the if stays. It loses the results that it need not give.
// CHECK-LABEL: func.func @unknown_condition(
// CHECK-NEXT: %y = ascend.if %c : tensor<2xf32> {
// CHECK-NOT: ascend.relu
// CHECK: func.return %y, %x
func.func @unknown_condition(%c: tensor<i1>, %x: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  %y, %same, %unused = ascend.if %c : tensor<2xf32>, tensor<2xf32>, tensor<2xf32> {
    %positive = ascend.relu %x : tensor<2xf32>
    ascend.yield %x, %x, %positive
  } else {
    %negated = ascend.neg %x : tensor<2xf32>
    ascend.yield %negated, %x, %x
  }
  func.return %y, %same : tensor<2xf32>, tensor<2xf32>
}

// CHECK-LABEL: func.func @no_trip(
// CHECK-NEXT: func.return %x
func.func @no_trip(%c: tensor<i1>, %x: tensor<2xf32>) -> tensor<2xf32> {
  %n = ascend.const dense<0> : tensor<i64>
  %y = ascend.loop %n, %c, %x : tensor<2xf32> (%i: tensor<i64>, %go: tensor<i1>, %v: tensor<2xf32>) {
    %negated = ascend.neg %v : tensor<2xf32>
    ascend.yield %go, %negated
  }
  func.return %y : tensor<2xf32>
}

// %b's result is unused, but %a needs it. %fixed never changes, and nothing needs %dead.
// CHECK-LABEL: func.func @carried(
// CHECK: ascend.loop %n, %c, %x, %x : tensor<2xf32>, tensor<2xf32> (
// CHECK-NEXT: %sum = ascend.add %a, %b
// CHECK-NEXT: %product = ascend.mul %b, %x
// CHECK-NEXT: ascend.yield %go, %sum, %product
func.func @carried(%c: tensor<i1>, %x: tensor<2xf32>) -> tensor<2xf32> {
  %n = ascend.const dense<3> : tensor<i64>
  %y:4 = ascend.loop %n, %c, %x, %x, %x, %x : tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>
      (%i: tensor<i64>, %go: tensor<i1>, %a: tensor<2xf32>, %b: tensor<2xf32>, %fixed: tensor<2xf32>, %dead: tensor<2xf32>) {
    %sum = ascend.add %a, %b : tensor<2xf32>
    %product = ascend.mul %b, %fixed : tensor<2xf32>
    %negated = ascend.neg %dead : tensor<2xf32>
    ascend.yield %go, %sum, %product, %fixed, %negated
  }
  func.return %y#0 : tensor<2xf32>
}
