"""Graphs of any size, as MLIR text, for the speed benchmark."""

from collections.abc import Callable, Iterable, Iterator


def _function(arguments: str, lines: Iterable[str], results: list[tuple[str, str]]) -> str:
    values, types = (", ".join(column) for column in zip(*results))
    body = "\n  ".join(lines)
    return (
        f"func.func @main({arguments}) -> ({types}) {{\n  {body}\n  return {values} : {types}\n}}\n"
    )


_ROWS, _COLUMNS = "tensor<2x3xf16>", "tensor<3x2xf16>"


def _detour(x: str, i: int) -> Iterator[str]:
    """Five ops, of which the pipeline leaves the last."""
    yield f"%a{i} = ascend.permute {x} {{perm = [1, 0]}} : {_COLUMNS}"
    yield f"%b{i} = ascend.permute %a{i} {{perm = [1, 0]}} : {_ROWS}"
    yield f"%c{i} = ascend.cast %b{i} : tensor<2x3xf32>"
    yield f"%d{i} = ascend.cast %c{i} : {_ROWS}"
    yield f"%x{i + 1} = ascend.leaky_relu %d{i} {{negative_slope = {i + 1}.0}} : {_ROWS}"


def chain(count: int) -> str:
    links = count // 5
    lines = (line for i in range(links) for line in _detour(f"%x{i}", i))
    return _function(f"%x0: {_ROWS}", lines, [(f"%x{links}", _ROWS)])


def distinct(count: int) -> str:
    """No two lines are alike, so the parser can reuse none."""
    lines = (
        f"%x{i + 1} = ascend.leaky_relu %x{i} {{negative_slope = {i + 1}.0}} : {_ROWS}"
        for i in range(count)
    )
    return _function(f"%x0: {_ROWS}", lines, [(f"%x{count}", _ROWS)])


def fan_out(count: int) -> str:
    """One value with a user on every branch, and one op that takes all the branches."""
    branches = count // 6
    lines = [line for i in range(branches) for line in _detour("%x0", i)]
    lines += [f"%y{i} = ascend.identity %x{i + 1} : {_ROWS}" for i in range(branches)]
    operands, joined = ", ".join(f"%y{i}" for i in range(branches)), f"tensor<{2 * branches}x3xf16>"
    lines.append(f"%all = ascend.concat_d {operands} {{concat_dim = 0}} : {joined}")
    return _function(f"%x0: {_ROWS}", lines, [("%all", joined)])


def split(count: int) -> str:
    """One op with a result for every branch."""
    parts, part = count // 2, "tensor<1x3xf16>"
    whole, sizes = f"tensor<{parts}x3xf16>", [1] * parts
    types = ", ".join([part] * parts)
    lines = [f"%p:{parts} = ascend.split_v_d %x {{size_splits = {sizes}, split_dim = 0}} : {types}"]
    for i in range(parts):
        lines.append(f"%s{i} = ascend.sigmoid %p#{i} : {part}")
        lines.append(f"%y{i} = ascend.mul %p#{i}, %s{i} : {part}")
    operands = ", ".join(f"%y{i}" for i in range(parts))
    lines.append(f"%all = ascend.concat_d {operands} {{concat_dim = 0}} : {whole}")
    return _function(f"%x: {whole}", lines, [("%all", whole)])


def bodies(count: int) -> str:
    """A chain of conditions, each with a chain of its own in both branches."""
    conditions, lines = count // 13, list[str]()

    def branch(i: int) -> list[str]:
        return [*_detour(f"%y{i}", i), f"ascend.yield %x{i + 1}"]

    for i in range(conditions):
        lines += [f"%y{i + 1} = ascend.if %c : {_ROWS} {{", *branch(i), "} else {", *branch(i), "}"]
    return _function(f"%y0: {_ROWS}, %c: tensor<i1>", lines, [(f"%y{conditions}", _ROWS)])


_LAYER = """\
%mean# = ascend.reduce_mean %x#, %last {keep_dims = true} : tensor<?x4x1xf32>
%centred# = ascend.sub %x#, %mean# : X
%square# = ascend.mul %centred#, %centred# : X
%variance# = ascend.reduce_mean %square#, %last {keep_dims = true} : tensor<?x4x1xf32>
%padded# = ascend.add %variance#, %epsilon : tensor<?x4x1xf32>
%spread# = ascend.sqrt %padded# : tensor<?x4x1xf32>
%unit# = ascend.real_div %centred#, %spread# : X
%scaled# = ascend.mul %unit#, %b : X
%norm# = ascend.add %scaled#, %b : X
%keys# = ascend.transpose_d %norm# {perm = [0, 2, 1]} : tensor<?x8x4xf32>
%scores# = ascend.batch_mat_mul_v2 %norm#, %keys# : tensor<?x4x4xf32>
%weights# = ascend.softmax_v2 %scores# : tensor<?x4x4xf32>
%mixed# = ascend.batch_mat_mul_v2 %weights#, %norm# : X
%shape# = ascend.shape %mixed# : tensor<3xi64>
%heads# = ascend.reshape %mixed#, %shape# : X
%product# = ascend.batch_mat_mul_v2 %heads#, %w : X
%hidden# = ascend.add %product#, %b : X
%gate# = ascend.sigmoid %hidden# : X
%active# = ascend.mul %hidden#, %gate# : X
%xNEXT = ascend.add %active#, %x# : X"""


def transformer(count: int) -> str:
    x, layers = "tensor<?x4x8xf32>", count // len(_LAYER.splitlines())
    lines = [
        "%last = ascend.const dense<[-1]> : tensor<1xi64>",
        "%epsilon = ascend.const dense<1.0e-05> : tensor<f32>",
    ]
    for i in range(layers):
        layer = _LAYER.replace("NEXT", str(i + 1)).replace("#", str(i)).replace(": X", f": {x}")
        lines += layer.splitlines()
    return _function(
        f"%x0: {x}, %w: tensor<8x8xf32>, %b: tensor<8xf32>", lines, [(f"%x{layers}", x)]
    )


SHAPES: dict[str, Callable[[int], str]] = {
    "chain": chain,
    "fan-out": fan_out,
    "split": split,
    "bodies": bodies,
    "transformer layers": transformer,
}
