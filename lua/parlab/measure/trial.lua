-- The runs at one point of a sweep: which of them count, and the point of a study that they make.
local record = require "parlab.study.record"
local splits = require "parlab.study.splits"
local tables = require "parlab.base.tables"

---What one run gave. All but `time` are optional, and most are as in parlab.Point.
---@class parlab.Run
---@field time number
---@field cpu? number
---@field memory? number
---@field serial? number
---@field overhead? number
---@field busy? number[]
---@field waited? number
---@field others? number
---@field stolen? number
---@field memory_bound? boolean
---@field work? parlab.Work
---@field waits? parlab.Waits of its processes, if the work was not done by this one
---@field timed? number the seconds behind `time`, where the workload did more than those
---@field disturber? "processes"|"hypervisor"

---The runs of one point, or of a baseline.
---@class parlab.Trial: parlab.CommandPoint
---@field workload parlab.Workload
---@field params? parlab.Params
---@field baseline? string its name, if this is the sequential program
---@field runs parlab.Run[] in the order taken, with the disturbed ones
---@field times number[] of the undisturbed ones, after those of the sweep that is resumed
---@field earlier integer how many of `times` are from that sweep
---@field disturbed integer how many of `runs` are
---@field quiet_pauses integer disturbed runs after which the machine turned out to be quiet
---@field has_own_load? boolean the processes that disturb it are taken to work for it
---@field seconds? number how long its last run took, with all that is not timed
---@field failures integer
---@field failure? string
---@field given_up? boolean
---@field needed? { runs: number, until_count: number } the sweep's last estimate
local Trial = {}
Trial.__index = Trial

-- The median of so many runs stands, however many others were disturbed.
local ENOUGH_CLEAN_RUNS = 3

---@param run parlab.Run
function Trial:add(run)
  if self.has_own_load and run.disturber == "processes" then
    run.disturber = nil
  end
  table.insert(self.runs, run)
  if run.disturber then
    self.disturbed = self.disturbed + 1
  else
    table.insert(self.times, run.time)
  end
end

---@return integer cores that a run keeps busy
function Trial:cores()
  return splits.cores(self, self.workload.traits) * (self.workload.threads or 1)
end

---@param reason? string
function Trial:add_failure(reason)
  self.failures, self.failure = self.failures + 1, reason
end

---Drops the runs so far.
function Trial:clear()
  self.runs, self.times = {}, table.move(self.times, 1, self.earlier, 1, {})
  self.disturbed, self.needed = 0, nil
end

---From now on, and for the runs so far, other processes do not count as a disturbance.
function Trial:accept_load()
  local runs = self.runs
  self.has_own_load = true
  self:clear()
  for _, run in ipairs(runs) do
    self:add(run)
  end
end

---@param most integer the runs that a point may have
---@return boolean
function Trial:is_disturbed(most)
  local clean = #self.times
  local has_enough = clean >= math.min(ENOUGH_CLEAN_RUNS, most) or clean > self.disturbed
  return self.disturbed > 0 and not has_enough
end

---@param most integer
---@return parlab.Run[] counted
---@return parlab.Run[] set_aside
function Trial:split(most)
  local counted, set_aside, counts_all = {}, {}, self:is_disturbed(most)
  local room = counts_all and most or most - self.earlier
  for _, run in ipairs(self.runs) do
    local counts = (counts_all or not run.disturber) and #counted < room
    table.insert(counts and counted or set_aside, run)
  end
  return counted, set_aside
end

---The samples, and each of these lists that every run has a value for.
---@param runs parlab.Run[]
---@param names string[]
---@return table
local function to_lists(runs, names)
  local lists = { samples = tables.pluck(runs, "time") }
  for _, name in ipairs(names) do
    local values = tables.pluck(runs, name)
    if #runs > 0 and #values == #runs then
      lists[name] = values
    end
  end
  return lists
end

---@param most integer
---@return parlab.Point
function Trial:to_point(most)
  local counted, set_aside = self:split(most)
  local point, first = to_lists(counted, record.PER_SAMPLE), counted[1] or {}
  point.p, point.n, point.params = self.p, self.n, self.params
  point.memory_bound, point.work = first.memory_bound, first.work
  point.disturbed = self:is_disturbed(most) or nil
  if self.failures > 0 then
    point.failures, point.failure = self.failures, self.failure
  end
  if #set_aside > 0 then
    point.set_aside = to_lists(set_aside, record.DISTURBANCE)
  end
  return point
end

---@param workload? parlab.Workload none for runs that a batch job has made
---@param point parlab.PlannedPoint|parlab.Position
---@param earlier? number[] undisturbed times from the sweep that is resumed
---@return parlab.Trial
return function(workload, point, earlier)
  earlier = earlier or {}
  return setmetatable({
    workload = workload,
    p = point.p,
    n = point.n,
    params = point.params,
    baseline = point.baseline,
    runs = {},
    times = tables.join(earlier),
    earlier = #earlier,
    seconds = earlier[#earlier],
    disturbed = 0,
    quiet_pauses = 0,
    failures = 0,
  }, Trial)
end
