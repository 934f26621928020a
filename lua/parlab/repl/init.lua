-- The loop of `parlab repl`: reads a chunk, runs it, and prints its values or its error.
local errors = require "parlab.base.errors"
local inspect = require "parlab.base.inspect"
local live = require "parlab.help.live"

---Where the lines come from.
---@class parlab.LineSource
---@field read fun(prompt: string): string|false|nil false after Ctrl-C, and nil at the end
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

---@param source parlab.LineSource
---@param session parlab.Session
---@return function|false|nil chunk false if there is none to run, and nil at the end of the input
---@return string? message
local function read_chunk(source, session)
  local code = source.read("> ")
  while code do
    local chunk, message, unfinished = session:compile(code)
    if not unfinished then
      return chunk or false, message
    end
    local line = source.read(">> ")
    if not line then
      return false, line == nil and message or nil
    end
    code = code .. "\n" .. line
  end
  return code --[[@as false?]]
end

---@param source parlab.LineSource
---@param session parlab.Session
---@return boolean succeeded whether every chunk did
return function(source, session)
  local succeeded = true
  repeat
    local chunk, problem = read_chunk(source, session)
    if chunk then
      local function run()
        print_values(chunk())
      end
      problem = select(2, source.xpcall(run, explain))
    end
    io.stdout:flush()
    if problem then
      io.stderr:write(tostring(problem), "\n")
      succeeded = false
    end
  until chunk == nil
  return succeeded
end
