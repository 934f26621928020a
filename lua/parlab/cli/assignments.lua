-- The flags whose words are NAME=VALUE.
local console = require "parlab.cli.console"
local parameters = require "parlab.measure.parameters"
local tables = require "parlab.base.tables"

local assignments = {}

---@param flag string
---@param word string
---@return string name
---@return string value
local function split(flag, word)
  local name, value = word:match("^([^=]+)=(.*)$")
  if not name then
    console.misuse(("%s takes NAME=VALUE, got '%s'"):format(flag, word))
  end
  return name, value
end

---@param settings string[]
---@return table<string, string>?
function assignments.variables(settings)
  local variables = {}
  for _, setting in ipairs(settings) do
    local name, value = split("--env", setting)
    variables[name] = value
  end
  return next(variables) and variables
end

---A name that comes again gets more values.
---@param flag string
---@param words string[] such as "chunk=1,16"
---@return parlab.Sweeps?
function assignments.sweeps(flag, words)
  local sweeps = {}
  for _, word in ipairs(words) do
    local name, values = split(flag, word)
    sweeps[name] = tables.append(sweeps[name] or {}, parameters.parse(values))
  end
  return next(sweeps) and sweeps
end

return assignments
