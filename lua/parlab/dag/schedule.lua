-- graph:bounds and graph:schedule.
local core = require "parlab.core"
local fields = require "parlab.base.fields"
local problem = require "parlab.dag.problem"
local results = require "parlab.dag.results"
local tables = require "parlab.base.tables"
local tasks = require "parlab.dag.tasks"

local check = core.check

---Bounds on the makespan of a task graph on p workers.
---@class parlab.GraphBounds
---@field graph parlab.Graph
---@field p integer
---@field classic number max(span, work / min(p, width))
---@field lower number no schedule is shorter
---@field upper? number no greedy schedule is longer; nil with communication, unequal workers or
---scarce resources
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
---@field memory? number
---@field times parlab.TaskTimes private: the slots by task number, for charts and traces
---@field listed_edges integer private: how many the graph had then, with repeats
---@field notes string[]
local Schedule = {}

local schedule = {}

local SCHEMA = require("parlab.base.options").schema("parlab.ScheduleOptions", problem.OPTIONS)

local bounds_kind = results.kind("bounds", { p = fields.number "count", lower = fields.real })

local kind = results.kind("schedule", {
  p = fields.number "count",
  algorithm = fields.text,
  origin = fields.text,
  makespan = fields.number "non_negative",
  lower = fields.number "non_negative",
  gap = fields.real,
  speeds = fields.optional(fields.list(fields.number "positive")),
  memory = fields.optional(fields.number "positive_or_huge"),
  times = fields.table,
}, Schedule)

---Writes Chrome trace JSON, for Perfetto.
---```lua
---assert(pl.dag.tree({ n = 8 }):schedule({ p = 2 }):save("schedule.json"))
---```
---@param path string
---@return true? saved
---@return string? message
function Schedule:save(path)
  local fn = "schedule:save"
  local timeline = require("parlab.dag.timelines").marked(fn, kind.self(fn, self))
  return require("parlab.dag.timeline.perfetto"):save(fn, timeline, path)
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
  return require("parlab.dag.report").result(fn, path, kind.self(fn, self), options)
end

---@param graph parlab.Graph
---@param p? integer
---@param options? { speeds: number[]?, memory: number? }
---@return parlab.GraphBounds
function schedule.bounds(graph, p, options)
  local fn = "graph:bounds"
  options = check.options(fn, options, { "speeds", "memory" })
  options = SCHEMA:check(fn, { p = p, speeds = options.speeds, memory = options.memory })
  local posed = problem.new(graph, options, options.p)
  local found = core.schedule.bounds(fn, problem.compile(fn, graph, posed), posed)
  found.graph = graph
  found.p = posed.p
  found.notes = tasks.notes(graph)
  if not found.upper then
    local cause = "tasks that wait for cores, a pool or memory"
    if graph.processors or posed.speeds then
      cause = "unequal workers"
    elseif graph.communication then
      cause = "communication costs"
    end
    table.insert(found.notes, ("The greedy upper bound does not hold with %s."):format(cause))
  end
  return bounds_kind.new(found)
end

---@param fn string
---@param graph parlab.Graph
---@param options? parlab.ScheduleOptions
---@return parlab.GraphSchedule
function schedule.new(fn, graph, options)
  options = SCHEMA:check(fn, options)
  local found = problem.solve(fn, graph, options, options.p)
  return kind.new({
    graph = graph,
    p = found.p,
    algorithm = options.algorithm or "best",
    origin = found.origin,
    makespan = found.makespan,
    lower = found.lower,
    gap = found.optimal and 0 or found.makespan / found.lower - 1,
    optimal = found.optimal,
    speeds = options.speeds and tables.join(options.speeds),
    memory = options.memory,
    times = found,
    listed_edges = #graph.from,
    notes = tasks.notes(graph),
  }, { slots = results.slots })
end

return schedule
