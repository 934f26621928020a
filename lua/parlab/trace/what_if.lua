-- What a trace's time would be if one place were faster.
local core = require "parlab.core"
local options = require "parlab.base.options"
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

---The phases as they would be if all the chosen places were one.
---@param phases parlab.RawPhase[]
---@param chosen table<integer, true>
---@param one integer
---@return parlab.RawPhase[]
local function join_places(phases, chosen, one)
  local joined = {}
  for i, phase in ipairs(phases) do
    local sum = { place = one, work = 0, critical = 0 }
    local parts = { sum }
    for _, part in ipairs(phase.parts) do
      if chosen[part.place] then
        sum.work = sum.work + part.work
        sum.critical = sum.critical + part.critical
      else
        table.insert(parts, part)
      end
    end
    joined[i] = {
      cause = phase.cause,
      place = chosen[phase.place] and one or phase.place,
      time = phase.time,
      work = phase.work,
      width = phase.width,
      parts = parts,
    }
  end
  return joined
end

---@param fn string
---@param trace parlab.TraceRecord
---@param given parlab.TraceWhatIfOptions
---@return parlab.TraceWhatIf
function what_if.answer(fn, trace, given)
  given = SCHEMA:check(fn, given)
  local wanted, speedup = check.string(fn, "place", given.place), given.speedup or math.huge
  local chosen = {}
  for index, place in ipairs(trace.places) do
    chosen[index] = is_meant(place, wanted) or nil
  end
  local one = next(chosen) or refuse_place(fn, trace, wanted)
  local after = core.trace.what_if(join_places(trace.phases, chosen, one), one, speedup)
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
