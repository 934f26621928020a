-- The graph object. The work of its questions is in modules of their own, loaded on first use.
local check_list = require "parlab.base.check_list"
local core = require "parlab.core"
local estimates = require "parlab.dag.estimates"
local fields = require "parlab.base.fields"
local object = require "parlab.base.object"
local resources = require "parlab.dag.resources"
local tables = require "parlab.base.tables"
local tasks = require "parlab.dag.tasks"
local text = require "parlab.base.text"

local check = core.check

---Tasks with costs, and edges that say which must finish before which may start.
---@class parlab.Graph: parlab.Tasks
local Graph = {}

local kind = object.kind("graph", {
  methods = Graph,
  check = function(fn, _, self)
    fields.table(fn, "graph.names", self.names)
  end,
  show = function(self)
    tasks.derive_edges("tostring", self)
    return ("%s: %s, %s"):format(
      text.printable(self.name or "Task graph"),
      text.plural(#self.names, "task"),
      text.plural(#self.from + #self.pending, "edge")
    )
  end,
})

---Before a worker gets a copy.
---@param self parlab.Graph
function kind.metatable.__parlab_complete(self)
  if self.names then
    tasks.complete(self)
  end
end

local graph = { metatable = kind.metatable } -- exported, so that a worker's copy is a graph too

---Like `kind.self`, but quick enough for the methods that are called a million times.
---@param fn string
---@param self any
---@return parlab.Graph
local function check_self(fn, self)
  if getmetatable(self) == kind.metatable and self.names then
    return self
  end
  return kind.self(fn, self)
end

---An edge may name a task that is added later. If none is, the error points at the user's line.
---@param self parlab.Graph
---@param from parlab.TaskName
---@param to parlab.TaskName
---@param cost? number
local function add_edge(self, from, to, cost)
  if not tasks.link(self, from, to, cost) then
    local caller = debug and debug.getinfo(3, "Sl")
    local edge = { from = from, to = to, cost = cost, where = "" }
    if caller and caller.currentline > 0 then
      edge.where = (" (%s, line %d)"):format(caller.short_src, caller.currentline)
    end
    table.insert(self.pending, edge)
  end
end

---@class parlab.TaskOptions
---@field cost? number|number[] or one for each processor; without it, 1 and a note
---@field after? parlab.TaskName|parlab.TaskName[] its parents
---@field run? parlab.TaskRun|parlab.TaskFunction default: a stand-in that takes its cost
---@field label? string such as its kind
---@field cores? integer the workers that it occupies; default: 1
---@field pool? string in which it needs a place
---@field memory? number the bytes that it needs
---@field reads? parlab.TaskData|parlab.TaskData[] it follows the earlier tasks that write any part
---@field writes? parlab.TaskData|parlab.TaskData[] it follows those that read or write any part

local TASK_OPTIONS = text.words "cost after run label cores pool memory reads writes"
local NO_PARENTS = {}

---@param fn string
---@param name string
---@param given any nothing, one item or a list
---@param check_item parlab.Checker
---@return any[]?
local function check_items(fn, name, given, check_item)
  if type(given) == "table" then
    return check_list(fn, name, given, check_item)
  end
  return given ~= nil and { check_item(fn, name, given) } or nil
end

---Adds a task.
---```lua
---local g = pl.dag.new()
---g:task("fetch", { cost = 2 })
---g:task("parse", { cost = 3, after = "fetch" })
---print(g:span()) --> 5.0
---```
---@param name parlab.TaskName
---@param options? parlab.TaskOptions
---@return parlab.Graph self
function Graph:task(name, options)
  local fn = "graph:task"
  local numbers = tasks.numbers(check_self(fn, self))
  name = tasks.check_name(fn, "name", name)
  options = check.options(fn, options, TASK_OPTIONS)
  if numbers[name] then
    check.fail(fn, ("there already is a task %s"):format(tasks.quote(name)))
  end
  local cost = options.cost ~= nil and tasks.check_cost(fn, self, name, options.cost)
  local parents = check_items(fn, "after", options.after, tasks.check_name) or NO_PARENTS
  local reads = check_items(fn, "reads", options.reads, core.accesses.check)
  local writes = check_items(fn, "writes", options.writes, core.accesses.check)
  local label, run
  if options.label ~= nil then
    label = check.string(fn, "label", options.label)
  end
  local cores, pool, memory = resources.check_needs(fn, options)
  if options.run ~= nil then
    local actions = require "parlab.dag.actions"
    run = actions.check(fn, options.run, cores)
    parents = tables.join(parents, actions.parents(run) or NO_PARENTS)
  end

  local number = #self.names + 1
  numbers[name] = number
  self.names[number] = name
  self.costs[number] = cost
  self.labels[number] = label
  self.runs[number] = run
  self.cores[number], self.pool[number], self.memory[number] = cores, pool, memory
  if reads or writes then
    self.reads[number], self.writes[number] = reads, writes
    self.underived = self.underived or number
  end
  self.compiled = nil
  if type(cost) == "table" then
    self.processors = #cost
  end
  for _, parent in ipairs(parents) do
    add_edge(self, parent, name)
  end
  return self
end

---Adds an edge. Of repeated edges, the dearest counts.
---```lua
---local g = pl.dag.new():task("a", { cost = 2 }):task("b", { cost = 3 })
---print(g:edge("a", "b"):span()) --> 5.0
---```
---@param from parlab.TaskName
---@param to parlab.TaskName
---@param communication? number the delay if the two run on different workers
---@return parlab.Graph self
function Graph:edge(from, to, communication)
  local fn = "graph:edge"
  check_self(fn, self)
  from, to = tasks.check_name(fn, "from", from), tasks.check_name(fn, "to", to)
  if communication ~= nil then
    tasks.check_amount(fn, "the communication cost", communication)
  end
  add_edge(self, from, to, communication)
  return self
end

---Adds a pool, or changes its depth: how many of its tasks can run at once.
---```lua
---local g = pl.dag.new():set_pool("link", 1)
---g:task("a", { cost = 2, pool = "link" }):task("b", { cost = 3, pool = "link" })
---print(g:schedule({ p = 2 }).makespan) --> 5.0
---```
---@param name string
---@param depth integer
---@return parlab.Graph self
function Graph:set_pool(name, depth)
  local fn = "graph:set_pool"
  kind.self(fn, self)
  self.depths[resources.check_pool(fn, "name", name)] = resources.check_depth(fn, name, depth)
  self.compiled = nil
  return self
end

---The tasks in the order of adding, each with its `name` and its parents `after`, and with any
---`cost`, `label`, `cores`, `pool`, `memory`, `reads` and `writes`.
---```lua
---local last = pl.dag.wavefront({ n = 2 }):tasks()[4]
---print(last.name, table.concat(last.after, " and ")) --> 2,2 1,2 and 2,1
---```
---@return parlab.ListedTask[]
function Graph:tasks()
  local fn = "graph:tasks"
  tasks.compile(fn, kind.self(fn, self))
  return setmetatable(tasks.list(self), { __tostring = require("parlab.base.inspect").value })
end

---Work, span, critical path, slack, levels, the parallelism profile and the exact width.
---```lua
---local analysis = pl.dag.fork_join({ n = 4 }):analyze()
---print(analysis.work, analysis.span, analysis.width) --> 6.0 3.0 4
---```
---@param options? { width: boolean? } false leaves out `width` and `wavefront`
---@return parlab.GraphAnalysis
function Graph:analyze(options)
  local fn = "graph:analyze"
  kind.self(fn, self)
  local width = check.options(fn, options, { "width" }).width
  local with_width = width == nil or check.flag(fn, "width", width)
  return require("parlab.dag.analysis").analyze(fn, self, with_width)
end

---The length of the longest path, and nothing else.
---```lua
---print(pl.dag.tree({ n = 8 }):span()) --> 4.0
---```
---@return number
function Graph:span()
  local fn = "graph:span"
  return core.graph.span(fn, tasks.compile(fn, kind.self(fn, self)))
end

---A largest set of tasks with no path between any two, and nothing else.
---```lua
---print(pl.dag.wavefront({ n = 3 }):wavefront())
---```
---@return parlab.TaskName[]
function Graph:wavefront()
  local fn = "graph:wavefront"
  return require("parlab.dag.analysis").wavefront(fn, kind.self(fn, self))
end

---What no schedule on p workers can beat, and what a greedy one cannot exceed.
---```lua
---print(pl.dag.cholesky({ n = 4 }):bounds(3))
---```
---@param p? integer
---@param options? { speeds: number[]?, memory: number? }
---@return parlab.GraphBounds
function Graph:bounds(p, options)
  return require("parlab.dag.schedule").bounds(kind.self("graph:bounds", self), p, options)
end

---Who runs each task, and when.
---```lua
---local schedule = pl.dag.fork_join({ n = 4 }):schedule { p = 2 }
---print(schedule.makespan) --> 4.0
---```
---@param options? parlab.ScheduleOptions
---@return parlab.GraphSchedule
function Graph:schedule(options)
  local fn = "graph:schedule"
  return require("parlab.dag.schedule").new(fn, kind.self(fn, self), options)
end

---The time of a build with -j p on p processors, in the order of its own make or ninja.
---```lua
---io.open("build.ninja", "w"):write("rule t\n command = x\nbuild a: t\nbuild b: t\n"):close()
---print(assert(pl.dag.load("build.ninja")):with_costs({ a = 1, b = 3 }):as_built(2)) --> 3.0
---```
---@param p integer
---@return number seconds
function Graph:as_built(p)
  local fn = "graph:as_built"
  tasks.compile(fn, kind.self(fn, self))
  local model = require("parlab.dag.builds.as_built").model(self)
    or check.fail(fn, "the graph must be a build as it was recorded or loaded, with a step")
  return model:time(fn, p)
end

---The makespans over p, as a study.
---```lua
---print(pl.dag.fork_join({ n = 8 }):sweep { p = { 1, 2, 4, 8 } })
---```
---@param options? parlab.SweepOptions
---@return parlab.Study
function Graph:sweep(options)
  return require("parlab.dag.questions").sweep(kind.self("graph:sweep", self), options)
end

---The p beyond which more workers buy nothing.
---```lua
---local saturation = pl.dag.fork_join({ n = 4 }):saturation()
---print(saturation.p) --> 4
---```
---@param options? { seed: integer?, effort: number?, memory: number? }
---@return parlab.Saturation
function Graph:saturation(options)
  return require("parlab.dag.questions").saturation(kind.self("graph:saturation", self), options)
end

---The gain from speeding up some tasks.
---```lua
---print(pl.dag.cholesky({ n = 4 }):what_if { task = "gemm", speedup = 2 })
---```
---@param options parlab.WhatIfOptions
---@return parlab.WhatIf
function Graph:what_if(options)
  return require("parlab.dag.questions").what_if(kind.self("graph:what_if", self), options)
end

---A copy with other costs: those that a run measured, or a table of them by name.
---```lua
---local g = pl.dag.new():task("a", { cost = 1 }):task("b", { cost = 1 })
---print(g:with_costs({ a = 5, b = 2 }):span()) --> 5.0
---```
---@param costs parlab.GraphRun|table<parlab.TaskName, number|number[]>
---@return parlab.Graph
function Graph:with_costs(costs)
  local fn, given = "graph:with_costs", costs --[[@as table]]
  kind.self(fn, self)
  if type(given) ~= "table" then
    check.expected(fn, "costs", given, "a run, or a table of costs by name")
  end
  tasks.compile(fn, self)
  local listing = tasks.copy(self)
  listing.estimated = listing.estimated or {}
  local factor = 1
  -- A run's costs are seconds, so whatever it did not measure is scaled as the run did.
  if require("parlab.dag.run").is(given) then
    listing.unit, factor = "seconds", given.scale
    given = given.costs
  end
  listing.costs = tasks.scale(self.costs, factor)
  listing.communication = self.communication and tasks.scale(self.communication, factor)
  for name, cost in pairs(given) do
    local number = tasks.numbers(self)[name]
    if not number then
      check.fail(fn, "there is no task " .. tasks.quote(tasks.check_name(fn, "each key", name)))
    end
    listing.costs[number] = tasks.check_cost(fn, listing, name, cost)
    listing.estimated[number] = nil
    if type(cost) == "table" then
      listing.processors = #cost
    end
  end
  return graph.from_listing(listing)
end

---Executes the tasks on native threads, the most urgent first.
---```lua
---local g = pl.dag.new()
---g:task("count", { run = { kernel = "queens", n = 8 } })
---local run = assert(g:run { p = 2 })
---print(run.results.count) --> 92
---```
---@param options? parlab.RunOptions
---@return parlab.GraphRun? run nil if a task failed
---@return string? message which tasks failed, and why
---@return parlab.GraphRun? partial the run, after a failure
function Graph:run(options)
  return require("parlab.dag.run").execute(kind.self("graph:run", self), options)
end

---Writes DOT, with the critical path marked; or the recording of a build, as JSON.
---```lua
---assert(pl.dag.tree({ n = 8 }):save("tree.dot"))
---```
---@param path string that ends in .dot or .gv, or for a build in .json
---@return true? saved
---@return string? message
function Graph:save(path)
  local fn = "graph:save"
  return require("parlab.dag.formats").FORMATS:save(fn, kind.self(fn, self), path)
end

---Schedules the graph, and writes an .html page or the Gantt chart as .svg.
---```lua
---assert(pl.dag.tree({ n = 8 }):report("tree.html", { p = { 1, 2, 4 } }))
---```
---@param path string
---@param options? parlab.GraphReportOptions
---@return true? written
---@return string? message
function Graph:report(path, options)
  return require("parlab.dag.answers").report(kind.self("graph:report", self), path, options)
end

---@param listing table a parlab.GraphListing, of which any list may be missing
---@return parlab.Graph
function graph.from_listing(listing)
  return kind.new(tasks.new(listing))
end

---What a reader returned, as a graph. A cycle in a file is the file's fault, so it is not raised.
---@param label string for messages
---@param listing? parlab.GraphListing
---@param message? string
---@return parlab.Graph?
---@return string? message
function graph.from_file(label, listing, message)
  if not listing then
    return nil, message
  end
  local self = graph.from_listing(listing)
  estimates.fill(self)
  local compiled, problem = tasks.try_compile("pl.dag.load", self)
  if not compiled then
    return nil, ("%s: %s"):format(text.printable(label), problem)
  end
  return self
end

return graph
