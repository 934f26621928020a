-- pl.load: a study from a file in any of the formats.
local FORMATS = require "parlab.study.formats"
local errors = require "parlab.base.errors"
local formats = require "parlab.base.formats"
local quantity = require "parlab.base.quantity"
local saved = require "parlab.base.saved"
local study = require "parlab.study"
local text = require "parlab.base.text"

local check = require("parlab.core").check
local FN = "pl.load"

local load = {}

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
local UNIT = { annotation = "string", argument = "UNIT" }

function UNIT.check(fn, name, value)
  local units = { "ns", "us", "ms", "s", "min", "h" }
  return quantity.UNITS[value] and value or check.choice(fn, name, value, units)
end

---@type parlab.Option[]
load.OPTIONS = {
  { "series", SERIES, 'one of several series, or "*" to take all the rows as one', repeats = true },
  { "p", COLUMN, "the column of processor counts, by its heading or number" },
  { "n", COLUMN, "the column of problem sizes" },
  { "time", COLUMN, "the column of times" },
  { "throughput", COLUMN, "a column of throughputs, in place of @time" },
  { "speedup", COLUMN, "a column of speedups, in place of @time" },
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
  local rate = options.throughput or options.speedup
  if options.time and rate or options.throughput and options.speedup then
    check.fail(FN, "give only one of time, throughput and speedup")
  end
  return options
end

---@param input parlab.Input
---@param options parlab.LoadOptions
---@return parlab.Study
local function parse(input, options)
  if input:field("format") == saved.format("trace") then
    errors.fail("it is a trace, not a study: open it with pl.load_trace or `parlab trace --load`")
  end
  local found = assert(FORMATS:reader(input, options)).read(input, options)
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

---@param path string
---@param options? parlab.LoadOptions
---@return parlab.Study?
---@return string? message
function load.file(path, options)
  return formats.load(check.string(FN, "path", path), nil, parse, check_options(options))
end

return load
