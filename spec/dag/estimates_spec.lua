local estimates = require "parlab.dag.estimates"
local pl = require "parlab"
local support = require "spec.support"

local MIXED = [[digraph { unit=ms
  a [label=cc cost=10]  b [label=cc cost=20]  c [label=cc cost=90]  d [label=cc]
  e [label=ld cost=400]  f [label=strip]  g [label=phony cost=0]
}]]

local function load(content)
  local dir <close> = support.folder()
  return assert(pl.dag.load(dir("graph.dot", content)))
end

describe("a graph that mixes times with missing ones", function()
  it("gives each the median of its kind, or else of all, and says so", function()
    local graph = load(MIXED)
    support.close(0.020, graph.costs[4])
    support.close(0.055, graph.costs[6])
    assert.equal(2, graph:analyze().missing_costs)
    assert.equal("2 of 7 tasks have no time", estimates.caveat(graph))
    support.contains('There is no time for "d" and "f"', tostring(graph:analyze()))
  end)

  it("stays an estimate when it is saved, until the times are given", function()
    local dir <close> = support.folder()
    local graph, path = load(MIXED), dir "saved.dot"
    assert(graph:save(path))
    assert.equal(2, assert(pl.dag.load(path)):analyze().missing_costs)
    assert.equal("1 of 7 tasks has no time", estimates.caveat(graph:with_costs { d = 1 }))
    assert.is_nil(estimates.caveat(graph:with_costs { d = 1, f = 1 }))
  end)

  it("is not one without any cost, which is measured in steps", function()
    assert.is_nil(estimates.caveat(load "digraph { a -> b }"))
    assert.equal("1 of 2 tasks has no cost", estimates.caveat(load "digraph { a [cost=5] a -> b }"))
  end)
end)
