-- Lists of processor counts or sizes, as users write them.
local check_list = require "parlab.base.check_list"
local check = require("parlab.core").check
local tables = require "parlab.base.tables"

local counts = {}

counts.MOST = 10000

local SYNTAX = 'a number, a list, or text such as "1,2,4", "1-8", "2-16+2" or "1-64x2"'

---@param word string
---@return number?
local function to_number(word)
  return word:find("^[%d.][%d.eE+-]*$") and tonumber(word) or nil
end

---The numbers that "1-8", "2-16+2" or "1-64x2" stands for; too many are cut short.
---@param item string
---@param from_0? boolean it may start at 0
---@return number[]?
function counts.range(item, from_0)
  local from, to, operator, by = item:gsub("%.%.", "-"):match("^([^-]+)%-([^x*+]+)([x*+]?)(.*)$")
  local value, last = to_number(from or ""), to_number(to or "")
  local step, adds = operator == "" and 1 or to_number(by or ""), operator == "" or operator == "+"
  if not (value and last and step) or last < value or step <= (adds and 0 or 1) then
    return nil
  elseif value <= 0 and not (adds and from_0) then
    return nil
  end
  local values = {}
  while value <= last and #values <= counts.MOST do
    table.insert(values, value)
    value = adds and value + step + 0.0 or value * (step + 0.0)
  end
  return values
end

---A number, a list, or text with ranges, as a checked list.
---@param fn string
---@param name string
---@param given any
---@param check_item fun(fn: string, name: string, item: any): number
---@return number[]
function counts.list(fn, name, given, check_item)
  local values = type(given) == "table" and given or {}
  if type(given) == "number" then
    return { check_item(fn, name, given) }
  elseif type(given) == "string" then
    local items = given:gsub("%s+", " "):match("^ ?(.-) ?$"):gsub(" ?, ?", ",")
    for item in (items .. ","):gmatch("([^, ]*)[, ]") do
      local more = to_number(item) and { to_number(item) } or counts.range(item)
      tables.append(values, more or check.expected(fn, name, given, SYNTAX))
      if #values > counts.MOST then
        break
      end
    end
  elseif type(given) ~= "table" then
    check.expected(fn, name, given, SYNTAX)
  end
  if #values == 0 or #values > counts.MOST then
    check.fail(fn, ("%s must have from 1 to %d values"):format(name, counts.MOST))
  end
  return check_list(fn, name, values, check_item)
end

---Every count up to 4; beyond that, the powers of two and the count itself.
---@param processors integer
---@return integer[]
function counts.default(processors)
  local list, p = {}, 1
  while p < processors do
    table.insert(list, p)
    p = processors <= 4 and p + 1 or 2 * p
  end
  list[#list + 1] = processors
  return list
end

return counts
