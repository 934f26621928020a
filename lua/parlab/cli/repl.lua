-- parlab repl: a Lua prompt with `pl` loaded.
local console = require "parlab.cli.console"
local core = require "parlab.core"
local process = require "parlab.base.process"
local pl = require "parlab"

local repl = {}

---@param command table
function repl.declare(command)
  command
    :summary("Start a Lua prompt with pl loaded.")
    :description(
      "Starts a Lua prompt with line editing, history and the library loaded as pl. Tab "
        .. "completes, `help` explains, _ is the last result, Ctrl-C stops what is running, and "
        .. "`exit` or Ctrl-D leaves."
    )
    :epilog("The history is kept in ~/.parlab_history, or in the file that PARLAB_HISTORY names.")
end

---@type parlab.LineSource
local PLAIN_LINES = {
  read = function()
    return io.read()
  end,
  xpcall = xpcall,
}

---The interpreter that runs this command has a line editor of its own.
---@return integer status
local function run_interpreter()
  local setup = "package.path, package.cpath = %q, %q; pl = require 'parlab'"
  local words = { core.interpreter, "-i", "-e", setup:format(package.path, package.cpath) }
  return os.execute(process.shell_line(words)) and 0 or 1
end

---@return integer? status
function repl.run()
  local loop, session = require "parlab.repl", require("parlab.repl.session").new()
  rawset(_G, "pl", pl) -- for the files that the user runs
  for name, word in pairs(require("parlab.repl.words").GLOBALS) do
    rawset(_G, name, word)
  end
  if not core.machine.is_terminal(io.stdin) then
    return loop(PLAIN_LINES, session) and 0 or 1
  end
  if not pcall(require, "parlab.editor") then
    console.warn("built without libedit, so this is the interpreter's prompt, which Ctrl-C ends")
    console.print(("parlab %s. pl.help() explains, and Ctrl-D leaves."):format(pl.version))
    return run_interpreter()
  end
  console.print(("parlab %s. Tab completes, help explains, and exit leaves."):format(pl.version))
  local lines <close> = require("parlab.repl.terminal")(session)
  loop(lines, session)
end

return repl
