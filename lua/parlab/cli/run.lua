-- parlab run: runs a Lua script as the interpreter would, with this parlab on its paths.
local console = require "parlab.cli.console"
local pl = require "parlab"

local run = {}

---@param command table
function run.declare(command)
  command
    :summary("Run a Lua script that uses parlab.")
    :description(
      "Runs a Lua script with the library loaded as pl. It can also require parlab, wherever that "
        .. "is installed. The words after the file are the script's own, in `arg` and `...`."
    )
    :usage("Usage: parlab run FILE [ARGUMENT...]")
    :epilog("Example: parlab run heat.lua 512")
  command:argument("script", "The script, and then its arguments."):args("+"):argname("FILE")
end

---The message, and the calls from the script's main chunk on.
---@param problem any
---@return string
local function explain(problem)
  local traceback = debug.traceback(tostring(problem), 2)
  return traceback:match("^(.*)\n\t%[C%]: in %a+ 'xpcall'\n[^\n]*run%.lua") or traceback
end

---@param arguments table
function run.run(arguments)
  local words = table.move(arguments.script, 1, #arguments.script, 0, {})
  local script = console.check(loadfile(words[0]))
  rawset(_G, "arg", words)
  rawset(_G, "pl", pl)
  console.check(xpcall(script, explain, table.unpack(words)))
end

return run
