// RUN: ascend-opt --split-input-file --verify-diagnostics %s

func.func @f(%n: tensor<i64>, %c: tensor<i1>, %x: tensor<2xf32>) {
  // expected-error @+1 {{the condition must be one i1, not tensor<2xf32>}}
  %y = ascend.if %x : tensor<2xf32> {
    ascend.yield %x
  } else {
    ascend.yield %x
  }
  func.return
}
// -----
func.func @f(%n: tensor<i64>, %c: tensor<i1>, %x: tensor<2xf32>) {
  // expected-error @+1 {{a region must be one block that ends in ascend.yield}}
  %y = ascend.if %c : tensor<2xf32> {
    %z = ascend.neg %x : tensor<2xf32>
  } else {
    ascend.yield %x
  }
  func.return
}
// -----
func.func @f(%n: tensor<i64>, %c: tensor<i1>, %x: tensor<2xf32>) {
  // expected-error @+1 {{a branch takes no arguments}}
  %y = ascend.if %c : tensor<2xf32> (%a: tensor<2xf32>) {
    ascend.yield %x
  } else {
    ascend.yield %x
  }
  func.return
}
// -----
func.func @f(%n: tensor<i64>, %c: tensor<i1>, %x: tensor<2xf32>) {
  // expected-error @+1 {{a branch must yield each result}}
  %y = ascend.if %c : tensor<2xf32> {
    ascend.yield
  } else {
    ascend.yield %x
  }
  func.return
}
// -----
func.func @f(%n: tensor<i64>, %c: tensor<i1>, %x: tensor<2xf32>) {
  // expected-error @+1 {{a result is tensor<3xf32>, and gets tensor<2xf32>}}
  %y = ascend.if %c : tensor<3xf32> {
    ascend.yield %x
  } else {
    ascend.yield %x
  }
  func.return
}
// -----
func.func @f(%n: tensor<i64>, %c: tensor<i1>, %x: tensor<2xf32>) {
  // expected-error @+1 {{a result is not a tensor of a modelled type}}
  %y = ascend.if %c : !ascend.opaque<"sequence"> {
    ascend.yield %x
  } else {
    ascend.yield %x
  }
  func.return
}
// -----
func.func @f(%n: tensor<i64>, %c: tensor<i1>, %x: tensor<2xf32>) {
  // expected-error @+1 {{this op has no optional operand}}
  %y = ascend.loop none, %c, %x : tensor<2xf32> (%i: tensor<i64>, %go: tensor<i1>, %v: tensor<2xf32>) {
    ascend.yield %go, %v
  }
  func.return
}
// -----
func.func @f(%n: tensor<i64>, %c: tensor<i1>, %x: tensor<2xf32>) {
  // expected-error @+1 {{the body must take an argument for each operand}}
  %y = ascend.loop %n, %c : tensor<2xf32> (%i: tensor<i64>, %go: tensor<i1>, %v: tensor<2xf32>) {
    ascend.yield %go, %v
  }
  func.return
}
// -----
func.func @f(%n: tensor<i64>, %c: tensor<i1>, %x: tensor<2xf32>) {
  // expected-error @+1 {{the body must yield a condition, and a value for each result}}
  %y = ascend.loop %n, %c, %x : tensor<2xf32> (%i: tensor<i64>, %go: tensor<i1>, %v: tensor<2xf32>) {
    ascend.yield %go
  }
  func.return
}
// -----
func.func @f(%n: tensor<i64>, %c: tensor<i1>, %x: tensor<2xf32>) {
  // expected-error @+1 {{a count of trips must be one i64, not tensor<i1>}}
  %y = ascend.loop %c, %c, %x : tensor<2xf32> (%i: tensor<i64>, %go: tensor<i1>, %v: tensor<2xf32>) {
    ascend.yield %go, %v
  }
  func.return
}
// -----
func.func @f(%n: tensor<i64>, %c: tensor<i1>, %x: tensor<2xf32>) {
  // expected-error @+1 {{a carried value is tensor<2xf32>, and gets tensor<i64>}}
  %y = ascend.loop %n, %c, %x : tensor<2xf32> (%i: tensor<i64>, %go: tensor<i1>, %v: tensor<2xf32>) {
    ascend.yield %go, %i
  }
  func.return
}
// -----
func.func @f(%n: tensor<i64>, %c: tensor<i1>, %x: tensor<2xf32>, %image: tensor<1x1x1x1xf32, #ascend.format<NCHW>>) {
  // expected-error @+1 {{a scanned value must be a tensor in the format ND}}
  %y, %z = ascend.loop %n, %c, %x : tensor<2xf32>, tensor<*xf32> (%i: tensor<i64>, %go: tensor<i1>, %v: tensor<2xf32>) {
    ascend.yield %go, %v, %image
  }
  func.return
}
// -----
func.func @f(%n: tensor<i64>, %c: tensor<i1>, %x: tensor<2xf32>) {
  // expected-error @+1 {{the result must be tensor<?x2xf32>, not tensor<2xf32>}}
  %y, %z = ascend.loop %n, %c, %x : tensor<2xf32>, tensor<2xf32> (%i: tensor<i64>, %go: tensor<i1>, %v: tensor<2xf32>) {
    ascend.yield %go, %v, %x
  }
  func.return
}
// -----
func.func @f() {
  // expected-error @+1 {{must end a region of an if or a loop}}
  ascend.yield
}

// -----

func.func @result_in_its_own_body(%c: tensor<i1>, %x: tensor<2xf32>) {
  %y = ascend.if %c : tensor<2xf32> {
    ascend.yield %x
  } else {
    // expected-error @+1 {{operand 0 is not in scope here}}
    %t = "ascend.relu"(%y) : (tensor<2xf32>) -> tensor<2xf32>
    ascend.yield %t
  }
  func.return
}
