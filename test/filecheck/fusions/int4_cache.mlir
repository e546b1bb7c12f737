// A step is quantised to i4 as it is written into its cache.

// DEFINE: %{fuse} = ascend-opt %s --split-input-file --remarks --only-fusions=DynamicQuantUpdateScatterV2FusionPass
// RUN: %{fuse} --fusion-pipeline=910b 2> %t | filecheck %s --check-prefixes=CHECK,HAS
// RUN: filecheck %s --check-prefixes=WHY-HAS < %t
// RUN: %{fuse} --fusion-pipeline=310p 2> %t | filecheck %s --check-prefixes=CHECK,LACKS

// CHECK-LABEL: @step(
// HAS-NEXT: %0 = ascend.bitcast %cache : tensor<2x3x1x2x8xi4>
// HAS-NEXT: %1 = ascend.const dense<[0, 0, 1, -1]> : tensor<4xi64>
// HAS-NEXT: %2 = ascend.reshape %0, %1 : tensor<2x3x1x16xi4>
// HAS-NEXT: %3, %4, %5 = ascend.dynamic_quant_update_scatter_v2 %x, %i, %2, %scales, %offsets : tensor<2x3x16xi4>, tensor<1x2x3xf32>, tensor<1x2x3xf32>
// HAS-NEXT: %6 = ascend.const dense<[2, 3, 2, 8]> : tensor<4xi64>
// HAS-NEXT: %nibbles = ascend.reshape %3, %6 : tensor<2x3x2x8xi4>
// HAS-NEXT: %s = ascend.squeeze %4 {axis = [0]} : tensor<2x3xf32>
// HAS-NEXT: %o = ascend.squeeze %5 {axis = [0]} : tensor<2x3xf32>
// HAS-NEXT: %y_shape = ascend.const dense<[2, 3, 16]> : tensor<3xi64>
// HAS-NEXT: %y = ascend.reshape %nibbles, %y_shape : tensor<2x3x16xi4>
// HAS-NEXT: %new_scales = ascend.unsqueeze %s {axes = [0]} : tensor<1x2x3xf32>
// HAS-NEXT: %new_offsets = ascend.unsqueeze %o {axes = [0]} : tensor<1x2x3xf32>
// HAS-NEXT: func.return %y, %new_scales, %new_offsets : tensor<2x3x16xi4>, tensor<1x2x3xf32>, tensor<1x2x3xf32>
// LACKS-NEXT: %q, %scale, %offset = ascend.dynamic_quant_v2
// LACKS-NEXT: %eights_shape = ascend.const
// LACKS-NEXT: %eights = ascend.reshape
// LACKS-NEXT: %words = ascend.bitcast
// LACKS-NEXT: %step_shape = ascend.const
// LACKS-NEXT: %step = ascend.reshape
// LACKS-NEXT: %written = ascend.scatter
// LACKS-NEXT: %rows_shape = ascend.const
// LACKS-NEXT: %rows = ascend.reshape
// LACKS-NEXT: %nibbles = ascend.bitcast
// LACKS-NEXT: %y_shape = ascend.const
// LACKS-NEXT: %y = ascend.reshape
// LACKS-NEXT: %s = ascend.scatter
// LACKS-NEXT: %new_scales = ascend.unsqueeze
// LACKS-NEXT: %minus = ascend.neg
// LACKS-NEXT: %o = ascend.scatter
// LACKS-NEXT: %new_offsets = ascend.unsqueeze
// LACKS-NEXT: func.return
func.func @step(%x: tensor<2x1x16xf16>, %i: tensor<2xi32>, %cache: tensor<2x3x1x2xi32>, %scales: tensor<2x3xf32>, %offsets: tensor<2x3xf32>) -> (tensor<2x3x16xi4>, tensor<1x2x3xf32>, tensor<1x2x3xf32>) {
  %q, %scale, %offset = ascend.dynamic_quant_v2 %x : tensor<2x1x16xi4>, tensor<2x1xf32>, tensor<2x1xf32>
  %eights_shape = ascend.const dense<[2, 1, 2, 8]> : tensor<4xi64>
  %eights = ascend.reshape %q, %eights_shape : tensor<2x1x2x8xi4>
  %words = ascend.bitcast %eights : tensor<2x1x2xi32>
  %step_shape = ascend.const dense<[2, 1, 1, 2]> : tensor<4xi64>
  %step = ascend.reshape %words, %step_shape : tensor<2x1x1x2xi32>
  %written = ascend.scatter %cache, %i, %step {axis = 1} : tensor<2x3x1x2xi32>
  %rows_shape = ascend.const dense<[2, 3, 2]> : tensor<3xi64>
  %rows = ascend.reshape %written, %rows_shape : tensor<2x3x2xi32>
  %nibbles = ascend.bitcast %rows : tensor<2x3x2x8xi4>
  %y_shape = ascend.const dense<[2, 3, 16]> : tensor<3xi64>
  %y = ascend.reshape %nibbles, %y_shape : tensor<2x3x16xi4>
  %s = ascend.scatter %scales, %i, %scale {axis = 1} : tensor<2x3xf32>
  %new_scales = ascend.unsqueeze %s {axes = [0]} : tensor<1x2x3xf32>
  %minus = ascend.neg %offset : tensor<2x1xf32>
  %o = ascend.scatter %offsets, %i, %minus : tensor<2x3xf32>
  %new_offsets = ascend.unsqueeze %o {axes = [0]} : tensor<1x2x3xf32>
  func.return %y, %new_scales, %new_offsets : tensor<2x3x16xi4>, tensor<1x2x3xf32>, tensor<1x2x3xf32>
}

// -----

// CHECK-LABEL: @too_wide(
// CHECK-NEXT: %q, %scale, %offset = ascend.dynamic_quant_v2
// CHECK-NEXT: %eights_shape = ascend.const
// CHECK-NEXT: %eights = ascend.reshape
// CHECK-NEXT: %words = ascend.bitcast
// CHECK-NEXT: %step_shape = ascend.const
// CHECK-NEXT: %step = ascend.reshape
// CHECK-NEXT: %written = ascend.scatter
// CHECK-NEXT: %rows_shape = ascend.const
// CHECK-NEXT: %rows = ascend.reshape
// CHECK-NEXT: %nibbles = ascend.bitcast
// CHECK-NEXT: %y_shape = ascend.const
// CHECK-NEXT: %y = ascend.reshape
// CHECK-NEXT: %s = ascend.scatter
// CHECK-NEXT: %new_scales = ascend.unsqueeze
// CHECK-NEXT: %minus = ascend.neg
// CHECK-NEXT: %o = ascend.scatter
// CHECK-NEXT: %new_offsets = ascend.unsqueeze
// CHECK-NEXT: func.return
// WHY-HAS: declined: a row is too wide, or dynamic
func.func @too_wide(%x: tensor<1x1x14968xf16>, %i: tensor<1xi32>, %cache: tensor<1x1x1x1871xi32>, %scales: tensor<1x1xf32>, %offsets: tensor<1x1xf32>) -> (tensor<1x1x14968xi4>, tensor<1x1x1xf32>, tensor<1x1x1xf32>) {
  %q, %scale, %offset = ascend.dynamic_quant_v2 %x : tensor<1x1x14968xi4>, tensor<1x1xf32>, tensor<1x1xf32>
  %eights_shape = ascend.const dense<[1, 1, 1871, 8]> : tensor<4xi64>
  %eights = ascend.reshape %q, %eights_shape : tensor<1x1x1871x8xi4>
  %words = ascend.bitcast %eights : tensor<1x1x1871xi32>
  %step_shape = ascend.const dense<[1, 1, 1, 1871]> : tensor<4xi64>
  %step = ascend.reshape %words, %step_shape : tensor<1x1x1x1871xi32>
  %written = ascend.scatter %cache, %i, %step {axis = 1} : tensor<1x1x1x1871xi32>
  %rows_shape = ascend.const dense<[1, 1, 1871]> : tensor<3xi64>
  %rows = ascend.reshape %written, %rows_shape : tensor<1x1x1871xi32>
  %nibbles = ascend.bitcast %rows : tensor<1x1x1871x8xi4>
  %y_shape = ascend.const dense<[1, 1, 14968]> : tensor<3xi64>
  %y = ascend.reshape %nibbles, %y_shape : tensor<1x1x14968xi4>
  %s = ascend.scatter %scales, %i, %scale {axis = 1} : tensor<1x1xf32>
  %new_scales = ascend.unsqueeze %s {axes = [0]} : tensor<1x1x1xf32>
  %minus = ascend.neg %offset : tensor<1x1xf32>
  %o = ascend.scatter %offsets, %i, %minus : tensor<1x1xf32>
  %new_offsets = ascend.unsqueeze %o {axes = [0]} : tensor<1x1x1xf32>
  func.return %y, %new_scales, %new_offsets : tensor<1x1x14968xi4>, tensor<1x1x1xf32>, tensor<1x1x1xf32>
}

// -----

// CHECK-LABEL: @offset_is_not_negated(
// CHECK-NEXT: %q, %scale, %offset = ascend.dynamic_quant_v2
// CHECK-NEXT: %eights_shape = ascend.const
// CHECK-NEXT: %eights = ascend.reshape
// CHECK-NEXT: %words = ascend.bitcast
// CHECK-NEXT: %step_shape = ascend.const
// CHECK-NEXT: %step = ascend.reshape
// CHECK-NEXT: %written = ascend.scatter
// CHECK-NEXT: %rows_shape = ascend.const
// CHECK-NEXT: %rows = ascend.reshape
// CHECK-NEXT: %nibbles = ascend.bitcast
// CHECK-NEXT: %y_shape = ascend.const
// CHECK-NEXT: %y = ascend.reshape
// CHECK-NEXT: %s = ascend.scatter
// CHECK-NEXT: %new_scales = ascend.unsqueeze
// CHECK-NEXT: %o = ascend.scatter
// CHECK-NEXT: %new_offsets = ascend.unsqueeze
// CHECK-NEXT: func.return
func.func @offset_is_not_negated(%x: tensor<2x1x16xf16>, %i: tensor<2xi32>, %cache: tensor<2x3x1x2xi32>, %scales: tensor<2x3xf32>, %offsets: tensor<2x3xf32>) -> (tensor<2x3x16xi4>, tensor<1x2x3xf32>, tensor<1x2x3xf32>) {
  %q, %scale, %offset = ascend.dynamic_quant_v2 %x : tensor<2x1x16xi4>, tensor<2x1xf32>, tensor<2x1xf32>
  %eights_shape = ascend.const dense<[2, 1, 2, 8]> : tensor<4xi64>
  %eights = ascend.reshape %q, %eights_shape : tensor<2x1x2x8xi4>
  %words = ascend.bitcast %eights : tensor<2x1x2xi32>
  %step_shape = ascend.const dense<[2, 1, 1, 2]> : tensor<4xi64>
  %step = ascend.reshape %words, %step_shape : tensor<2x1x1x2xi32>
  %written = ascend.scatter %cache, %i, %step {axis = 1} : tensor<2x3x1x2xi32>
  %rows_shape = ascend.const dense<[2, 3, 2]> : tensor<3xi64>
  %rows = ascend.reshape %written, %rows_shape : tensor<2x3x2xi32>
  %nibbles = ascend.bitcast %rows : tensor<2x3x2x8xi4>
  %y_shape = ascend.const dense<[2, 3, 16]> : tensor<3xi64>
  %y = ascend.reshape %nibbles, %y_shape : tensor<2x3x16xi4>
  %s = ascend.scatter %scales, %i, %scale {axis = 1} : tensor<2x3xf32>
  %new_scales = ascend.unsqueeze %s {axes = [0]} : tensor<1x2x3xf32>
  %o = ascend.scatter %offsets, %i, %offset : tensor<2x3xf32>
  %new_offsets = ascend.unsqueeze %o {axes = [0]} : tensor<1x2x3xf32>
  func.return %y, %new_scales, %new_offsets : tensor<2x3x16xi4>, tensor<1x2x3xf32>, tensor<1x2x3xf32>
}

// -----

// CHECK-LABEL: @other_indices(
// CHECK-NEXT: %q, %scale, %offset = ascend.dynamic_quant_v2
// CHECK-NEXT: %eights_shape = ascend.const
// CHECK-NEXT: %eights = ascend.reshape
// CHECK-NEXT: %words = ascend.bitcast
// CHECK-NEXT: %step_shape = ascend.const
// CHECK-NEXT: %step = ascend.reshape
// CHECK-NEXT: %written = ascend.scatter
// CHECK-NEXT: %rows_shape = ascend.const
// CHECK-NEXT: %rows = ascend.reshape
// CHECK-NEXT: %nibbles = ascend.bitcast
// CHECK-NEXT: %y_shape = ascend.const
// CHECK-NEXT: %y = ascend.reshape
// CHECK-NEXT: %s = ascend.scatter
// CHECK-NEXT: %new_scales = ascend.unsqueeze
// CHECK-NEXT: %minus = ascend.neg
// CHECK-NEXT: %o = ascend.scatter
// CHECK-NEXT: %new_offsets = ascend.unsqueeze
// CHECK-NEXT: func.return
func.func @other_indices(%x: tensor<2x1x16xf16>, %i: tensor<2xi32>, %j: tensor<2xi32>, %cache: tensor<2x3x1x2xi32>, %scales: tensor<2x3xf32>, %offsets: tensor<2x3xf32>) -> (tensor<2x3x16xi4>, tensor<1x2x3xf32>, tensor<1x2x3xf32>) {
  %q, %scale, %offset = ascend.dynamic_quant_v2 %x : tensor<2x1x16xi4>, tensor<2x1xf32>, tensor<2x1xf32>
  %eights_shape = ascend.const dense<[2, 1, 2, 8]> : tensor<4xi64>
  %eights = ascend.reshape %q, %eights_shape : tensor<2x1x2x8xi4>
  %words = ascend.bitcast %eights : tensor<2x1x2xi32>
  %step_shape = ascend.const dense<[2, 1, 1, 2]> : tensor<4xi64>
  %step = ascend.reshape %words, %step_shape : tensor<2x1x1x2xi32>
  %written = ascend.scatter %cache, %i, %step {axis = 1} : tensor<2x3x1x2xi32>
  %rows_shape = ascend.const dense<[2, 3, 2]> : tensor<3xi64>
  %rows = ascend.reshape %written, %rows_shape : tensor<2x3x2xi32>
  %nibbles = ascend.bitcast %rows : tensor<2x3x2x8xi4>
  %y_shape = ascend.const dense<[2, 3, 16]> : tensor<3xi64>
  %y = ascend.reshape %nibbles, %y_shape : tensor<2x3x16xi4>
  %s = ascend.scatter %scales, %i, %scale {axis = 1} : tensor<2x3xf32>
  %new_scales = ascend.unsqueeze %s {axes = [0]} : tensor<1x2x3xf32>
  %minus = ascend.neg %offset : tensor<2x1xf32>
  %o = ascend.scatter %offsets, %j, %minus : tensor<2x3xf32>
  %new_offsets = ascend.unsqueeze %o {axes = [0]} : tensor<1x2x3xf32>
  func.return %y, %new_scales, %new_offsets : tensor<2x3x16xi4>, tensor<1x2x3xf32>, tensor<1x2x3xf32>
}

// -----

// CHECK-LABEL: @dynamic_scales(
// CHECK-NEXT: %q, %scale, %offset = ascend.dynamic_quant_v2
// CHECK-NEXT: %eights_shape = ascend.const
// CHECK-NEXT: %eights = ascend.reshape
// CHECK-NEXT: %words = ascend.bitcast
// CHECK-NEXT: %step_shape = ascend.const
// CHECK-NEXT: %step = ascend.reshape
// CHECK-NEXT: %written = ascend.scatter
// CHECK-NEXT: %rows_shape = ascend.const
// CHECK-NEXT: %rows = ascend.reshape
// CHECK-NEXT: %nibbles = ascend.bitcast
// CHECK-NEXT: %y_shape = ascend.const
// CHECK-NEXT: %y = ascend.reshape
// CHECK-NEXT: %s = ascend.scatter
// CHECK-NEXT: %new_scales = ascend.unsqueeze
// CHECK-NEXT: %minus = ascend.neg
// CHECK-NEXT: %o = ascend.scatter
// CHECK-NEXT: %new_offsets = ascend.unsqueeze
// CHECK-NEXT: func.return
// WHY-HAS: declined: the scales or the offsets may have another length than the cache
func.func @dynamic_scales(%x: tensor<2x1x16xf16>, %i: tensor<2xi32>, %cache: tensor<2x3x1x2xi32>, %scales: tensor<2x?xf32>, %offsets: tensor<2x3xf32>) -> (tensor<2x3x16xi4>, tensor<1x2x3xf32>, tensor<1x2x3xf32>) {
  %q, %scale, %offset = ascend.dynamic_quant_v2 %x : tensor<2x1x16xi4>, tensor<2x1xf32>, tensor<2x1xf32>
  %eights_shape = ascend.const dense<[2, 1, 2, 8]> : tensor<4xi64>
  %eights = ascend.reshape %q, %eights_shape : tensor<2x1x2x8xi4>
  %words = ascend.bitcast %eights : tensor<2x1x2xi32>
  %step_shape = ascend.const dense<[2, 1, 1, 2]> : tensor<4xi64>
  %step = ascend.reshape %words, %step_shape : tensor<2x1x1x2xi32>
  %written = ascend.scatter %cache, %i, %step {axis = 1} : tensor<2x3x1x2xi32>
  %rows_shape = ascend.const dense<[2, 3, 2]> : tensor<3xi64>
  %rows = ascend.reshape %written, %rows_shape : tensor<2x3x2xi32>
  %nibbles = ascend.bitcast %rows : tensor<2x3x2x8xi4>
  %y_shape = ascend.const dense<[2, 3, 16]> : tensor<3xi64>
  %y = ascend.reshape %nibbles, %y_shape : tensor<2x3x16xi4>
  %s = ascend.scatter %scales, %i, %scale {axis = 1} : tensor<2x3xf32>
  %new_scales = ascend.unsqueeze %s {axes = [0]} : tensor<1x2x3xf32>
  %minus = ascend.neg %offset : tensor<2x1xf32>
  %o = ascend.scatter %offsets, %i, %minus : tensor<2x3xf32>
  %new_offsets = ascend.unsqueeze %o {axes = [0]} : tensor<1x2x3xf32>
  func.return %y, %new_scales, %new_offsets : tensor<2x3x16xi4>, tensor<1x2x3xf32>, tensor<1x2x3xf32>
}

// -----

// CHECK-LABEL: @shape_behind_a_control_edge(
// CHECK: ascend.depend
// CHECK-COUNT-3: ascend.scatter
// WHY-HAS: DynamicQuantUpdateScatterV2FusionPass declined: the graph has control edges that could be lost
func.func @shape_behind_a_control_edge(%x: tensor<2x1x16xf16>, %i: tensor<2xi32>, %cache: tensor<2x3x1x2xi32>, %scales: tensor<2x3xf32>, %offsets: tensor<2x3xf32>) -> (tensor<2x3x16xi4>, tensor<1x2x3xf32>, tensor<1x2x3xf32>) {
  %q, %scale, %offset = ascend.dynamic_quant_v2 %x : tensor<2x1x16xi4>, tensor<2x1xf32>, tensor<2x1xf32>
  %eights_shape = ascend.const dense<[2, 1, 2, 8]> : tensor<4xi64>
  %late = ascend.depend %eights_shape, %i : tensor<4xi64>
  %eights = ascend.reshape %q, %late : tensor<2x1x2x8xi4>
  %words = ascend.bitcast %eights : tensor<2x1x2xi32>
  %step_shape = ascend.const dense<[2, 1, 1, 2]> : tensor<4xi64>
  %step = ascend.reshape %words, %step_shape : tensor<2x1x1x2xi32>
  %written = ascend.scatter %cache, %i, %step {axis = 1} : tensor<2x3x1x2xi32>
  %rows_shape = ascend.const dense<[2, 3, 2]> : tensor<3xi64>
  %rows = ascend.reshape %written, %rows_shape : tensor<2x3x2xi32>
  %nibbles = ascend.bitcast %rows : tensor<2x3x2x8xi4>
  %y_shape = ascend.const dense<[2, 3, 16]> : tensor<3xi64>
  %y = ascend.reshape %nibbles, %y_shape : tensor<2x3x16xi4>
  %s = ascend.scatter %scales, %i, %scale {axis = 1} : tensor<2x3xf32>
  %new_scales = ascend.unsqueeze %s {axes = [0]} : tensor<1x2x3xf32>
  %minus = ascend.neg %offset : tensor<2x1xf32>
  %o = ascend.scatter %offsets, %i, %minus : tensor<2x3xf32>
  %new_offsets = ascend.unsqueeze %o {axes = [0]} : tensor<1x2x3xf32>
  func.return %y, %new_scales, %new_offsets : tensor<2x3x16xi4>, tensor<1x2x3xf32>, tensor<1x2x3xf32>
}
