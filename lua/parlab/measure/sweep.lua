-- Runs every point of a sweep in rounds, so that a drift of the machine reaches them all alike.
local core = require "parlab.core"
local errors = require "parlab.base.errors"
local new_meter = require "parlab.machine.meter"

local clock = core.machine.clock

---How bad a failure is: it may pass, it would recur at this point, or it ends the measuring. With
---"start_over" the workload has changed how it runs on several processors, which voids those runs.
---@alias parlab.Severity "run"|"point"|"fatal"|"start_over"

---Its `run` calls `start_timing` after any preparation that is not timed.
---@class parlab.Workload
---@field name string
---@field description table for the study's record
---@field traits? parlab.Traits likewise
---@field params? parlab.Sweeps in place of the option `params`
---@field command? parlab.Command if it is one
---@field default_n? number|number[]
---@field default_p? integer
---@field processors? integer that the work can use, if they are not the host's
---@field conclude? fun(found: table, trials: parlab.CountedRuns[]) adds to the record
---@field probe? fun(): table?, string? measures the limits of the device that the work ran on
---@field threads? integer that each of the p has, if those are ranks
---@field confines? boolean a run may use only p processors
---@field note? string for the study's readers
---@field work_exponent integer
---@field check_size fun(fn: string, name: string, n: any): number
---@field run fun(trial: parlab.Trial, start_timing: fun()): parlab.Run?, string?, parlab.Severity?
---@field baseline fun(n: number?, has_one: boolean, params: parlab.Params?): string? the name of
---one that needs timing; the parameters are those that change it
---@field changes_baseline? fun(name: string): boolean default: every parameter does

---@alias parlab.CountedRuns { p: integer, n: number?, params: table?, runs: parlab.Run[] }

---@class parlab.Schedule
---@field warmup integer rounds that are not kept
---@field warmup_budget number seconds after which the warm-up ends anyway
---@field min_runs integer
---@field max_runs integer
---@field max_repeats integer of disturbed runs, at each point
---@field precision number
---@field budget number seconds
---@field ignore_load boolean

---@class parlab.SweepObserver
---@field before_run fun(trial: parlab.Trial, seconds_left: number?)
---@field after_run fun()

---@class parlab.Sweep
---@field trials parlab.Trial[]
---@field schedule parlab.Schedule
---@field observer parlab.SweepObserver
---@field meter parlab.Meter
---@field interrupt_state integer
---@field start number
---@field rounds integer
---@field expected_end? number
---@field has_worked table<parlab.Workload, boolean>
local Sweep = {}
Sweep.__index = Sweep

local FAILURES_TO_GIVE_UP = 3

-- Six runs are the fewest whose range holds the median with 95% confidence.
local FEWEST_FOR_AN_INTERVAL = 6

-- Summarising after every run would take quadratic time, so the runs must grow by this factor.
local GROWTH_BETWEEN_ESTIMATES = 1.05

-- A load is the program's own if it was gone in so many pauses, and in all of them. The second
-- figure has to do when the budget ends the repeats.
local QUIET_PAUSES, FEWEST_QUIET_PAUSES = 3, 2

---How many runs the trial needs, if its interval goes on narrowing with their square root.
---@param trial parlab.Trial
---@param schedule parlab.Schedule
---@return number
local function runs_needed(trial, schedule)
  local count, needed = #trial.times, FEWEST_FOR_AN_INTERVAL
  if trial.needed and count < trial.needed.until_count then
    needed = trial.needed.runs
  elseif count >= needed then
    local summary = core.stats.summarize(trial.times)
    local excess = (summary.high - summary.low) / 2 / (schedule.precision * summary.median)
    needed = math.ceil(count * excess ^ 2)
    local next_count = GROWTH_BETWEEN_ESTIMATES * count
    if needed > count then
      next_count = math.min(next_count, needed)
    end
    trial.needed = { runs = needed, until_count = next_count }
  end
  return math.max(needed, schedule.min_runs)
end

---How many more runs the trial must have whatever the budget, would like to have, and may have.
---@param trial parlab.Trial
---@return number least
---@return number wanted
---@return number most
function Sweep:runs_left(trial)
  local schedule, attempts = self.schedule, #trial.times + trial.failures
  if trial.given_up then
    return 0, 0, 0
  end
  local least = schedule.min_runs - attempts - trial.disturbed
  if trial.disturbed >= schedule.max_repeats then
    return least, least, least
  end
  local most = schedule.max_runs - attempts
  return least, math.min(most, runs_needed(trial, schedule) - #trial.times), most
end

---While any point wants runs, all take part, so that they stay interleaved. Points that a resumed
---sweep had finished do not.
---@return parlab.Trial[] trials of the next round
---@return number rounds that are expected, with that one
function Sweep:plan_round()
  local required, welcome, least_rounds, wanted_rounds, seconds = {}, {}, 0, 0, 0
  for _, trial in ipairs(self.trials) do
    local least, wanted, most = self:runs_left(trial)
    least_rounds, wanted_rounds = math.max(least_rounds, least), math.max(wanted_rounds, wanted)
    if least > 0 then
      table.insert(required, trial)
    end
    if wanted > 0 or most > 0 and trial.earlier == 0 then
      table.insert(welcome, trial)
      seconds = seconds + (trial.seconds or 0)
    end
  end
  local time_left = self.schedule.budget - (clock() - self.start)
  local affordable = math.floor(time_left / math.max(seconds, 1e-9))
  if wanted_rounds <= 0 or affordable < 1 then
    return required, least_rounds
  end
  return welcome, math.min(wanted_rounds, math.max(affordable, least_rounds))
end

---@param trial parlab.Trial
---@param pauses integer
function Sweep:check_for_own_load(trial, pauses)
  local is_explained = trial.quiet_pauses >= pauses and not self.meter.has_seen_load
  if is_explained and not trial.has_own_load and trial:is_disturbed(self.schedule.max_runs) then
    trial:accept_load()
  end
end

---@param workload parlab.Workload
function Sweep:start_over(workload)
  for _, trial in ipairs(self.trials) do
    if trial.workload == workload and trial.p > 1 then
      trial:clear()
    end
  end
end

---Until something has worked, an error or a fatal failure is a mistake in the set-up. After that it
---is one more failed run, since the samples so far must not be lost.
---@param trial parlab.Trial
---@return parlab.Run?
function Sweep:attempt(trial)
  local workload = trial.workload
  local function start_timing()
    self.meter:start(workload.confines and trial:cores() or nil)
  end
  start_timing()
  local returned, run, reason, severity = errors.catch(workload.run, trial, start_timing)
  if not returned then
    if not self.has_worked[workload] or run.kind == "interrupt" then
      errors.raise(run)
    end
    run, reason = nil, tostring(run)
  elseif severity == "fatal" and not self.has_worked[workload] then
    errors.fail("%s", reason)
  elseif severity == "start_over" then
    self:start_over(workload)
    return self:attempt(trial)
  end
  if run then
    self.has_worked[workload] = true
  else
    trial:add_failure(reason)
    trial.given_up = #trial.runs == 0
      and (severity == "point" or trial.failures >= FAILURES_TO_GIVE_UP)
  end
  return run
end

---A run is added and saved before any pause, so an interrupt loses at most the one in progress.
---@param trial parlab.Trial
---@param is_kept boolean
function Sweep:run_once(trial, is_kept)
  self.observer.before_run(trial, self.expected_end and self.expected_end - clock())
  local start, meter = clock(), self.meter
  local run = self:attempt(trial)
  trial.seconds = clock() - start
  if not run then
    return
  end
  local disturber = meter:stop(run, trial:cores())
  run.disturber = not self.schedule.ignore_load and disturber or nil
  local needs_pause = run.disturber == "processes" and trial.quiet_pauses < QUIET_PAUSES
  if is_kept then
    trial:add(run)
    self.observer.after_run()
  end
  if needs_pause and not meter.has_seen_load then
    meter:pause(trial.seconds)
    trial.quiet_pauses = trial.quiet_pauses + 1
    self:check_for_own_load(trial, QUIET_PAUSES)
  end
end

---@param trials parlab.Trial[]
---@param is_kept boolean false for a round of the warm-up
function Sweep:run_round(trials, is_kept)
  self.rounds = self.rounds + 1
  for i = 1, #trials do
    -- Forwards and backwards in turn, so that no point always follows the same other.
    local trial = trials[self.rounds % 2 == 1 and i or #trials + 1 - i]
    if not is_kept and clock() - self.start > self.schedule.warmup_budget then
      return
    end
    self:run_once(trial, is_kept)
    -- Ctrl-C raises no error while a coroutine runs, and a measured function may have caught it.
    if core.machine.interrupt_state() ~= self.interrupt_state then
      errors.interrupt()
    end
  end
end

function Sweep:run()
  while true do
    local trials, rounds = self:plan_round()
    if #trials == 0 then
      break
    end
    local seconds = 0
    for _, trial in ipairs(trials) do
      seconds = seconds + (trial.seconds or math.huge)
    end
    self.expected_end = seconds < math.huge and clock() + rounds * seconds or nil
    self:run_round(trials, self.rounds >= self.schedule.warmup)
  end
  for _, trial in ipairs(self.trials) do
    self:check_for_own_load(trial, FEWEST_QUIET_PAUSES)
  end
end

---Fills in the trials' runs. A fatal failure is raised with `errors.fail`.
---@param trials parlab.Trial[]
---@param schedule parlab.Schedule
---@param observer parlab.SweepObserver
return function(trials, schedule, observer)
  setmetatable({
    trials = trials,
    schedule = schedule,
    observer = observer,
    meter = new_meter(),
    interrupt_state = core.machine.interrupt_state(),
    start = clock(),
    rounds = 0,
    has_worked = {},
  }, Sweep):run()
end
