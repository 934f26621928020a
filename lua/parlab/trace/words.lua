-- A trace's losses and answers in words.
local text = require "parlab.base.text"
local what_if = require "parlab.trace.what_if"

local words = {}

-- In a headline, %s is the place. `mended` starts the sentence that says what a fix would gain.
local CAUSES = {
  serial = {
    headline = "Serial code at %s holds it back.",
    mended = "With that code spread over all processors",
    advice = "Parallelise that code, shorten it, or let it overlap with the parallel work.",
  },
  imbalance = {
    headline = "The work is split unevenly at %s.",
    mended = "With equal shares there",
    advice = "Hand the work out in smaller pieces, or split it by cost and not by count.",
  },
  lock = {
    headline = "Threads queue for the lock at %s.",
    mended = "Without that lock",
    advice = "Do less while holding the lock, split it, or give each thread data of its own.",
  },
  dependencies = {
    headline = "Too little work is ready to run at %s.",
    mended = "If nothing had to wait for that",
    advice = "Shorten or split the steps that the others wait for, or keep more work in flight.",
  },
  communication = {
    headline = "Messages at %s hold it back.",
    mended = "If those messages cost nothing",
    advice = "Send fewer or smaller messages, or compute while they travel.",
  },
  overhead = {
    headline = "Starting and waking threads at %s holds it back.",
    mended = "Without that cost",
    advice = "Synchronise less often: give each worker larger pieces, or use a larger problem.",
  },
}

---"solver.c:41 (read_input)".
---@param place parlab.TracePlace
---@return string
function words.place(place)
  if place.name and place.name ~= place.place then
    return ("%s (%s)"):format(place.place, place.name)
  end
  return place.place
end

---@param before number
---@param after number
---@return string
local function change(before, after)
  local times = ("%s in place of %s"):format(text.seconds(after), text.seconds(before))
  if after <= 0 then
    return "next to no time in place of " .. text.seconds(before)
  elseif after > before * 1.005 then
    return ("%s, %s times as long"):format(times, text.number(after / before))
  elseif after < before * 0.995 then
    return ("%s, %s times as fast"):format(times, text.number(before / after))
  end
  return text.seconds(before) .. " all the same"
end

---@class parlab.LossWords
---@field headline string what is wrong, and where
---@field evidence string how much it costs, and what mending it would gain
---@field advice string

---@param trace parlab.TraceRecord
---@param loss parlab.TraceLoss one of its losses
---@return parlab.LossWords
function words.loss(trace, loss)
  local cause = CAUSES[loss.cause]
  return {
    headline = cause.headline:format(words.place(loss)),
    evidence = ("That wastes %s of %s. %s, it would take %s."):format(
      text.percent(loss.share),
      text.plural(trace.p, "processor"),
      cause.mended,
      change(trace.time, what_if.mended(trace, loss))
    ),
    advice = cause.advice,
  }
end

---@param answer parlab.TraceWhatIf
---@return string
function words.what_if(answer)
  local condition = "took no time"
  if answer.speedup < math.huge then
    condition = ("were %s times as fast"):format(text.count(answer.speedup))
  end
  return ("If %s %s, the program would take %s, on %s."):format(
    answer.place,
    condition,
    change(answer.before, answer.after),
    text.plural(answer.p, "processor")
  )
end

---"1.20 s (1.10 s to 1.35 s)".
---@param trace parlab.TraceRecord
---@return string
function words.time(trace)
  local low, high = text.seconds(trace.low), text.seconds(trace.high)
  return ("%s (%s to %s)"):format(text.seconds(trace.time), low, high)
end

return words
