-- Logs with a line of name=value pairs for each run, such as "threads=4 time=3.1s".
local headings = require "parlab.base.table.headings"
local quantity = require "parlab.base.quantity"
local reader = require "parlab.base.table.reader"
local sheet = require "parlab.study.formats.sheet"
local text = require "parlab.base.text"
local timings = require "parlab.study.formats.timings"

local name_value = {}

local PAIR = "%f[%w_]([%a_][%w_]*) ?[=:] *()"

---@param line string
---@return table<string, string> pairs
---@return boolean is_run it has a p and a result
local function read_line(line)
  local found, roles = {}, {}
  for name, at in line:sub(1, 1000):gmatch(PAIR) do
    local value, unit = line:match("^(%S*) ?(%S*)", at)
    unit = unit:gsub("[,;]$", "")
    found[name] = quantity.UNITS[unit] and value .. unit or value:gsub("[,;]$", "")
    roles[found[name]:find("^%d") and headings.read(name).role or "other"] = true
  end
  return found, roles.p and (roles.time or roles.throughput or roles.speedup) or false
end

---@type parlab.Recogniser
function name_value.recognises(input)
  local runs = 0
  for _, line in text.lines(input:head(1 << 14)) do
    if line:find("^[%s|]*%d[%d.]*[%s,;|]+%d") then
      return false -- a row of a table
    elseif not reader.is_comment(line) and select(2, read_line(line)) then
      runs = runs + 1
    end
  end
  return runs >= 2
end

---@type parlab.StudyReader
function name_value.read(input, options)
  sheet.check_lines(input:text())
  local objects, places, others = {}, {}, {}
  for at, line in text.lines(input:text()) do
    if not reader.is_empty(line) and not reader.is_comment(line) then
      local found, is_run = read_line(line)
      if is_run then
        table.insert(objects, found)
        table.insert(places, at)
      else
        table.insert(others, at)
      end
    end
  end
  local found = sheet.from_objects(objects, places)
  local skip = sheet.skipper(found, "because it does not have both p and a time")
  for _, at in ipairs(others) do
    skip("line " .. at)
  end
  return timings.record(found, options)
end

return name_value
