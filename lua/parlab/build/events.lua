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
---@field tool_ran? number the tool's own times, up to the start of this command
---@field tool_waited? number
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

---@alias parlab.Event { pid: integer, time: number, parts: string[], [integer]: integer }

---@type table<string, fun(self: parlab.EventReader, event: parlab.Event)>
local HANDLERS = {}

function HANDLERS.start(self, event)
  local parts = event.parts
  local run = { tool = parts[1], arguments = table.move(parts, 4, #parts, 1, {}), commands = {} }
  self.runs[event.pid] = run
  table.insert(self:command(parts[2]).runs, run)
end

function HANDLERS.spawn(self, event)
  local command, run = self:command(event.parts[1]), self.runs[event[4]]
  command.start, command.folder, command.subject = event.time, event.parts[2], event.parts[3]
  command.tool_ran, command.tool_waited = event[1] * NANOSECOND, event[2] * NANOSECOND
  command.pid, self.running[event[3]] = event[3], command
  table.insert(run and run.commands or {}, command)
end

function HANDLERS.thread(self, event)
  local command = self:command(event.parts[1])
  command.ran = command.ran + event[1] * NANOSECOND
  command.waited = command.waited + event[2] * NANOSECOND
  command.memory = math.max(command.memory, event[3])
end

---A process knows best when it ended: its tool may be busy, or wait for a processor.
function HANDLERS.exit(self, event)
  HANDLERS.thread(self, event)
  local command = self:command(event.parts[1])
  if command.pid == event.pid or not command.pid then
    command.finish = event.time
  end
end

function HANDLERS.reap(self, event)
  local command = self.running[event[1]]
  if command then
    command.finish = command.finish or event.time
    command.cpu, command.memory = event[2] * NANOSECOND, math.max(command.memory, event[3])
    self.running[event[1]] = nil
  end
end

HANDLERS["end"] = function(self, event)
  (self.runs[event.pid] or {}).status = event[1]
end

function HANDLERS.rules(self, event)
  local run = self.runs[event.pid] or {}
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
