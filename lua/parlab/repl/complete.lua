-- What Tab does: completes a variable, a field or a method. It calls nothing that the line names.
local live = require "parlab.help.live"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local MOST_SHOWN = 100

---@param value any
---@return table its methods and fields
local function members(value)
  local found = live.methods(live.metatable(value))
  for key, field in next, type(value) == "table" and value or {} do
    found[key] = field
  end
  return found
end

---@param variables table
---@param path string such as "pl.laws." or "study:"
---@param start string of the last name
---@return string[]
local function candidates(variables, path, start)
  local scope, names = variables, {}
  for name in path:gmatch("[^.:]+") do
    scope = members(scope[name])
  end
  for name, value in pairs(scope) do
    local fits = type(name) == "string" and name:find("^[%a_][%w_]*$") and name:find("^" .. start)
    if fits and (type(value) == "function" or not path:find(":$")) then
      names[#names + 1] = name
    end
  end
  table.sort(names)
  return names
end

---@param locals table<string, any>
---@param line string up to the cursor
---@return string insertion
---@return string? choices to show, if there is nothing to insert
return function(locals, line)
  if not line:find("%S") then
    return "  "
  end
  local variables = tables.update(members(_G), locals)
  local word = line:reverse():match("^[%w_.:]*"):reverse():gsub("^.*%.%.", "")
  local path, start = word:match("^(.-)([%w_]*)$")
  local names = candidates(variables, path, start)
  local common = names[1] or start
  while names[1] and names[#names]:sub(1, #common) ~= common do
    common = common:sub(1, -2)
  end
  if #common > #start or #names < 2 then
    return common:sub(#start + 1)
  end
  local shown = table.concat(names, " ", 1, math.min(#names, MOST_SHOWN))
  return "", text.wrap(shown .. (#names > MOST_SHOWN and " ..." or ""))
end
