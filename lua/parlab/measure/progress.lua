-- A sweep's progress on standard error: a bar on a terminal, which is erased when its variable goes
-- out of scope, or else a line now and then.
local core = require "parlab.core"
local settings = require "parlab.study.settings"
local text = require "parlab.base.text"

local clock = core.machine.clock
local WIDTH, SECONDS_BETWEEN_DRAWINGS, ERASE = 24, 0.1, "\r\27[K"

-- A log's lines come further apart as the sweep goes on.
local SHORTEST_SILENCE, LONGEST_SILENCE = 10, 300

---@class parlab.Progress
---@field style? "bar"|"lines"
---@field start number
---@field next number when it is next shown
---@field runs integer that have started
---@field is_drawn? boolean
local Progress = {}
Progress.__index = Progress

---@param trial parlab.Trial
---@return string
local function name_point(trial)
  local name = trial.baseline and "baseline" or "p = " .. trial.p
  name = trial.n and name .. ", n = " .. text.count(trial.n) or name
  return trial.params and name .. ", " .. settings.text(trial.params) or name
end

---@param trial parlab.Trial
---@param seconds_left? number
function Progress:show(trial, seconds_left)
  local now = clock()
  self.runs = self.runs + 1
  if not self.style or now < self.next then
    return
  end
  local spent, left = now - self.start, math.max(0, seconds_left or math.huge)
  local outlook = "first round"
  if seconds_left then
    outlook = text.format("about %.0f s left", math.max(1, left))
  end
  if self.style == "lines" then
    self.next = now + math.min(LONGEST_SILENCE, math.max(SHORTEST_SILENCE, spent / 2))
    local template = "parlab: run %d starts after %.0f s, at %s; %s\n"
    -- A reader that has gone must not end the sweep.
    local _ <close> = core.text.hold_write_signals()
    io.stderr:write(text.format(template, self.runs, spent, name_point(trial), outlook))
    return
  end
  self.next, self.is_drawn = now + SECONDS_BETWEEN_DRAWINGS, true
  local filled = math.floor(WIDTH * spent / (spent + left + 1e-9))
  local bar = ("█"):rep(filled) .. ("░"):rep(WIDTH - filled)
  -- A line that wraps could not be erased.
  io.stderr:write(ERASE, (text.cut(("%s  %s  %s"):format(bar, outlook, name_point(trial)), 79)))
end

---Names a step after the sweep, whose length is not known.
---@param what string
function Progress:announce(what)
  if self.style == "bar" then
    self.is_drawn = true
    io.stderr:write(ERASE, what, "…")
  elseif self.style and clock() >= self.next then
    local _ <close> = core.text.hold_write_signals()
    io.stderr:write("parlab: ", what, "\n")
  end
end

function Progress:__close()
  if self.is_drawn then
    io.stderr:write(ERASE)
  end
end

---@param wanted? boolean by default, only a terminal gets it
---@return parlab.Progress
return function(wanted)
  local now = clock()
  local progress = setmetatable({ start = now, next = now, runs = 0 }, Progress)
  if wanted == false or not io then
    return progress
  elseif core.machine.is_terminal(io.stderr) and not (os and os.getenv("TERM") == "dumb") then
    progress.style = "bar"
  elseif wanted then
    progress.style, progress.next = "lines", now + SHORTEST_SILENCE
  end
  return progress
end
