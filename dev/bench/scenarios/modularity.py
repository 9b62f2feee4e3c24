"""The clusters of `overview`, against networkx's Louvain on the same weighted graph."""

import importlib
import importlib.util
import json
import subprocess
from collections import defaultdict

from dev.bench.harness import Bench, Workspace, in_own_process, print_table
from dev.clients.mcp import McpClient
from dev.failure import ProgramError

# Beyond this, networkx takes minutes.
LARGEST_SIZE = 10_000
SEEDS = (1, 2, 3)


def run(bench: Bench) -> None:
    if importlib.util.find_spec("networkx") is None:
        print("skipped: it needs `pip install networkx`")
        return
    sizes = [size for size in bench.sizes if size <= LARGEST_SIZE]
    header = ["Entities", "Clusters", "Modularity", "networkx, best of three seeds"]
    print_table(header, (in_own_process(row, bench, bench.workspace(size), size) for size in sizes))


def row(bench: Bench, workspace: Workspace, size: int) -> list[str]:
    root = workspace.root
    server = McpClient(bench.wikic, root)
    relationships = server.call("schema")["relationships"]
    overview = server.call("overview", token_budget=100 * size)
    server.close()

    weight_of = {it["name"]: it["default_weight"] for it in relationships}
    clusters = [{member["id"] for member in it["members"]} for it in overview["communities"]]
    entities = set().union(*clusters)
    weights: dict[tuple[str, ...], float] = defaultdict(float)
    for edge in json.loads(subprocess.check_output([bench.wikic, "graph", "-C", root]))["edges"]:
        if edge["to"] in entities:
            weights[tuple(sorted((edge["from"], edge["to"])))] += weight_of[edge["rel_type"]]

    networkx = importlib.import_module("networkx")
    graph = networkx.Graph()
    graph.add_nodes_from(sorted(entities))
    graph.add_weighted_edges_from((*ends, weight) for ends, weight in weights.items())
    modularity, louvain = networkx.community.modularity, networkx.community.louvain_communities
    ours = modularity(graph, clusters)
    if abs(ours - overview["_modularity"]) > 0.001:
        raise ProgramError(f"the overview claims {overview['_modularity']}, but it is {ours:.4f}")
    theirs = max(modularity(graph, louvain(graph, seed=seed)) for seed in SEEDS)
    if theirs - ours > 0.02:
        raise ProgramError(f"the modularity is {ours:.4f}, and networkx reaches {theirs:.4f}")
    return [f"{size:,}", str(len(clusters)), f"{ours:.4f}", f"{theirs:.4f}"]
