-- A job as one file that runs its stages: `sh job.sh map`. It is a few lines for the shell, then a
-- NUL, and then the exported job. The shell moves the standard output to descriptor 3, so that
-- nothing that the user's code prints can get among the lines.
local core = require "parlab.core"
local export = require "parlab.parallel.export"
local process = require "parlab.base.process"
local stages = require "parlab.mapreduce.stages"
local tables = require "parlab.base.tables"

local script = {}

---@type parlab.Option
script.INTERPRETER = {
  "interpreter",
  process.WORDS,
  "runs Lua on each machine; default: the build's",
}

local SHELL = [[
# A MapReduce job for %s. Its stages are `sh FILE map` and `sh FILE reduce`.
# Binary data follows the next line.
PARLAB_JOB=$0 PARLAB_STAGE=$1 exec %s 3>&1 1>&2
]]

-- Each machine looks for parlab where this process does, and then in its own places.
local START = [[
package.path, package.cpath = %q .. package.path, %q .. package.cpath
os.exit(require("parlab.mapreduce.stages").main(%q), true)]]

---@param path string
---@param job parlab.Job
---@param interpreter? string[]
---@param data? any as for `export.new`
---@return table<integer, any>? objects that the job captures, by their numbers
---@return string? message
function script.write(path, job, interpreter, data)
  local exported, objects = export.new(job.fn, job, data)
  local start = START:format(package.path .. ";", package.cpath .. ";", stages.BUILD)
  local words = tables.join(interpreter or { core.interpreter }, { "-e", start })
  local shell = SHELL:format(stages.BUILD, process.shell_line(words))
  local bytes = core.packing.encode(job.fn, exported)
  local written, message = core.text.write_file(path, shell .. "\0" .. bytes)
  return written and objects, message
end

return script
