local files = require "spec.formats.graph_support"
local support = require "spec.support"

local listing, notes, read, refused = files.listing, files.notes, files.read, files.refused

local function digraph(statements)
  return "digraph {\n" .. statements .. "\n}\n"
end

describe("the grammar of DOT", function()
  -- Graphviz's own reading: each node with its cost, and each edge with its own or 0.
  local PROGRAM = [[
    N { printf("%s%s%s\n", $.name, aget($, "cost") == "" ? "" : "=", aget($, "cost")); }
    E { printf("%s>%s=%s\n", $.tail.name, $.head.name, aget($, "cost") == "" ? "0" : aget($, "cost")); }]]

  local function sorted_lines(lines)
    table.sort(lines)
    return table.concat(lines, "\n")
  end

  local function ours(content)
    local found, lines = listing(content), {}
    for task, name in ipairs(found.names) do
      lines[task] = name .. (found.costs[task] and "=" .. found.costs[task] or "")
    end
    for edge, from in ipairs(found.from) do
      local cost = found.communication and found.communication[edge] or 0
      lines[#lines + 1] = ("%s>%s=%d"):format(found.names[from], found.names[found.to[edge]], cost)
    end
    return sorted_lines(lines)
  end

  local function graphviz(content)
    local dir <close> = support.folder()
    local run = support.shell(
      ("env -u LD_PRELOAD gvpr -q %s %s"):format(support.quote(PROGRAM), dir("g.dot", content))
    )
    assert.equal(0, run.code, run.err)
    local lines = {}
    for line in run.out:gmatch("[^\n]+") do
      lines[#lines + 1] = line
    end
    return sorted_lines(lines)
  end

  for feature, content in pairs {
    ["chains"] = digraph "a -> b -> c [cost=2]; d",
    ["subgraphs as ends"] = digraph "{a b} -> subgraph s {c -> d {e c}} -> f [cost=1] {} -> a",
    ["a subgraph opened again"] = digraph "subgraph s {node [cost=4] a} b subgraph s {c} x -> subgraph s {}",
    ["lists of nodes"] = digraph "a, b -> c, d; e, f [cost=3]",
    ["defaults"] = digraph "a node [cost=1] b {node [cost=2] edge [cost=5] a -> c {d}} e -> a f [cost=9]",
    ["a default undone"] = digraph 'node [cost=1] a b [cost=""]',
    ["ports"] = digraph 'a:out:s -> b:"in" -> c:n',
    ["strings"] = digraph '"a" + /* + */ "b" -> "say \\"x\\"" -> "long\\\nname" -> "c:\\d" -> "node"; ab [cost="1" + "2"]',
    ["HTML"] = digraph '<x> -> y [label=<<b>"]</b>>]; x [cost=<7>]',
    ["comments"] = '# 1 "cpp"\n/* digraph {\ndigraph { z } */ digraph { // a -> b\n"//c" /* -> d */ -> e\n# f\n}',
    ["keywords in any case"] = "DiGraph g { NODE [cost=1] Edge [cost=2] SubGraph { nodes } -> edge_1 GRAPH [a=b] }",
    ["lists of attributes"] = digraph "a [x=1; y=2, cost=3,] [cost=4] [] rankdir = LR; b [cost = 5]",
    ["numerals and UTF-8"] = digraph "-1.5->.5->2.->größe",
    ["strict"] = 'strict digraph "a b" { a -> b [cost=1] edge [cost=7] a -> b b -> c a -> c a -> c [cost=2] }',
    ["repeated edges and loops"] = digraph "a -> b; a -> b; b -> a; a -> a",
  } do
    it("reads " .. feature .. " as Graphviz does", function()
      if support.shell("command -v gvpr").code ~= 0 then
        return pending "Graphviz is absent"
      end
      assert.equal(graphviz(content), ours(content))
    end)
  end

  it("keeps the order of the file, and words that start with a digit", function()
    assert.equal("z=0.001 2nd a z>2nd 2nd>a", read(digraph "z [cost=1e-3]; z -> 2nd -> a"))
    assert.equal("", read "digraph{}")
    assert.equal("a\\", read(digraph '"a\\\\"'))
  end)

  it("finds the graph below a tool's messages and in a code fence", function()
    local content = "Building DAG of jobs...\nIt's {\"odd\ndigraph snakemake_dag {\n0 -> 1\n}"
    assert.equal("0 1 0>1", read(content))
    assert.equal("Ignored the text above line 3.", notes(content))
    assert.equal("a", read "```dot\ndigraph { a }\n```\n")
  end)

  it("names the line of a mistake", function()
    refused('line 3: expected a node or a subgraph after "->", got ";"', digraph "a\nb -> ;")
    refused('line 3: expected "=", got "]"', digraph "a [x=1,\ny]")
    refused('line 2: expected a value, got "]"', digraph "a [x=]")
    refused('line 3: expected an attribute or "]", got "}"', digraph "a [x=1")
    refused("line 2: expected a string that is closed", digraph 'a -> "b\nc')
    refused("line 2: expected a comment that is closed", digraph "a /* b")
    refused("line 2: expected an HTML string that is closed", digraph "a [label=<<b>]")
    refused('line 2: expected a statement or "}", got the end of the file', "digraph {\na -> b\n")
    refused(
      'line 3: expected nothing after the end of the graph, got "b -> c"',
      digraph "a }\nb -> c"
    )
    refused('line 1: expected "digraph {"', "digraph my graph {\n}")
    refused('line 2: an edge needs a direction: write "->" for "--"', digraph "a -- b")
    refused("line 2: the graph is undirected", "\ngraph { a -- b }")
  end)

  it("has limits", function()
    assert.equal("a", read(digraph(("{"):rep(64) .. "a" .. ("}"):rep(64))))
    refused("line 2: subgraphs nest more than 64 deep", digraph(("{"):rep(1e5)))
    local names = {}
    for i = 1, 5000 do
      names[i] = i
    end
    local all = "{" .. table.concat(names, " ") .. "}"
    refused("line 2: there are more than 20000000 edges", digraph(all .. "->" .. all))
    assert.equal("a", read(digraph("a [tooltip=" .. ("<"):rep(1e5) .. (">"):rep(1e5) .. "]")))
  end)

  it("says when LPeg is absent, which no other format needs", function()
    local run = support.lua [[
      package.preload.lpeg = error
      local graph = require "parlab.dag.formats"
      print(#graph.bytes("load", "a b", "file").names, graph.bytes("load", "digraph {}", "file"))]]
    assert.equal("2\tnil\tfile: reading DOT needs the Lua library LPeg\n", run.out)
  end)
end)

describe("the attributes of DOT", function()
  it("give costs in their order of preference", function()
    local content =
      digraph "a [time=9 cost=1] b [Weight=9 size=2] c [time=9 weight=3] d [duration=4] e"
    assert.equal("a=1 b=2 c=3 d=4 e", read(content))
    support.contains('several attributes: "cost", "size", "weight", "duration"', notes(content))
    assert.equal("a=9 b c=9 d e", read(content, { cost = "time" }))
    refused('no task has the attribute "flop"', content, { cost = "flop" })
  end)

  it("give a cost for each processor", function()
    assert.equal(
      "a=14/16/9 b=1/2.5/3 c=4",
      read(digraph 'a [cost="14,16,9"] b [cost="1 2.5, 3"] c [cost=4]')
    )
    refused(
      "line 3: there are costs for 2 processors, but another task has them for 3",
      digraph 'a [cost="1,2,3"]\nb [cost="1,2"]'
    )
  end)

  it("give seconds only where they say so", function()
    assert.is_nil(listing(digraph "a [time=1]").unit)
    assert.equal("seconds", listing(digraph 'a [cost=1] unit="seconds"').unit)
    assert.is_nil(listing(digraph "a [cost=1] { unit=seconds }").unit)
    assert.equal("a=0.005 b a>b=0.002", read(digraph "graph [unit=ms] a [cost=5] a -> b [cost=2]"))
    assert.equal("a=0.25 b=90", read(digraph 'a [time="250 ms"] b [time="1m 30s"]'))
    support.contains("taken as seconds", notes(digraph "a [time=2ms] b [time=3]"))
  end)

  it("give communication, but not by the layout's weight", function()
    assert.equal(
      "a b a>b=1 a>b=2 a>b=0",
      read(digraph "a -> b [cost=1] a -> b [Weight=2] a -> b [weight=3]")
    )
    assert.is_nil(listing(digraph "a -> b [weight=3]").communication)
    support.contains("Ignored the weight of edges", notes(digraph "a -> b [weight=3]"))
  end)

  it("give communication by weight where the tasks' weights are their costs", function()
    assert.equal("a=1 b=2 a>b=3", read(digraph "a [weight=1] b [weight=2] a -> b [weight=3]"))
    assert.is_nil(listing(digraph "a -> b [cost=0]").communication)
  end)

  it("give flop and bytes, as daggen and SimGrid write them", function()
    local content =
      digraph '1 [size="4e9", alpha="0.10"]\n1 -> 2 [size ="500"]\n2 -> 3 [size="-1"] 1 -> 3 [cost="1e9"]'
    assert.equal("1=2 2 3 1>2=5 2>3=0 1>3=0.5", read(content, { speed = 2e9, bandwidth = 100 }))
    assert.equal("seconds", listing(content, { speed = 2e9 }).unit)
    support.contains("Left out the sizes of data", notes(content))
    support.contains("give the option speed too", notes(content, { bandwidth = 100 }))
    assert.equal("a=1/2 b=1/2", read(digraph 'node [cost="2,4"] a b', { speed = 2 }))
  end)

  it("give labels as they are shown", function()
    local content =
      digraph [[node [label="\N"] a b [label="map\nsample: \N\\n"] c [label=<<b>x</b> &lt; y>] ]]
    assert.same({ [2] = "map sample: b\\n", [3] = "x < y" }, listing(content).labels)
    assert.is_nil(listing(digraph "a").labels)
  end)

  it("are refused by their own line", function()
    for _, cost in ipairs { "-1", "NaN", "inf", "1e999", "soon" } do
      refused(
        ('line 3: the cost must be a finite number that is not negative, got "%s"'):format(cost),
        digraph("a [color=red,\ncost=" .. cost .. "]")
      )
    end
    refused("line 2: the communication cost must be", digraph "edge [cost=-2]\na -> b")
    refused("line 2: the cost must be", digraph 'a [cost="1,-2"]')
  end)
end)
