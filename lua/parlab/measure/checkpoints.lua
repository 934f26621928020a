-- Saves a sweep's study as its runs end, so that whatever stops the sweep loses next to nothing.
local check_list = require "parlab.base.check_list"
local core = require "parlab.core"
local study_formats = require "parlab.study.formats"

local check, clock = core.check, core.machine.clock

-- Saving after each of many short runs would take quadratic time. Beyond the first seconds, it gets
-- this share of the sweep's time.
local FREE_SECONDS, SHARE = 0.5, 0.05

---@class parlab.Checkpoints
---@field paths string[]
---@field start number
---@field spent number seconds of saving
local Checkpoints = {}
Checkpoints.__index = Checkpoints

---Saves to the paths that are files, if there is time for it. A failure does not stop the sweep:
---the disk may have room again later.
---@param snapshot fun(): parlab.Study?
function Checkpoints:offer(snapshot)
  local now = clock()
  if #self.paths == 0 or self.spent > FREE_SECONDS + SHARE * (now - self.start) then
    return
  end
  local study, _ <close> = snapshot(), core.text.hold_write_signals()
  for _, path in ipairs(self.paths) do
    if study and core.text.file_identity(path) then
      study:save(path)
    end
  end
  self.spent = self.spent + clock() - now
end

---@param study parlab.Study
---@return string? problem
function Checkpoints:finish(study)
  local problem
  for _, path in ipairs(self.paths) do
    problem = select(2, study:save(path)) or problem
  end
  return problem
end

---@param fn string
---@param given any a path, a list of them, or nil
---@return parlab.Checkpoints?
---@return string? message why one cannot be written
return function(fn, given)
  local list = type(given) == "table" and given or { given }
  local paths = check_list(fn, "save", list, check.string)
  for _, path in ipairs(paths) do
    study_formats:writer(fn, path)
    local writable, problem = core.text.check_writable(path)
    if not writable then
      return nil, problem
    end
  end
  return (setmetatable({ paths = paths, start = clock(), spent = 0 }, Checkpoints))
end
