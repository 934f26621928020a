-- The options and the work that commands which read files of timings share.
local assignments = require "parlab.cli.assignments"
local console = require "parlab.cli.console"
local files = require "parlab.base.files"
local flags = require "parlab.cli.flags"
local load = require "parlab.study.formats.load"
local tables = require "parlab.base.tables"

local input = {}

local SELECT = {
  "select",
  "string",
  "keep only these values of a parameter, as in chunk=16",
  argument = "NAME=LIST",
  repeats = true,
}

---@param command table
function input.declare(command)
  flags.group(command, "Reading, where a file is ambiguous", load.OPTIONS)
  flags.group(command, "Parameters", { SELECT })
end

---@param studies parlab.Study[]
---@param arguments table
---@return parlab.Study[] parts that --select asks for
function input.select(studies, arguments)
  local wanted = assignments.sweeps("--select", arguments.select)
  return tables.map(studies, function(study)
    return wanted and study:select(wanted) or study
  end)
end

---Each wanted series of each file.
---@param paths string[] "-" for standard input
---@param arguments table
---@return parlab.Study[]
function input.load_all(paths, arguments)
  local options, studies, piped = flags.pick(arguments, load.OPTIONS), {}, nil
  for _, path in ipairs(paths) do
    for i = 1, math.max(1, #arguments.series) do
      options.series = arguments.series[i]
      if path == "-" then
        piped = piped or console.check(files.read_all(io.stdin, "standard input"))
        studies[#studies + 1] = console.check(load.bytes(piped, "standard input", options))
      else
        studies[#studies + 1] = console.check(load.file(path, options))
      end
    end
  end
  return studies
end

return input
