-- The output of `ninja -t graph`, with the times of a .ninja_log. It is read by lines and not as
-- DOT, because ninja does not escape the quotes in a path.
local Draft = require "parlab.dag.formats.draft"
local core = require "parlab.core"
local errors = require "parlab.base.errors"
local files = require "parlab.base.files"
local formats = require "parlab.base.formats"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local ninja = { options = { log = true } }

local PREAMBLE = 'digraph ninja {%s+rankdir="LR"%s+'
  .. "node %[fontsize=10, shape=box, height=0.25%]%s+edge %[fontsize=10%]()"

---@class parlab.NinjaCommand
---@field rule string
---@field line integer
---@field inputs string[] ids of files
---@field outputs string[] the same
---@field task? integer its own, or for a phony one the only task that it waits for
---@field visited? boolean
---@field joined? boolean its edges have been made

---@class parlab.NinjaBuild
---@field commands parlab.NinjaCommand[]
---@field paths table<string, string> by id; an output that nothing needs has none
---@field makers table<string, parlab.NinjaCommand> by the id of an output

---@type parlab.Recogniser
function ninja.recognises(input)
  if input:text():find("^# ninja log v") then
    errors.fail("it is a log of ninja: load the output of `ninja -t graph`, with @log")
  end
  return input:head():find(PREAMBLE) ~= nil
end

---A command with one input and one output is drawn as an edge, and any other as an ellipse.
---@param content string
---@param draft parlab.GraphDraft
---@return parlab.NinjaBuild
local function read_build(content, draft)
  local commands, paths, makers, ellipses = {}, {}, {}, {}
  local first = text.line_at(content, content:match(PREAMBLE)) + 1
  for number, line in text.lines(content) do
    local id, label, shape = line:match('^"(%w+)" %[label="(.*)"([^"]*)%]%s*$')
    local from, to, rest = line:match('^"(%w+)" %-> "(%w+)"(.*)')
    local rule = shape == ", shape=ellipse" and label or rest and rest:match('^ %[label=" (.*)"%]')
    if rule then
      local command = { rule = rule, line = number, inputs = { from }, outputs = { to } }
      table.insert(commands, command)
      if id then
        ellipses[id] = command
      else
        makers[to] = command
      end
    elseif id then
      paths[id] = label
    elseif ellipses[from] then
      table.insert(ellipses[from].outputs, to)
      makers[to] = ellipses[from]
    elseif ellipses[to] then
      table.insert(ellipses[to].inputs, from)
    elseif number >= first and line:find("^}") then
      return { commands = commands, paths = paths, makers = makers }
    elseif number >= first and line:find("%S") then
      draft:refuse(number, "ninja does not write %s", text.quote(line))
    end
  end
  return draft:refuse(text.line_at(content, #content), 'the graph ends without its "}"')
end

---@param input parlab.Input
---@return table<string, number> seconds by output; a later build's row replaces an earlier one
local function read_log(input)
  local content = input:text()
  if not content:find("^# ninja log v[567]%s") then
    errors.fail("line 1: it is not a log of ninja, of version 5 to 7")
  end
  local seconds = {}
  -- An interrupted build may leave its last line unfinished.
  for number, line in text.lines(content:match("^.*\n") or "") do
    local start, finish, path = line:match("^(%d+)\t(%d+)\t%-?%d+\t([^\t]+)\t")
    local elapsed = start and (tonumber(finish) - tonumber(start)) / 1000
    if elapsed and elapsed >= 0 and elapsed <= core.graph.most_cost then
      seconds[path] = elapsed
    elseif line:find("^[^#]") then
      errors.fail("line %d: expected a start, a later end, a date, an output and a hash", number)
    end
  end
  return seconds
end

---@param draft parlab.GraphDraft
---@param log? string
---@param path? string of the graph
---@return table<string, number> seconds
local function find_times(draft, log, path)
  if not log then
    log = path and (path:match("^.*/") or "") .. ".ninja_log"
    local file <close> = log and files.open(log) or nil
    if not (log and file) then
      draft:note("There are no times: name the build's .ninja_log with @log.")
      return {}
    end
    draft:note("The times are from %s.", text.printable(log))
  end
  draft.in_seconds = true
  return errors.must(formats.load(log, nil, read_log))
end

---@param draft parlab.GraphDraft
---@param build parlab.NinjaBuild
---@param command parlab.NinjaCommand
---@param seconds table<string, number>
local function add_task(draft, build, command, seconds)
  local name, cost
  for _, id in ipairs(command.outputs) do
    name, cost = name or build.paths[id], cost or seconds[build.paths[id]]
  end
  command.task = draft:add_task(name or "", command.line)
  draft.costs[command.task] = command.rule == "phony" and 0 or cost or false
  draft.labels[command.task] = command.rule
end

---Makes the edges into a command. A phony one passes a single parent on. With several it stays as
---a task, since joining each of them to each of its children would take quadratic room.
---@param draft parlab.GraphDraft
---@param build parlab.NinjaBuild
---@param command parlab.NinjaCommand
local function join(draft, build, command)
  local parents = {}
  for _, id in ipairs(command.inputs) do
    local maker = build.makers[id]
    if maker and not maker.task and not maker.joined then -- on a cycle, which must stay visible
      add_task(draft, build, maker, {})
    end
    if maker and maker.task then
      table.insert(parents, maker.task)
    end
  end
  parents = tables.distinct(parents)
  command.joined = true
  if not command.task and #parents <= 1 then
    command.task = parents[1]
    return
  elseif not command.task then
    add_task(draft, build, command, {})
  end
  for _, parent in ipairs(parents) do
    draft:add_edge(parent, command.task, command.line)
  end
end

---Joins a command after the phony ones that it waits for: depth first, with a stack of its own.
---@param draft parlab.GraphDraft
---@param build parlab.NinjaBuild
---@param last parlab.NinjaCommand
local function join_through_phonies(draft, build, last)
  local stack = { last }
  while stack[1] do
    local command = stack[#stack]
    if not command.visited then
      command.visited = true
      for _, id in ipairs(command.inputs) do
        local maker = build.makers[id]
        if maker and maker.rule == "phony" and not maker.visited then
          table.insert(stack, maker)
        end
      end
    elseif not table.remove(stack).joined then
      join(draft, build, command)
    end
  end
end

---@type parlab.GraphReader
function ninja.read(input, options)
  local draft = Draft.new("ninja")
  local build, real = read_build(input:text(), draft), {}
  local seconds = find_times(draft, options.log, input.path)
  for _, command in ipairs(build.commands) do
    if command.rule ~= "phony" then
      add_task(draft, build, command, seconds)
      real[#real + 1] = command
    end
  end
  for _, command in ipairs(real) do
    join_through_phonies(draft, build, command)
  end
  draft:note_some(
    "A phony target that gathers several commands is a task of cost 0",
    table.move(draft.names, #real + 1, #draft.names, 1, {})
  )
  return draft
end

return ninja
