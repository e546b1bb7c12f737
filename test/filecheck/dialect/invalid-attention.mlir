// RUN: ascend-opt --split-input-file --verify-diagnostics %s
// The rules of the ops in ops-attention.mlir.

func.func @f(%x: tensor<1x2x4x8xf32>, %i: tensor<1x2x4x8xi32>) {
  // expected-error @+1 {{query must hold floats}}
  %y = ascend.attention %i, %i, %i {scale = 1.0} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<1x2x4x8xf32>, %h: tensor<1x2x4x8xf16>) {
  // expected-error @+1 {{operands mix f32 and f16}}
  %y = ascend.attention %x, %h, %x {scale = 1.0} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<1x2x4x8xf32>, %q: tensor<1x4x10xf32>) {
  // expected-error @+1 {{the number of heads must divide query's last dimension}}
  %y = ascend.attention %q, %q, %q {scale = 1.0, q_num_heads = 4, kv_num_heads = 4} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<1x2x4x8xf32>, %k: tensor<3x2x4x8xf32>) {
  // expected-error @+1 {{the batches differ}}
  %y = ascend.attention %x, %k, %k {scale = 1.0} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<1x2x4x8xf32>, %k: tensor<1x2x4x6xf32>) {
  // expected-error @+1 {{the sizes of query and key heads differ}}
  %y = ascend.attention %x, %k, %x {scale = 1.0} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<1x2x4x8xf32>, %k: tensor<1x2x5x8xf32>) {
  // expected-error @+1 {{the numbers of keys and values differ}}
  %y = ascend.attention %x, %k, %x {scale = 1.0} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<1x2x4x8xf32>, %k: tensor<1x1x4x8xf32>) {
  // expected-error @+1 {{the numbers of key and value heads differ}}
  %y = ascend.attention %x, %k, %x {scale = 1.0} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<1x2x4x8xf32>, %k: tensor<1x3x4x8xf32>) {
  // expected-error @+1 {{the key heads must divide the query heads}}
  %y = ascend.attention %x, %k, %k {scale = 1.0} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<1x2x4x8xf32>) {
  // expected-error @+1 {{needs both caches, or neither}}
  %y = ascend.attention %x, %x, %x, none, %x {scale = 1.0} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<1x2x4x8xf32>, %p: tensor<1x2x4x6xf32>) {
  // expected-error @+1 {{a cache may differ from what is added only in its length}}
  %y = ascend.attention %x, %x, %x, none, %p, %p {scale = 1.0} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<1x2x4x8xf32>, %n: tensor<1xf32>) {
  // expected-error @+1 {{nonpad_kv_seqlen must hold i32 or i64}}
  %y = ascend.attention %x, %x, %x, none, none, none, %n {scale = 1.0} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<1x2x4x8xf32>, %n: tensor<1xi64>) {
  // expected-error @+1 {{nonpad_kv_seqlen is for a cache that is kept outside}}
  %y = ascend.attention %x, %x, %x, none, %x, %x, %n {scale = 1.0} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<1x2x4x8xf32>, %m: tensor<4x5xi1>) {
  // expected-error @+1 {{attn_mask does not broadcast}}
  %y = ascend.attention %x, %x, %x, %m {scale = 1.0} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<1x2x4x8xf32>) {
  // expected-error @+1 {{input_layout must be one of}}
  %y = ascend.prompt_flash_attention %x, %x, %x {num_heads = 2, num_key_value_heads = 0, input_layout = "SBH"} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<1x2x4x8xf32>) {
  // expected-error @+1 {{the scale must be positive}}
  %y = ascend.prompt_flash_attention %x, %x, %x {num_heads = 2, num_key_value_heads = 0, input_layout = "BNSD", scale_value = 0.0} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<1x2x4x8xf32>, %i: tensor<1x2x4x8xi8>) {
  // expected-error @+1 {{query must hold floats}}
  %y = ascend.prompt_flash_attention %i, %i, %i {num_heads = 2, num_key_value_heads = 0, input_layout = "BNSD"} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<1x2x4x8xf32>, %b: tensor<1x2x4x4xf16>) {
  // expected-error @+1 {{operands mix f32 and f16}}
  %y = ascend.prompt_flash_attention %x, %x, %x, %b {num_heads = 2, num_key_value_heads = 0, input_layout = "BNSD"} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<1x2x4x8xf32>) {
  // expected-error @+1 {{the numbers of heads are wrong}}
  %y = ascend.prompt_flash_attention %x, %x, %x {num_heads = 4, num_key_value_heads = 0, input_layout = "BNSD"} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<1x2x4x8xf32>, %k: tensor<1x2x5x8xf32>) {
  // expected-error @+1 {{the numbers of keys and values differ}}
  %y = ascend.prompt_flash_attention %x, %k, %x {num_heads = 2, num_key_value_heads = 0, input_layout = "BNSD"} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<1x2x4x8xf32>, %b: tensor<1x1x4x4xf32>) {
  // expected-error @+1 {{pse_shift must be}}
  %y = ascend.prompt_flash_attention %x, %x, %x, %b {num_heads = 2, num_key_value_heads = 0, input_layout = "BNSD"} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<1x2x4x8xf32>, %m: tensor<4x4xf32>) {
  // expected-error @+1 {{atten_mask must hold i1}}
  %y = ascend.prompt_flash_attention %x, %x, %x, none, %m {num_heads = 2, num_key_value_heads = 0, input_layout = "BNSD"} : tensor<*xf32>
  func.return
}
// -----
func.func @f(%x: tensor<1x2x4x8xf32>, %m: tensor<1x1x1x4xi1>) {
  // expected-error @+1 {{atten_mask must be}}
  %y = ascend.prompt_flash_attention %x, %x, %x, none, %m {num_heads = 2, num_key_value_heads = 0, input_layout = "BNSD"} : tensor<*xf32>
  func.return
}
