-- machine:predict: a kernel's time on a profile, from its run on one worker.
local core = require "parlab.core"
local profile = require "parlab.machine.profile"
local rates = require "parlab.machine.rates"
local roofline = require "parlab.study.roofline"
local series = require "parlab.study.series"
local studies = require "parlab.study"
local text = require "parlab.base.text"

local check, FN = core.check, "machine:predict"

---A kernel's predicted time on a machine.
---@class parlab.MachinePrediction
---@field p integer
---@field time number
---@field speedup number over one worker of that machine
---@field efficiency number
---@field limit number the least time that the roofline allows
---@field bound string what sets that limit: "arithmetic", "memory", "L1" and so on
---@field guess boolean other programs disturbed the study's run, or the probe of a profile

local metatable = { __name = "parlab.machine_prediction" }

---@param self parlab.MachinePrediction
---@return string
function metatable.__tostring(self)
  return ("p = %d: %s, speedup %s, efficiency %s; %s allows %s%s"):format(
    self.p,
    text.seconds(self.time),
    text.number(self.speedup),
    text.percent(self.efficiency),
    self.bound,
    text.seconds(self.limit),
    self.guess and "\nThis is a guess. The machine was busy during the measuring." or ""
  )
end

---The profile of the machine that the study ran on.
---@param study parlab.Study
---@param target parlab.MachineData
---@return parlab.MachineData
local function origin(study, target)
  local own = study.machine or {}
  return profile.has_rates(own) and own
    or own.cpu == target.cpu and own.processors == target.processors and target
    or check.fail(
      FN,
      "the study ran on another machine, whose rates it lacks: measure it with probe = true"
    )
end

---@param machine parlab.Machine
---@param study parlab.Study
---@param p integer
---@param options? { n: number? }
---@return parlab.MachinePrediction
return function(machine, study, p, options)
  local target = profile.require_rates(FN, machine)
  study = studies.check(FN, "study", study)
  local one = series.select(FN, study, check.options(FN, options, { "n" }).n)
  p = check.number(FN, "p", p, "count")
  if p > target.processors then
    check.expected(FN, "p", p, ("at most the machine's %d processors"):format(target.processors))
  end
  local row = one.rows[1]
  local point = one.point_of[row]
  local work = roofline.work_of(FN, point)
  if row.p ~= 1 then
    check.fail(FN, "the study needs a run at p = 1")
  elseif study.scaling == "weak" then
    check.fail(FN, "it predicts one problem size, but this is a study of weak scaling")
  end

  local dtype = study.traits and study.traits.dtype
  local source = origin(study, target)
  local measured = rates.at(source, 1, work.footprint, dtype)
  rates.fill_in(target, source, measured.source ~= "memory")
  local alone, team =
    rates.at(target, 1, work.footprint, dtype), rates.at(target, p, work.footprint, dtype)
  local serial = point.serial and core.stats.summarize(point.serial).median or 0
  local function time_on(workers)
    return core.probe.team_time(work, row.time, serial, measured, alone, workers)
  end
  local time = time_on(team) + work.regions * rates.fork_join(target, p)
  local limit, bound = roofline.limit(work, team)
  return setmetatable({
    p = p,
    time = time,
    speedup = time_on(alone) / time,
    efficiency = time_on(alone) / time / p,
    limit = limit,
    bound = bound,
    guess = row.disturbed or source.disturbed or target.disturbed or false,
  }, metatable)
end
