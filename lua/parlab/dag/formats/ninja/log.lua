-- .ninja_log, which has the wall time of each output's latest command.
local core = require "parlab.core"
local errors = require "parlab.base.errors"
local text = require "parlab.base.text"

local log = {}

-- The ninja that writes each version of the log. It matters since 1.12 changed the order of jobs.
local WRITERS = { ["5"] = "1.11 or older", ["6"] = "1.12", ["7"] = "1.13 or newer" }

---@param content string
---@return string? version of ninja
function log.writer(content)
  return WRITERS[content:match("^# ninja log v(%d)%s")]
end

---@param content string
---@return table<string, number> seconds by output; a later build's row replaces an earlier one
function log.times(content)
  if not log.writer(content) then
    errors.fail("line 1: it is not a log of ninja, of version 5 to 7")
  end
  local seconds = {}
  -- An interrupted build may leave its last line unfinished.
  for number, line in text.lines(content:match("^.*\n") or "") do
    local start, finish, path = line:match("^(%d+)\t(%d+)\t%-?%d+\t([^\t]+)\t")
    local elapsed = start and (tonumber(finish) - tonumber(start)) / 1000
    if elapsed and elapsed >= 0 and elapsed <= core.graph.most_cost then
      seconds[path] = elapsed
    elseif line:find("^[^#]") then
      errors.fail("line %d: expected a start, a later end, a date, an output and a hash", number)
    end
  end
  return seconds
end

return log
