-- A scheduling problem: a graph, its workers and the options of the search, as C takes them.
local core = require "parlab.core"
local resources = require "parlab.dag.resources"
local tasks = require "parlab.dag.tasks"

local problem = {}

-- C checks these, since it knows their limits.
local SPEEDS = { annotation = "number[]", argument = "LIST", syntax = "numbers" }
local EFFORT = { annotation = "number", argument = "E", syntax = "number" }

---@type parlab.Option[]
problem.OPTIONS = {
  { "p", "count", "default: one for each speed, or each cost of a task, or usable processor" },
  { "algorithm", core.schedule.algorithms, "the scheduler (default: best)" },
  { "speeds", SPEEDS, "each worker's speed, which divides the costs" },
  { "memory", "bytes", "that the running tasks share (default: no limit)" },
  { "seed", "integer", "of the search (default: 1)" },
  { "effort", EFFORT, "of the search (default: 1, a few tenths of a second)" },
}

---@param graph parlab.Tasks
---@param speeds any
---@return integer? count that have speeds or costs of their own; nil if the workers are equal
function problem.unequal_workers(graph, speeds)
  if type(speeds) == "table" and #speeds > 0 then
    return math.min(#speeds, graph.processors or #speeds)
  end
  return graph.processors
end

---@param algorithm? string
---@return boolean
function problem.is_search(algorithm)
  return algorithm == nil or algorithm == "best" or algorithm == "exact"
end

---@param graph parlab.Tasks
---@param options table
---@param p? integer
---@return parlab.ScheduleOptions
function problem.new(graph, options, p)
  return {
    p = p or problem.unequal_workers(graph, options.speeds) or core.machine.describe().processors,
    algorithm = options.algorithm,
    speeds = options.speeds,
    memory = options.memory,
    seed = options.seed or 1,
    effort = options.effort,
  }
end

---@param fn string
---@param graph parlab.Tasks
---@param posed parlab.ScheduleOptions from `problem.new`
---@return userdata compiled unless some task can never start
function problem.compile(fn, graph, posed)
  graph = resources.narrowed(graph, posed.p)
  local compiled = tasks.compile(fn, graph)
  resources.check_fit(fn, graph, posed.p, posed.memory)
  return compiled
end

---The most workers that a schedule can keep busy, or a little more.
---@param graph parlab.Tasks
---@param options table
---@return integer
function problem.all_workers(graph, options)
  return problem.unequal_workers(graph, options.speeds) or resources.most_cores(graph, #graph.names)
end

---@param fn string
---@param graph parlab.Tasks
---@param options table
---@return number time that no schedule beats, on any number of workers
function problem.floor(fn, graph, options)
  local posed = problem.new(graph, options, problem.all_workers(graph, options))
  return core.schedule.bounds(fn, problem.compile(fn, graph, posed), posed).lower
end

---Whenever workers are idle, the ready task with the least key that fits starts.
---@param fn string
---@param graph parlab.Tasks
---@param options table
---@param keys? number[] by task; default: the order in which they become ready
---@return parlab.TaskTimes|{ makespan: number }
function problem.in_order(fn, graph, options, keys)
  local posed = problem.new(graph, options, options.p)
  return core.schedule.in_order(fn, problem.compile(fn, graph, posed), posed, keys)
end

---@param fn string
---@param graph parlab.Tasks
---@param options table
---@param p? integer
---@return parlab.RawSchedule
function problem.solve(fn, graph, options, p)
  local posed = problem.new(graph, options, p)
  local found = core.schedule.solve(fn, problem.compile(fn, graph, posed), posed)
  found.p = posed.p
  return found
end

---Raises what is wrong with the options whatever the graph, and so without a wait.
---@param fn string
---@param options table
---@param p? integer
function problem.check(fn, options, p)
  problem.solve(fn, tasks.new {}, options, p or 1)
end

return problem
