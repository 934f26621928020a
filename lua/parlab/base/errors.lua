-- Errors with a kind, a function and an option. Nothing in parlab reads a message to learn those.
--
-- Users get text. A misuse may reach them from any depth, so it is raised as text, and `errors.of`
-- gives back what it was made from. A failure of the outside world travels as an object, until
-- `errors.attempt` turns it into nil and a message at the edge of the API.
local check = require("parlab.core").check
local text = require "parlab.base.text"

---"foreign" is whatever parlab did not raise: an error in the user's code, or a bug.
---@alias parlab.ErrorKind "misuse"|"failure"|"memory"|"interrupt"|"foreign"

---@class parlab.Error
---@field kind parlab.ErrorKind
---@field fn? string the function that was misused
---@field option? string the option or argument that the message starts with
---@field text string the rest of it; with `arguments`, a template where @name is an option
---@field arguments? table they may be errors themselves
---@field value? any what was raised, if that is not this object
local Error = {}

local metatable = { __index = Error }

local errors = {}

---The message, without the function's name and `option`.
---@param name_option? fun(name: string): string the command passes one that gives flags
---@return string
function Error:reason(name_option)
  if not self.arguments then
    return self.text
  end
  local count = self.arguments.n
  local arguments = table.move(self.arguments, 1, count, 1, {})
  for i, argument in pairs(arguments) do
    if getmetatable(argument) == metatable then
      arguments[i] = argument:message(name_option)
    end
  end
  local is_sentence = self.text:find("%.$")
  local template = self.text:gsub("()(%.? ?)@([%l_]+)", function(at, before, name)
    if name_option then
      return before .. name_option(name)
    end
    local starts_sentence = before == ". " or is_sentence and at == 1
    return before .. (starts_sentence and "The option " or "the option ") .. name
  end)
  return template:format(table.unpack(arguments, 1, count))
end

---@param name_option? fun(name: string): string
---@return string
function Error:message(name_option)
  local reason = self:reason(name_option)
  return self.option and self.option .. " " .. reason or reason
end

---@param self parlab.Error
---@return string
function metatable.__tostring(self)
  return self.fn and self.fn .. ": " .. self:message() or self:message()
end

---@param kind parlab.ErrorKind
---@param template string
---@param ... any
---@return parlab.Error
function errors.new(kind, template, ...)
  return setmetatable({ kind = kind, text = template, arguments = table.pack(...) }, metatable)
end

---An argument of a template, for an option whose name is not fixed.
---@param name string
---@return parlab.Error
function errors.option(name)
  return errors.new("misuse", "@" .. name)
end

---@param problem parlab.Error
---@return any value that users see, and from which `errors.of` gets the error back
local function publish(problem)
  if problem.kind ~= "foreign" then
    problem.value = problem.value or tostring(problem)
    check.set_latest_error(problem)
  end
  return problem.value
end

---The error behind what was just raised, or just returned as a message.
---@param value any
---@return parlab.Error
function errors.of(value)
  if getmetatable(value) == metatable then
    return value
  end
  local latest = check.latest_error()
  if latest and rawequal(latest.value, value) then
    return setmetatable(latest, metatable)
  end
  local foreign = errors.new("foreign", "%s", value)
  foreign.value = value
  return foreign
end

---Raises an error that was caught, as it was.
---@param problem parlab.Error
---@return any never
function errors.raise(problem)
  error(problem.kind == "failure" and problem or publish(problem), 0)
end

---Like `check.fail`, for a message that names options.
---@param fn string
---@param template string
---@param ... any
---@return any never
function errors.misuse(fn, template, ...)
  local problem = errors.new("misuse", template, ...)
  problem.fn = fn
  errors.raise(problem)
end

---Gives up on a file, a device or a process, and leaves the nearest `errors.attempt`.
---@param template string
---@param ... any
---@return any never
function errors.fail(template, ...)
  errors.raise(errors.new("failure", template, ...))
end

---Passes a result on, or fails with its message. So a sequence of steps reads straight down.
---@generic T
---@param result T?
---@param message? string
---@return T
function errors.must(result, message)
  return result or errors.fail("%s", errors.of(message))
end

---@return any never
function errors.interrupt()
  errors.raise(errors.new("interrupt", "interrupted!"))
end

---A message handler, which can also tell an interrupt by the host.
---@param value any
---@return parlab.Error
function errors.handler(value)
  check.note_interrupt(value)
  return errors.of(value)
end

---@param succeeded boolean
---@param ... any
---@return boolean
---@return any ...
local function with_memory_error(succeeded, ...)
  if succeeded or getmetatable((...)) == metatable then
    return succeeded, ...
  end
  -- Lua calls no handler when it runs out of memory.
  return false, errors.new("memory", "%s", (...))
end

---Like `pcall`, but what it catches is a parlab.Error.
---@param f function
---@param ... any
---@return boolean succeeded
---@return any ... the results, or the error
function errors.catch(f, ...)
  return with_memory_error(xpcall(f, errors.handler, ...))
end

---@param label? string
---@param succeeded boolean
---@param ... any
---@return any result
---@return any ...
local function to_results(label, succeeded, ...)
  if succeeded then
    return ...
  end
  local problem = ...
  if problem.kind ~= "failure" and problem.kind ~= "memory" then
    errors.raise(problem)
  end
  if label then
    return nil, publish(errors.new("failure", "%s: %s", text.printable(label), problem))
  end
  return nil, publish(errors.new("failure", "%s", problem))
end

---The results of `f`, or nil and a message if it fails or runs out of memory.
---@param label? string goes before the message, as a file's name does
---@param f function
---@param ... any
---@return any ...
function errors.attempt(label, f, ...)
  return to_results(label, errors.catch(f, ...))
end

---Calls a check on data from a file. What it refuses is a failure, and no misuse by the caller.
---@param checker function
---@param ... any
---@return any
function errors.check_data(checker, ...)
  local succeeded, result = errors.catch(checker, ...)
  if succeeded then
    return result
  elseif result.kind == "misuse" then
    errors.fail("%s", text.printable(result:message()))
  end
  return errors.raise(result)
end

return errors
