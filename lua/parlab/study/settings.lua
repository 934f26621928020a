-- A setting gives each named parameter a value. Values are told apart by their text, so the number
-- 16 of a sweep is the word "16" of a command line.
local check = require("parlab.core").check
local fields = require "parlab.base.fields"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

---@alias parlab.Value string|number|boolean
---@alias parlab.Params table<string, parlab.Value>

local settings = {}

local LONGEST_VALUE = 4096

---The name of a parameter.
---@type parlab.Checker
function settings.check_name(fn, name, value)
  if check.string(fn, name, value) == "p" or value == "n" then
    check.fail(fn, ("a parameter cannot be named %s, which is given by itself"):format(value))
  end
  return value
end

---The value of a parameter.
---@type parlab.Checker
function settings.check_value(fn, name, value)
  if math.type(value) then
    check.number(fn, name, value, "finite")
  elseif type(value) ~= "string" and type(value) ~= "boolean" then
    check.expected(fn, name, value, "a number, a string or a boolean")
  elseif #tostring(value) > LONGEST_VALUE then
    check.fail(fn, ("%s may have at most %d bytes"):format(name, LONGEST_VALUE))
  end
  return value
end

---A copy, or nil if there are none.
---@type parlab.Checker
function settings.check(fn, name, given)
  local params = {}
  for key, value in pairs(fields.table(fn, name, given)) do
    settings.check_name(fn, "each key of " .. name, key)
    params[key] = settings.check_value(fn, name .. "." .. key, value)
  end
  return next(params) and params
end

---@param character string
---@return string
local function escape(character)
  return character == " " and " \\x20" or "\\" .. character
end

---A value that could be misread among others, or lose its blanks in a cell, is put in quotes.
---@param value parlab.Value
---@return string
function settings.value_text(value)
  local word = text.scalar(value)
  if word == "" or word:find('[,"\\]') or (" " .. word .. " "):find("  ", 1, true) then
    word = '"' .. word:gsub('["\\]', escape):gsub("( ) ", escape) .. '"'
  end
  return text.printable(word)
end

---Such as "chunk = 16, tile = 4"; empty if there are no parameters.
---@param params? parlab.Params
---@return string
function settings.text(params)
  if not params then
    return ""
  end
  local parts = {}
  for i, name in ipairs(tables.keys(params)) do
    parts[i] = text.printable(name) .. " = " .. settings.value_text(params[name])
  end
  return table.concat(parts, ", ")
end

---@param a any
---@param b any
---@return boolean
function settings.is_same_value(a, b)
  return a == b or a ~= nil and b ~= nil and text.scalar(a) == text.scalar(b)
end

---Numbers go by their size, and before words.
---@param a parlab.Value
---@param b parlab.Value
---@return boolean
function settings.is_value_before(a, b)
  local x, y = tonumber(a), tonumber(b)
  if x ~= y then
    return (x or math.huge) < (y or math.huge)
  end
  return text.scalar(a) < text.scalar(b)
end

---By the first name, in alphabetical order, at which they differ.
---@param a? parlab.Params
---@param b? parlab.Params
---@return boolean
function settings.is_before(a, b)
  if not (a and b) then
    return b ~= nil
  end
  local first
  for name, value in pairs(a) do
    local differs = b[name] ~= nil and not settings.is_same_value(value, b[name])
    if differs and (not first or name < first) then
      first = name
    end
  end
  return first ~= nil and settings.is_value_before(a[first], b[first])
end

---Whether `params` has every value of `part`.
---@param params? parlab.Params
---@param part? parlab.Params
---@return boolean
function settings.includes(params, part)
  for name, value in pairs(part or {}) do
    if not settings.is_same_value(value, params and params[name]) then
      return false
    end
  end
  return true
end

---A copy with only the names that `keeps` accepts.
---@param params? parlab.Params
---@param keeps fun(name: string): any
---@return parlab.Params? part nil if no name remains
function settings.part(params, keeps)
  local part = {}
  for name, value in pairs(params or {}) do
    if keeps(name) then
      part[name] = value
    end
  end
  return next(part) and part
end

---@param point { params: parlab.Params? }
---@return string[] names in alphabetical order
function settings.names(point)
  return tables.keys(point.params or {})
end

---The values that one parameter has at these points, in order.
---@param points { params: parlab.Params? }[]
---@param name string
---@return parlab.Value[]
function settings.values(points, name)
  local values, is_seen = {}, {}
  for _, point in ipairs(points) do
    local value = (point.params or {})[name]
    if value ~= nil and not is_seen[text.scalar(value)] then
      is_seen[text.scalar(value)] = true
      table.insert(values, value)
    end
  end
  table.sort(values, settings.is_value_before)
  return values
end

---The names of the parameters that have more than one value at these points.
---@param points { params: parlab.Params? }[]
---@return string[]
function settings.varying(points)
  return tables.filter(settings.names(points[1] or {}), function(name)
    return #settings.values(points, name) > 1
  end)
end

return settings
