// RUN: ascend-opt %s --split-input-file --verify-diagnostics --fusion-pipeline=950 --remarks

func.func @same_line(%x: tensor<2xf32>) {
  %y = ascend.relu %z : tensor<2xf32> // expected-error {{%z is used before it is defined}}
  return
}

// -----

func.func @offsets(%x: tensor<2x3xf32>) -> (tensor<3x2xf32>, tensor<2x3x1xf32>) {
  // expected-remark@+2 {{PermuteFusionPass: permute -> transpose}}

  %y = ascend.permute %x {perm = [1, 0]} : tensor<3x2xf32>
  %o = ascend.opaque {op_type = "Input"} : tensor<2x3x4xf32>
  %z = ascend.global_average_pool %o : tensor<2x3x1xf32>
  // expected-remark @-1 {{GlobalavgpoolPass}}
  return %y, %z : tensor<3x2xf32>, tensor<2x3x1xf32>
}

// -----

func.func @below(%x: tensor<2xf32>) {
  // expected-error-re @below {{must be tensor<{{[0-9]+}}xf32>}}
  %y = ascend.relu %x : tensor<3xf32>
  return
}

// -----

func.func @above(%x: tensor<2xf32>) {
  %y = ascend.relu %x : tensor<2xf16>
  // expected-error @above {{the result must be}}
  return
}
