// Constant sizes and axes become properties.

// RUN: ascend-opt %s --split-input-file --only-fusions=ConstToAttrPass --fusion-pipeline=910b | filecheck %s

// CHECK-LABEL: @splits(
// CHECK-NEXT: ascend.split_v_d %x {size_splits = [2, 4], split_dim = -1}
// CHECK-NEXT: ascend.split_v_d %x {size_splits = [3, 3], split_dim = -1}
func.func @splits(%x: tensor<?x6xf32>) -> (tensor<?x4xf32>, tensor<?x3xf32>) {
  %axis = ascend.const dense<-1> : tensor<i32>
  %sizes = ascend.const dense<[2, 4]> : tensor<2xi64>
  %a, %b = ascend.split_v %x, %sizes, %axis {num_split = 2} : tensor<?x2xf32>, tensor<?x4xf32>
  %c, %d = ascend.split %axis, %x {num_split = 2} : tensor<?x3xf32>, tensor<?x3xf32>
  func.return %b, %c : tensor<?x4xf32>, tensor<?x3xf32>
}

// -----

// CHECK-LABEL: @views(
// CHECK-NEXT: ascend.squeeze %x {axis = [1]}
// CHECK-NEXT: ascend.squeeze %x :
// CHECK-NEXT: ascend.unsqueeze %x {axes = [1]}
func.func @views(%x: tensor<2x1x1xf32>) -> (tensor<2x1xf32>, tensor<2xf32>, tensor<2x1x1x1xf32>) {
  %axes = ascend.const dense<[1]> : tensor<1xi64>
  %a = ascend.squeeze_v3 %x, %axes : tensor<2x1xf32>
  %b = ascend.squeeze_v3 %x : tensor<2xf32>
  %c = ascend.unsqueeze_v3 %x, %axes : tensor<2x1x1x1xf32>
  func.return %a, %b, %c : tensor<2x1xf32>, tensor<2xf32>, tensor<2x1x1x1xf32>
}

// -----

// CHECK-LABEL: @known_only_at_run_time(
// CHECK: ascend.split %axis, %x
// CHECK-NEXT: ascend.split_v %x, %list, %axis
// CHECK-NEXT: ascend.unsqueeze_v3 %x, %list
func.func @known_only_at_run_time(%x: tensor<?xf32>, %list: tensor<2xi64>) -> (tensor<?xf32>, tensor<?xf32>, tensor<?x?x?xf32>) {
  %axis = ascend.const dense<0> : tensor<i32>
  %a, %b = ascend.split %axis, %x {num_split = 2} : tensor<?xf32>, tensor<?xf32>
  %c, %d = ascend.split_v %x, %list, %axis {num_split = 2} : tensor<?xf32>, tensor<?xf32>
  %e = ascend.unsqueeze_v3 %x, %list : tensor<?x?x?xf32>
  func.return %a, %c, %e : tensor<?xf32>, tensor<?xf32>, tensor<?x?x?xf32>
}
