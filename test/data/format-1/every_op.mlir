builtin.module {
  func.func @structure(%x: tensor<2xf32>) {
    %small = ascend.const dense<[1, -2]> : tensor<2xi32>
    %bits = ascend.const #ascend.bits<"0x000080FF"> : tensor<f32>
    %weight = ascend.const #ascend.weight<"", "fc.weight"> : tensor<100x70xf16>
    %noted = ascend.const attributes {note = "kept"} dense<true> : tensor<i1>
    %ordered = ascend.depend %x, %small, %bits : tensor<2xf32>
    %values, %text = ascend.opaque %x, %small {op_type = "Foo", domain = "com.example", pure = true, payload = #ascend.bits<"0x0A00">} : tensor<?xf32>, !ascend.opaque<"sequence">
    ascend.opaque {op_type = "NoOp"} : ()
    %tagged = ascend.relu %x attributes {note = "kept"} : tensor<2xf32>
    func.return
  }
  func.func @conversions(%x: tensor<1x2x3x4xf32, #ascend.format<NCHW>>, %like: tensor<f16>, %perm: tensor<4xi32>) {
    %cast = ascend.cast %x : tensor<1x2x3x4xi8, #ascend.format<NCHW>>
    %cast_like = ascend.cast_like %x, %like : tensor<1x2x3x4xf16, #ascend.format<NCHW>>
    %trans_data = ascend.trans_data %x : tensor<1x1x3x4x16xf32, #ascend.format<NC1HWC0, NCHW, [1, 2, 3, 4]>>
    %by_perm = ascend.permute %x {perm = [0, 2, 3, 1]} : tensor<1x3x4x2xf32, #ascend.format<NHWC>>
    %by_order = ascend.permute %x {order = [3, 2, 1, 0]} : tensor<4x3x2x1xf32>
    %transpose_d = ascend.transpose_d %x {perm = [0, 1, 3, 2]} : tensor<1x2x4x3xf32>
    %transpose = ascend.transpose %x, %perm : tensor<?x?x?x?xf32>
    func.return
  }
  func.func @unary(%x: tensor<2x?xf32>, %flags: tensor<2xi1>) {
    %identity = ascend.identity %x : tensor<2x?xf32>
    %relu = ascend.relu %x : tensor<2x?xf32>
    %neg = ascend.neg %x : tensor<2x?xf32>
    %abs = ascend.abs %x : tensor<2x?xf32>
    %sqrt = ascend.sqrt %x : tensor<2x?xf32>
    %rsqrt = ascend.rsqrt %x : tensor<2x?xf32>
    %reciprocal = ascend.reciprocal %x : tensor<2x?xf32>
    %exp = ascend.exp %x : tensor<2x?xf32>
    %log = ascend.log %x : tensor<2x?xf32>
    %sin = ascend.sin %x : tensor<2x?xf32>
    %cos = ascend.cos %x : tensor<2x?xf32>
    %tanh = ascend.tanh %x : tensor<2x?xf32>
    %erf = ascend.erf %x : tensor<2x?xf32>
    %floor = ascend.floor %x : tensor<2x?xf32>
    %ceil = ascend.ceil %x : tensor<2x?xf32>
    %sigmoid = ascend.sigmoid %x : tensor<2x?xf32>
    %hard_swish = ascend.hard_swish %x : tensor<2x?xf32>
    %fast_gelu = ascend.fast_gelu %x : tensor<2x?xf32>
    %gelu = ascend.gelu %x : tensor<2x?xf32>
    %hard_sigmoid = ascend.hard_sigmoid %x {alpha = 2.000000e-01, beta = 2.500000e-01} : tensor<2x?xf32>
    %leaky_relu = ascend.leaky_relu %x {negative_slope = 1.000000e-02} : tensor<2x?xf32>
    %swish = ascend.swish %x {scale = 1.702000e+00} : tensor<2x?xf32>
    %gelu_v2 = ascend.gelu_v2 %x {approximate = "tanh"} : tensor<2x?xf32>
    %logical_not = ascend.logical_not %flags : tensor<2xi1>
    %is_finite = ascend.is_finite %x : tensor<2x?xi1>
    func.return
  }
  func.func @elementwise(%a: tensor<2x1xf32>, %b: tensor<3xf32>, %flags: tensor<3xi1>) {
    %add = ascend.add %a, %b : tensor<2x3xf32>
    %sub = ascend.sub %a, %b : tensor<2x3xf32>
    %mul = ascend.mul %a, %b : tensor<2x3xf32>
    %real_div = ascend.real_div %a, %b : tensor<2x3xf32>
    %floor_mod = ascend.floor_mod %a, %b : tensor<2x3xf32>
    %pow = ascend.pow %a, %b : tensor<2x3xf32>
    %maximum = ascend.maximum %a, %b : tensor<2x3xf32>
    %minimum = ascend.minimum %a, %b : tensor<2x3xf32>
    %equal = ascend.equal %a, %b : tensor<2x3xi1>
    %less = ascend.less %a, %b : tensor<2x3xi1>
    %less_equal = ascend.less_equal %a, %b : tensor<2x3xi1>
    %greater = ascend.greater %a, %b : tensor<2x3xi1>
    %greater_equal = ascend.greater_equal %a, %b : tensor<2x3xi1>
    %and = ascend.logical_and %flags, %less : tensor<2x3xi1>
    %or = ascend.logical_or %flags, %less : tensor<2x3xi1>
    %select = ascend.select_v2 %flags, %a, %b : tensor<2x3xf32>
    %clip = ascend.clip_by_value %add, %a, %b : tensor<2x3xf32>
    func.return
  }
  func.func @reductions(%x: tensor<2x3x4xf32>, %bound: tensor<f32>) {
    %axes = ascend.const dense<[-1, 0]> : tensor<2xi32>
    %none = ascend.const dense<> : tensor<0xi64>
    %mean = ascend.reduce_mean %x, %axes : tensor<3xf32>
    %same = ascend.reduce_mean %x, %none : tensor<2x3x4xf32>
    %kept = ascend.reduce_mean %x, %none {noop_with_empty_axes = false, keep_dims = true} : tensor<1x1x1xf32>
    %with_cast = ascend.reduce_mean_with_cast %x, %axes {dtype = f16} : tensor<3xf16>
    %sum = ascend.reduce_sum %x, %axes : tensor<3xf32>
    %prod = ascend.reduce_prod %x, %axes : tensor<3xf32>
    %max = ascend.reduce_max %x, %axes : tensor<3xf32>
    %min = ascend.reduce_min %x, %axes : tensor<3xf32>
    %all = ascend.reduce_all %x, %none : tensor<i1>
    %pool = ascend.global_average_pool %x : tensor<2x3x1xf32>
    %histogram = ascend.histogram %x {min = -1.000000e+00, max = 1.000000e+00, bins = 5} : tensor<5xi32>
    %histogram_v2 = ascend.histogram_v2 %x, %bound, %bound : tensor<100xf32>
    %status = ascend.float_status %x : tensor<1x1xf32>
    func.return
  }
  func.func @shapes(%x: tensor<2x1x6xf32>, %value: tensor<f32>, %n: tensor<i64>) {
    %shape = ascend.shape %x {start = 1, end = -1} : tensor<1xi32>
    %dims = ascend.const dense<[0, -1, 3]> : tensor<3xi64>
    %reshape = ascend.reshape %x, %dims : tensor<2x2x3xf32>
    %sizes = ascend.const dense<[2, 3, 6]> : tensor<3xi64>
    %expand = ascend.expand %x, %sizes : tensor<2x3x6xf32>
    %exact = ascend.reshape %expand, %sizes {allowzero = true} : tensor<2x3x6xf32>
    %squeeze = ascend.squeeze %x {axis = [1]} : tensor<2x6xf32>
    %unsqueeze = ascend.unsqueeze %x {axes = [0, -1]} : tensor<1x2x1x6x1xf32>
    %flatten = ascend.flatten %x {axis = -3} : tensor<1x12xf32>
    %fill = ascend.fill %sizes, %value : tensor<2x3x6xf32>
    %range = ascend.range %n, %n, %n : tensor<?xi64>
    func.return
  }
  func.func @movement(%x: tensor<4x6xf32>, %value: tensor<f32>, %at: tensor<3x1xi64>) {
    %concat = ascend.concat_d %x, %x, %x {concat_dim = -1} : tensor<4x18xf32>
    %left, %right = ascend.split_v_d %x {size_splits = [2, 4], split_dim = 1} : tensor<4x2xf32>, tensor<4x4xf32>
    %one = ascend.const dense<1> : tensor<1xi64>
    %end = ascend.const dense<-1> : tensor<1xi64>
    %slice = ascend.strided_slice_v2 %x, %one, %end, %one, %one : tensor<4x4xf32>
    %pads = ascend.const dense<[1, 2, 0, -1]> : tensor<4xi64>
    %padded = ascend.pad_v3 %x, %pads, %value : tensor<7x5xf32>
    %reflected = ascend.pad_v3 %x, %pads {mode = "reflect", paddings_contiguous = false} : tensor<5x7xf32>
    %gather = ascend.gather_v2 %x, %at, %one : tensor<4x3x1xf32>
    %elements = ascend.gather_elements %x, %at {dim = 1} : tensor<3x1xf32>
    %rows = ascend.gather_nd %x, %at : tensor<3x6xf32>
    func.return
  }
  func.func @windows(%x: tensor<1x4x9x9xf16>, %filter: tensor<6x2x3x3xf16>, %bias: tensor<6xf32>, %image: tensor<1x9x9x4xf16, #ascend.format<NHWC>>, %hwcn: tensor<3x3x4x8xf16, #ascend.format<HWCN>>) {
    %conv = ascend.conv2d %x, %filter, %bias {dilations = [1, 1, 1, 2], groups = 2, strides = [1, 1, 2, 1], pads = [1, 1, 0, 2]} : tensor<1x6x5x7xf32>
    %conv_v2 = ascend.conv2d_v2 %image, %hwcn : tensor<1x7x7x8xf16, #ascend.format<NHWC>>
    %max = ascend.max_pool_v3 %x {ksize = [1, 1, 2, 2], ceil_mode = true, strides = [1, 1, 2, 2]} : tensor<1x4x5x5xf16>
    %avg = ascend.avg_pool_v2 %image {exclusive = false, ksize = [1, 3, 3, 1], pads = [1, 1, 1, 1]} : tensor<1x9x9x4xf16, #ascend.format<NHWC>>
    func.return
  }
  func.func @products(%a: tensor<2x3xf16>, %b: tensor<4x2xf16>, %bias: tensor<4xf16>, %batch: tensor<5x1x3x2xf16>) {
    %v2 = ascend.mat_mul_v2 %a, %b, %bias {transpose_x1 = true, transpose_x2 = true} : tensor<3x4xf16>
    %v3 = ascend.mat_mul_v3 %b, %a : tensor<4x3xf32>
    %batch_v2 = ascend.batch_mat_mul_v2 %batch, %a {adj_x1 = true, adj_x2 = true} : tensor<5x1x2x2xf16>
    %batch_v3 = ascend.batch_mat_mul_v3 %batch, %a : tensor<5x1x3x3xf16>
    func.return
  }
  func.func @norms(%x: tensor<2x3x4xf16>, %c: tensor<3xf32>, %g: tensor<4xf16>) {
    %bn = ascend.bn_infer %x, %c, %c, %c, %c {epsilon = 1.000000e-05} : tensor<2x3x4xf16>
    %layer = ascend.layer_norm %x, %g, %g {begin_norm_axis = -2, begin_params_axis = -1, epsilon = 1.000000e-12} : tensor<2x3x4xf16>
    %rms = ascend.rms_norm %x, %g {epsilon = 1.000000e-05} : tensor<2x3x4xf16>
    %y, %sum = ascend.add_layer_norm %x, %x, %g, %g {epsilon = 1.000000e-06} : tensor<2x3x4xf16>, tensor<2x3x4xf16>
    %z, %total = ascend.add_rms_norm %x, %x, %g {epsilon = 1.000000e-05} : tensor<2x3x4xf16>, tensor<2x3x4xf16>
    %softmax = ascend.softmax_v2 %x {axes = [1, 2]} : tensor<2x3x4xf16>
    func.return
  }
}
