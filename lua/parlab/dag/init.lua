-- pl.dag: task graphs, which are built task by task, read from a file or generated.
local check = require("parlab.core").check
local generators = require "parlab.dag.generators"
local graph = require "parlab.dag.graph"

---Task graphs, to analyse, schedule and run.
local dag = {
  chain = generators.chain,
  fork_join = generators.fork_join,
  tree = generators.tree,
  wavefront = generators.wavefront,
  butterfly = generators.butterfly,
  cholesky = generators.cholesky,
  random = generators.random,
}

---An empty graph.
---```lua
---local g = pl.dag.new { name = "build" }
---g:task("compile", { cost = 5 }):task("link", { after = "compile" })
---print(g) --> build: 2 tasks, 1 edge
---```
---@param options? { name: string?, unit: "seconds"? }
---@return parlab.Graph
function dag.new(options)
  local fn = "pl.dag.new"
  options = check.options(fn, options, { "name", "unit" })
  return graph.from_listing {
    name = options.name ~= nil and check.string(fn, "name", options.name) or nil,
    unit = options.unit ~= nil and check.choice(fn, "unit", options.unit, { "seconds" }) or nil,
  }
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
