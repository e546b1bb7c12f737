// Attention goes to the kernel that the target has, within that kernel's limits.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=AttentionFusionPass
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s --check-prefixes=CHECK,A2
// RUN: filecheck %s --check-prefix=WHY-A2 < %t
// RUN: %{fuse} --fusion-pipeline=A3 2> %t | filecheck %s --check-prefixes=CHECK,A2
// RUN: %{fuse} --fusion-pipeline=950 2> %t | filecheck %s --check-prefixes=CHECK,ON-950
// RUN: %{fuse} --fusion-pipeline=310p 2> %t | filecheck %s --check-prefixes=CHECK,ON-310P
// RUN: filecheck %s --check-prefix=WHY-310P < %t
// RUN: %{fuse} --fusion-pipeline=310b 2> %t | filecheck %s --check-prefix=NONE
// RUN: %{fuse} --fusion-pipeline=910 2> %t | filecheck %s --check-prefix=NONE
// RUN: filecheck %s --check-prefix=WHY-910 < %t

// NONE-NOT: num_key_value_heads
// WHY-910: declined: 910 has no attention kernel

// The reshapes, the transposes and both scales go into the kernel.
// CHECK-LABEL: @split_heads
// A2-NEXT: %merged = ascend.prompt_flash_attention %x, %x, %x {scale_value = 2.500000e-01, num_heads = 2, num_key_value_heads = 0, inner_precise = 0}
// ON-950-NEXT: %merged = ascend.fused_infer_attention_score %x, %x, %x {scale = 2.500000e-01, num_heads = 2, num_key_value_heads = 2, inner_precise = 0}
// ON-310P-NEXT: %merged = ascend.prompt_flash_attention %x, %x, %x {scale_value = 2.500000e-01, num_heads = 2, num_key_value_heads = 0}
// CHECK-NEXT: return %merged
func.func @split_heads(%x: tensor<?x5x32xf16>) -> tensor<?x5x32xf16> {
  %split = ascend.const dense<[0, 0, 2, 16]> : tensor<4xi64>
  %merge = ascend.const dense<[0, 0, 32]> : tensor<3xi64>
  %half = ascend.const dense<0.5> : tensor<f16>
  %heads = ascend.reshape %x, %split : tensor<?x5x2x16xf16>
  %v = ascend.transpose_d %heads {perm = [0, 2, 1, 3]} : tensor<?x2x5x16xf16>
  %turned = ascend.transpose_d %heads {perm = [0, 2, 3, 1]} : tensor<?x2x16x5xf16>
  %q = ascend.mul %v, %half : tensor<?x2x5x16xf16>
  %k = ascend.mul %half, %turned : tensor<?x2x16x5xf16>
  %scores = ascend.batch_mat_mul_v2 %q, %k : tensor<?x2x5x5xf16>
  %weights = ascend.softmax_v2 %scores : tensor<?x2x5x5xf16>
  %y = ascend.batch_mat_mul_v2 %weights, %v : tensor<?x2x5x16xf16>
  %back = ascend.transpose_d %y {perm = [0, 2, 1, 3]} : tensor<?x5x2x16xf16>
  %merged = ascend.reshape %back, %merge : tensor<?x5x32xf16>
  func.return %merged : tensor<?x5x32xf16>
}

// -----

// A row without keys gives zeros. Only one kernel does that itself.
// CHECK-LABEL: @masked
// A2-NEXT: [[HIDDEN:%\w+]] = ascend.logical_not %keep
// A2-NEXT: ascend.prompt_flash_attention %x, %x, %x, none, [[HIDDEN]] {{.*}} inner_precise = 2}
// ON-950: [[EMPTY:%\w+]] = ascend.reduce_all
// ON-950: [[Y:%\w+]] = ascend.fused_infer_attention_score
// ON-950: ascend.select_v2 [[EMPTY]], %{{\w+}}, [[Y]]
// ON-310P-NOT: num_key_value_heads
// WHY-310P: declined: 310p's kernel for prompt_flash_attention takes a mask only for as many queries as keys, in a multiple of 128
func.func @masked(%x: tensor<1x2x4x16xf16>, %keep: tensor<1x1x4x4xi1>) -> tensor<1x2x4x16xf16> {
  %y = ascend.attention %x, %x, %x, %keep {scale = 0.25} : tensor<1x2x4x16xf16>
  func.return %y : tensor<1x2x4x16xf16>
}

// -----

// One query, and two heads that share their keys.
// CHECK-LABEL: @decoding
// A2-NEXT: ascend.incre_flash_attention %q, %k, %k {{.*}}num_heads = 2, num_key_value_heads = 1
// ON-950-NEXT: ascend.fused_infer_attention_score %q, %k, %k {{.*}}num_heads = 2, num_key_value_heads = 1
// ON-310P-NEXT: ascend.incre_flash_attention %q, %k, %k {{.*}}num_heads = 2, num_key_value_heads = 1
// CHECK-NEXT: return
func.func @decoding(%q: tensor<1x2x1x16xf16>, %k: tensor<1x1x7x16xf16>) -> tensor<1x2x1x16xf16> {
  %twice = ascend.const dense<[1, 2, 1, 1]> : tensor<4xi64>
  %copies = ascend.expand %k, %twice : tensor<1x2x7x16xf16>
  %scores = ascend.batch_mat_mul_v2 %q, %copies {adj_x2 = true} : tensor<1x2x1x7xf16>
  %weights = ascend.softmax_v2 %scores : tensor<1x2x1x7xf16>
  %y = ascend.batch_mat_mul_v2 %weights, %copies : tensor<1x2x1x16xf16>
  func.return %y : tensor<1x2x1x16xf16>
}

// -----

// With several queries, 310p needs the copies, and 950 wider heads.
// CHECK-LABEL: @narrow_groups
// A2: ascend.prompt_flash_attention %q, %k, %k
// ON-310P: ascend.prompt_flash_attention %q, %copies, %copies
// ON-950: ascend.attention
func.func @narrow_groups(%q: tensor<1x2x3x8xf16>, %k: tensor<1x1x7x8xf16>) -> tensor<1x2x3x8xf16> {
  %twice = ascend.const dense<[1, 2, 1, 1]> : tensor<4xi64>
  %copies = ascend.tile %k, %twice : tensor<1x2x7x8xf16>
  %y = ascend.attention %q, %copies, %copies {scale = 0.5} : tensor<1x2x3x8xf16>
  func.return %y : tensor<1x2x3x8xf16>
}

// -----

// CHECK-LABEL: @in_f32
// CHECK-NEXT: ascend.attention
// WHY-A2: declined: 910b has no kernel for prompt_flash_attention on f32; --precision-mode=fp16 would allow it
func.func @in_f32(%x: tensor<1x2x4x16xf32>) -> tensor<1x2x4x16xf32> {
  %y = ascend.attention %x, %x, %x {scale = 0.25} : tensor<1x2x4x16xf32>
  func.return %y : tensor<1x2x4x16xf32>
}

// -----

// In bf16, -10000 rounds away the scores of up to 32, so a row without keys keeps the larger ones.
// CHECK-LABEL: @spared_scores
// CHECK: ascend.softmax_v2
// WHY-A2: declined: if a query sees no key, its result would change
func.func @spared_scores(%x: tensor<1x2x4x16xbf16>, %keep: tensor<1x1x4x4xi1>) -> tensor<1x2x4x16xbf16> {
  %zero = ascend.const dense<0.0> : tensor<bf16>
  %low = ascend.const dense<-9984.0> : tensor<bf16>
  %mask = ascend.select_v2 %keep, %zero, %low : tensor<1x1x4x4xbf16>
  %scores = ascend.batch_mat_mul_v2 %x, %x {adj_x2 = true} : tensor<1x2x4x4xbf16>
  %masked = ascend.add %scores, %mask : tensor<1x2x4x4xbf16>
  %weights = ascend.softmax_v2 %masked : tensor<1x2x4x4xbf16>
  %y = ascend.batch_mat_mul_v2 %weights, %x : tensor<1x2x4x16xbf16>
  func.return %y : tensor<1x2x4x16xbf16>
}

// -----

// Either batch may be 1, and broadcast.
// CHECK-LABEL: @two_batches
// CHECK: ascend.softmax_v2
// WHY-A2: declined: {{.*}}batch{{.*}}; --input-shape may show that
func.func @two_batches(%q: tensor<?x2x4x16xf16>, %k: tensor<?x2x4x16xf16>) -> tensor<?x2x4x16xf16> {
  %scores = ascend.batch_mat_mul_v2 %q, %k {adj_x2 = true} : tensor<?x2x4x4xf16>
  %weights = ascend.softmax_v2 %scores : tensor<?x2x4x4xf16>
  %y = ascend.batch_mat_mul_v2 %weights, %k : tensor<?x2x4x16xf16>
  func.return %y : tensor<?x2x4x16xf16>
}
