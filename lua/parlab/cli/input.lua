-- The options and the work that commands which read files of timings share.
local console = require "parlab.cli.console"
local files = require "parlab.base.files"
local load = require "parlab.study.formats.load"

local input = {}

---@param command table
function input.declare(command)
  command:group(
    "Reading, where a file is ambiguous",
    command
      :option(
        "--series",
        'One of several series, or "*" to take all the rows as one. It may be repeated.'
      )
      :argname("NAME")
      :count("*"),
    command:option("-p --p", "The column of processor counts."):argname("COLUMN"),
    command:option("-n --n", "The column of problem sizes."):argname("COLUMN"),
    command:option("--time", "The column of times."):argname("COLUMN"),
    command:option("--throughput", "A column of throughputs in its place."):argname("COLUMN"),
    command:option("--speedup", "A column of speedups in its place."):argname("COLUMN"),
    command:option("--unit", "Of times that state none: ns, us, ms, s, min or h."):argname("UNIT"),
    command:option("--decimal", 'The decimal mark: "." or ",".'):argname("MARK"),
    command:option("--scaling", "strong or weak (default: weak if n rises with p)."):argname("KIND")
  )
end

---Each wanted series of each file.
---@param paths string[] "-" for standard input
---@param arguments table
---@return parlab.Study[]
function input.load_all(paths, arguments)
  local options, studies, piped = {}, {}, nil
  for _, name in ipairs(load.OPTIONS) do
    options[name] = arguments[name]
  end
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
