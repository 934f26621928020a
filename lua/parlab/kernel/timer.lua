-- Timed runs of a kernel on typical inputs, on threads or on a device. The inputs and the room for
-- the result are made once for each size, and the result is checked, all outside the timing.
local kernel = require "parlab.kernel"
local tables = require "parlab.base.tables"
local trials = require("parlab.core").trials

---@class parlab.KernelTimer
---@field fn string
---@field description parlab.KernelDescription
---@field dtype? parlab.Dtype
---@field kept table<number, { inputs: any[], out: any }>
---@field workspace? userdata while it is held, no run has to allocate it again
local Timer = {}
Timer.__index = Timer

---@param n number
---@return { inputs: any[], out: any }
function Timer:arrays(n)
  if not self.kept[n] then
    self.kept[n] = { inputs = kernel.inputs(self.fn, self.description, n, self.dtype) }
  end
  return self.kept[n]
end

---@param n number
---@param how { repeats: integer?, limit: number?, verify: boolean? }
---@param ... table options of the call; a later table overrides an earlier one
---@return parlab.KernelRun? run the mean of the repeats
---@return string? message
function Timer:run(n, how, ...)
  local arrays = self:arrays(n)
  local settings = { out = arrays.out }
  for _, source in ipairs { ... } do
    tables.update(settings, source)
  end
  local run, message =
    trials.run(self.fn, self.description.number, how, kernel.arguments(arrays.inputs, settings))
  if not run then
    return nil, message
  end
  if self.description.takes_out then
    arrays.out = run.out
  end
  self.workspace, run.workspace, run.out = run.workspace, nil, nil
  run.time = math.max(run.time, 1e-9)
  return run
end

---@param fn string
---@param description parlab.KernelDescription
---@param dtype? parlab.Dtype
---@return parlab.KernelTimer
return function(fn, description, dtype)
  return setmetatable({ fn = fn, description = description, dtype = dtype, kept = {} }, Timer)
end
