-- A recorded run of ninja: each command is found in its manifest by its text.
local errors = require "parlab.base.errors"
local files = require "parlab.base.files"
local log = require "parlab.dag.formats.ninja.log"
local manifests = require "parlab.dag.formats.ninja.manifest"
local plan = require "parlab.dag.formats.ninja.plan"
local read_arguments = require "parlab.builds.arguments"
local tables = require "parlab.base.tables"

---@param manifest parlab.NinjaManifest
---@param word string a path; or with a caret, the first thing that is made from it
---@return string
local function goal_of(manifest, word)
  local source = word:match("^(.*)%^$")
  local user = source
    and tables.find(manifest.edges, function(edge)
      return tables.set(edge.inputs)[manifests.canonical(source)]
    end)
  return user and user.outputs[1] or manifests.canonical(word)
end

---@param recorded parlab.RecordedRun
---@return table<string, parlab.RecordedCommand[]> by their text, the first at the end
local function commands_by_text(recorded)
  local commands = {}
  for i = #recorded.commands, 1, -1 do
    local command = recorded.commands[i]
    commands[command.subject] = tables.append(commands[command.subject] or {}, { command })
  end
  return commands
end

---Only those that remake the manifest may be missing from it, and they come first.
---@param recorded parlab.RecordedRun
local function check_matched(recorded)
  for i = 2, #recorded.commands do
    if recorded.commands[i - 1].target and not recorded.commands[i].target then
      errors.fail("its commands are not those of the manifest that it left")
    end
  end
end

---@type parlab.RunReader
return function(recorded)
  if not recorded.commands[1] then
    return nil
  end
  local folder = recorded.commands[1].folder --[[@as string]]
  local options, words = read_arguments(recorded.arguments, "Cdfjkltw")
  local path = options.f or "build.ninja"
  local bytes = errors.must(files.read(path:find("^/") and path or folder .. "/" .. path))
  local manifest, commands = manifests.read(bytes, folder .. "/"), commands_by_text(recorded)
  local goals, up_to_date = {}, {}
  for i, word in ipairs(words) do
    goals[i] = goal_of(manifest, word)
  end
  local run = plan.run(manifest, goals, function(edge)
    local command = table.remove(commands[manifests.variable(edge, "command")] or {})
    if command then
      command.target = { commands = { command } }
      return command.target
    end
    table.insert(up_to_date, edge.outputs[1])
  end)
  check_matched(recorded)
  local log_file <close> = files.open(manifest.log)
  run.version = log_file and log.writer(log_file:read("L") or "")
  return { run = run, folder = folder, jobs = options.j, up_to_date = up_to_date }
end
