-- The `parlab` command: parses the arguments, runs one subcommand, and returns the exit status.
local console = require "parlab.cli.console"
local core = require "parlab.core"
local errors = require "parlab.base.errors"
local pl = require "parlab"
local tables = require "parlab.base.tables"

local cli = {}

---@class parlab.Subcommand
---@field declare fun(command: table) adds its description and options to the argparse command
---@field run fun(arguments: table): integer? the exit status; nil for success

local SUBCOMMANDS =
  { "scale", "trace", "analyze", "compare", "dag", "build", "machine", "opencl", "repl", "run" }

---@param answer fun(text: string) gets the help or the version, if that is asked for
---@return table
local function new_parser(answer)
  local found, argparse = pcall(require, "argparse")
  if not found then
    console.fail("the command needs the Lua library argparse")
  end
  local purpose = "Finds out how a program scales, why it stops, and what it will do on more "
    .. "processors."
  local parser = argparse("parlab", purpose)
    :epilog(
      "`parlab COMMAND --help` lists a command's options. The exit status is 0 on success, 1 on "
        .. "a failure and 2 on wrong usage."
    )
    :command_target("subcommand")
    :help_max_width(80)
    :usage_max_width(80)
    :add_help(false)
  ---@param command table
  local function add_help(command)
    command:flag("-h --help", "Show this help."):action(function()
      answer(command:get_help())
    end)
  end
  add_help(parser)
  parser:flag("--version", "Show the version."):action(function()
    answer("parlab " .. pl.version)
  end)
  ---@param format string
  local function generate(format)
    local outline = require "parlab.cli.generate.outline"(parser)
    answer(require("parlab.cli.generate." .. format)(outline))
  end
  parser:flag("--man", "Print the man page, as for `man -l -`."):action(function()
    generate("man")
  end)
  parser
    :option("--completion", "Print the script that completes commands in bash, zsh or fish.")
    :argname("SHELL")
    :choices({ "bash", "zsh", "fish" })
    :action(function(_, _, shell)
      generate(shell)
    end)
  for _, name in ipairs(SUBCOMMANDS) do
    local command = parser:command(name):add_help(false)
    add_help(command)
    require("parlab.cli." .. name).declare(command)
  end
  return parser
end

---What may lie behind a mistake that the parser has found.
---@param words string[]
---@param mistake string
---@return string
local function hint(words, mistake)
  if words[1]:find("%.lua$") then
    return "A script goes after `parlab run`. "
  end
  local lacks_dashes = (words[1] == "scale" or words[1] == "trace" or words[1] == "build")
    and mistake:find("^unknown option")
    and not table.concat(words, " "):find(" %-%- ")
  return lacks_dashes and "A command's own options go after --. " or ""
end

---@param words string[]
---@return integer
local function run(words)
  local answer
  local parser = new_parser(function(given)
    answer = answer or given
  end)
  if #words == 0 then
    console.misuse("a command is required\n\n" .. parser:get_help())
  elseif words[1] == "run" and words[2] and not words[2]:find("^%-") then
    table.insert(words, 2, "--") -- any options are the script's
  end
  local parsed, arguments = parser:pparse(words)
  if answer then
    return console.print(answer) or 0
  elseif not parsed then
    console.misuse(arguments .. "\n" .. hint(words, arguments) .. "See --help.")
  end
  console.arguments = arguments
  -- The user's Lua could outlive an interrupt, and the prompt would.
  local runs_lua = arguments.subcommand == "repl" or arguments.subcommand == "run"
  local _ <close> = not runs_lua and core.signals.interrupt_on_ending() or nil
  return require("parlab.cli." .. arguments.subcommand).run(arguments) or 0
end

---@param value any what was raised
---@return parlab.Ending
local function to_ending(value)
  local problem = errors.handler(value)
  if problem.kind == "interrupt" then
    return { status = 1, message = "interrupted" }
  elseif problem.kind ~= "foreign" then
    return { status = problem.kind == "misuse" and 2 or 1, message = console.describe(problem) }
  elseif type(value) == "table" then
    return value
  end
  return { status = 1, message = debug.traceback("internal error: " .. tostring(value), 2) }
end

---@param words string[]
---@return integer status
function cli.main(words)
  local ran, result = xpcall(run, to_ending, tables.join(words))
  if ran then
    return result
  end
  -- Lua calls no handler when it runs out of memory.
  local ending = type(result) == "table" and result or { status = 1, message = result }
  console.warn(ending.message --[[@as string]])
  return ending.status
end

return cli
