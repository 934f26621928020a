-- graph:run.
local actions = require "parlab.dag.actions"
local core = require "parlab.core"
local fields = require "parlab.base.fields"
local result = require "parlab.dag.result"
local tasks = require "parlab.dag.tasks"
local text = require "parlab.base.text"

local check, FN = core.check, "graph:run"

---@class parlab.RunOptions
---@field p? integer default: the usable processors
---@field scale? number seconds for each unit of cost, for stand-ins and the prediction; default: 1
---@field scratch? boolean Lua tasks may change their copies of what they capture

---What happened when a graph ran. Its times are in seconds from its start.
---@class parlab.GraphRun
---@field graph parlab.Graph
---@field p integer
---@field scale number
---@field makespan number
---@field predicted? number by the costs; nil if a task that has a `run` has none
---@field slots table<parlab.TaskName, parlab.Slot> of the tasks that ran
---@field costs table<parlab.TaskName, number> what those that succeeded took
---@field results table<parlab.TaskName, any> of functions, kernels, and commands with `capture`
---@field failed table<parlab.TaskName, string> why
---@field skipped parlab.TaskName[] those that depend on a task that failed
---@field times parlab.RawRun private: the slots by task number, for charts and traces
---@field listed_edges integer private: how many the graph had then, with repeats
---@field notes string[]
local Run = {}

local new, is_run = result.kind("run", Run)

local run = { is = is_run }

local MOST_FAILURES_SHOWN = 3

local check_self = result.self_check("run", is_run, {
  scale = fields.number "non_negative",
  predicted = fields.optional(fields.number "non_negative"),
  failed = fields.table,
  skipped = fields.table,
})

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
  return require("parlab.dag.formats.save").trace(fn, check_self(fn, self), path)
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
  return require("parlab.dag.document").result(fn, check_self(fn, self), path, options)
end

---All are checked before any task starts.
---@param graph parlab.Graph
---@return table<integer, userdata> actions
---@return table<integer, function> functions
---@return boolean costed whether the costs can predict the run
local function prepare(graph)
  local prepared, functions, inputs, costed = {}, {}, {}, true
  for number, one in pairs(graph.runs) do
    local blamed = ("%s: task %s"):format(FN, tasks.quote(graph.names[number]))
    prepared[number] = actions.prepare(blamed, one, inputs)
    functions[number] = type(one) == "function" and one or nil
  end
  -- Among real tasks, one with neither a run nor a cost only joins others.
  for number, cost in ipairs(next(prepared) and graph.costs or {}) do
    if not cost then
      prepared[number], costed = prepared[number] or core.execution.nothing(), false
    end
  end
  return prepared, functions, costed
end

---@param graph parlab.Graph
---@param prepared table<integer, userdata>
---@param returned table<integer, any> by the functions, or why they failed
---@param found parlab.RawRun
---@return table results
---@return table failed
local function outcomes(graph, prepared, returned, found)
  local results, failed, has_failed = {}, {}, {}
  for _, number in ipairs(found.skipped) do
    prepared[number] = nil
  end
  for _, number in ipairs(found.failed) do
    has_failed[number] = true
  end
  for number, action in pairs(prepared) do
    local name, one = graph.names[number], graph.runs[number]
    if type(one) == "function" then
      (has_failed[number] and failed or results)[name] = returned[number]
    elseif one then
      results[name], failed[name] = actions.outcome(one, action)
    end
  end
  return results, failed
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
  lines[#lines + 1] = #failed > #lines and ("and so did %d more"):format(#failed - #lines) or nil
  lines[#lines + 1] = done.skipped[1]
    and text.plural(#done.skipped, "task") .. " could not start because of that"
  return table.concat(lines, "\n")
end

---@param graph parlab.Graph
---@param options? parlab.RunOptions
---@return parlab.GraphRun?
---@return string? message
---@return parlab.GraphRun? partial
function run.execute(graph, options)
  options = check.options(FN, options, { "p", "scale", "scratch" })
  local p =
    check.number(FN, "p", options.p == nil and core.parallel.default_p() or options.p, "count")
  local scale = options.scale == nil and 1
    or check.number(FN, "scale", options.scale, "non_negative")
  local compiled = tasks.compile(FN, graph)
  local scratch = check.flag(FN, "scratch", options.scratch)
  local prepared, functions, costed = prepare(graph)
  local found, message =
    core.execution.run(FN, compiled, p, scale, prepared, graph.names, functions, scratch)
  if not found then
    return nil, message
  end
  local results, failed = outcomes(graph, prepared, functions, found)
  local notes = tasks.notes(graph)
  notes[#notes + 1] = graph.communication
      and "Threads share their memory, so the run and its prediction leave communication out."
    or nil
  local skipped = tasks.names_of(graph, found.skipped)
  local function slots()
    local all = result.slots(graph.names, core.execution.unpack(found))
    for _, name in ipairs(skipped) do
      all[name] = nil
    end
    return all
  end
  local done = new(
    {
      graph = graph,
      p = p,
      scale = scale,
      makespan = found.makespan,
      results = results,
      failed = failed,
      skipped = skipped,
      listed_edges = #graph.from,
      notes = notes,
    },
    #graph.names,
    {
      slots = slots,
      times = function()
        return core.execution.unpack(found)
      end,
      costs = function()
        local costs = {}
        for name, slot in pairs(slots()) do
          costs[name] = not failed[name] and slot.finish - slot.start or nil
        end
        return costs
      end,
      predicted = function()
        return costed and scale * core.execution.predict(FN, compiled, p) or nil
      end,
    }
  )
  if found.failed[1] then
    return nil, describe_failure(done, tasks.names_of(graph, found.failed)), done
  end
  return done
end

return run
