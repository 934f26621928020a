-- The option `params` of a sweep: the values of each parameter, and the settings that they give.
local check_list = require "parlab.base.check_list"
local check = require("parlab.core").check
local counts = require "parlab.base.counts"
local placeholders = require "parlab.base.placeholders"
local settings = require "parlab.study.settings"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

---@alias parlab.Sweeps table<string, parlab.Value[]>

local parameters = {}

local BOOLEANS = { ["true"] = true, ["false"] = false }

---A word becomes a number only if it is written as one would be, so "007" and "1.10" stay as typed.
---@param word string
---@return parlab.Value
local function to_value(word)
  local number = tonumber(word)
  if number and math.abs(number) < math.huge and text.count(number) == word then
    return number
  elseif BOOLEANS[word] ~= nil then
    return BOOLEANS[word]
  end
  return word
end

---The values in text such as "1,16,256", "8-128x2" or "-O2,-O3". A backslash makes the comma or the
---hyphen after it a part of a word.
---@param line string
---@return parlab.Value[]
function parameters.parse(line)
  local values = {}
  -- No word holds a NUL, so it can stand in for an escaped comma.
  for padded in (line:gsub("\\,", "\0") .. ","):gmatch("%s*([^,]*),") do
    local item = padded:match("^.*%S") or ""
    local range = item:find("^%d+[-.]") and not tonumber(item) and counts.range(item, true)
    local word = item:gsub("\0", ","):gsub("\\%-", "-")
    tables.append(values, range or { to_value(word) })
    if #values > counts.MOST then
      break
    end
  end
  return values
end

---@param fn string
---@param name string
---@param given any
---@return parlab.Value[] values without repeats
local function check_values(fn, name, given)
  local label, list = "params." .. name, given
  if type(given) == "string" then
    list = parameters.parse(check.string(fn, label, given))
  elseif type(given) ~= "table" then
    list = { settings.check_value(fn, label, given) }
  end
  local values = check_list(fn, label, list, function(_, item_name, value)
    if type(settings.check_value(fn, item_name, value)) == "string" then
      return check.string(fn, item_name, value)
    end
    return math.type(value) and math.tointeger(value) or value
  end)
  if #values == 0 or #values > counts.MOST then
    check.fail(fn, ("%s must have from 1 to %d values"):format(label, counts.MOST))
  end
  return tables.map(tables.group(values, text.scalar), function(same)
    return same[1]
  end)
end

---A checked copy, or nil if there are none.
---@type parlab.Checker
function parameters.check(fn, _, given)
  if type(given) ~= "table" or given[1] ~= nil then
    check.expected(fn, "params", given, "a table of names and values, as { chunk = { 1, 16 } }")
  end
  local sweeps, count = {}, 1
  for name, values in pairs(given) do
    settings.check_name(fn, "each key of params", name)
    if not name:find("^" .. placeholders.NAME .. "$") then
      check.expected(fn, "a parameter's name", name, "made of letters, digits, _ and -")
    end
    sweeps[name] = check_values(fn, name, values)
    count = math.min(count * #sweeps[name], counts.MOST + 1)
  end
  if count > counts.MOST then
    check.fail(fn, ("a sweep has at most %d points"):format(counts.MOST))
  end
  return next(sweeps) and sweeps
end

---The option, for the schemas of sweeps.
---@type parlab.Option
parameters.OPTION = {
  "params",
  { annotation = "table<string, parlab.Value|parlab.Value[]>", check = parameters.check },
  "the values of named parameters; every combination runs with each p and n",
}

---Every combination of the values.
---@param sweeps? parlab.Sweeps
---@return parlab.Params[] settings one that is empty, if there are no parameters
function parameters.combinations(sweeps)
  local found = { {} }
  for _, name in ipairs(tables.keys(sweeps or {})) do
    local longer = {}
    for _, setting in ipairs(found) do
      for _, value in ipairs(sweeps and sweeps[name] or {}) do
        table.insert(longer, tables.update({ [name] = value }, setting))
      end
    end
    found = longer
  end
  return found
end

---@param description table
---@param sweeps? table<string, any>
---@return table copy without those names
function parameters.without(description, sweeps)
  local kept = tables.update({}, description)
  for name in pairs(sweeps or {}) do
    kept[name] = nil
  end
  return kept
end

return parameters
