-- The short answer about a graph on p workers: how long it takes, what holds it back the most, and
-- how many workers are worth having. For a build, all three are in the order of its own tool.
local as_built = require "parlab.dag.builds.as_built"
local estimates = require "parlab.dag.estimates"
local problem = require "parlab.dag.problem"
local resources = require "parlab.dag.resources"
local sweep = require "parlab.dag.sweep"
local tables = require "parlab.base.tables"
local tasks = require "parlab.dag.tasks"

---A task that takes no time, a pool that has no limit, or a build's tool that takes no time.
---@alias parlab.GraphChange { task: integer?, pool: string?, tool: boolean? }

---@alias parlab.GraphTimer fun(p: integer, change?: parlab.GraphChange): number

---@class parlab.GraphVerdict
---@field p integer
---@field time number as built, or else that of the best schedule
---@field best number
---@field is_as_built boolean
---@field task? { name: parlab.TaskName, cost: number, after: number } the one with most to gain,
---and the time without it
---@field pool? { name: string, depth: integer, after: number } likewise
---@field tool? { after: number } likewise, for what make or ninja does between the steps
---@field enough? { p: integer, time: number } the fewest workers that come near the shortest time
---@field enough_if_reordered? { p: integer, time: number } of a build, if they are fewer
---@field estimate? string why the times are not all the user's

local verdict = { NEAR = 0.05 }

local MOST_CANDIDATES, MOST_IF_LARGE = 8, 1

---@param fn string
---@param graph parlab.Tasks
---@param options table those of a schedule
---@return parlab.GraphTimer
local function schedule_timer(fn, graph, options)
  return function(p, change)
    local changed = graph
    if change and change.task then
      changed = tasks.variant(graph, { costs = tables.join(graph.costs) })
      changed.costs[change.task] = tasks.scale(graph.costs[change.task] or 1, 0)
    elseif change then
      changed = tasks.variant(graph, { depths = tables.update({}, graph.depths) })
      changed.depths[change.pool] = tasks.MOST_CORES
    end
    return problem.solve(fn, changed, options, p).makespan
  end
end

---Those that shorten the span the most, and the longest. An estimate is never blamed.
---@param analysis parlab.GraphAnalysis
---@param most integer of each sort
---@return parlab.GraphChange[]
local function candidate_tasks(analysis, most)
  local graph, longest, costs = analysis.graph, {}, {}
  for task, cost in ipairs(graph.costs) do
    costs[task] = tasks.least_cost(cost)
    local position = #longest + 1
    while position > 1 and costs[longest[position - 1]] < costs[task] do
      position = position - 1
    end
    if position <= most and not (graph.estimated and graph.estimated[task]) then
      table.insert(longest, position, task)
      longest[most + 1] = nil
    end
  end
  local critical = {}
  for i = 1, sweep.is_large(graph) and 0 or math.min(#analysis.gains, most) do
    critical[i] = tasks.numbers(graph)[analysis.gains[i].task]
  end
  local has_caveat = estimates.caveat(graph) ~= nil
  return tables.map(tables.distinct(tables.join(critical, longest)), function(task)
    return not (has_caveat and estimates.has(graph, task)) and { task = task } or nil
  end)
end

---@param graph parlab.Tasks
---@param most integer
---@return parlab.GraphChange[] pools with the most work for each place
local function candidate_pools(graph, most)
  local loads = {}
  for task, pool in pairs(graph.pool) do
    loads[pool] = (loads[pool] or 0) + tasks.least_cost(graph.costs[task]) / graph.depths[pool]
  end
  local pools = tables.keys(loads)
  table.sort(pools, function(a, b)
    return loads[a] > loads[b] or loads[a] == loads[b] and a < b
  end)
  return tables.map(table.move(pools, 1, most, 1, {}), function(pool)
    return { pool = pool }
  end)
end

---@param candidates parlab.GraphChange[]
---@param time_on parlab.GraphTimer
---@param p integer
---@return parlab.GraphChange? best
---@return number time with it
local function best_change(candidates, time_on, p)
  local best, shortest = nil, math.huge
  for _, change in ipairs(candidates) do
    local time = time_on(p, change)
    if time < shortest then
      best, shortest = change, time
    end
  end
  return best, shortest
end

---By bisection, which takes it that more workers are no slower.
---@param time_on parlab.GraphTimer
---@param least integer
---@param ample { p: integer, time: number }
---@param known? { p: integer, time: number } fewer that are enough
---@return { p: integer, time: number }
local function find_enough(time_on, least, ample, known)
  local enough = known or ample
  while least < enough.p do
    local p = (least + enough.p) // 2
    local time = time_on(p)
    if time <= (1 + verdict.NEAR) * ample.time then
      enough = { p = p, time = time }
    else
      least = p + 1
    end
  end
  return enough
end

---@param fn string
---@param answer parlab.GraphAnswer
---@return parlab.GraphTimer quick a list scheduler
---@return parlab.GraphTimer? thorough the search, if that did better
local function schedule_timers(fn, answer)
  local graph, shown = answer.analysis.graph, answer.shown
  local options = sweep.quick_options(graph, answer.options, shown.p)
  if not problem.is_search(options.algorithm) then
    return schedule_timer(fn, graph, options), nil
  end
  local listed = tables.update({}, options)
  listed.algorithm = (graph.processors or options.speeds) and "heft" or "critical_path"
  local quick = schedule_timer(fn, graph, listed)
  local is_as_good = quick(shown.p) <= 1.01 * shown.makespan
  return quick, not is_as_good and schedule_timer(fn, graph, options) or nil
end

---@param found parlab.GraphVerdict
---@param answer parlab.GraphAnswer
---@param time_on parlab.GraphTimer
---@param thorough? parlab.GraphTimer
local function add_culprits(found, answer, time_on, thorough)
  local analysis = answer.analysis --[[@as parlab.GraphAnalysis]]
  local graph = analysis.graph
  local most = sweep.is_large(graph) and not found.is_as_built and MOST_IF_LARGE or MOST_CANDIDATES
  local function best_of(candidates)
    local change, after = best_change(candidates, time_on, found.p)
    after = change and thorough and thorough(found.p, change) or after
    return after < (1 - 1e-9) * found.time and change or {}, after
  end
  local change, after = best_of(candidate_tasks(analysis, most))
  if change.task then
    local cost = tasks.least_cost(graph.costs[change.task])
    found.task = { name = graph.names[change.task], cost = cost, after = after }
  end
  change, after = best_of(candidate_pools(graph, most))
  if change.pool then
    found.pool = { name = change.pool, depth = graph.depths[change.pool], after = after }
  end
end

---@param answer parlab.GraphAnswer
---@return parlab.BuildModel?
local function model_of(answer)
  return not answer.options.speeds and as_built.model(answer.analysis.graph) or nil
end

---A schedule gives a step its cores to itself, whereas the steps of a real build share them. So the
---tool's own order can be the better one, and then the schedules' bound does not hold for it.
---@param row parlab.SweepRow
---@param analysis parlab.GraphAnalysis
local function adopt_as_built(row, analysis)
  row.makespan, row.origin, row.found_on = row.as_built, "as_built", nil
  if row.lower > row.makespan then
    row.lower = math.min(row.makespan, math.max(analysis.span, analysis.work / row.p))
  end
  row.gap = row.makespan / row.lower - 1
  row.optimal = row.gap == 0
  row.speedup = analysis.work / row.makespan
  row.efficiency = row.speedup / row.p
end

---Gives each of the answer's rows its `as_built`, if the graph is a build.
---@param fn string
---@param answer parlab.GraphAnswer with its analysis and its rows
function verdict.add_as_built(fn, answer)
  local model, options = model_of(answer), answer.options
  local wants_best = problem.is_search(options.algorithm) and not options.memory
  for _, row in ipairs(answer.rows) do
    row.as_built = model and model:time(fn, row.p)
    if wants_best and model and row.as_built < (1 - 1e-9) * row.makespan then
      adopt_as_built(row, answer.analysis)
    end
  end
end

---@param fn string
---@param answer parlab.GraphAnswer with its analysis and its rows, and not of a run
---@return parlab.GraphVerdict? verdict if the graph takes time
function verdict.find(fn, answer)
  local graph, p, saturation = answer.analysis.graph, answer.shown.p, answer.saturation
  if answer.analysis.span == 0 then
    return nil
  end
  local model = model_of(answer)
  local found = { p = p, is_as_built = model ~= nil, estimate = estimates.caveat(graph) }
  for _, row in ipairs(answer.rows) do
    if row.p == p then
      found.best, found.time = row.makespan, row.as_built or row.makespan
    end
  end
  if model then
    local function time_on(count, change)
      return model:time(fn, count, change)
    end
    add_culprits(found, answer, time_on)
    local without_tool = time_on(p, { tool = true })
    found.tool = without_tool < found.time and { after = without_tool } or nil
    local all = problem.all_workers(graph, {})
    local ample, listed = { p = all, time = time_on(all) }, { algorithm = "critical_path" }
    found.enough = find_enough(time_on, 1, ample)
    local fewer = find_enough(schedule_timer(fn, graph, listed), 1, ample, found.enough)
    found.enough_if_reordered = fewer.p < found.enough.p and fewer or nil
    return found
  end
  local quick, thorough = schedule_timers(fn, answer)
  add_culprits(found, answer, quick, thorough)
  found.enough = saturation and { p = saturation.p, time = saturation.makespan }
  if found.enough and not sweep.is_large(graph) then
    local shortest = found.enough.time
    found.enough = find_enough(quick, resources.widest(graph), found.enough)
    for _, row in ipairs(answer.rows) do
      if row.p <= found.enough.p and row.makespan <= (1 + verdict.NEAR) * shortest then
        found.enough = { p = row.p, time = row.makespan }
      end
    end
  end
  return found
end

return verdict
