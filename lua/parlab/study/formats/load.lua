-- pl.load: recognises a file's format by its content, and makes a study of it.
local core = require "parlab.core"
local decode = require "parlab.base.encoding"
local delimited = require "parlab.study.formats.delimited"
local errors = require "parlab.base.errors"
local extrap = require "parlab.study.formats.extrap"
local files = require "parlab.base.files"
local hyperfine = require "parlab.study.formats.hyperfine"
local json = require "parlab.base.json"
local lengthen = require "parlab.study.formats.wide"
local name_value = require "parlab.study.formats.pairs"
local native = require "parlab.study.formats.native"
local quantity = require "parlab.base.quantity"
local study = require "parlab.study"
local text = require "parlab.base.text"
local to_record = require "parlab.study.formats.timings"

local check = core.check
local FN = "pl.load"

---The first that recognises a document reads it. The last takes anything.
---@type { recognises: function, read: function }[]
local JSON_FORMATS = {
  hyperfine,
  require "parlab.study.formats.gbench",
  extrap,
  (require "parlab.study.formats.records"),
}
local TABLE_DIALECTS = { hyperfine, (require "parlab.study.formats.sacct") }

---A column is given by its name or its number.
---@class parlab.LoadOptions
---@field p? string|integer the heading or number of the column of processor counts
---@field n? string|integer likewise, of problem sizes
---@field time? string|integer likewise, of times
---@field throughput? string|integer in place of `time`
---@field speedup? string|integer in place of `time`
---@field series? string one of several; "*" takes all the rows as one
---@field unit? string of times that state none, such as "ms"; default: seconds
---@field decimal? "."|","
---@field scaling? "strong"|"weak" default: weak if n rises with p
---@field name? string default: the series' name, or else the file's

local load = {}

load.OPTIONS =
  { "p", "n", "time", "throughput", "speedup", "series", "unit", "decimal", "scaling", "name" }

local CHOICES = {
  unit = { "ns", "us", "ms", "s", "min", "h" },
  decimal = { ".", "," },
  scaling = { "strong", "weak" },
}

---@param given any
---@return parlab.LoadOptions copy from which a reader removes what it has dealt with
local function check_options(given)
  local options = {}
  for name, value in pairs(check.options(FN, given, load.OPTIONS)) do
    if CHOICES[name] then
      options[name] = name == "unit" and quantity.UNITS[value] and value
        or check.choice(FN, name, value, CHOICES[name])
    elseif type(value) == "number" and name ~= "name" then
      options[name] = name == "series" and text.count(value)
        or check.number(FN, name, value, "count")
    else
      options[name] = check.string(FN, name, value)
    end
  end
  if
    (options.time and 1 or 0) + (options.throughput and 1 or 0) + (options.speedup and 1 or 0) > 1
  then
    check.fail(FN, "give only one of time, throughput and speedup")
  end
  return options
end

---@param document table
---@param options parlab.LoadOptions
---@return table record
local function read_native(document, options)
  for _, name in ipairs(load.OPTIONS) do
    if options[name] and name ~= "name" and name ~= "scaling" then
      errors.fail("it is a saved study, which has no use for %s", errors.option(name))
    end
  end
  document.scaling = options.scaling or document.scaling
  return native.read(document)
end

---@param content string
---@param options parlab.LoadOptions
---@return table record
local function read_json(content, options)
  local values, lines, non_finite = json.decode(content)
  if native.recognises(values[1]) then
    if non_finite then
      errors.fail("%s", non_finite)
    end
    return #values == 1 and read_native(values[1], options)
      or errors.fail("line %d: there is more after the end of the study", lines[2])
  end
  for _, format in ipairs(JSON_FORMATS) do
    if format.recognises(values[1]) then
      return to_record(format.read(values, options, lines), options)
    end
  end
  return {}
end

---@param content string
---@param options parlab.LoadOptions
---@return table record
local function read_table(content, options)
  local found = delimited.read(content, options)
  for _, dialect in ipairs(found.count > 0 and TABLE_DIALECTS or {}) do
    if dialect.recognises_sheet(found) then
      return to_record(dialect.read_sheet(found, options), options)
    end
  end
  return to_record(lengthen(found, options), options)
end

---@param bytes string
---@param options parlab.LoadOptions
---@param name? string for a study that has none
---@return parlab.Study
local function parse(bytes, options, name)
  local content = decode(bytes)
  if not content:find("%S") then
    errors.fail("it is empty")
  end
  local json_text = json.find(content)
  local found = json_text and read_json(json_text, options)
    or extrap.recognises_text(content) and to_record(extrap.read_text(content, options), options)
    or name_value.recognises(content) and to_record(name_value.read(content), options)
    or read_table(content, options)
  found.name = options.name or found.name or not found.format and name or nil
  return errors.check_data(study.from_record, FN, found)
end

---@param bytes string
---@param label string for messages
---@param options? parlab.LoadOptions
---@param name? string for a study that has none
---@return parlab.Study?
---@return string? message
function load.bytes(bytes, label, options, name)
  return errors.attempt(label, core.text.in_c_locale, parse, bytes, check_options(options), name)
end

---@param path string
---@param options? parlab.LoadOptions
---@return parlab.Study?
---@return string? message
function load.file(path, options)
  check_options(options)
  local bytes, problem = files.read(check.string(FN, "path", path))
  if not bytes then
    return nil, problem
  end
  return load.bytes(
    bytes,
    path,
    options,
    ((path:match("^.*/(.*)$") or path):gsub("(.)%.%w+$", "%1"))
  )
end

return load
