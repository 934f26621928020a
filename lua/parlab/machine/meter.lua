-- Tells for each run whether other programs disturbed it. The rule is in csrc/stats/disturbance.c.
local core = require "parlab.core"

local load = core.load

-- Linux counts the processors' time in hundredths of a second, so the others' load is taken over
-- at least this long.
local WINDOW = 0.25

-- A load that comes in bursts, and disturbs every run, also meets a pause that is as long as a run.
local LONGEST_PAUSE = 30

-- In processors.
local NOTABLE_LOAD = 0.05

---@class parlab.Meter
---@field has_seen_load boolean other processes have worked while nothing was being measured
---@field log userdata
---@field older? parlab.LoadReading these two take turns to start the window
---@field newer? parlab.LoadReading
---@field confine? integer
---@field before? parlab.LoadReading
---@field waits_before? parlab.Waits
local Meter = {}
Meter.__index = Meter

---@param confine? integer the run may use only so many of the processors
function Meter:start(confine)
  self.confine = confine
  self.before = load.read(confine)
  self.waits_before = load.own_waits(self.log)
end

---Watches the machine while nothing is measured. A load that stops whenever the program does is
---the program's own, such as a server or the kernel working for it.
---@param after number the seconds of the run before
function Meter:pause(after)
  local before = load.read()
  load.pause(math.min(LONGEST_PAUSE, math.max(WINDOW, after)))
  local now = load.read()
  if before and now and load.others(before, now) > NOTABLE_LOAD then
    self.has_seen_load = true
  end
end

---@param run parlab.Run
---@param waits parlab.Waits those of this process's threads, now
---@param after parlab.LoadReading
---@param p integer
---@return parlab.RunWaits
function Meter:waits_of(run, waits, after, p)
  local elapsed = math.max(after.time - self.before.time, run.time)
  local found = { p = p, time = elapsed, elapsed = elapsed, cpu = after.own - self.before.own }
  for name, total in pairs(waits) do
    found[name] = total - self.waits_before[name]
  end
  if run.waits then
    -- Where a program times a part of itself, all its waiting may have been in that part.
    found.time, found.cpu = run.time, math.max(0, found.cpu - found.ran)
    found.ran, found.waited, found.turns = run.waits.ran, run.waits.waited, run.waits.turns
  elseif run.timed then
    -- All the time outside the timing may have been a wait.
    found.waited = math.max(0, found.waited - math.max(0, elapsed - run.timed))
    found.time, found.elapsed, found.cpu = run.timed, run.timed, math.min(found.cpu, p * run.timed)
  end
  return found
end

---The readings over which the others' load is taken: the run's own if it is long enough, and
---otherwise ones that reach further back.
---@param after parlab.LoadReading
---@param waits parlab.RunWaits
---@return parlab.LoadReading from
---@return parlab.LoadReading to
function Meter:window(after, waits)
  local now = self.confine and load.read() or after
  if now.time - self.newer.time >= WINDOW then
    self.older, self.newer = self.newer, now
  end
  if after.time - self.before.time >= WINDOW then
    return self.before, after
  end
  local is_too_short = now.time - self.older.time < WINDOW
  if is_too_short and load.judge(self.older, now, waits, now.processors).by then
    self:pause(0) -- it has waited, and only a longer look tells for whom
    now = load.read() or now
  end
  return self.older, now
end

---Judges the run since `start`, and adds `waited`, `others` and `stolen` to it.
---@param run parlab.Run
---@param p integer
---@return "processes"|"hypervisor"|nil disturber
function Meter:stop(run, p)
  local own_waits, after = load.own_waits(self.log), load.read(self.confine)
  if not (self.before and after and self.older) then
    return nil
  end
  local waits = self:waits_of(run, own_waits, after, p)
  local from, to = self:window(after, waits)
  local found = load.judge(from, to, waits)
  -- A sample may be the mean of a batch of calls, or the part of a launch that the program timed.
  local share = run.time / waits.elapsed
  run.waited, run.others = share * found.waited, run.time / waits.time * found.others
  run.stolen, run.waits = share * found.stolen, nil
  return found.by
end

---Whether this process has waited for a processor since `start`, whoever had it. A rank cannot
---tell the rest of its job from other programs.
---@param p integer its threads
---@return boolean
function Meter:has_waited(p)
  local own_waits, after = load.own_waits(self.log), load.read()
  if not (self.before and after) then
    return false
  end
  local waits = self:waits_of({ time = 0 }, own_waits, after, p)
  return load.judge(self.before, after, waits, after.processors).by ~= nil
end

---@return parlab.Meter
return function()
  local now = load.read()
  local meter = { log = load.new_log(), older = now, newer = now, has_seen_load = false }
  return setmetatable(meter, Meter)
end
