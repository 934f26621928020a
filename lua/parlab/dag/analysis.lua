-- graph:analyze: what the graph allows on unlimited workers.
local core = require "parlab.core"
local result = require "parlab.dag.result"
local tasks = require "parlab.dag.tasks"

local check = core.check

---What a task graph allows on unlimited workers.
---Each task counts at its least cost, and communication is free.
---@class parlab.GraphAnalysis
---@field graph parlab.Graph
---@field tasks integer
---@field edges integer without repeats
---@field work number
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
---@field profile { time: number[], running: integer[] } from each time on so many tasks run, if
---each starts at its earliest
---@field missing_costs integer
---@field notes string[]

local analysis = {}

local new = result.kind("analysis")

---@param cost number|number[]|false
---@return number
local function least(cost)
  local found = type(cost) == "number" and cost or not cost and 1 or math.huge
  for _, each in ipairs(type(cost) == "table" and cost or {}) do
    found = math.min(found, each)
  end
  return found
end

---@param graph parlab.Graph
---@param found parlab.RawAnalysis
---@return table[]
local function gains(graph, found)
  local numbers, list, gain = {}, {}, found.gain
  for _, number in ipairs(found.critical_path) do
    numbers[#numbers + 1] = gain[number] > 0 and number or nil
  end
  table.sort(numbers, function(a, b)
    return gain[a] > gain[b] or gain[a] == gain[b] and a < b
  end)
  for i, number in ipairs(numbers) do
    list[i] = { task = graph.names[number], cost = least(graph.costs[number]), gain = gain[number] }
  end
  return list
end

---@param graph parlab.Graph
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

---@param graph parlab.Graph
---@param options? { width: boolean? }
---@return parlab.GraphAnalysis
function analysis.analyze(graph, options)
  local fn = "graph:analyze"
  local wanted = check.options(fn, options, { "width" }).width
  local compiled = tasks.compile(fn, graph)
  local wavefront = (wanted == nil or check.flag(fn, "width", wanted)) and analysis.wavefront(graph)
    or nil
  local found, widest = core.graph.analyze(fn, compiled), 0
  for _, size in ipairs(found.level_sizes) do
    widest = math.max(widest, size)
  end
  local notes, missing = tasks.notes(graph)
  notes[#notes + 1] = graph.processors and "Work and span count each task at its least cost." or nil
  notes[#notes + 1] = graph.communication and "The span leaves communication out." or nil
  return new(
    {
      graph = graph,
      tasks = #graph.names,
      edges = found.edges,
      work = found.work,
      span = found.span,
      average_parallelism = found.span > 0 and found.work / found.span or 0,
      depth = #found.level_sizes,
      widest_level = widest,
      width = wavefront and #wavefront,
      wavefront = wavefront,
      critical_path = tasks.names_of(graph, found.critical_path),
      profile = { time = found.time, running = found.running },
      missing_costs = missing,
      notes = notes,
    },
    #graph.names,
    {
      earliest = result.by_name(graph.names, found.earliest),
      slack = result.by_name(graph.names, found.slack),
      levels = function()
        return levels(graph, found)
      end,
      gains = function()
        return gains(graph, found)
      end,
    }
  )
end

---@param graph parlab.Graph
---@return parlab.TaskName[]
function analysis.wavefront(graph)
  local fn = "graph:wavefront"
  local names = tasks.names_of(graph, core.graph.wavefront(fn, tasks.compile(fn, graph)))
  return setmetatable(names, require("parlab.base.inspect").metatable())
end

---@param graph parlab.Graph
---@return number
function analysis.span(graph)
  return core.graph.span("graph:span", tasks.compile("graph:span", graph))
end

return analysis
