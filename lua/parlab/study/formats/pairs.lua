-- Logs with a line of name=value pairs for each run, such as "threads=4 time=3.1s".
local delimited = require "parlab.study.formats.delimited"
local fields = require "parlab.base.table.fields"
local headings = require "parlab.base.table.headings"
local quantity = require "parlab.base.quantity"
local sheet = require "parlab.study.formats.sheet"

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

---@param content string
---@return boolean
function name_value.recognises(content)
  local runs = 0
  for line in content:sub(1, 1 << 14):gmatch("[^\n]+") do
    if line:find("^[%s|]*%d[%d.]*[%s,;|]+%d") then
      return false -- a row of a table
    end
    runs = runs + (not fields.is_comment(line) and select(2, read_line(line)) and 1 or 0)
  end
  return runs >= 2
end

---@param content string
---@return parlab.Sheet
function name_value.read(content)
  local objects, places, others = {}, {}, {}
  for at, line in ipairs(delimited.lines(content)) do
    if not fields.is_empty(line) and not fields.is_comment(line) then
      local found, is_run = read_line(line)
      if is_run then
        objects[#objects + 1], places[#places + 1] = found, at
      else
        others[#others + 1] = at
      end
    end
  end
  local found = sheet.from_objects(objects, "line", places)
  local skip = sheet.skipper(found, "because it does not have both p and a time")
  for _, at in ipairs(others) do
    skip("line " .. at)
  end
  return found
end

return name_value
