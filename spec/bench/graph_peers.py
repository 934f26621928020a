"""The Python peers of spec/bench/graphs.lua: graph_peers.py QUESTION FILE prints the answer and its
seconds. The file has the number of tasks, their costs, and then the edges. Building is not timed."""

import sys
import time

import networkx
import numpy
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import maximum_bipartite_matching


def span(costs, edges):
    """A task's cost lies on the edges that leave it, and every task without children gets one."""
    graph = networkx.DiGraph()
    graph.add_weighted_edges_from((a, b, costs[a]) for a, b in edges)
    ends = set(range(len(costs))) - {a for a, _ in edges}
    graph.add_weighted_edges_from((a, -1, costs[a]) for a in ends)
    return lambda: networkx.dag_longest_path_length(graph)


def width(costs, edges):
    """Dilworth's theorem: the tasks that a matching of the transitive closure leaves over."""
    graph = networkx.DiGraph(edges)
    graph.add_nodes_from(range(len(costs)))
    sys.setrecursionlimit(10 * len(costs))

    def solve():
        pairs = networkx.Graph((a, ~b) for a, b in networkx.transitive_closure_dag(graph).edges)
        matching = networkx.bipartite.hopcroft_karp_matching(pairs, [a for a in pairs if a >= 0])
        return len(costs) - len(matching) // 2

    return solve


def scipy_width(costs, edges):
    """The same on a closure made of whole rows. On a deep graph the matching takes minutes."""
    count = len(costs)
    backwards = sorted(edges, reverse=True)  # every edge leads to a later task

    def solve():
        reach = numpy.zeros((count, count), dtype=bool)
        for a, b in backwards:
            reach[a] |= reach[b]
            reach[a, b] = True
        return int((maximum_bipartite_matching(csr_matrix(reach)) < 0).sum())

    return solve


def main(question, path):
    with open(path, encoding="ascii") as file:
        count, *words = file.read().split()
    costs = [float(word) for word in words[: int(count)]]
    ends = [int(word) - 1 for word in words[int(count) :]]
    prepare = {"span": span, "width": width, "scipy_width": scipy_width}[question]
    solve = prepare(costs, list(zip(ends[::2], ends[1::2])))
    start = time.perf_counter()
    answer = solve()
    print(answer, time.perf_counter() - start)


main(*sys.argv[1:])
