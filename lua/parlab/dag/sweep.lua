-- A graph's schedules over p. Pages and the command make fewer and quicker ones of a large graph.
local counts = require "parlab.base.counts"
local problem = require "parlab.dag.problem"
local resources = require "parlab.dag.resources"
local tables = require "parlab.base.tables"
local thin = require "parlab.view.thin"

local sweep = {}

local MOST_SEARCHED_TASKS, MOST_SEARCHED_EDGES = 20000, 200000
local MOST_COUNTS, MOST_COUNTS_IF_LARGE = 9, 4

---@class parlab.SweepRow
---@field p integer
---@field makespan number
---@field as_built? number of a build, in the order of its tool
---@field lower number
---@field gap number
---@field optimal boolean
---@field origin string
---@field found_on? integer fewer workers, whose schedule this is
---@field speedup? number over all the tasks on the first worker; nil if they take no time
---@field efficiency? number

---@param list integer[]
---@return integer[] counts rising, without repeats
function sweep.distinct(list)
  return tables.keys(tables.set(list))
end

---Doublings up to twice the average parallelism, or up to all the unequal workers. They start
---where the widest task fits.
---@param analysis parlab.GraphAnalysis
---@param speeds? number[]
---@return integer[]
function sweep.doublings(analysis, speeds)
  local most, least = 2, resources.widest(resources.narrowed(analysis.graph, 1))
  while most < 2 * analysis.average_parallelism or most <= least do
    most = 2 * most
  end
  local list = counts.default(problem.unequal_workers(analysis.graph, speeds) or most)
  list = tables.filter(list, function(p)
    return p > least
  end)
  return tables.join({ least }, list)
end

---Whether a search for each p would keep the user waiting.
---@param graph parlab.Tasks
---@return boolean
function sweep.is_large(graph)
  return #graph.names > MOST_SEARCHED_TASKS or #graph.from > MOST_SEARCHED_EDGES
end

---@param analysis parlab.GraphAnalysis
---@param speeds? number[]
---@return integer[]
function sweep.few_doublings(analysis, speeds)
  local most = sweep.is_large(analysis.graph) and MOST_COUNTS_IF_LARGE or MOST_COUNTS
  return thin(sweep.doublings(analysis, speeds), most)
end

---The options of a schedule on p workers. Unless told otherwise, a large graph is not searched.
---@param graph parlab.Tasks
---@param given table
---@param p? integer
---@return parlab.ScheduleOptions
function sweep.quick_options(graph, given, p)
  local options = problem.new(graph, given, p)
  if given.algorithm == nil and given.effort == nil and sweep.is_large(graph) then
    options.algorithm = (graph.processors or given.speeds) and "heft" or "critical_path"
  end
  return options
end

---@param graph parlab.Tasks
---@param speeds? number[] already checked
---@return number time of all the work on the first worker
function sweep.serial_time(graph, speeds)
  local work = 0.0
  for task, cost in ipairs(graph.costs) do
    work = work + (type(cost) == "table" and cost[1] or cost or 1) * (graph.cores[task] or 1.0)
  end
  return work / (speeds and speeds[1] or 1)
end

---Says what the speedups are held against, where that is not plain.
---@param notes string[]
---@param graph parlab.Tasks
---@param speeds? number[]
function sweep.add_baseline_note(notes, graph, speeds)
  if graph.processors or speeds then
    table.insert(notes, "Speedups are over the first worker alone.")
  elseif resources.widest(graph) > 1 then
    table.insert(notes, "Work and speedups count a task's time once for each of its cores.")
  end
end

---A search on more workers can end worse than one on fewer, whose schedule then serves for both.
---A list scheduler keeps its anomalies.
---@param fn string
---@param graph parlab.Tasks
---@param list integer[] rising
---@param options table those of a schedule
---@param known? table a schedule for one p, which is not scheduled again
---@return parlab.SweepRow[]
function sweep.rows(fn, graph, list, options, known)
  local rows, is_search, best, serial = {}, problem.is_search(options.algorithm), nil, nil
  for i, p in ipairs(list) do
    local own = known and known.p == p and known or problem.solve(fn, graph, options, p)
    if not (best and is_search) or own.optimal or own.makespan <= best.makespan then
      best = own
    end
    local optimal = own.optimal or best.makespan <= own.lower
    local row = {
      p = p,
      makespan = best.makespan,
      lower = math.min(own.lower, best.makespan),
      gap = optimal and 0 or best.makespan / own.lower - 1,
      optimal = optimal,
      origin = best.origin,
      found_on = best.p ~= p and best.p or nil,
    }
    serial = serial or sweep.serial_time(graph, options.speeds) -- solving has checked the speeds
    if serial > 0 and best.makespan > 0 then
      row.speedup = serial / best.makespan
      row.efficiency = row.speedup / p
    end
    rows[i] = row
  end
  return rows
end

---The rows had searches of their own, so one of them may know better than the saturation's.
---@param saturation parlab.Saturation
---@param rows parlab.SweepRow[]
function sweep.improve_saturation(saturation, rows)
  for _, row in ipairs(rows) do
    local slack = (row.p < saturation.p and 1e-12 or -1e-12) * saturation.makespan
    if row.makespan <= saturation.makespan + slack then
      saturation.p, saturation.makespan = row.p, row.makespan
    end
  end
end

return sweep
