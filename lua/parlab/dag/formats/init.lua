-- The formats of task graphs, and reading one from a file. Nothing in it is run.
local check = require("parlab.core").check
local costs = require "parlab.dag.formats.costs"
local errors = require "parlab.base.errors"
local formats = require "parlab.base.formats"
local ninja = require "parlab.dag.formats.ninja"
local recipes = require "parlab.dag.formats.recipes"

---@class parlab.GraphFormat: parlab.Format
---@field options table<string, boolean> which of the options `cost` and `log` it reads

local FORMATS = formats.registry {
  require "parlab.dag.formats.recording",
  ninja,
  require "parlab.dag.formats.cargo",
  require "parlab.dag.formats.snakemake",
  require "parlab.dag.formats.wfformat",
  require "parlab.dag.formats.nextflow",
  require "parlab.dag.formats.mermaid",
  require "parlab.dag.formats.dot",
  require "parlab.dag.formats.stg",
  require "parlab.dag.formats.nextflow_trace",
  recipes,
  (require "parlab.dag.formats.tables"), -- it takes anything
}

---A graph as its file lists it, with any repeated edges and cycles.
---@class parlab.GraphListing
---@field name? string
---@field format string
---@field unit? "seconds"
---@field names string[] unique, in the order of the file
---@field labels? table<integer, string> readable names of some tasks
---@field costs parlab.FileCost[] tasks may share one list
---@field cores? table<integer, integer> of some tasks
---@field pool? table<integer, string> of some tasks
---@field memory? table<integer, number> of some tasks, in bytes
---@field depths? table<string, integer> of the pools
---@field from integer[]
---@field to integer[]
---@field communication? number[] for each edge
---@field build? parlab.Build
---@field doubt? string why its edges or costs may not be the real ones
---@field notes string[] what was ignored, dropped or converted

local graph = { FORMATS = FORMATS }

---@type parlab.Option[]
graph.OPTIONS = {
  { "cost", "string", "the attribute or column that holds the costs; with @costs, that table's" },
  { "costs", "path", "costs from a table of task,cost, a Nextflow trace or Snakemake benchmarks" },
  { "log", "path", "a .ninja_log; by default the one beside the file" },
  { "speed", "positive", "flop/s, by which costs become seconds", argument = "RATE" },
  { "bandwidth", "positive", "bytes/s, by which sizes become communication", argument = "RATE" },
  { "decimal", { ".", "," }, "the decimal mark of a table", argument = "MARK" },
}

local SCHEMA = require("parlab.base.options").schema("parlab.GraphOptions", graph.OPTIONS)
local tables = require "parlab.base.tables"

---@alias parlab.OptionNamer fun(name: string): string how notes call an option, such as by its flag

---@param draft parlab.GraphDraft
---@return number[]? costs of every edge, if any edge has one
local function communication_of(draft)
  local has_any = false
  for _, cost in pairs(draft.communication) do
    has_any = has_any or cost > 0
  end
  if not has_any then
    return nil
  end
  for edge = 1, #draft.from do
    draft.communication[edge] = draft.communication[edge] or 0
  end
  return draft.communication
end

---@param draft parlab.GraphDraft
---@param name_option? parlab.OptionNamer
---@return parlab.GraphListing
function graph.listing(draft, name_option)
  local notes = tables.map(draft.notes, function(note)
    return note:message(name_option)
  end)
  return {
    name = draft.name,
    format = draft.format,
    unit = draft.in_seconds and "seconds" or nil,
    names = draft.names,
    labels = next(draft.labels) and draft.labels,
    costs = draft.costs,
    cores = draft.cores,
    pool = draft.pool,
    memory = draft.memory,
    depths = draft.depths,
    from = draft.from,
    to = draft.to,
    communication = communication_of(draft),
    build = draft.build,
    doubt = draft.doubt,
    notes = notes,
  }
end

---@param input parlab.Input
---@param options parlab.GraphOptions
---@param name_option? parlab.OptionNamer
---@return parlab.GraphListing
local function parse(input, options, name_option)
  local format = FORMATS:reader(input) --[[@as parlab.GraphFormat]]
  -- With a table of costs, the option cost is about that table.
  local own = { log = options.log, bandwidth = options.bandwidth, decimal = options.decimal }
  if not options.costs then
    own.cost = options.cost
  end
  local draft = format.read(input, own)
  for _, name in ipairs { "cost", "log" } do
    if own[name] and not format.options[name] then
      errors.fail("it is %s, which has no use for %s", draft.format, errors.option(name))
    end
  end
  costs.apply(draft, options)
  draft.name = draft.name or input:stem()
  return graph.listing(draft, name_option)
end

---@param fn string the function to blame for misuse
---@param path string
---@param options? parlab.GraphOptions
---@param name_option? parlab.OptionNamer
---@return parlab.GraphListing?
---@return string? message
function graph.file(fn, path, options, name_option)
  check.string(fn, "path", path)
  path = ninja.find_manifest(path) or recipes.find_makefile(path) or path
  return formats.load(path, nil, parse, SCHEMA:check(fn, options), name_option)
end

---@param fn string the function to blame for misuse
---@param bytes string
---@param name string for messages, such as "standard input"
---@param options? parlab.GraphOptions
---@param name_option? parlab.OptionNamer
---@return parlab.GraphListing?
---@return string? message
function graph.bytes(fn, bytes, name, options, name_option)
  return formats.load(name, bytes, parse, SCHEMA:check(fn, options), name_option)
end

return graph
