-- A timeline in Chrome's Trace Event Format, which Perfetto reads: a thread for each worker, and a
-- complete event ("ph":"X") for each span, whose start and duration are microseconds.
local category = require("parlab.dag.timeline").category
local each_place = require("parlab.dag.timeline").each_place
local formats = require "parlab.base.formats"
local json = require "parlab.base.json"
local text = require "parlab.base.text"

-- In seconds. Beyond the longest, a viewer's doubles no longer hold every nanosecond.
local SHORTEST, LONGEST = 1e-3, 8e6

local METADATA = '{"ph":"M","pid":1,"tid":%d,"name":"%s","args":{"name":%s}}'
local SPAN = '{"ph":"X","pid":1,"tid":%d,"ts":%d.%03d,"dur":%d.%03d,"cat":"%s","name":%s%s}'

---@param value string|integer
---@return string
local function quote(value)
  local is_plain = type(value) == "number" or value:find("^[ !#-Z^-~]*$")
  return is_plain and '"' .. value .. '"' or json.encode(value):sub(1, -2)
end

---@param timeline parlab.Timeline
---@return number time that a second of the trace stands for: 1, or else a power of 1000
local function scale_of(timeline)
  local length = timeline.length
  local fits = length <= LONGEST and (length >= SHORTEST or length < 1e-300 or timeline.unit)
  return fits and 1 or 1000 ^ math.floor(math.log(length, 1000))
end

---@param spans parlab.Spans
---@param span integer
---@return string
local function arguments(spans, span)
  local members = ""
  if spans.kind and spans.kind[span] then
    members = ',"label":' .. quote(spans.kind[span])
  end
  if spans.failure and spans.failure[span] then
    members = members .. ',"failure":' .. quote(spans.failure[span])
  end
  return members == "" and "" or ',"args":{' .. members:sub(2) .. "}"
end

---@param timeline parlab.Timeline
---@return string
local function encode(timeline)
  local spans, scale, title = timeline.spans, scale_of(timeline), timeline.name
  if scale ~= 1 or not timeline.unit then
    local unit = timeline.unit and "s" or "of cost"
    title = title .. text.format(" (1 s stands for %g %s)", scale, unit)
  end
  local events, is_named = { METADATA:format(0, "process_name", quote(title)) }, {}
  each_place(timeline, function(span, worker)
    if not is_named[worker] then
      is_named[worker] = true
      table.insert(events, METADATA:format(worker, "thread_name", quote("worker " .. worker)))
    end
    -- Both ends are rounded, not the duration, so that neighbours cannot come to overlap.
    local start = math.floor(spans.start[span] / scale * 1e9 + 0.5)
    local duration = math.floor(spans.finish[span] / scale * 1e9 + 0.5) - start
    events[#events + 1] = SPAN:format(
      worker,
      start // 1000,
      start % 1000,
      duration // 1000,
      duration % 1000,
      category(timeline, span),
      quote(spans.name[span]),
      arguments(spans, span)
    )
  end)
  return '{"traceEvents":[\n' .. table.concat(events, ",\n") .. "\n]}\n"
end

return formats.registry { { name = "perfetto", extensions = { ".json" }, write = encode } }
