-- A graph's schedules over p: for graph:sweep, the reports and the command.
local counts = require "parlab.base.counts"
local record = require "parlab.study.record"
local schedule = require "parlab.dag.schedule"

local sweep = {}

---@class parlab.SweepRow
---@field p integer
---@field makespan number
---@field lower number
---@field gap number
---@field optimal boolean
---@field origin string
---@field found_on? integer fewer workers, whose schedule this is
---@field speedup? number over all the tasks on the first worker; nil if they take no time
---@field efficiency? number

---@param fn string
---@param given any
---@return integer[] counts rising, without repeats
function sweep.counts(fn, given)
  local list, distinct = counts.list(fn, "p", given, record.check_p), {}
  table.sort(list)
  for i, p in ipairs(list) do
    distinct[#distinct + 1] = p ~= list[i - 1] and p or nil
  end
  return distinct
end

---Doublings up to twice the average parallelism, or up to all the unequal workers.
---@param analysis parlab.GraphAnalysis
---@param speeds? number[]
---@return integer[]
function sweep.doublings(analysis, speeds)
  local most = 2
  while most < 2 * analysis.average_parallelism do
    most = 2 * most
  end
  return counts.default(schedule.unequal_workers(analysis.graph, speeds) or most)
end

---@param graph parlab.Graph
---@param speeds? number[] already checked
---@return number time of all the tasks on the first worker
function sweep.serial_time(graph, speeds)
  local work = 0.0
  for _, cost in ipairs(graph.costs) do
    work = work + (type(cost) == "table" and cost[1] or cost or 1)
  end
  return work / (speeds and speeds[1] or 1)
end

---A search on more workers can end worse than one on fewer, whose schedule then serves for both.
---A list scheduler keeps its anomalies.
---@param fn string
---@param graph parlab.Graph
---@param list integer[] rising
---@param options parlab.ScheduleOptions
---@param known? parlab.GraphSchedule for one p, which is not scheduled again
---@return parlab.SweepRow[]
function sweep.rows(fn, graph, list, options, known)
  local rows, best, serial = {}, nil, nil
  for i, p in ipairs(list) do
    local own = known and known.p == p and known or schedule.solve(fn, graph, options, p)
    local inherits = best and schedule.is_search(options.algorithm) and best.makespan < own.makespan
    best = inherits and not own.optimal and best or own
    serial = serial or sweep.serial_time(graph, options.speeds)
    local speedup = serial > 0 and best.makespan > 0 and serial / best.makespan or nil
    local optimal = own.optimal or best.makespan <= own.lower
    rows[i] = {
      p = p,
      makespan = best.makespan,
      lower = math.min(own.lower, best.makespan),
      gap = optimal and 0 or best.makespan / own.lower - 1,
      optimal = optimal,
      origin = best.origin,
      found_on = best.p ~= p and best.p or nil,
      speedup = speedup,
      efficiency = speedup and speedup / p,
    }
  end
  return rows
end

return sweep
