-- Reads a task graph from a file, whose format is recognised by its content. Nothing in it is run.
local core = require "parlab.core"
local costs = require "parlab.dag.formats.costs"
local errors = require "parlab.base.errors"
local source = require "parlab.dag.formats.source"

local check = core.check

---@class parlab.GraphFormat
---@field options table<string, boolean> which of the options `cost` and `log` it reads
---@field recognises fun(content: string): boolean
---@field read fun(content: string, options: parlab.GraphOptions, path?: string): parlab.GraphDraft

---The first that recognises a file reads it. The last takes anything.
---@type parlab.GraphFormat[]
local FORMATS = {
  require "parlab.dag.formats.ninja",
  require "parlab.dag.formats.wfformat",
  require "parlab.dag.formats.dot",
  require "parlab.dag.formats.stg",
  (require "parlab.dag.formats.csv"),
}

---A graph as its file lists it, with any repeated edges and cycles.
---@class parlab.GraphListing
---@field name? string
---@field format string
---@field unit? "seconds"
---@field names string[] unique, in the order of the file
---@field labels? table<integer, string> readable names of some tasks
---@field costs parlab.FileCost[] tasks may share one list
---@field from integer[]
---@field to integer[]
---@field communication? number[] for each edge
---@field notes string[] what was ignored, dropped or converted

local graph = {}

---@type parlab.Option[]
graph.OPTIONS = {
  { "cost", "string", "the attribute or column that holds the costs; with @costs, that table's" },
  { "costs", "path", "a table of task,cost that fills in or overrides the costs" },
  { "log", "path", "a .ninja_log; by default the one beside the file" },
  { "speed", "positive", "flop/s, by which costs become seconds", argument = "RATE" },
  { "bandwidth", "positive", "bytes/s, by which sizes become communication", argument = "RATE" },
  { "decimal", { ".", "," }, "the decimal mark of a table", argument = "MARK" },
}

local SCHEMA = require("parlab.base.options").schema("parlab.GraphOptions", graph.OPTIONS)

---@alias parlab.OptionNamer fun(name: string): string how notes call an option, such as by its flag

---@param content string
---@param options parlab.GraphOptions
---@param path? string
---@return parlab.GraphDraft
local function read(content, options, path)
  if not content:find("%S") then
    errors.fail("it is empty")
  end
  local format = 1
  while not FORMATS[format].recognises(content) do
    format = format + 1
  end
  -- With a table of costs, the option cost is about that table.
  local own = { log = options.log, bandwidth = options.bandwidth, decimal = options.decimal }
  own.cost = not options.costs and options.cost or nil
  local draft = FORMATS[format].read(content, own, path)
  for _, name in ipairs { "cost", "log" } do
    if own[name] and not FORMATS[format].options[name] then
      errors.fail("it is %s, which has no use for %s", draft.format, errors.option(name))
    end
  end
  costs.apply(draft, options)
  return draft
end

---@param draft parlab.GraphDraft
---@param path? string
---@param name_option? parlab.OptionNamer
---@return parlab.GraphListing
local function to_listing(draft, path, name_option)
  local notes = {}
  for i, note in ipairs(draft.notes) do
    notes[i] = note:message(name_option)
  end
  local communication -- only if some edge has any
  for _, cost in pairs(draft.communication) do
    communication = communication or cost and cost > 0 and draft.communication or nil
  end
  for edge = 1, communication and #draft.from or 0 do
    draft.communication[edge] = draft.communication[edge] or 0
  end
  return {
    name = draft.name or path and (path:gsub("^.*/", ""):gsub("(.)%.%w+$", "%1")),
    format = draft.format,
    unit = draft.in_seconds and "seconds" or nil,
    names = draft.names,
    labels = next(draft.labels) and draft.labels,
    costs = draft.costs,
    from = draft.from,
    to = draft.to,
    communication = communication,
    notes = notes,
  }
end

---@param bytes? string default: those of the file `name`
---@param name string
---@param options parlab.GraphOptions
---@param name_option? parlab.OptionNamer
---@return parlab.GraphListing?
---@return string? message
local function load(bytes, name, options, name_option)
  local path = not bytes and name or nil
  return errors.attempt(nil, core.text.in_c_locale, function()
    return source.parse(bytes or source.read(name), name, function(content)
      return to_listing(read(content, options, path), path, name_option)
    end)
  end)
end

---@param fn string the function to blame for misuse
---@param path string
---@param options? parlab.GraphOptions
---@param name_option? parlab.OptionNamer
---@return parlab.GraphListing?
---@return string? message
function graph.file(fn, path, options, name_option)
  return load(nil, check.string(fn, "path", path), SCHEMA:check(fn, options), name_option)
end

---@param fn string the function to blame for misuse
---@param bytes string
---@param name string for messages, such as "standard input"
---@param options? parlab.GraphOptions
---@param name_option? parlab.OptionNamer
---@return parlab.GraphListing?
---@return string? message
function graph.bytes(fn, bytes, name, options, name_option)
  return load(bytes, name, SCHEMA:check(fn, options), name_option)
end

return graph
