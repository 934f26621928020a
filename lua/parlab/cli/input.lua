-- The options and the work that commands which read files of timings share.
local console = require "parlab.cli.console"
local files = require "parlab.base.files"
local flags = require "parlab.cli.flags"
local load = require "parlab.study.formats.load"

local input = {}

---@param command table
function input.declare(command)
  flags.group(command, "Reading, where a file is ambiguous", load.OPTIONS)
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
