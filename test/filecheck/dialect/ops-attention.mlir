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

func.func @kernels(%q: tensor<2x1x64xf16>, %k: tensor<2x5x32xf16>, %x: tensor<?x4x5x16xf16>, %bias: tensor<1x4x5x5xf16>, %mask: tensor<5x5xi1>) {
  %0 = ascend.prompt_flash_attention %x, %x, %x, %bias, %mask {num_heads = 4, num_key_value_heads = 0, input_layout = "BNSD_BSND", inner_precise = 2, scale_value = 0.25} : tensor<?x5x4x16xf16>
  // CHECK: = ascend.prompt_flash_attention %x, %x, %x, %bias, %mask {scale_value = 2.500000e-01, num_heads = 4, num_key_value_heads = 0, input_layout = "BNSD_BSND", inner_precise = 2} : tensor<?x5x4x16xf16>
  %1 = ascend.incre_flash_attention %q, %k, %k {num_heads = 4, num_key_value_heads = 2} : tensor<2x1x64xf16>
  // CHECK-NEXT: = ascend.incre_flash_attention %q, %k, %k {num_heads = 4, num_key_value_heads = 2} : tensor<2x1x64xf16>
  %2 = ascend.fused_infer_attention_score %x, %x, %x, none, %mask {num_heads = 4, num_key_value_heads = 4, input_layout = "BNSD", scale = 0.5} : tensor<?x4x5x16xf16>
  // CHECK-NEXT: = ascend.fused_infer_attention_score %x, %x, %x, none, %mask {scale = 5.000000e-01, num_heads = 4, num_key_value_heads = 4, input_layout = "BNSD"} : tensor<?x4x5x16xf16>
  func.return
}
