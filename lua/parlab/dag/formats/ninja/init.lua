-- A build of ninja: its manifest, or the output of `ninja -t graph`, with the times of its log.
local drawing = require "parlab.dag.formats.ninja.drawing"
local errors = require "parlab.base.errors"
local files = require "parlab.base.files"
local flatten = require "parlab.dag.builds.flatten"
local formats = require "parlab.base.formats"
local log = require "parlab.dag.formats.ninja.log"
local manifests = require "parlab.dag.formats.ninja.manifest"
local plan = require "parlab.dag.formats.ninja.plan"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local ninja = { options = { log = true } }

---@param path string
---@return string? path if it can be opened
local function existing(path)
  local file <close> = files.open(path)
  return file and path or nil
end

---@param path string
---@return string folder empty, or with a slash at its end
local function folder_of(path)
  return path:match("^.*/") or ""
end

---The manifest that a folder or its log stands for.
---@param path string
---@return string?
function ninja.find_manifest(path)
  local folder = ("/" .. path):find("/%.ninja_log$") and folder_of(path) or path:gsub("/?$", "/", 1)
  return path ~= "" and existing(folder .. "build.ninja") or nil
end

---@param input parlab.Input
---@return boolean
local function is_manifest(input)
  return input.path ~= nil and text.extension(input.path) == "ninja"
end

---@type parlab.Recogniser
function ninja.recognises(input)
  if input:text():find("^# ninja log v") then
    errors.fail("it is a log of ninja: name its build folder, or the output of `ninja -t graph`")
  end
  return is_manifest(input) or input:head():find(drawing.PREAMBLE) ~= nil
end

---A drawing has neither pools nor ninja's order, so its manifest is the better source.
---@param drawn parlab.NinjaManifest
---@param folder? string
---@return parlab.NinjaManifest?
local function find_original(drawn, folder)
  local bytes = folder and files.read(folder .. "build.ninja")
  local original = bytes and errors.attempt(nil, manifests.read, bytes, folder)
  for _, edge in ipairs(original and drawn.edges or {}) do
    if (original.makers[edge.outputs[1]] or {}).rule ~= edge.rule then
      return nil
    end
  end
  return original
end

---@param input parlab.Input
---@param is_raw boolean its paths are to match bytes that were not decoded
---@return { times: table<string, number>, version: string? }
local function read_log(input, is_raw)
  local content = is_raw and log.writer(input.bytes) and input.bytes or input:text()
  return { times = log.times(content), version = log.writer(content) }
end

---@param manifest parlab.NinjaManifest
---@param goals string[]
---@param log_path? string
---@return parlab.GraphDraft
local function to_draft(manifest, goals, log_path)
  local logged = { times = {} }
  if log_path then
    logged = errors.must(formats.load(log_path, nil, read_log, manifest.log ~= nil))
  end
  local run = plan.run(manifest, goals, function(edge)
    local cost = false ---@type number|false
    for _, output in ipairs(edge.outputs) do
      cost = cost or logged.times[output] or false
    end
    return { cost = cost }
  end)
  run.version = logged.version
  local draft = flatten("ninja", { runs = { run.targets[1] and run } })
  draft.in_seconds = next(logged.times) ~= nil
  if not log_path then
    draft:note("There are no times: name the build's .ninja_log with @log.")
  end
  return draft
end

---@type parlab.GraphReader
function ninja.read(input, options)
  local folder = input.path and folder_of(input.path)
  if is_manifest(input) then
    local manifest = manifests.read(input.bytes, folder --[[@as string]])
    local draft = to_draft(manifest, {}, options.log or existing(manifest.log))
    draft.name = manifest.folder:match("([^/]*[^/.])/+$")
    return draft
  end
  local drawn = drawing.read(input:text())
  local original = find_original(drawn, folder)
    or find_original(drawn, options.log and folder_of(options.log))
  local beside = original and original.log or folder and folder .. ".ninja_log"
  local found = not options.log and beside and existing(beside) or nil
  local goals = tables.pluck(tables.pluck(drawn.edges, "outputs"), 1)
  local draft = to_draft(original or drawn, goals, options.log or found)
  if found then
    draft:note("The times are from %s.", text.printable(found))
  end
  if not original then
    draft.build = nil
    draft:note("`ninja -t graph` shows no pools: name the build folder, if it has any.")
  end
  return draft
end

return ninja
