func.func @main(%x: tensor<4x2xf32>) -> tensor<4x2xf32> {
  %scale = ascend.const dense<0.03125> : tensor<f32>
  %zero = ascend.const dense<120> : tensor<ui8>
  %codes = ascend.quantize_linear %x, %scale, %zero : tensor<4x2xui8>
  %a = ascend.dequantize_linear %codes, %scale, %zero : tensor<4x2xf32>
  %weight = ascend.const dense<[[100, -3], [27, 90]]> : tensor<2x2xi8>
  %scales = ascend.const dense<[0.01, 0.02]> : tensor<2xf32>
  %b = ascend.dequantize_linear %weight, %scales : tensor<2x2xf32>
  %y = ascend.mat_mul_v2 %a, %b : tensor<4x2xf32>
  func.return %y : tensor<4x2xf32>
}
