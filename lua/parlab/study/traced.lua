-- What a study keeps of traces, and what follows from them for more processors than were measured.
-- The rules are in csrc/stats/projection.c.
local core = require "parlab.core"
local fields = require "parlab.base.fields"
local findings = require "parlab.study.findings"
local text = require "parlab.base.text"

---@class parlab.TracedLoss
---@field cause string as in a trace
---@field share number of p times the time
---@field place string
---@field name? string of the function
---@field time_without number seconds if that place took no time

---@class parlab.TraceSummary
---@field p integer
---@field time number with `low`, `high`, `work` and `speedup` as in a trace
---@field low number
---@field high number
---@field work number
---@field speedup number
---@field losses parlab.TracedLoss[] the largest
---@field doubt? string why the range is wide

---How the processors get in each other's way, which no trace sees. Any field may be missing.
---@class parlab.Contention
---@field p? integer of the largest real run
---@field time? number of that run
---@field inflation? number how many times as long its work took as on one processor
---@field slowdown? number of one thread, beside p - 1 others that stream through memory
---@field traffic? number bytes a second that one thread brings in from memory

---@class parlab.Tracing
---@field n? number the size that was traced
---@field params? parlab.Params and the setting
---@field traces parlab.TraceSummary[] by rising p
---@field contention parlab.Contention

local traced = {}

local optional, amount = fields.optional, fields.number "non_negative"

local figure = fields.magnitude

---@type parlab.Checker
local function check_cause(fn, name, value)
  local words = findings["traced_" .. fields.text(fn, name, value)]
  return words and words.mended and value or core.check.expected(fn, name, value, "a loss's cause")
end

local check_fields = fields.object {
  n = optional(fields.number "positive"),
  contention = fields.object {
    p = optional(fields.number "count"),
    time = optional(figure),
    inflation = optional(figure),
    slowdown = optional(figure),
    traffic = optional(amount),
  },
  traces = fields.list(fields.object {
    p = fields.number "count",
    time = figure,
    low = figure,
    high = figure,
    work = amount,
    speedup = figure,
    doubt = optional(fields.text),
    losses = fields.list(fields.object {
      cause = check_cause,
      share = amount,
      place = fields.text,
      name = optional(fields.text),
      time_without = amount,
    }),
  }),
}

---@type parlab.Checker
function traced.check(fn, name, given)
  local traces = check_fields(fn, name, given).traces
  for i = 2, #traces do
    if traces[i].p <= traces[i - 1].p then
      core.check.fail(fn, name .. ".traces must go by rising p")
    end
  end
  return given
end

---@class parlab.Projected: parlab.Projection
---@field p integer
---@field trace parlab.TraceSummary

---The times at the traced counts above `measured`, by rising p.
---@param tracing? parlab.Tracing
---@param measured integer
---@return parlab.Projected[]
function traced.projections(tracing, measured)
  local found = {}
  for _, trace in ipairs(tracing and tracing.traces or {}) do
    if tracing and trace.p > measured then
      local projected = core.forecast.project(trace, tracing.contention) --[[@as parlab.Projected]]
      projected.p, projected.trace = trace.p, trace
      table.insert(found, projected)
    end
  end
  return found
end

-- A smaller loss is not worth a verdict.
local NOTABLE_SHARE = 0.1

---@param trace parlab.TraceSummary
---@return boolean
function traced.has_notable_loss(trace)
  return trace.losses[1] ~= nil and trace.work < (1 - NOTABLE_SHARE) * trace.p * trace.time
end

---The time on one processor, by the trace alone.
---@param trace parlab.TraceSummary
---@return parlab.Reference
function traced.reference(trace)
  return { p = 1, time = trace.speedup * trace.time, weak = false }
end

---@param loss parlab.TracedLoss
---@return string
local function name_place(loss)
  local has_function = loss.name and loss.name ~= loss.place
  return text.printable(has_function and ("%s (%s)"):format(loss.place, loss.name) or loss.place)
end

---The finding at one traced count, and the figures for its words.
---@param projected parlab.Projected
---@param contention parlab.Contention
---@param reference parlab.Reference
---@return string finding
---@return table<string, string> figures
---@return parlab.TracedLoss? loss if that is the finding
function traced.finding(projected, contention, reference)
  local p, loss = projected.p, projected.trace.losses[1]
  local function speedup(time)
    return text.number(core.stats.metrics(reference, p, math.max(time, 1e-30)).speedup)
  end
  local figures = {
    p = text.count(p),
    speedup = speedup(projected.time),
    ceiling = speedup(projected.trace.time),
    measured_p = text.count(contention.p or 1),
    inflation = text.number(contention.inflation or 1),
    slowdown = text.number(contention.slowdown or 1),
    traffic = text.rate(contention.traffic or 0, "B/s"),
  }
  local trace = projected.trace
  local is_notable = traced.has_notable_loss(trace)
  if projected.suspect and (projected.is_largest_loss or not is_notable) then
    return "traced_" .. projected.suspect, figures
  elseif not is_notable then
    return "traced_scaling", figures
  end
  local time = math.max(loss.time_without, 1e-30)
  local mended = { p = p, time = time, low = time, high = time, work = trace.work, losses = {} }
  figures.fixed = speedup(core.forecast.project(mended, contention).time)
  figures.place, figures.share = name_place(loss), text.percent(loss.share)
  figures.mended = findings["traced_" .. loss.cause].mended
  figures.further = projected.suspect and findings["traced_" .. projected.suspect].further or ""
  return "traced_" .. loss.cause, figures, loss
end

return traced
