local files = require "spec.formats.graph_support"
local graph = require "parlab.dag.formats"
local samples = require "spec.formats.graph_samples"
local support = require "spec.support"

local edited, listing, refused = files.edited, files.listing, files.refused

describe("loading a graph", function()
  it("raises on misuse, and returns other failures", function()
    support.raises(
      "pl.x: speed must be a finite number above 0, got 0",
      graph.file,
      "pl.x",
      "g.dot",
      { speed = 0 }
    )
    assert.same(
      { nil, "/no/g.dot: No such file or directory" },
      { graph.file("load", "/no/g.dot") }
    )
    refused("it is empty", " \n")
    refused("it is STG, which has no use for the option log", samples.STG, { log = "x" })
    refused("its costs are seconds already", samples.WORKFLOW, { speed = 1e9 })
  end)

  it("refuses a cost that is too large to add up", function()
    refused('line 2: the cost must be at most 1e80, got "1e81"', "task,cost\na,1e81")
    refused("line 1: the communication cost must be at most", "digraph { a -> b [cost=1e81] }")
    refused("the option speed is so small", "task,cost\na,1e75", { speed = 1e-10 })
    refused("the option bandwidth is so small", "from,to,bytes\na,b,1", { bandwidth = 1e-90 })
  end)

  it("names it after its file, unless it has a name", function()
    local dir <close> = support.folder()
    assert.equal("my.build", graph.file("load", dir("my.build.dot", "digraph G {}")).name)
    assert.equal("lu", graph.file("load", dir("g.dot", "digraph lu {}")).name)
  end)

  it("does not depend on the locale", function()
    local run = support.lua_with_decimal_comma [[
      local graph = require "parlab.dag.formats"
      local costs = graph.bytes("load", 'digraph { a [cost="1,5"] b [cost=2.5] }', "file").costs
      print(#costs[1], costs[2] == 2.5)]]
    assert.equal("2\ttrue\n", run.out)
  end)

  it("needs no stack for a long chain", function()
    local names = {}
    for i = 1, 250000 do
      names[i] = i
    end
    assert.equal(249999, #listing("digraph {" .. table.concat(names, "->") .. "}").from)
  end)

  it("gives a sound listing or a message for a damaged file", function()
    local originals = {
      samples.NINJA,
      samples.WORKFLOW,
      samples.OLD_WORKFLOW,
      samples.STG,
      samples.STG_WITH_COSTS,
      'strict digraph g { unit=s node [cost="1,2"] a:n -> subgraph s { b, c [label=<x>] } [size=5] /* c */ }',
      'task,name,time (ms),after\na,A,1.5,\nb,B,"2,5",a\nc,C,3,"a, b"\nTotal,,7,',
      "task P1 P2 successors\na 1 2 b\nb 3 4",
      "from;to;bytes\na;b;1,5\nb;c;2",
      "a b 1\nb c 2",
    }
    local pieces =
      { "", "null", "[]", "{}", "[[1]]", "false", '""', "0", "-1", "1e999", "1 ms", "->", "a" }
    for mark in ('{}[]<>"\\,;=#%\n\t \xFF'):gmatch(".") do
      pieces[#pieces + 1] = mark
    end
    local targets = { "[%d.]+", '"[^"]*"', "%b[]", "%b{}", ".", "%a+", "[^\n]+", ".*" }

    local function is_amount(value)
      return value >= 0 and value < math.huge
    end

    local function load(content)
      local options =
        { bandwidth = math.random(2) == 1 and 10 or nil, speed = math.random(9) == 1 and 2 or nil }
      local found, message = graph.bytes("load", content, "file", options)
      if not found then
        return assert(message:find("^file: [^\n]+$"))
      end
      assert(#found.costs == #found.names and #found.from == #found.to)
      for _, cost in ipairs(found.costs) do
        assert(
          not cost or is_amount(type(cost) == "table" and math.min(table.unpack(cost)) or cost)
        )
      end
      for edge, from in ipairs(found.from) do
        assert(found.names[from] and found.names[found.to[edge]])
        assert(not found.communication or is_amount(found.communication[edge]))
      end
    end

    math.randomseed(5)
    for _ = 1, math.tointeger(os.getenv("PARLAB_FUZZ")) or 3000 do
      local content = originals[math.random(#originals)]
      for _ = 1, math.random(3) do
        local old = content:match(targets[math.random(#targets)], math.random(#content + 1))
        content = edited(content, old or "", pieces[math.random(#pieces)])
      end
      local survived, problem = xpcall(load, debug.traceback, content)
      assert.is_true(survived, tostring(problem) .. "\n" .. content)
    end
  end)
end)

describe("real graphs", function()
  it("have the tasks, edges and work that were counted independently", function()
    local expected, count = support.data "graphs/expected.csv", 0
    if not expected then
      return pending "the public data is absent"
    end
    for file, tasks, edges, work in support.read(expected):gmatch("\n([^,]+),(%d+),(%d+),([%d.]+)") do
      local found, sum = assert(graph.file("load", support.data("graphs/" .. file))), 0
      for _, cost in ipairs(found.costs) do
        sum = sum + (cost or 1)
      end
      assert.same({ file, tonumber(tasks), tonumber(edges) }, { file, #found.names, #found.from })
      assert.near(tonumber(work), sum, 1e-3)
      count = count + 1
    end
    assert.equal(7, count)
  end)
end)
