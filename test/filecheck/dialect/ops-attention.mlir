// RUN: ascend-opt %s | filecheck %s
// RUN: ASCEND_ROUNDTRIP
// Attention, with each of its properties.

func.func @onnx(%q: tensor<?x3x32xf32>, %k: tensor<?x3x16xf32>, %past: tensor<?x2x4x8xf32>, %keep: tensor<3x7xi1>, %lengths: tensor<?xi64>) {
  %y, %keys, %values = ascend.attention %q, %k, %k, %keep, %past, %past {scale = 0.5, is_causal = true, q_num_heads = 4, kv_num_heads = 2} : tensor<?x3x32xf32>, tensor<?x2x7x8xf32>, tensor<?x2x7x8xf32>
  // CHECK: = ascend.attention %q, %k, %k, %keep, %past, %past {scale = 5.000000e-01, is_causal = true, q_num_heads = 4, kv_num_heads = 2} : tensor<?x3x32xf32>, tensor<?x2x7x8xf32>, tensor<?x2x7x8xf32>
  %z = ascend.attention %past, %past, %past, none, none, none, %lengths {scale = 1.0, softcap = 2.0, softmax_precision = f64, left_window_size = 1, right_window_size = 2, pads_mask = true} : tensor<?x2x4x8xf32>
  // CHECK-NEXT: = ascend.attention %past, %past, %past, none, none, none, %lengths {scale = 1.000000e+00, softcap = 2.000000e+00, softmax_precision = f64, left_window_size = 1, right_window_size = 2, pads_mask = true} :
  func.return
}
