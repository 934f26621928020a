-- pl.load: a study from a file in any of the formats.
local FORMATS = require "parlab.study.formats"
local check_list = require "parlab.base.check_list"
local errors = require "parlab.base.errors"
local files = require "parlab.base.files"
local formats = require "parlab.base.formats"
local json = require "parlab.base.json"
local quantity = require "parlab.base.quantity"
local results = require "parlab.study.formats.results"
local saved = require "parlab.base.saved"
local study = require "parlab.study"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local check = require("parlab.core").check
local FN = "pl.load"

local load = {}

local NO_STUDIES = {
  trace = "open it with pl.load_trace or `parlab trace --load`",
  sweep = "give the folder that it is in to pl.batch.collect or `parlab analyze`",
}

---@type parlab.OptionType
local COLUMN = { annotation = "string|integer", argument = "COLUMN" }

function COLUMN.check(fn, name, value)
  if math.type(value) then
    return check.number(fn, name, value, "count")
  end
  return check.string(fn, name, value)
end

---@type parlab.OptionType
local SERIES = { annotation = "string", argument = "NAME" }

function SERIES.check(fn, name, value)
  return math.type(value) and text.count(value) or check.string(fn, name, value)
end

---@type parlab.OptionType
local UNIT =
  { annotation = "string", argument = "UNIT", values = { "ns", "us", "ms", "s", "min", "h" } }

function UNIT.check(fn, name, value)
  return quantity.UNITS[value] and value or check.choice(fn, name, value, UNIT.values)
end

---@type parlab.OptionType
local MARKER = { annotation = "string", argument = "TEXT", check = check.string }

---@type parlab.Option[]
load.OPTIONS = {
  { "series", SERIES, 'one of several series, or "*" to take all the rows as one', repeats = true },
  { "p", COLUMN, "the column of processor counts, by its heading or number" },
  { "n", COLUMN, "the column of problem sizes" },
  { "time", COLUMN, "the column of times" },
  { "throughput", COLUMN, "a column of throughputs, in place of @time" },
  { "speedup", COLUMN, "a column of speedups, in place of @time" },
  { "efficiencies", COLUMN, "a column of efficiencies, in place of @time" },
  { "work", COLUMN, 'a column of steps or the like to divide the times by, or "none"' },
  { "p_from", MARKER, "in a log, the text that precedes each processor count" },
  { "time_from", MARKER, "in a log, the text that precedes each time" },
  { "unit", UNIT, "of times that state none: ns, us, ms, s (the default), min or h" },
  { "decimal", { ".", "," }, "the decimal mark", argument = "MARK" },
  { "scaling", { "strong", "weak" }, "the kind, if n does not tell", argument = "KIND" },
  { "name", "string", "by default the series' name, or else the file's", argument = false },
}

local SCHEMA = require("parlab.base.options").schema("parlab.LoadOptions", load.OPTIONS)

---@param given any
---@return parlab.LoadOptions copy from which a reader removes what it has dealt with
local function check_options(given)
  local options = SCHEMA:check(FN, given)
  local kinds = tables.filter(results.KINDS, function(kind)
    return options[results.OPTIONS[kind]]
  end)
  if kinds[2] then
    check.fail(FN, "give only one of time, throughput, speedup and efficiencies")
  end
  return options
end

---@param input parlab.Input
---@param options parlab.LoadOptions
---@return parlab.Study
local function parse(input, options)
  local format = assert(FORMATS:reader(input, options))
  for kind, advice in pairs(format.is_binary and {} or NO_STUDIES) do
    if input:field("format") == saved.format(kind) then
      errors.fail("it is a %s, not a study: %s", kind, advice)
    end
  end
  local found = format.read(input, options)
  found.name = options.name or found.name
  if not found.name and not found.format then -- a saved study comes back as it was
    found.name = input:stem()
  end
  return errors.check_data(study.from_record, FN, found)
end

---@param bytes string
---@param label string for messages
---@param options? parlab.LoadOptions
---@return parlab.Study?
---@return string? message
function load.bytes(bytes, label, options)
  return formats.load(label, bytes, parse, check_options(options))
end

---Files of one run each are read as one text, with the name of each above it.
---@param paths string[]
---@return string
local function join_files(paths)
  local parts = {}
  for i, path in ipairs(paths) do
    local input = formats.input(errors.must(files.read(path)))
    local content = errors.must(errors.attempt(path, input.text, input))
    parts[i] = json.find(content) and content
      or ("==> %s <==\n%s"):format(text.printable(path), content)
  end
  return table.concat(parts, "\n")
end

---@param path string|string[]
---@param options? parlab.LoadOptions
---@return parlab.Study?
---@return string? message
function load.file(path, options)
  if type(path) ~= "table" or not path[1] then
    return formats.load(check.string(FN, "path", path), nil, parse, check_options(options))
  end
  local paths, checked = check_list(FN, "path", path, check.string), check_options(options)
  if not paths[2] then
    return load.file(paths[1], options)
  end
  local joined, message = errors.attempt(nil, join_files, paths)
  if not joined then
    return nil, message
  end
  return formats.load(("%s to %s, joined"):format(paths[1], paths[#paths]), joined, parse, checked)
end

return load
