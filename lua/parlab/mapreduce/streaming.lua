-- pl.streaming: a job's stages for Hadoop Streaming, and reading the files that a job leaves.
local calls = require "parlab.parallel.calls"
local core = require "parlab.core"
local errors = require "parlab.base.errors"
local files = require "parlab.base.files"
local jobs = require "parlab.mapreduce.job"
local options = require "parlab.base.options"
local records = require "parlab.mapreduce.records"
local script = require "parlab.mapreduce.script"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local check = core.check

local streaming = {}

local HADOOPS_OWN = tables.set { "input", "files", "splits", "attempts", "p" }

local OF_JOB = tables.filter(tables.join(jobs.OPTIONS, calls.WORKER_OPTIONS), function(option)
  return not HADOOPS_OWN[option[1]]
end)

local OPTIONS = options.schema("parlab.StreamingOptions", OF_JOB, { script.INTERPRETER })

---@param path string
---@param given parlab.StreamingOptions
---@return true? written
---@return string? message
function streaming.write(path, given)
  local fn = "pl.streaming.write"
  path = check.string(fn, "path", path)
  local checked = OPTIONS:check(fn, given)
  local objects, message = script.write(path, jobs.new(fn, checked), checked.interpreter)
  if not objects then
    return nil, message
  end
  return true
end

---Spark and Hadoop mark the folder once all its parts are there.
---@param path string
---@return string[]? paths
---@return string? message
local function parts_of(path)
  local names = core.text.list_folder(path)
  if not names then
    local file <close>, message = files.open(path)
    return file and { path }, message
  elseif not tables.set(names)._SUCCESS then
    return nil, text.printable(path) .. ": it has no file _SUCCESS, so no job has finished there"
  end
  table.sort(names)
  local parts = {}
  for _, name in ipairs(names) do
    parts[#parts + 1] = name:find("^part%-") and path .. "/" .. name or nil
  end
  return parts
end

---@param path string
---@return function? iterator
---@return string? message
---@return nil
---@return table? closing for the loop, which may be left early
function streaming.read(path)
  local fn = "pl.streaming.read"
  local parts, message = parts_of(check.string(fn, "path", path))
  if not parts then
    return nil, message
  end
  local file, part, number = nil, 0, 0

  local function close()
    file = file and file:close() and nil
  end

  local function next_record()
    local line, problem
    while not line do
      if not file and part == #parts then
        return nil
      elseif not file then
        part, number = part + 1, 0
        file = errors.must(files.open(parts[part]))
      end
      number = number + 1
      line, problem = file:read("l")
      if not line then
        close()
        errors.must(not problem, problem)
      end
    end
    return records.read(line)
  end

  return function()
    local key, value = errors.attempt(nil, next_record)
    if key == nil and value ~= nil then
      error(("%s: %s, line %d: %s"):format(fn, text.printable(parts[part]), number, value), 2)
    end
    return key, value
  end, nil, nil, setmetatable({}, { __close = close })
end

return streaming
