-- What the commands that measure share.
local console = require "parlab.cli.console"
local core = require "parlab.core"
local flags = require "parlab.cli.flags"
local groups = require "parlab.measure.options"
local pl = require "parlab"
local tables = require "parlab.base.tables"

local measuring = {}

---@param settings string[]
---@return table<string, string>?
function measuring.variables(settings)
  local variables = {}
  for _, setting in ipairs(settings) do
    local name, value = setting:match("^([^=]+)=(.*)$")
    if not name then
      console.misuse(("--env takes NAME=VALUE, got '%s'"):format(setting))
    end
    variables[name] = value
  end
  return next(variables) and variables
end

---@param arguments table
---@return parlab.MeasureOptions
function measuring.options(arguments)
  local options = flags.pick(arguments, groups.schema.list)
  options.progress = true
  options.machine = arguments.machine and console.check(pl.load_machine(arguments.machine))
  options.env = measuring.variables(arguments.env)
  return options
end

---A pipe or a device gets the study only once, at the end.
---@param paths string[]
---@return string[] paths to save to as the runs end
function measuring.files_among(paths)
  return tables.filter(paths, core.text.file_identity)
end

return measuring
