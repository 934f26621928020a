-- graph:save, schedule:save and run:save: each writes its one format, atomically.
local core = require "parlab.core"
local text = require "parlab.base.text"

local check = core.check

local save = {}

local EXTENSIONS = { dot = { ".dot", ".gv" }, trace = { ".json" } }

---@param fn string the function to blame
---@param format "dot"|"trace"
---@param path string
function save.check(fn, format, path)
  local given = text.extension(check.string(fn, "path", path)) or ""
  for _, extension in ipairs(EXTENSIONS[format]) do
    if extension == "." .. given then
      return
    end
  end
  check.expected(fn, "path", path, "a name that ends in " .. text.list(EXTENSIONS[format], "or"))
end

---@param fn string
---@param graph parlab.Graph
---@param path string
---@return true? saved
---@return string? message
function save.dot(fn, graph, path)
  save.check(fn, "dot", path)
  return core.text.write_file(path, require "parlab.dag.formats.dot_writer"(fn, graph))
end

---@param fn string
---@param result parlab.GraphSchedule|parlab.GraphRun
---@param path string
---@return true? saved
---@return string? message
function save.trace(fn, result, path)
  save.check(fn, "trace", path)
  return core.text.write_file(path, require "parlab.dag.formats.trace"(result))
end

return save
