-- Runs the tasks of one phase on this process's threads, for both engines.
local calls = require "parlab.parallel.calls"
local core = require "parlab.core"

---After a failure, the tasks that have not begun are left out. A table that tasks changed would
---make the output depend on p, and on the attempts that failed.
---@param fn string
---@param inputs any[]
---@param team parlab.ParallelOptions
---@param task fun(input: any): parlab.TaskOutput
---@return parlab.TaskOutput[]?
---@return string? message
return function(fn, inputs, team, task)
  local failed, atomic = core.arrays.zeros(1, "u8"), core.atomic
  local outputs, message = calls.map(fn, inputs, function(input)
    local output = atomic.get(failed, 1) == 0 and task(input) or {}
    atomic.max(failed, 1, output.failure and 1 or 0)
    return output
  end, team)
  for _, output in ipairs(outputs or {}) do
    message = message or output.failure
  end
  return not message and outputs or nil, message
end
