-- The loop of `parlab repl`: reads a chunk, runs it, and prints its values or its error.
local errors = require "parlab.base.errors"
local inspect = require "parlab.base.inspect"
local live = require "parlab.help.live"
local names = require "parlab.repl.names"
local words = require "parlab.repl.words"

---Where the lines come from.
---@class parlab.LineSource
---@field read fun(prompt: string, earlier: string): string|false|nil false after Ctrl-C, and nil
---at the end. `earlier` is the chunk so far
---@field remember? fun(code: string) gets each chunk whole
---@field xpcall fun(f: function, handler: function): boolean, any in which Ctrl-C raises an error

---@param value any
---@return string
local function show(value)
  local page = type(value) == "function" and require("parlab.help.find").value(value)
  if page then
    return ("function %s"):format(require("parlab.help.index").signature(page))
  end
  return inspect.value(value)
end

---@param ... any
local function print_values(...)
  local values = table.pack(...)
  if values.n == 2 and values[2] == nil and live.kind(values[1]) then
    values.n = 1 -- a result, and no message
  end
  for i = 1, values.n do
    values[i] = show(values[i])
  end
  if values.n > 0 then
    print(table.concat(values, table.concat(values):find("\n") and "\n" or "\t"))
  end
end

local MOST_FRAMES, OWN_FOLDER = 10, debug.getinfo(1, "S").source:match("^(.*)repl.init%.lua$")

---The message, and the calls that led to it in the user's own functions.
---@param problem any
---@return string
local function explain(problem)
  if errors.handler(problem).kind == "interrupt" then
    return "\ninterrupted"
  end
  local lines = { inspect.value(problem) }
  for level = 2, 10 * MOST_FRAMES do
    local frame = debug.getinfo(level, "Sl")
    if not frame or #lines > MOST_FRAMES then
      break
    elseif frame.currentline > 0 and frame.source:sub(1, #OWN_FOLDER) ~= OWN_FOLDER then
      lines[#lines + 1] = ("  at %s:%d"):format(frame.short_src, frame.currentline)
    end
  end
  -- The last is the launcher, and a single line of the user's is plain to see.
  return table.concat(lines, "\n", 1, #lines > 3 and #lines - 1 or 1)
end

---Reads lines until they are a whole chunk.
---@param source parlab.LineSource
---@param session parlab.Session
---@return string|false|nil code false after Ctrl-C, and nil at the end of the input
local function read_code(source, session)
  local code = source.read("> ", "")
  if not code then
    return code
  end
  local is_word = words.translate(session:variables(), code)
  local line = code ---@type string|false|nil
  while line and not is_word and select(3, session:compile(code)) do
    line = source.read(">> ", code .. "\n")
    code = line and code .. "\n" .. line or code
  end
  if source.remember then
    source.remember(code)
  end
  return line ~= false and code
end

---@param source parlab.LineSource
---@param session parlab.Session
---@param code string
---@return string? problem
local function run(source, session, code)
  local chunk, problem = session:compile(code)
  if not chunk then
    return problem
  end
  local values = {}
  local succeeded, message = source.xpcall(function()
    values = table.pack(chunk())
    if values[1] ~= nil then
      session:set("_", values[1])
    end
    print_values(table.unpack(values, 1, values.n))
  end, explain)
  io.stdout:flush()
  problem = not succeeded and tostring(message) or nil
  if problem or values.n == 1 and values[1] == nil then
    local hint = names.hint(session:variables(), code, problem or "")
    if hint and not problem then
      io.stderr:write(hint, "\n")
    end
    return problem and hint and problem .. "\n" .. hint or problem
  end
end

---@param source parlab.LineSource
---@param session parlab.Session
---@return boolean succeeded whether every chunk did
return function(source, session)
  local succeeded = true
  while true do
    local code = read_code(source, session)
    local translated, leaves = words.translate(session:variables(), code or "")
    if code == nil or leaves then
      return succeeded
    end
    local problem = code and run(source, session, translated or code)
    if problem then
      io.stderr:write(problem, "\n")
      succeeded = false
    end
  end
end
