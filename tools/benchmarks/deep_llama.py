"""A Llama of 32 narrow layers with random weights, for the speed benchmark.

    python tools/benchmarks/deep_llama.py OUT.onnx

It needs torch and transformers. The model has the nodes of a large one, and 79 MB of weights.
"""

import sys
from importlib import import_module
from typing import Any

torch: Any = import_module("torch")  # Neither is a dependency of this project.
transformers: Any = import_module("transformers")


class Logits(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        config = transformers.LlamaConfig(
            num_hidden_layers=32,
            hidden_size=256,
            intermediate_size=512,
            num_attention_heads=4,
            num_key_value_heads=2,
            vocab_size=1024,
            use_cache=False,
            attn_implementation="eager",
        )
        self.model = transformers.LlamaForCausalLM(config)
        for weight in self.model.parameters():
            if weight.ndim == 1:  # The exporter would merge scales that are all ones.
                torch.nn.init.uniform_(weight, 0.6, 1.4)

    def forward(self, ids: Any, mask: Any) -> Any:
        return self.model(ids, attention_mask=mask).logits


if __name__ == "__main__":
    torch.manual_seed(0)
    ids, names = torch.randint(3, 100, (2, 16)), ["input_ids", "attention_mask", "logits"]
    torch.onnx.export(
        Logits().eval(),
        (ids, torch.ones_like(ids)),
        sys.argv[1],
        input_names=names[:2],
        output_names=names[2:],
        dynamic_axes={name: {0: "batch", 1: "sequence"} for name in names},
        opset_version=14,
        dynamo=False,
    )
