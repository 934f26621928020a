-- study:predict: the time on p processors, with a 90% interval.
local core = require "parlab.core"
local series = require "parlab.study.series"
local text = require "parlab.base.text"

local FN = "study:predict"

---The time that a study predicts for one processor count.
---@class parlab.Prediction
---@field p integer
---@field n? number
---@field time number
---@field low number with `high`, a 90% interval
---@field high number
---@field speedup number
---@field efficiency number
---@field cost number p times the time
---@field guess boolean
---@field reason? string why it is a guess

local metatable = { __name = "parlab.prediction" }

---@param self parlab.Prediction
---@return string
function metatable.__tostring(self)
  local line = ("p = %d: %s (90%% interval %s to %s), speedup %s, efficiency %s"):format(
    self.p,
    text.seconds(self.time),
    text.seconds(self.low),
    text.seconds(self.high),
    text.number(self.speedup),
    text.percent(self.efficiency)
  )
  return line .. (self.guess and "\n" .. text.wrap("This is a guess. " .. self.reason) or "")
end

local REASONS = {
  busy_machine = "The machine was busy: other programs disturbed the timings.",
  single_point = "One processor count says nothing about scaling.",
  few_points = "Fewer than four points cannot show how the scaling bends.",
  below_range = "It lies below the fewest processors that were measured.",
  far_beyond = "It lies beyond 4 times the largest measured p, where the method was not scored.",
  superlinear = "The last step was superlinear, and nothing tells when that ends.",
  erratic = "The timings follow no smooth curve.",
  weak = "The interval was calibrated on strong scaling, and this is weak scaling.",
}

local predict = {}

---The time on p processors if every disturbed run had been as fast as its CPU time allows, and the
---program scaled perfectly.
---@param one parlab.Series
---@param p integer
---@return number
local function best_case(one, p)
  local least_work = math.huge
  for _, row in ipairs(one.rows) do
    local work = row.disturbed and row.cpu and row.cpu > 0 and row.cpu or row.cost
    least_work = math.min(least_work, one.reference.weak and work / row.p * p or work)
  end
  return least_work / p
end

---@param one parlab.Series
---@param p integer
---@return parlab.Prediction
function predict.series(one, p)
  local found = core.forecast.predict(series.timings(one), p)
  if one.disturbed then
    found.doubt, found.low = "busy_machine", math.min(found.low, best_case(one, p))
  end
  local metrics = core.stats.metrics(one.reference, p, found.time)
  return setmetatable({
    p = p,
    n = one.n,
    time = found.time,
    low = found.low,
    high = found.high,
    speedup = metrics.speedup,
    efficiency = metrics.efficiency,
    cost = metrics.cost,
    guess = found.doubt ~= nil,
    reason = REASONS[found.doubt],
  }, metatable)
end

---@param study parlab.Study
---@param p integer
---@param options? { n: number? }
---@return parlab.Prediction
function predict.study(study, p, options)
  p = core.check.number(FN, "p", p, "count")
  return predict.series(series.select(FN, study, core.check.options(FN, options, { "n" }).n), p)
end

return predict
