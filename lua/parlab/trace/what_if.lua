-- What a trace's time would be if one place were faster.
local core = require "parlab.core"
local options = require "parlab.base.options"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local check = core.check

local what_if = {}

---A trace's time before and after one place is made faster.
---@class parlab.TraceWhatIf
---@field place string as it was asked for
---@field speedup number of that place; `math.huge` if it is removed
---@field p integer
---@field before number seconds
---@field after number
---@field low number with `high`, the range of `after`
---@field high number
---@field gain number the seconds that are saved

local SPEEDUP = { annotation = "number", check = options.TYPES.time_limit.check }

local SCHEMA = options.schema("parlab.TraceWhatIfOptions", {
  { "place", "string", 'one of the trace\'s, such as "solver.c:41", or the name of a function' },
  { "speedup", SPEEDUP, "how many times faster it gets; without this, it takes no time" },
})

---A line that has no time of its own may stand for the nearest of its file.
---@param trace parlab.TraceRecord
---@param wanted string
---@return string?
local function nearest_line(trace, wanted)
  local file, line = wanted:match("^(.+):(%d+)$")
  local nearest, least = nil, math.huge
  for _, place in ipairs(file and trace.places or {}) do
    local distance = place.line and math.abs(place.line - tonumber(line))
    if distance and distance < least and place.place:match("^(.+):%d+$") == file then
      nearest, least = place.place, distance
    end
  end
  return nearest
end

---@param fn string
---@param trace parlab.TraceRecord
---@param wanted string
---@return any never
local function refuse_place(fn, trace, wanted)
  local known = {}
  for _, place in ipairs(trace.places) do
    table.insert(known, place.place)
    table.insert(known, place.name or place.place)
  end
  local message = "the trace has no place or function " .. text.quote(wanted)
  local nearest = nearest_line(trace, wanted) or check.nearest(wanted, known)
  if nearest then
    message = ("%s (did you mean %s?)"):format(message, text.quote(nearest))
  elseif trace.losses[1] then
    message = ("%s; its largest loss is at %s"):format(message, text.quote(trace.losses[1].place))
  end
  return check.fail(fn, message)
end

---@param place parlab.TracePlace
---@param wanted string
---@return boolean
local function is_meant(place, wanted)
  return place.place == wanted
    or place.name == wanted
    or place.name ~= nil and place.name:match("^[^(]+") == wanted -- C++ names have parameters
    or place.file ~= nil and ("%s:%s"):format(place.file, place.line) == wanted
end

---The time of a phase once its chosen parts are faster.
---@param phase parlab.RawPhase
---@param parts parlab.RawPart[] the chosen ones
---@param speedup number
---@param with_waiting boolean whether the place that the phase is named after is chosen too
---@return number seconds
local function time_of(phase, parts, speedup, with_waiting)
  local CHOSEN, OTHER = 1, 2
  local sum = { place = CHOSEN, work = 0, critical = 0 }
  for _, part in ipairs(parts) do
    sum.work = sum.work + part.work
    sum.critical = sum.critical + part.critical
  end
  local joined = tables.update({}, phase)
  joined.place = with_waiting and CHOSEN or OTHER
  joined.parts = { sum }
  return core.trace.what_if({ joined }, CHOSEN, speedup)
end

---@param trace parlab.TraceRecord
---@param wanted string
---@param speedup number
---@return number? seconds nil if the trace has no such place or function
local function time_after(trace, wanted, speedup)
  local chosen, seconds = {}, 0
  for index, place in ipairs(trace.places) do
    chosen[index] = is_meant(place, wanted) or nil
  end
  local is_known = next(chosen) ~= nil
  for _, phase in ipairs(trace.phases) do
    local parts, is_function = {}, false
    for _, part in ipairs(phase.parts) do
      local is_inside = tables.set(part.functions or {})[wanted]
      is_function = is_function or is_inside
      if is_inside or chosen[part.place] then
        table.insert(parts, part)
      end
    end
    local after = time_of(phase, parts, speedup, chosen[phase.place] == true)
    -- A faster function shortens the work before its barrier, and not only the wait there.
    if is_function and phase.cause == "imbalance" then
      after = time_of(phase, parts, speedup, false)
    end
    is_known = is_known or is_function
    seconds = seconds + after
  end
  return is_known and seconds or nil
end

---@param fn string
---@param trace parlab.TraceRecord
---@param given parlab.TraceWhatIfOptions
---@return parlab.TraceWhatIf
function what_if.answer(fn, trace, given)
  given = SCHEMA:check(fn, given)
  local wanted, speedup = check.string(fn, "place", given.place), given.speedup or math.huge
  local after = time_after(trace, wanted, speedup) or refuse_place(fn, trace, wanted)
  local ratio = trace.time > 0 and after / trace.time or 1
  return {
    place = wanted,
    speedup = speedup,
    p = trace.p,
    before = trace.time,
    after = after,
    low = trace.low * ratio,
    high = trace.high * ratio,
    gain = trace.time - after,
  }
end

---The time once a loss is mended. Only the phases that it holds back change, since its place may do
---parallel work in others. Their work stays, unless it is overhead.
---@param trace parlab.TraceRecord
---@param loss parlab.TraceLoss
---@return number seconds
function what_if.mended(trace, loss)
  local seconds = trace.time
  for _, phase in ipairs(trace.phases) do
    local index = phase.cause == loss.cause and phase.place
    if index and trace.places[index].place == loss.place then
      local after = core.trace.what_if({ phase }, index, math.huge)
      if loss.cause ~= "overhead" then
        after = math.max(after, math.min(phase.time, phase.work / trace.p))
      end
      seconds = seconds - (phase.time - after)
    end
  end
  return math.max(seconds, 0)
end

return what_if
