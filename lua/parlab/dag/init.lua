-- pl.dag: task graphs, which are built task by task, read from a file or generated.
local generators = require "parlab.dag.generators"
local graph = require "parlab.dag.graph"
local resources = require "parlab.dag.resources"

local POOLS = { annotation = "table<string, integer>", check = resources.check_depths }

local SCHEMA = require("parlab.base.options").schema(nil, {
  { "name", "string", "of the graph" },
  { "unit", { "seconds" }, "of its costs" },
  { "pools", POOLS, "the depth of each" },
})

---Task graphs, to analyse, schedule and run.
local dag = {
  chain = generators.chain,
  fork_join = generators.fork_join,
  tree = generators.tree,
  wavefront = generators.wavefront,
  butterfly = generators.butterfly,
  cholesky = generators.cholesky,
  random = generators.random,
  result = require("parlab.dag.handover").result,
}

---An empty graph.
---```lua
---local g = pl.dag.new { name = "build" }
---g:task("compile", { cost = 5 }):task("link", { after = "compile" })
---print(g) --> build: 2 tasks, 1 edge
---```
---@param options? { name: string?, unit: "seconds"?, pools: table<string, integer>? }
---@return parlab.Graph
function dag.new(options)
  options = SCHEMA:check("pl.dag.new", options)
  return graph.from_listing { name = options.name, unit = options.unit, depths = options.pools }
end

---A graph from a file, whose format is recognised by its content. Nothing in it is run.
---```lua
---assert(pl.dag.chain({ n = 3 }):save("chain.dot"))
---print(pl.dag.load("chain.dot"):span()) --> 3.0
---```
---@param path string
---@param options? parlab.GraphOptions
---@return parlab.Graph? graph
---@return string? message
function dag.load(path, options)
  return graph.from_file(path, require("parlab.dag.formats").file("pl.dag.load", path, options))
end

return dag
