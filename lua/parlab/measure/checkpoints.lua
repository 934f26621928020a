-- Saves a sweep's study as its runs end, so that whatever stops the sweep loses next to nothing.
local check_list = require "parlab.base.check_list"
local core = require "parlab.core"
local spare = require "parlab.measure.spare"
local study_formats = require "parlab.study.formats"

local check, clock = core.check, core.machine.clock

-- Saving after each of many short runs would take quadratic time. Beyond the first seconds, it gets
-- this share of the sweep's time.
local FREE_SECONDS, SHARE = 0.5, 0.05

---@class parlab.Destination
---@field path string
---@field spare? string gets the runs until the sweep has succeeded, if `path` holds other results
---@field is_spare_new? boolean

---@class parlab.Checkpoints
---@field destinations parlab.Destination[]
---@field needs_baseline boolean
---@field start number
---@field spent number seconds of saving
local Checkpoints = {}
Checkpoints.__index = Checkpoints

---Saves to the paths that are files. A failure does not stop the sweep: the disk may have room
---again later.
---@param study parlab.Study
function Checkpoints:save(study)
  local _ <close> = core.text.hold_write_signals()
  for _, destination in ipairs(self.destinations) do
    if core.text.file_identity(destination.path) then
      study:save(destination.spare or destination.path)
    end
  end
end

---Saves if there is time for it.
---@param snapshot fun(): parlab.Study?
function Checkpoints:offer(snapshot)
  local now = clock()
  if #self.destinations == 0 or self.spent > FREE_SECONDS + SHARE * (now - self.start) then
    return
  end
  local study = snapshot()
  if study then
    self:save(study)
  end
  self.spent = self.spent + clock() - now
end

---@param study parlab.Study
---@param moved table<string, string> gets the spare of each path that is left as it was
---@return string? problem
function Checkpoints:finish(study, moved)
  local has_failed, problem = self.needs_baseline and #study.baselines == 0, nil
  for _, destination in ipairs(self.destinations) do
    local path, aside = destination.path, destination.spare
    if aside and (has_failed or not spare.may_replace(study, path)) then
      moved[path] = aside
      problem = select(2, study:save(aside)) or spare.explain(path, aside)
    else
      local saved, message = study:save(path)
      problem = message or problem
      if saved and aside and destination.is_spare_new and os then
        os.remove(aside)
      end
    end
  end
  return problem
end

---@param fn string
---@param plan parlab.MeasurePlan
---@return parlab.Checkpoints?
---@return string? message why a file cannot be written
return function(fn, plan)
  local given, destinations = plan.options.save, {}
  local list = type(given) == "table" and given or { given }
  for i, path in ipairs(check_list(fn, "save", list, check.string)) do
    study_formats:writer(fn, path)
    local writable, problem = core.text.check_writable(path)
    if not writable then
      return nil, problem
    end
    local aside = spare.path(path, plan.earlier)
    local is_new = aside and not spare.has_contents(aside)
    destinations[i] = { path = path, spare = aside, is_spare_new = is_new }
  end
  local checkpoints = {
    destinations = destinations,
    needs_baseline = plan.options.baseline ~= nil,
    start = clock(),
    spent = 0,
  }
  return (setmetatable(checkpoints, Checkpoints))
end
