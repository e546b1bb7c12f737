"""From QuantizeLinear and DequantizeLinear to integer ops between Huawei's."""
