-- A scheduling problem: a graph, its workers and the options of the search, as C takes them.
local core = require "parlab.core"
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
    seed = options.seed or 1,
    effort = options.effort,
  }
end

---@param fn string
---@param graph parlab.Tasks
---@param options table
---@param p? integer
---@return parlab.RawSchedule
function problem.solve(fn, graph, options, p)
  local posed = problem.new(graph, options, p)
  local found = core.schedule.solve(fn, tasks.compile(fn, graph), posed)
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
