-- Which schedules the reports and the command make, so that a large graph does not hold them up.
local core = require "parlab.core"
local from_listing = require("parlab.dag.graph").from_listing
local over_p = require "parlab.dag.sweep"
local schedule = require "parlab.dag.schedule"
local thin = require "parlab.view.thin"

local sweep = {}

local MOST_SEARCHED_TASKS, MOST_SEARCHED_EDGES = 20000, 200000
local MOST_COUNTS, MOST_COUNTS_IF_LARGE = 9, 4

---Whether a search for each p would keep the user waiting.
---@param graph parlab.Graph
---@return boolean
function sweep.is_large(graph)
  return #graph.names > MOST_SEARCHED_TASKS or #graph.from > MOST_SEARCHED_EDGES
end

---The options of a schedule on p workers. Unless told otherwise, a large graph is not searched.
---@param graph parlab.Graph
---@param given table
---@param p? integer
---@return parlab.ScheduleOptions
function sweep.options(graph, given, p)
  local options = {}
  for _, name in ipairs(schedule.OPTIONS) do
    options[name] = given[name]
  end
  if given.algorithm == nil and given.effort == nil and sweep.is_large(graph) then
    options.algorithm = (graph.processors or given.speeds) and "heft" or "critical_path"
  end
  options.p = p
  return options
end

---Raises what scheduling a graph with these options would, without the wait.
---@param fn string
---@param options table
---@param p? integer
---@param graph? parlab.Graph
function sweep.check(fn, options, p, graph)
  schedule.solve(fn, from_listing {}, options, p or 1)
  if p and graph and p > (graph.processors or p) then
    local template = "p is %d, but the tasks have costs for %d processors"
    core.check.fail(fn, template:format(p, graph.processors))
  end
end

---A few doublings that suit the graph.
---@param analysis parlab.GraphAnalysis
---@param speeds? number[]
---@return integer[] counts
---@return integer typical the one whose schedule says most
function sweep.default_counts(analysis, speeds)
  local graph = analysis.graph
  local list = thin(
    over_p.doublings(analysis, speeds),
    sweep.is_large(graph) and MOST_COUNTS_IF_LARGE or MOST_COUNTS
  )
  return list, list[schedule.unequal_workers(graph, speeds) and #list or #list - 1]
end

---@param fn string
---@param graph parlab.Graph
---@param list integer[] rising
---@param options table
---@param known? parlab.GraphSchedule for one p, which is not scheduled again
---@return parlab.SweepRow[]
function sweep.rows(fn, graph, list, options, known)
  return over_p.rows(fn, graph, list, sweep.options(graph, options), known)
end

---@param graph parlab.Graph
---@param options table
---@return string? note on what the speedups are held against, where that is not plain
function sweep.baseline(graph, options)
  return (graph.processors or options.speeds) and "Speedups are over the first worker alone." or nil
end

return sweep
