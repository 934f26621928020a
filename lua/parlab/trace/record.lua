-- What a trace holds, as plain data: made from the tracer's answer, and checked when it is read.
local core = require "parlab.core"
local fields = require "parlab.base.fields"
local sources = require "parlab.trace.sources"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local check = core.check

local record = {}

---A line of source, or else a symbol.
---@class parlab.TracePlace
---@field place string such as "solver.c:41"; without debug information, a symbol or an address
---@field name? string the function
---@field file? string the source file's whole path
---@field line? integer
---@field module? string the program or the library
---@field source? string the line as it read when it was traced, if a loss is there

---Processor time that does no work.
---@class parlab.TraceLoss: parlab.TracePlace
---@field cause "serial"|"imbalance"|"lock"|"dependencies"|"communication"|"overhead"
---@field share number of p times the trace's time

---Why a trace's range is wide.
---@class parlab.TraceDoubt
---@field kind string such as "untracked" or "fine_grained"
---@field message string

---Who runs what and when: one entry of each list for each span of time.
---@class parlab.TraceSpans
---@field thread integer[]
---@field start number[]
---@field finish number[]
---@field place integer[] an index into the trace's places
---@field busy number[] the fraction of the span for which the thread runs

---@class parlab.TraceRecord
---@field name string the command, as it was given
---@field p integer
---@field n? number
---@field p_counts "threads"|"processes"
---@field method "virtual_time"|"sampling" the second, if the tracer could only watch from outside
---@field time number seconds on p free processors
---@field low number
---@field high number
---@field work number CPU seconds, without spinning
---@field speedup number over one processor, on which sleep and I/O take as long
---@field threads integer the most that existed at once
---@field losses parlab.TraceLoss[] largest first
---@field doubts parlab.TraceDoubt[]
---@field places parlab.TracePlace[]
---@field spans parlab.TraceSpans
---@field phases table[] what `what_if` works from

---The fields that answer the question. The others serve the charts and `what_if`.
record.SUMMARY =
  text.words "name p n p_counts method time low high work speedup threads losses doubts"

record.ORDER = { "format", "version", "cause", "share", "place", table.unpack(record.SUMMARY) }

local CAUSES = { "serial", "imbalance", "lock", "dependencies", "communication", "overhead" }
local SPAN_FIELDS = { "thread", "start", "finish", "place", "busy" }

---@param raw parlab.RawTrace
---@return parlab.TraceLoss[]
local function to_losses(raw)
  local losses = {}
  for i, loss in ipairs(raw.losses) do
    local place = raw.places[loss.place] --[[@as parlab.TracePlace]]
    losses[i] = tables.update({ cause = loss.cause, share = math.min(loss.share, 1) }, place)
  end
  return losses
end

---@param spans parlab.RawSpan[]
---@return parlab.TraceSpans
local function to_columns(spans)
  local columns = {}
  for _, field in ipairs(SPAN_FIELDS) do
    columns[field] = tables.pluck(spans, field)
  end
  return columns
end

---One processor sleeps as long and does all the work, except what is only the price of having many
---threads. It sends no message.
---@param raw parlab.RawTrace
---@return number
local function time_on_one(raw)
  local seconds = -raw.overhead
  for _, phase in ipairs(raw.phases) do
    local may_sleep = phase.cause ~= "communication" and phase.cause ~= "overhead"
    seconds = seconds + math.max(phase.work, may_sleep and phase.time or 0)
  end
  return math.max(seconds, 0)
end

---@param raw parlab.RawTrace one that was not declined
---@param command parlab.Command
---@param point parlab.CommandPoint
---@return parlab.TraceRecord
function record.from_raw(raw, command, point)
  sources.add(raw)
  local time = raw.time --[[@as number]]
  return {
    name = command.name,
    p = point.p,
    n = point.n,
    p_counts = command.p_counts,
    method = raw.method --[[@as "virtual_time"|"sampling"]],
    time = time,
    low = raw.low,
    high = raw.high,
    work = raw.work,
    speedup = time > 0 and math.min(point.p, time_on_one(raw) / time) or 1,
    threads = raw.threads,
    losses = to_losses(raw),
    doubts = raw.doubts,
    places = raw.places --[[@as parlab.TracePlace[] ]],
    spans = to_columns(raw.spans),
    phases = raw.phases,
  }
end

local one_of, only = fields.one_of, fields.only
local AMOUNT, COUNT = fields.number "non_negative", fields.number "count"
local NAME = fields.optional(fields.text)

---@param checkers table<string, parlab.Checker> of the fields besides those of a place
---@return parlab.Checker
local function list_of_places(checkers)
  checkers.place, checkers.line = fields.text, fields.optional(fields.number "count_from_0")
  checkers.name, checkers.file, checkers.module, checkers.source = NAME, NAME, NAME, NAME
  return fields.list(only(checkers))
end

---@param fn string
---@param spans parlab.TraceSpans
local function check_span_order(fn, spans)
  for _, field in ipairs(SPAN_FIELDS) do
    if #spans[field] ~= #spans.thread then
      check.fail(fn, ("spans.%s and spans.thread differ in length"):format(field))
    end
  end
  for i, start in ipairs(spans.start) do
    if spans.finish[i] < start then
      check.fail(fn, ("span %d finishes before it starts"):format(i))
    end
  end
end

---A checked copy of what a file holds.
---@param fn string
---@param data table
---@return parlab.TraceRecord
function record.check(fn, data)
  local place = fields.count_up_to(#fields.table(fn, "places", data.places))
  local most_threads = check.number(fn, "threads", data.threads, "count_from_0")
  local checked = only {
    name = fields.text,
    p = COUNT,
    n = fields.optional(fields.number "positive"),
    p_counts = one_of { "threads", "processes" },
    method = one_of { "virtual_time", "sampling" },
    time = AMOUNT,
    low = AMOUNT,
    high = AMOUNT,
    work = AMOUNT,
    speedup = AMOUNT,
    threads = fields.number "count_from_0",
    losses = list_of_places { cause = one_of(CAUSES), share = fields.number "fraction" },
    doubts = fields.list(only { kind = fields.text, message = fields.text }),
    places = list_of_places {},
    spans = only {
      thread = fields.list(fields.count_up_to(most_threads)),
      start = fields.list(AMOUNT),
      finish = fields.list(AMOUNT),
      place = fields.list(place),
      busy = fields.list(fields.number "fraction"),
    },
    phases = fields.list(only {
      cause = fields.optional(one_of(CAUSES)),
      place = fields.optional(place),
      time = AMOUNT,
      work = AMOUNT,
      width = AMOUNT,
      parts = fields.list(only {
        place = place,
        work = AMOUNT,
        critical = AMOUNT,
        functions = fields.optional(fields.list(fields.text)),
      }),
    }),
  }(fn, "", data)
  if not (checked.low <= checked.time and checked.time <= checked.high) then
    check.fail(fn, "time must lie between low and high")
  end
  check_span_order(fn, checked.spans)
  return checked
end

return record
