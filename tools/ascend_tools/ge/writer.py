"""A module as a GE model, with its weights."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp

from ascend_dialect.errors import AscendError
from ascend_dialect.ir.graph import main_function
from ascend_dialect.ir.weights import Source
from ascend_tools.ge import container, external
from ascend_tools.ge.graph_writer import GraphWriter
from ascend_tools.ge.naming import NodeNames
from ascend_tools.ge.reader import GRAPH, MODEL, graph_number, stored_model
from ascend_tools.ge.relink import dropping_orphans
from ascend_tools.ge.schema import GraphDef, Message, ModelDef
from ascend_tools.streams.pairs import write_pair


def _writers(module: ModuleOp) -> tuple[Message, list[GraphWriter]]:
    names = NodeNames()
    main = main_function(module)
    if GRAPH not in main.attributes:
        model = ModelDef(name=main.sym_name.data, graph=[GraphDef(name=main.sym_name.data)])
        return model, [GraphWriter(main, model.graph[0], True, names)]
    if MODEL not in module.attributes:
        raise AscendError(f"the function has a {GRAPH}, but its module has no {MODEL}")
    model = stored_model(module)
    graphs, writers = dict(enumerate(model.graph)), []
    for function in module.ops:
        index = function.attributes.get(GRAPH)
        if isinstance(function, FuncOp) and index is not None:
            if (number := graph_number(function)) is None or number not in graphs:
                raise AscendError(f"the module's {MODEL} has no graph for {GRAPH} = {index}")
            writers.append(GraphWriter(function, graphs.pop(number), number == 0, names))
    names.taken.update(graph.name for graph in model.graph[1:])
    names.taken.update(node.name for graph in graphs.values() for node in graph.op)
    return model, writers


def _place_weights(model: Message, writers: Sequence[GraphWriter]) -> dict[str, Source]:
    """Give the constants their bytes. Returns the files that must lie beside the model."""
    files = {name: source for writer in writers for name, source in writer.files.items()}
    inner: list[tuple[Message, Source]] = []
    for writer in writers:
        for node in writer.graph.op:
            if (source := writer.constants.get(node.name)) is None:
                continue
            if name := external.location(node):
                files[name] = source
            else:
                inner.append((node, source))
    size = model.ByteSize() + sum(source.size + 256 for _, source in inner)
    for node, source in sorted(inner, key=lambda pair: -pair[1].size):
        if size > container.MAX_BYTES and source.size:
            files[external.move_out(node, source)] = source
            size -= source.size
        else:
            node.attr["value"].t.data = bytes(source.read(0, source.size))
    return files


def build_model(module: ModuleOp, path: Path | str) -> tuple[Message, list[GraphWriter]]:
    """The model that is to go to `path`, without its weights."""
    model, writers = _writers(module.clone())
    refused: Counter[str] = Counter()
    for writer in writers:
        writer.write()
    subgraphs = [each for writer in writers for each in writer.subgraphs]
    writers += subgraphs
    for writer in writers:
        refused += writer.refused
    if refused:
        listed = ", ".join(what if n == 1 else f"{what} ({n} times)" for what, n in refused.items())
        raise AscendError(f"cannot write {path}: no GE prototype is known for {listed}")
    with dropping_orphans(model):
        for writer in writers:
            writer.finish()
        for writer in subgraphs:
            model.graph.append(writer.graph)
            writer.graph = model.graph[-1]
    return model, writers


def write_model(module: ModuleOp, path: Path, binary: bool) -> Counter[str]:
    """Returns the nodes by type, without constants, inputs and outputs."""
    model, writers = build_model(module, path)
    files = _place_weights(model, writers)
    write_pair(external.GePair(container.serialize(model, binary), files, path), path)
    types = (node.type for graph in model.graph for node in graph.op)
    return Counter(type for type in types if type not in (*external.CONSTANTS, "Data", "NetOutput"))
