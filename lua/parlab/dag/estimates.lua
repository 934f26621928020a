-- Times for the tasks that a file did not time, where it timed the others. Among real times a cost
-- of 1 would be an invented second, so such a task gets the median of its kind.
local core = require "parlab.core"
local tasks = require "parlab.dag.tasks"

local estimates = {}

---The first word of a label names a kind of task, such as a rule.
---@param graph parlab.Tasks
---@param task integer
---@return string
local function kind_of(graph, task)
  return (graph.labels[task] or ""):match("%S*")
end

---@param graph parlab.Tasks
---@return number[] all the times, without those of tasks that do nothing
---@return table<string, number[]> by_kind
local function known_times(graph)
  local all, by_kind = {}, {}
  for task, cost in ipairs(graph.costs) do
    local time = cost and tasks.least_cost(cost) or 0
    if time > 0 then
      local kind = kind_of(graph, task)
      by_kind[kind] = by_kind[kind] or {}
      table.insert(by_kind[kind], time)
      table.insert(all, time)
    end
  end
  return all, by_kind
end

---Fills in the costs that are missing among seconds, and records them in `graph.estimated`.
---@param graph parlab.Tasks
function estimates.fill(graph)
  local missing = tasks.without_cost(graph)
  if graph.unit ~= "seconds" or not missing[1] then
    return
  end
  local all, by_kind = known_times(graph)
  if not all[1] then
    return
  end
  local medians = {}
  graph.estimated = {}
  for _, task in ipairs(missing) do
    local times = by_kind[kind_of(graph, task)] or all
    medians[times] = medians[times] or core.stats.summarize(times).median
    graph.costs[task], graph.estimated[task] = medians[times], true
  end
end

---Whether a task's cost is parlab's, and not the user's.
---@param graph parlab.Tasks
---@param task integer
---@return boolean
function estimates.has(graph, task)
  return not graph.costs[task] or graph.estimated ~= nil and graph.estimated[task] == true
end

---Why a verdict on this graph is only an estimate, if it is. Having no cost and no unit at all is
---no reason: such a graph is measured in steps.
---@param graph parlab.Tasks
---@return string? words such as "3 of 10 tasks have no time"
function estimates.caveat(graph)
  local missing, all = #tasks.without_cost(graph), #graph.names
  if missing == 0 or missing == all and not graph.unit then
    return graph.doubt
  end
  local verb, what = missing == 1 and "has" or "have", graph.unit and "time" or "cost"
  return ("%d of %d tasks %s no %s"):format(missing, all, verb, what)
end

return estimates
