-- A trace's file. It is in Chrome's Trace Event Format, whose viewers pass over the fields that
-- they do not know: those hold the trace's record.
local check = require("parlab.core").check
local errors = require "parlab.base.errors"
local formats = require "parlab.base.formats"
local json = require "parlab.base.json"
local perfetto = require "parlab.dag.timeline.perfetto"
local record = require "parlab.trace.record"
local saved = require "parlab.base.saved"
local timeline_of = require "parlab.trace.timeline"

local FN = "pl.load_trace"

local format = {}

---@param trace parlab.TraceRecord
---@param fn string
---@return string
local function write(trace, fn)
  local events = assert(perfetto.writers[".json"].write(timeline_of(trace), fn))
  local rest = json.encode(saved.document("trace", trace), record.ORDER)
  -- The events come first, since some viewers stop at the first field that they do not know.
  return events:match("^(.*%])") .. "," .. rest:sub(2)
end

local FORMATS = formats.registry {
  {
    name = "trace",
    extensions = { ".json" },
    write = write,
    recognises = function(input)
      return input:is_json()
    end,
    read = function(input)
      return errors.check_data(record.check, FN, saved.check("trace", saved.only_value(input)))
    end,
  },
}

---@param fn string
---@param trace parlab.TraceRecord
---@param path string
---@return true? saved
---@return string? message
function format.save(fn, trace, path)
  return FORMATS:save(fn, trace, path)
end

---@param input parlab.Input
---@return parlab.TraceRecord
local function parse(input)
  return (FORMATS:reader(input) or errors.fail("it is not JSON")).read(input)
end

---@param path string
---@return parlab.TraceRecord?
---@return string? message
function format.read(path)
  return formats.load(check.string(FN, "path", path), nil, parse)
end

return format
