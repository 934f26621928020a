-- What the commands that measure share.
local assignments = require "parlab.cli.assignments"
local console = require "parlab.cli.console"
local core = require "parlab.core"
local flags = require "parlab.cli.flags"
local groups = require "parlab.measure.options"
local pl = require "parlab"
local spare = require "parlab.measure.spare"
local tables = require "parlab.base.tables"

local measuring = {}

---@type parlab.Option
measuring.PARAM = {
  "param",
  "string",
  "sweep a parameter, as in chunk=1,16,256: a placeholder {chunk}, or a kernel's option",
  argument = "NAME=LIST",
  repeats = true,
}

---@param arguments table
---@return parlab.MeasureOptions
function measuring.options(arguments)
  local options = flags.pick(arguments, groups.schema.list)
  options.progress = true
  options.machine = arguments.machine and console.check(pl.load_machine(arguments.machine))
  options.env = assignments.variables(arguments.env)
  options.params = assignments.sweeps("--param", arguments.param)
  return options
end

---A pipe or a device gets the study only once, at the end.
---@param paths string[]
---@return string[] paths to save to as the runs end
function measuring.files_among(paths)
  return tables.filter(paths, core.text.file_identity)
end

---After a sweep that did not succeed, the outputs that hold other results are written elsewhere.
---@param arguments table
---@param moved table<string, string> from `measure.run`
---@param interrupted? boolean
function measuring.keep_earlier_results(arguments, moved, interrupted)
  for i, path in ipairs(arguments.save) do
    if moved[path] then
      arguments.save[i] = moved[path]
      console.warn(spare.explain(path, moved[path]))
    end
  end
  local aside = arguments.report and (interrupted or next(moved)) and spare.path(arguments.report)
  if aside then
    console.warn(spare.explain(arguments.report, aside))
    arguments.report = aside
  end
end

return measuring
