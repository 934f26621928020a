-- graph:analyze: what the graph allows on unlimited workers.
local core = require "parlab.core"
local fields = require "parlab.base.fields"
local resources = require "parlab.dag.resources"
local results = require "parlab.dag.results"
local tables = require "parlab.base.tables"
local tasks = require "parlab.dag.tasks"

---What a task graph allows on unlimited workers.
---Each task counts at its least cost, and communication is free.
---@class parlab.GraphAnalysis
---@field graph parlab.Graph
---@field tasks integer
---@field edges integer without repeats
---@field work number each cost times the task's cores
---@field span number
---@field average_parallelism number work over span; 0 if there is no work
---@field depth integer the most tasks on a path
---@field widest_level integer
---@field width? integer the most tasks with no path between any two
---@field wavefront? parlab.TaskName[] such a set
---@field critical_path parlab.TaskName[]
---@field levels parlab.TaskName[][]
---@field earliest table<parlab.TaskName, number> start
---@field slack table<parlab.TaskName, number> how much later it may start within the span
---@field gains { task: parlab.TaskName, cost: number, gain: number }[] the most that speeding up
---one task takes off the span, largest first
---@field profile { time: number[], running: integer[] } from each time on so many cores are
---busy, if each task starts at its earliest
---@field starts number[] private: `earliest` by task number, for charts
---@field missing_costs integer
---@field notes string[]

local analysis = {}

local kind =
  results.kind("analysis", { work = fields.real, span = fields.real, starts = fields.table })

---@param graph parlab.Tasks
---@param values number[]
---@return table<parlab.TaskName, number>
local function by_name(graph, values)
  local names, map = graph.names, {}
  for number, value in ipairs(values) do
    map[names[number]] = value
  end
  return map
end

---@param graph parlab.Tasks
---@param found parlab.RawAnalysis
---@return table[]
local function gains(graph, found)
  local list, gain = {}, found.gain
  local numbers = tables.filter(found.critical_path, function(number)
    return gain[number] > 0
  end)
  table.sort(numbers, function(a, b)
    return gain[a] > gain[b] or gain[a] == gain[b] and a < b
  end)
  for i, number in ipairs(numbers) do
    local cost = tasks.least_cost(graph.costs[number])
    list[i] = { task = graph.names[number], cost = cost, gain = gain[number] }
  end
  return list
end

---@param graph parlab.Tasks
---@param found parlab.RawAnalysis
---@return parlab.TaskName[][]
local function levels(graph, found)
  local lists = {}
  for level = 1, #found.level_sizes do
    lists[level] = {}
  end
  for number, level in ipairs(found.level) do
    table.insert(lists[level], graph.names[number])
  end
  return lists
end

---@param fn string
---@param graph parlab.Tasks
---@return parlab.TaskName[]
function analysis.wavefront(fn, graph)
  local names = tasks.names_of(graph, core.graph.wavefront(fn, tasks.compile(fn, graph)))
  return setmetatable(names, { __tostring = require("parlab.base.inspect").value })
end

---@param fn string
---@param graph parlab.Tasks
---@param with_width boolean
---@return parlab.GraphAnalysis
function analysis.analyze(fn, graph, with_width)
  local wavefront = with_width and analysis.wavefront(fn, graph) or nil
  local found = core.graph.analyze(fn, tasks.compile(fn, graph))
  local notes, missing = tasks.notes(graph)
  if graph.processors then
    table.insert(notes, "Work and span count each task at its least cost.")
  end
  if graph.communication then
    table.insert(notes, "The span leaves communication out.")
  end
  if resources.is_scarce(graph) then
    table.insert(notes, "The span and the width leave the pools out.")
  end
  return kind.new({
    graph = graph,
    tasks = #graph.names,
    edges = found.edges,
    work = found.work,
    span = found.span,
    average_parallelism = found.span > 0 and found.work / found.span or 0,
    depth = #found.level_sizes,
    widest_level = tables.largest(found.level_sizes),
    width = wavefront and #wavefront,
    wavefront = wavefront,
    critical_path = tasks.names_of(graph, found.critical_path),
    profile = { time = found.time, running = found.running },
    starts = found.earliest,
    missing_costs = missing,
    notes = notes,
  }, {
    earliest = function()
      return by_name(graph, found.earliest)
    end,
    slack = function()
      return by_name(graph, found.slack)
    end,
    levels = function()
      return levels(graph, found)
    end,
    gains = function()
      return gains(graph, found)
    end,
  })
end

return analysis
