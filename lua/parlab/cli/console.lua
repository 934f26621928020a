-- The command's output, and how it ends: results go to standard output, and all else to error.
local errors = require "parlab.base.errors"
local flags = require "parlab.cli.flags"
local text = require "parlab.base.text"

local console = {}

---Those of the command line, once it is parsed.
console.arguments = {}

---What `fail` and `misuse` raise.
---@class parlab.Ending
---@field status integer
---@field message string

---@param message string
---@return any never
function console.fail(message)
  error { status = 1, message = message }
end

---@param message string
---@return any never
function console.misuse(message)
  error { status = 2, message = message }
end

---The library says "the option max_p" where a user of the command knows --max-p.
---@param problem parlab.Error
---@return string
function console.describe(problem)
  if problem.option and console.arguments[problem.option] ~= nil then
    return flags.name(problem.option) .. " " .. problem:reason(flags.name)
  end
  return problem:message(flags.name)
end

---Passes a result on, or fails with its message.
---@generic T
---@param result T?
---@param message? string
---@return T
function console.check(result, message)
  return result or console.fail(console.describe(errors.of(message or "failed")))
end

---@param output string
function console.print(output)
  local written, problem = io.stdout:write(output, output:find("\n$") and "" or "\n")
  if written then
    written, problem = io.stdout:flush()
  end
  if not written then
    console.fail("cannot write the output: " .. problem)
  end
end

---@param message string
function console.warn(message)
  io.stderr:write("parlab: " .. text.printable_lines(message) .. "\n")
end

---Like `check`, for a failure after which the command goes on.
---@param result any
---@param message? string
---@return boolean succeeded
function console.warn_unless(result, message)
  if not result then
    console.warn(message --[[@as string]])
  end
  return result ~= nil
end

return console
