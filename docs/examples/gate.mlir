func.func @main(%x: tensor<4x8xf32> {ascend.name = "x"}) -> tensor<4x8xf32> {
  %last = ascend.const dense<[1]> : tensor<1xi64>
  %positive = ascend.relu %x : tensor<4x8xf32> loc("relu")
  %powers = ascend.exp %positive : tensor<4x8xf32> loc("exp")
  %sums = ascend.reduce_sum %powers, %last {keep_dims = true} : tensor<4x1xf32> loc("sum")
  %shares = ascend.real_div %powers, %sums : tensor<4x8xf32> loc("divide")
  %y = ascend.tanh %shares : tensor<4x8xf32> loc("tanh")
  return %y : tensor<4x8xf32>
}
