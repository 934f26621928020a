-- graph:run.
local actions = require "parlab.dag.actions"
local core = require "parlab.core"
local fields = require "parlab.base.fields"
local resources = require "parlab.dag.resources"
local results = require "parlab.dag.results"
local tables = require "parlab.base.tables"
local tasks = require "parlab.dag.tasks"
local text = require "parlab.base.text"

local FN = "graph:run"

local SCHEMA = require("parlab.base.options").schema("parlab.RunOptions", {
  { "p", "count", "default: the usable processors" },
  { "scale", "non_negative", "seconds for each unit of cost, also in the prediction", default = 1 },
  { "memory", "bytes", "that the running tasks share, by what they state; default: no limit" },
  { "scratch", "flag", "Lua tasks may change their copies of what they capture" },
})

---What happened when a graph ran. Its times are in seconds from its start.
---@class parlab.GraphRun
---@field graph parlab.Graph
---@field p integer
---@field scale number
---@field memory? number
---@field makespan number
---@field predicted? number by the costs; nil if a task that has a `run` has none
---@field slots table<parlab.TaskName, parlab.Slot> of the tasks that ran
---@field costs table<parlab.TaskName, number> what those that succeeded took
---@field results table<parlab.TaskName, any> of functions, kernels, and commands with `capture`
---@field failed table<parlab.TaskName, string> why
---@field skipped parlab.TaskName[] those that depend on a task that failed
---@field times parlab.TaskTimes private: the slots by task number, for charts and traces
---@field listed_edges integer private: how many the graph had then, with repeats
---@field notes string[]
local Run = {}

local kind = results.kind("run", {
  p = fields.number "count",
  scale = fields.number "non_negative",
  memory = fields.optional(fields.number "positive_or_huge"),
  makespan = fields.number "non_negative",
  predicted = fields.optional(fields.number "non_negative"),
  failed = fields.table,
  skipped = fields.table,
  times = fields.table,
}, Run)

local run = { is = kind.is }

local MOST_FAILURES_SHOWN = 3

---Writes Chrome trace JSON, for Perfetto.
---```lua
---local run = assert(pl.dag.tree({ n = 8 }):run { p = 2, scale = 1e-4 })
---assert(run:save("run.json"))
---```
---@param path string
---@return true? saved
---@return string? message
function Run:save(path)
  local fn = "run:save"
  local timeline = require("parlab.dag.timelines").marked(fn, kind.self(fn, self))
  return require("parlab.dag.timeline.perfetto"):save(fn, timeline, path)
end

---Writes an .html page, or the Gantt chart as .svg.
---```lua
---local run = assert(pl.dag.tree({ n = 8 }):run { p = 2, scale = 1e-4 })
---assert(run:report("run.html"))
---```
---@param path string
---@param options? { title: string? }
---@return true? written
---@return string? message
function Run:report(path, options)
  local fn = "run:report"
  return require("parlab.dag.report").result(fn, path, kind.self(fn, self), options)
end

---@param graph parlab.Graph
---@param compiled userdata
---@return integer[] numbers of the tasks that have a `run`, each after those whose results it takes
local function preparing_order(graph, compiled)
  local numbers, takes_results = {}, false
  for number, one in pairs(graph.runs) do
    table.insert(numbers, number)
    takes_results = takes_results or actions.parents(one) ~= nil
  end
  if takes_results then
    local level = core.graph.analyze(FN, compiled).level
    table.sort(numbers, function(a, b)
      return level[a] < level[b]
    end)
  end
  return numbers
end

---@param fn string
---@param graph parlab.Graph
---@param parents parlab.TaskName[]
local function check_results(fn, graph, parents)
  for _, parent in ipairs(parents) do
    local one = graph.runs[tasks.numbers(graph)[parent]]
    if type(one) ~= "function" and not (one and one.kernel) then
      core.check.fail(fn, ("its parent %s is no kernel or function"):format(tasks.quote(parent)))
    end
  end
end

---All are checked before any task starts.
---@param graph parlab.Graph
---@param compiled userdata
---@return table<integer, userdata> actions
---@return table<integer, function> functions
---@return boolean costed whether the costs can predict the run
local function prepare(graph, compiled)
  local prepared, functions, inputs, arrays, costed = {}, {}, {}, {}, true
  for _, number in ipairs(preparing_order(graph, compiled)) do
    local name, one = graph.names[number], graph.runs[number] --[[@as table|function]]
    local blamed = ("%s: task %s"):format(FN, tasks.quote(name))
    local parents = actions.parents(one)
    if parents then
      check_results(blamed, graph, parents)
      one = actions.take_results(blamed, one --[[@as table]], arrays)
    end
    prepared[number] = actions.prepare(blamed, one, inputs)
    arrays[name] = actions.array_of(one, prepared[number])
    if type(one) == "function" then
      functions[number] = one
    end
  end
  -- Among real tasks, one with neither a run nor a cost only joins others.
  for number, cost in ipairs(next(prepared) and graph.costs or {}) do
    if not cost then
      prepared[number] = prepared[number] or core.execution.nothing()
      costed = false
    end
  end
  return prepared, functions, costed
end

---@param graph parlab.Graph
---@param prepared table<integer, userdata>
---@param functions table<integer, function>
---@param returned table<integer, any> by those, or why they failed
---@param found parlab.RawRun
---@return table values
---@return table failed
local function outcomes(graph, prepared, functions, returned, found)
  local values, failed, has_failed = {}, {}, tables.set(found.failed)
  for _, number in ipairs(found.skipped) do
    prepared[number] = nil
  end
  for number, action in pairs(prepared) do
    local name, one = graph.names[number], graph.runs[number]
    if functions[number] and has_failed[number] then
      failed[name] = returned[number]
    elseif functions[number] then
      values[name] = returned[number]
    elseif one then
      values[name], failed[name] = actions.outcome(one --[[@as table]], action)
    end
  end
  return values, failed
end

---@param done parlab.GraphRun
---@param failed parlab.TaskName[]
---@return string
local function describe_failure(done, failed)
  local lines = {}
  for i = 1, math.min(#failed, MOST_FAILURES_SHOWN) do
    lines[i] = ("task %s failed: %s"):format(
      tasks.quote(failed[i]),
      text.printable_lines(done.failed[failed[i]])
    )
  end
  if #failed > #lines then
    table.insert(lines, ("and so did %d more"):format(#failed - #lines))
  end
  if done.skipped[1] then
    table.insert(lines, text.plural(#done.skipped, "task") .. " could not start because of that")
  end
  return table.concat(lines, "\n")
end

---@param done parlab.GraphRun
---@return table<parlab.TaskName, parlab.Slot>
local function slots_of(done)
  local slots = results.slots(done)
  for _, name in ipairs(done.skipped) do
    slots[name] = nil
  end
  return slots
end

---@param done parlab.GraphRun
---@return table<parlab.TaskName, number>
local function costs_of(done)
  local costs = {}
  for name, slot in pairs(slots_of(done)) do
    if not done.failed[name] then
      costs[name] = slot.finish - slot.start
    end
  end
  return costs
end

---@param graph parlab.Graph
---@param options? parlab.RunOptions
---@return parlab.GraphRun?
---@return string? message
---@return parlab.GraphRun? partial
function run.execute(graph, options)
  options = SCHEMA:check(FN, options)
  -- In a worker this is its share of the processors, whereas a schedule is the same anywhere.
  local p = options.p or core.parallel.default_p()
  local scale, scratch, memory = options.scale, options.scratch or false, options.memory
  local compiled = tasks.compile(FN, graph)
  resources.check_fit(FN, graph, p, memory)
  local prepared, functions, costed = prepare(graph, compiled)
  local returned = tables.update({}, functions)
  local found, message =
    core.execution.run(FN, compiled, p, scale, prepared, graph.names, returned, scratch, memory)
  if not found then
    return nil, message
  end
  local values, failed = outcomes(graph, prepared, functions, returned, found)
  local notes = tasks.notes(graph)
  if graph.communication then
    notes[#notes + 1] =
      "Threads share their memory, so the run and its prediction leave communication out."
  end
  local done = kind.new({
    graph = graph,
    p = p,
    scale = scale,
    memory = memory,
    makespan = found.makespan,
    results = values,
    failed = failed,
    skipped = tasks.names_of(graph, found.skipped),
    listed_edges = #graph.from,
    notes = notes,
  }, {
    slots = slots_of,
    costs = costs_of,
    times = function()
      return core.execution.unpack(FN, compiled, found.packed)
    end,
    predicted = function()
      return costed and scale * core.execution.predict(FN, compiled, p, memory) or nil
    end,
  })
  if found.failed[1] then
    return nil, describe_failure(done, tasks.names_of(graph, found.failed)), done
  end
  return done
end

return run
