-- The recorder's log (csrc/recorder/log.h) as a tree: a command starts runs of make or ninja, and
-- these start commands.
local text = require "parlab.base.text"

local events = {}

---@class parlab.RecordedCommand
---@field start number
---@field finish? number
---@field cpu number with all that it started
---@field memory number
---@field ran number the CPU seconds of the threads that reported
---@field waited number for how long those waited for a processor
---@field runs parlab.RecordedRun[]
---@field pid? integer
---@field folder? string
---@field subject? string make's target, or ninja's command; empty for a $(shell)
---@field source? string the first prerequisite of make's rule
---@field tool_ran? number the tool's own times, up to the start of this command
---@field tool_waited? number
---@field lead? parlab.Usage what its tool used since the step before
---@field target? table the step that it turns out to belong to

---@class parlab.RecordedRun
---@field tool "make"|"ninja"
---@field arguments string[]
---@field commands parlab.RecordedCommand[] in the order of their starts
---@field status? integer without one, it was killed
---@field rules? string[] make's version, folder, goals and data base
---@field printing? parlab.Usage of those, which is the recorder's and not the build's

local NANOSECOND = 1e-9

---@class parlab.EventReader
---@field commands table<string, parlab.RecordedCommand> by the name that the recorder gave them
---@field runs table<integer, parlab.RecordedRun> by process
---@field running table<integer, parlab.RecordedCommand> by process
local Reader = {}
Reader.__index = Reader

---A command may report before its tool has logged its start.
---@param name string
---@return parlab.RecordedCommand
function Reader:command(name)
  self.commands[name] = self.commands[name]
    or { start = 0, cpu = 0, memory = 0, ran = 0, waited = 0, runs = {} }
  return self.commands[name]
end

---@alias parlab.BuildEvent { pid: integer, time: number, parts: string[], [integer]: integer }

---@alias parlab.EventHandler fun(reader: parlab.EventReader, event: parlab.BuildEvent)

local HANDLERS = {}

---@type parlab.EventHandler
function HANDLERS.start(reader, event)
  local parts = event.parts
  local run = { tool = parts[1], arguments = table.move(parts, 4, #parts, 1, {}), commands = {} }
  reader.runs[event.pid] = run
  table.insert(reader:command(parts[2]).runs, run)
end

---@type parlab.EventHandler
function HANDLERS.spawn(reader, event)
  local command, run = reader:command(event.parts[1]), reader.runs[event[4]]
  command.start, command.folder, command.subject = event.time, event.parts[2], event.parts[3]
  command.source = event.parts[4]
  command.tool_ran, command.tool_waited = event[1] * NANOSECOND, event[2] * NANOSECOND
  command.pid, reader.running[event[3]] = event[3], command
  table.insert(run and run.commands or {}, command)
end

---@type parlab.EventHandler
function HANDLERS.thread(reader, event)
  local command = reader:command(event.parts[1])
  command.ran = command.ran + event[1] * NANOSECOND
  command.waited = command.waited + event[2] * NANOSECOND
  command.memory = math.max(command.memory, event[3])
end

---A process knows best when it ended: its tool may be busy, or wait for a processor.
---@type parlab.EventHandler
function HANDLERS.exit(reader, event)
  HANDLERS.thread(reader, event)
  local command = reader:command(event.parts[1])
  if command.pid == event.pid or not command.pid then
    command.finish = event.time
  end
end

---@type parlab.EventHandler
function HANDLERS.reap(reader, event)
  local command = reader.running[event[1]]
  if command then
    command.finish = command.finish or event.time
    command.cpu, command.memory = event[2] * NANOSECOND, math.max(command.memory, event[3])
    reader.running[event[1]] = nil
  end
end

---@type parlab.EventHandler
function HANDLERS.stop(reader, event)
  (reader.runs[event.pid] or {}).status = event[1]
end

---@type parlab.EventHandler
function HANDLERS.rules(reader, event)
  local run = reader.runs[event.pid] or {}
  local time, cpu = event.time - event[1] * NANOSECOND, event[2] * NANOSECOND
  run.rules, run.printing = event.parts, { time = time, cpu = cpu, ran = cpu, waited = time - cpu }
end

---@param file file*
---@return parlab.RecordedCommand root the user's command, without its start and its CPU time
function events.read(file)
  local self = setmetatable({ commands = {}, runs = {}, running = {} }, Reader)
  for line in file:lines() do
    local words, event = text.words(line), { parts = {} }
    local handle, bytes = HANDLERS[words[1]], tonumber(words[8])
    if not (handle and bytes) then
      break
    end
    event.pid, event.time = tonumber(words[2]), tonumber(words[3]) * NANOSECOND
    for i = 1, 4 do
      event[i] = tonumber(words[3 + i])
    end
    for part in (bytes > 0 and file:read(bytes) or ""):gmatch("([^\0]*)\0") do
      table.insert(event.parts, part)
    end
    handle(self, event)
  end
  return self:command("")
end

return events
