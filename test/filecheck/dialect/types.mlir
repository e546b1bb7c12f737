// RUN: ascend-opt %s | filecheck %s
// RUN: ASCEND_ROUNDTRIP
// RUN: xdsl-opt %s | xdsl-opt --print-op-generic | ascend-opt | filecheck %s
// Every element type and format, dynamic dimensions and unknown rank.

func.func @element_types(%x: tensor<2xf32>) {
  %i1 = ascend.cast %x : tensor<2xi1>
  %i8 = ascend.cast %x : tensor<2xi8>
  %i16 = ascend.cast %x : tensor<2xi16>
  %i32 = ascend.cast %x : tensor<2xi32>
  %i64 = ascend.cast %x : tensor<2xi64>
  %ui8 = ascend.cast %x : tensor<2xui8>
  %ui16 = ascend.cast %x : tensor<2xui16>
  %ui32 = ascend.cast %x : tensor<2xui32>
  %ui64 = ascend.cast %x : tensor<2xui64>
  %f8E4M3FN = ascend.cast %x : tensor<2xf8E4M3FN>
  %f8E5M2 = ascend.cast %x : tensor<2xf8E5M2>
  %f16 = ascend.cast %x : tensor<2xf16>
  %bf16 = ascend.cast %x : tensor<2xbf16>
  %f32 = ascend.cast %x : tensor<2xf32>
  %f64 = ascend.cast %x : tensor<2xf64>
  func.return
}
// CHECK-LABEL: func.func @element_types(
// CHECK-NEXT: %i1 = ascend.cast %x : tensor<2xi1>
// CHECK-NEXT: %i8 = ascend.cast %x : tensor<2xi8>
// CHECK-NEXT: %i16 = ascend.cast %x : tensor<2xi16>
// CHECK-NEXT: %i32 = ascend.cast %x : tensor<2xi32>
// CHECK-NEXT: %i64 = ascend.cast %x : tensor<2xi64>
// CHECK-NEXT: %ui8 = ascend.cast %x : tensor<2xui8>
// CHECK-NEXT: %ui16 = ascend.cast %x : tensor<2xui16>
// CHECK-NEXT: %ui32 = ascend.cast %x : tensor<2xui32>
// CHECK-NEXT: %ui64 = ascend.cast %x : tensor<2xui64>
// CHECK-NEXT: %f8E4M3FN = ascend.cast %x : tensor<2xf8E4M3FN>
// CHECK-NEXT: %f8E5M2 = ascend.cast %x : tensor<2xf8E5M2>
// CHECK-NEXT: %f16 = ascend.cast %x : tensor<2xf16>
// CHECK-NEXT: %bf16 = ascend.cast %x : tensor<2xbf16>
// CHECK-NEXT: %f32 = ascend.cast %x : tensor<2xf32>
// CHECK-NEXT: %f64 = ascend.cast %x : tensor<2xf64>

func.func @four_axes(%x: tensor<2x17x3x5xf16, #ascend.format<NCHW>>) {
  %nd = ascend.trans_data %x : tensor<2x17x3x5xf16>
  %nhwc = ascend.trans_data %x : tensor<2x3x5x17xf16, #ascend.format<NHWC>>
  %hwcn = ascend.trans_data %x : tensor<3x5x17x2xf16, #ascend.format<HWCN>>
  %chwn = ascend.trans_data %x : tensor<17x3x5x2xf16, #ascend.format<CHWN>>
  %c16 = ascend.trans_data %nd : tensor<2x2x3x5x16xf16, #ascend.format<NC1HWC0, NCHW, [2, 17, 3, 5]>>
  %c8 = ascend.trans_data %nhwc : tensor<2x3x3x5x8xf16, #ascend.format<NC1HWC0, NCHW, [2, 17, 3, 5]>>
  %of_nhwc = ascend.trans_data %x : tensor<2x2x3x5x16xf16, #ascend.format<NC1HWC0, NHWC, [2, 3, 5, 17]>>
  %z = ascend.trans_data %hwcn : tensor<30x1x16x16xf16, #ascend.format<FRACTAL_Z, HWCN, [3, 5, 17, 2]>>
  %nz = ascend.trans_data %x : tensor<2x17x1x1x16x16xf16, #ascend.format<FRACTAL_NZ, NCHW, [2, 17, 3, 5]>>
  func.return
}
// CHECK-LABEL: func.func @four_axes(
// CHECK-NEXT: %nd = ascend.trans_data %x : tensor<2x17x3x5xf16>
// CHECK-NEXT: %nhwc = ascend.trans_data %x : tensor<2x3x5x17xf16, #ascend.format<NHWC>>
// CHECK-NEXT: %hwcn = ascend.trans_data %x : tensor<3x5x17x2xf16, #ascend.format<HWCN>>
// CHECK-NEXT: %chwn = ascend.trans_data %x : tensor<17x3x5x2xf16, #ascend.format<CHWN>>
// CHECK-NEXT: %c16 = ascend.trans_data %nd : tensor<2x2x3x5x16xf16, #ascend.format<NC1HWC0, NCHW, [2, 17, 3, 5]>>
// CHECK-NEXT: %c8 = ascend.trans_data %nhwc : tensor<2x3x3x5x8xf16, #ascend.format<NC1HWC0, NCHW, [2, 17, 3, 5]>>
// CHECK-NEXT: %of_nhwc = ascend.trans_data %x : tensor<2x2x3x5x16xf16, #ascend.format<NC1HWC0, NHWC, [2, 3, 5, 17]>>
// CHECK-NEXT: %z = ascend.trans_data %hwcn : tensor<30x1x16x16xf16, #ascend.format<FRACTAL_Z, HWCN, [3, 5, 17, 2]>>
// CHECK-NEXT: %nz = ascend.trans_data %x : tensor<2x17x1x1x16x16xf16, #ascend.format<FRACTAL_NZ, NCHW, [2, 17, 3, 5]>>

func.func @five_axes(%x: tensor<2x17x7x3x5xf16, #ascend.format<NCDHW>>) {
  %ndhwc = ascend.trans_data %x : tensor<2x7x3x5x17xf16, #ascend.format<NDHWC>>
  %dhwcn = ascend.trans_data %x : tensor<7x3x5x17x2xf16, #ascend.format<DHWCN>>
  %dhwnc = ascend.trans_data %x : tensor<7x3x5x2x17xf16, #ascend.format<DHWNC>>
  %blocked = ascend.trans_data %x : tensor<2x7x2x3x5x16xf16, #ascend.format<NDC1HWC0, NCDHW, [2, 17, 7, 3, 5]>>
  %z = ascend.trans_data %x : tensor<210x1x16x16xf16, #ascend.format<FRACTAL_Z_3D, NCDHW, [2, 17, 7, 3, 5]>>
  func.return
}
// CHECK-LABEL: func.func @five_axes(
// CHECK-NEXT: %ndhwc = ascend.trans_data %x : tensor<2x7x3x5x17xf16, #ascend.format<NDHWC>>
// CHECK-NEXT: %dhwcn = ascend.trans_data %x : tensor<7x3x5x17x2xf16, #ascend.format<DHWCN>>
// CHECK-NEXT: %dhwnc = ascend.trans_data %x : tensor<7x3x5x2x17xf16, #ascend.format<DHWNC>>
// CHECK-NEXT: %blocked = ascend.trans_data %x : tensor<2x7x2x3x5x16xf16, #ascend.format<NDC1HWC0, NCDHW, [2, 17, 7, 3, 5]>>
// CHECK-NEXT: %z = ascend.trans_data %x : tensor<210x1x16x16xf16, #ascend.format<FRACTAL_Z_3D, NCDHW, [2, 17, 7, 3, 5]>>

func.func @blocked(
    %x: tensor<1x2x8x8x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 32, 8, 8]>>,
    %filter: tensor<32x1x3x3xf16, #ascend.format<NCHW>>,
    %scalar: tensor<f16>,
    %matrix: tensor<100x70xf16>,
    %vector: tensor<70xf16>) {
  %grouped = ascend.trans_data %filter : tensor<18x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [32, 1, 3, 3], groups = 32>>
  %conv = ascend.conv2d %x, %grouped {groups = 32} : tensor<1x2x6x6x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 32, 6, 6]>>
  %scaled = ascend.mul %scalar, %conv : tensor<1x2x6x6x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 32, 6, 6]>>
  %axes = ascend.const dense<[2, 3]> : tensor<2xi64>
  %kept = ascend.reduce_mean %x, %axes {keep_dims = true} : tensor<1x2x1x1x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 32, 1, 1]>>
  %dropped = ascend.reduce_mean %x, %axes : tensor<1x32xf16>
  %nz = ascend.trans_data %matrix : tensor<5x7x16x16xf16, #ascend.format<FRACTAL_NZ, ND, [100, 70]>>
  %row = ascend.trans_data %vector : tensor<5x1x16x16xf16, #ascend.format<FRACTAL_NZ, ND, [70]>>
  %product = ascend.mat_mul_v2 %nz, %nz {transpose_x2 = true} : tensor<7x7x16x16xf16, #ascend.format<FRACTAL_NZ, ND, [100, 100]>>
  func.return
}
// CHECK-LABEL: func.func @blocked(
// CHECK-NEXT: %grouped = ascend.trans_data %filter : tensor<18x1x16x16xf16, #ascend.format<FRACTAL_Z, NCHW, [32, 1, 3, 3], groups = 32>>
// CHECK-NEXT: %conv = ascend.conv2d %x, %grouped {groups = 32} : tensor<1x2x6x6x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 32, 6, 6]>>
// CHECK-NEXT: %scaled = ascend.mul %scalar, %conv : tensor<1x2x6x6x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 32, 6, 6]>>
// CHECK-NEXT: %axes = ascend.const dense<[2, 3]> : tensor<2xi64>
// CHECK-NEXT: %kept = ascend.reduce_mean %x, %axes {keep_dims = true} : tensor<1x2x1x1x16xf16, #ascend.format<NC1HWC0, NCHW, [1, 32, 1, 1]>>
// CHECK-NEXT: %dropped = ascend.reduce_mean %x, %axes : tensor<1x32xf16>
// CHECK-NEXT: %nz = ascend.trans_data %matrix : tensor<5x7x16x16xf16, #ascend.format<FRACTAL_NZ, ND, [100, 70]>>
// CHECK-NEXT: %row = ascend.trans_data %vector : tensor<5x1x16x16xf16, #ascend.format<FRACTAL_NZ, ND, [70]>>
// CHECK-NEXT: %product = ascend.mat_mul_v2 %nz, %nz {transpose_x2 = true} : tensor<7x7x16x16xf16, #ascend.format<FRACTAL_NZ, ND, [100, 100]>>

// A result may be declared more or less exactly than its rule gives it.
func.func @dynamic(
    %x: tensor<?x?x4x4xf16, #ascend.format<NCHW>>,
    %any: tensor<*xf32>,
    %empty: tensor<0x3xf32>) {
  %blocked = ascend.trans_data %x : tensor<?x?x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [?, ?, 4, 4]>>
  %sharper = ascend.relu %x : tensor<2x3x4x4xf16, #ascend.format<NCHW>>
  %vaguer = ascend.relu %empty : tensor<?x?xf32>
  %unranked = ascend.add %any, %empty : tensor<*xf32>
  %ranked = ascend.transpose_d %any {perm = [1, 0]} : tensor<?x?xf32>
  %shape = ascend.shape %any : tensor<?xi64>
  %reshaped = ascend.reshape %empty, %shape : tensor<*xf32>
  func.return
}
// CHECK-LABEL: func.func @dynamic(
// CHECK-NEXT: %blocked = ascend.trans_data %x : tensor<?x?x4x4x16xf16, #ascend.format<NC1HWC0, NCHW, [?, ?, 4, 4]>>
// CHECK-NEXT: %sharper = ascend.relu %x : tensor<2x3x4x4xf16, #ascend.format<NCHW>>
// CHECK-NEXT: %vaguer = ascend.relu %empty : tensor<?x?xf32>
// CHECK-NEXT: %unranked = ascend.add %any, %empty : tensor<*xf32>
// CHECK-NEXT: %ranked = ascend.transpose_d %any {perm = [1, 0]} : tensor<?x?xf32>
// CHECK-NEXT: %shape = ascend.shape %any : tensor<?xi64>
// CHECK-NEXT: %reshaped = ascend.reshape %empty, %shape : tensor<*xf32>

func.func @signature(
    %x: tensor<?x2xf32> {ascend.name = "input:0", ascend.dims = ["batch", ""]},
    %k: tensor<i64> {ascend.name = "%E8%BE%93%E5%85%A5", ascend.default = dense<3> : tensor<i64>})
    -> (tensor<?x2xf32> {ascend.name = "logits"}) {
  func.return %x : tensor<?x2xf32>
}
// CHECK-LABEL: func.func @signature(
// CHECK-SAME: %x: tensor<?x2xf32> {ascend.name = "input:0", ascend.dims = ["batch", ""]},
// CHECK-SAME: %k: tensor<i64> {ascend.name = "%E8%BE%93%E5%85%A5", ascend.default = dense<3> : tensor<i64>})
// CHECK-SAME: -> (tensor<?x2xf32> {ascend.name = "logits"})
