-- graph:bounds and graph:schedule.
local core = require "parlab.core"
local fields = require "parlab.base.fields"
local result = require "parlab.dag.result"
local tasks = require "parlab.dag.tasks"

local check = core.check

---@class parlab.ScheduleOptions
---@field p? integer default: as many as there are speeds, or costs for a task, or usable processors
---@field algorithm? "best"|"exact"|"critical_path"|"heft"|"cpop"|"fifo"|"level"|"work_stealing"
---@field speeds? number[] each worker's, which divides the costs
---@field seed? integer default: 1
---@field effort? number of the search; default: 1, a few tenths of a second

---Bounds on the makespan of a task graph on p workers.
---@class parlab.GraphBounds
---@field graph parlab.Graph
---@field p integer
---@field classic number max(span, work / min(p, width))
---@field lower number no schedule is shorter
---@field upper? number no greedy schedule is longer; nil with communication or unequal workers
---@field notes string[]

---A worker and a time for each task of a graph.
---@class parlab.GraphSchedule
---@field graph parlab.Graph
---@field p integer
---@field algorithm string
---@field origin string the scheduler that found it, "serial" or "search"
---@field makespan number
---@field lower number no schedule is shorter
---@field gap number how far the makespan is above that, as a fraction of it
---@field optimal boolean whether that is proved
---@field slots table<parlab.TaskName, parlab.Slot>
---@field speeds? number[]
---@field times parlab.TaskTimes private: the slots by task number, for charts and traces
---@field listed_edges integer private: how many the graph had then, with repeats
---@field notes string[]
local Schedule = {}

local schedule = {}

schedule.OPTIONS = { "p", "algorithm", "speeds", "seed", "effort" }

local new_bounds = result.kind("bounds")
local new_schedule, is_schedule = result.kind("schedule", Schedule)

local check_self = result.self_check("schedule", is_schedule, {
  algorithm = fields.text,
  origin = fields.text,
  lower = fields.number "non_negative",
  gap = fields.real,
  speeds = fields.optional(fields.list(fields.number "positive")),
})

---Writes Chrome trace JSON, for Perfetto.
---```lua
---assert(pl.dag.tree({ n = 8 }):schedule({ p = 2 }):save("schedule.json"))
---```
---@param path string
---@return true? saved
---@return string? message
function Schedule:save(path)
  local fn = "schedule:save"
  return require("parlab.dag.formats.save").trace(fn, check_self(fn, self), path)
end

---Writes an .html page, or the Gantt chart as .svg.
---```lua
---assert(pl.dag.tree({ n = 8 }):schedule({ p = 2 }):report("schedule.svg"))
---```
---@param path string
---@param options? { title: string? }
---@return true? written
---@return string? message
function Schedule:report(path, options)
  local fn = "schedule:report"
  return require("parlab.dag.document").result(fn, check_self(fn, self), path, options)
end

---@param graph parlab.Graph
---@param speeds any
---@return integer? count that have speeds or costs of their own; nil if the workers are equal
function schedule.unequal_workers(graph, speeds)
  local listed = type(speeds) == "table" and #speeds > 0 and #speeds
  return listed and math.min(listed, graph.processors or listed) or graph.processors
end

---@param algorithm? string
---@return boolean
function schedule.is_search(algorithm)
  return algorithm == nil or algorithm == "best" or algorithm == "exact"
end

---The options as C takes them.
---@param fn string
---@param graph parlab.Graph
---@param options table
---@param p any
---@return table
function schedule.problem(fn, graph, options, p)
  if p == nil then
    p = schedule.unequal_workers(graph, options.speeds) or core.machine.describe().processors
  end
  return {
    p = check.number(fn, "p", p, "count"),
    algorithm = options.algorithm,
    speeds = options.speeds,
    seed = options.seed == nil and 1 or options.seed,
    effort = options.effort,
  }
end

---@param graph parlab.Graph
---@param p? integer
---@param options? { speeds: number[]? }
---@return parlab.GraphBounds
function schedule.bounds(graph, p, options)
  local fn = "graph:bounds"
  local problem = schedule.problem(fn, graph, check.options(fn, options, { "speeds" }), p)
  local found = core.schedule.bounds(fn, tasks.compile(fn, graph), problem)
  local notes = tasks.notes(graph)
  if not found.upper then
    local unequal = graph.processors or problem.speeds
    notes[#notes + 1] = "The greedy upper bound does not hold with "
      .. (unequal and "unequal workers." or "communication costs.")
  end
  found.graph, found.p, found.notes = graph, problem.p, notes
  return new_bounds(found)
end

---@param fn string
---@param graph parlab.Graph
---@param options table
---@param p any
---@return parlab.RawSchedule
function schedule.solve(fn, graph, options, p)
  local problem = schedule.problem(fn, graph, options, p)
  local found = core.schedule.solve(fn, tasks.compile(fn, graph), problem)
  found.p = problem.p
  return found
end

---@param graph parlab.Graph
---@param options? parlab.ScheduleOptions
---@return parlab.GraphSchedule
function schedule.new(graph, options)
  local fn = "graph:schedule"
  options = check.options(fn, options, schedule.OPTIONS)
  local found = schedule.solve(fn, graph, options, options.p)
  return new_schedule(
    {
      graph = graph,
      p = found.p,
      algorithm = options.algorithm or "best",
      origin = found.origin,
      makespan = found.makespan,
      lower = found.lower,
      gap = found.optimal and 0 or found.makespan / found.lower - 1,
      optimal = found.optimal,
      speeds = options.speeds and table.move(options.speeds, 1, #options.speeds, 1, {}),
      times = found,
      listed_edges = #graph.from,
      notes = tasks.notes(graph),
    },
    #graph.names,
    {
      slots = function()
        return result.slots(graph.names, found)
      end,
    }
  )
end

return schedule
