-- study:plan: how many processors to ask for, and which count to measure next.
local core = require "parlab.core"
local predict = require "parlab.study.predict"
local series = require "parlab.study.series"
local text = require "parlab.base.text"

local check = core.check
local FN, DEFAULT_EFFICIENCY, DEFAULT_REACH, LARGEST_P = "study:plan", 0.7, 16, 1 << 52

---@class parlab.PlanOptions
---@field efficiency? number to hold; default: 0.7
---@field deadline? number in seconds
---@field max_p? integer the most processors on offer; default: 16 times the most measured
---@field n? number one of several problem sizes (default: the largest)

---The processor counts that suit several aims.
---@class parlab.Plan
---@field fastest parlab.Prediction
---@field efficient? parlab.Prediction at the largest p that holds the efficiency, if any does
---@field cheapest? parlab.Prediction at the least cost p·Tp that meets the deadline, if any does
---@field safe? parlab.Prediction the same, with the whole interval inside the deadline
---@field next integer the p whose measurement would tell the most
---@field efficiency number
---@field deadline? number
---@field max_p integer
---@field disturbed boolean the machine was busy, so every choice is a guess and none is safe

local metatable = { __name = "parlab.plan" }

---@param self parlab.Plan
---@return string
function metatable.__tostring(self)
  local cells, guessed = { { "", "p", "time", "90% interval", "efficiency" } }, false
  local goals = {
    { "fastest", "Fastest" },
    { "efficient", ("Largest at %s efficiency"):format(text.percent(self.efficiency)) },
    self.deadline and { "cheapest", "Cheapest within " .. text.seconds(self.deadline) },
    self.cheapest and { "safe", "The same, to be safe" },
  }
  for i, goal in ipairs(goals) do
    local at = self[goal[1]]
    guessed = guessed or at and at.guess
    cells[i + 1] = not at and { goal[2], "none" }
      or {
        goal[2],
        text.count(at.p),
        text.seconds(at.time),
        text.seconds(at.low) .. " to " .. text.seconds(at.high),
        text.percent(at.efficiency),
        at.guess and "?" or nil,
      }
  end
  if self.disturbed then
    return text.columns(cells, { true })
      .. "\n"
      .. text.wrap("? marks a guess: the machine was busy. Measure again when it is quiet.")
  end
  return text.columns(cells, { true })
    .. "\n"
    .. text.wrap(
      ("%sCounts up to %d were tried%s. " .. "Measure p = %d next."):format(
        guessed and "? marks a guess. " or "",
        self.max_p,
        self.fastest.p == self.max_p and ", and the time still falls there" or "",
        self.next
      )
    )
end

---@param study parlab.Study
---@param options? parlab.PlanOptions
---@return parlab.Plan
return function(study, options)
  options = check.options(FN, options, { "efficiency", "deadline", "max_p", "n" })
  local one = series.select(FN, study, options.n)
  local timings = series.timings(one)
  local goals = {
    efficiency = check.number(
      FN,
      "efficiency",
      options.efficiency or DEFAULT_EFFICIENCY,
      "efficiency"
    ),
    deadline = options.deadline ~= nil
        and check.number(FN, "deadline", options.deadline, "positive")
      or nil,
    max_p = math.min(
      LARGEST_P,
      options.max_p ~= nil and check.number(FN, "max_p", options.max_p, "count")
        or DEFAULT_REACH * timings.p[#timings.p]
    ),
  }
  local plan = {}
  for choice, p in pairs(core.forecast.plan(timings, one.reference, goals)) do
    plan[choice] = choice == "next" and p or predict.series(one, p)
  end
  plan.disturbed = one.disturbed
  if one.disturbed then
    plan.safe = nil
  end
  plan.efficiency, plan.deadline, plan.max_p = goals.efficiency, goals.deadline, goals.max_p
  return setmetatable(plan, metatable) --[[@as parlab.Plan]]
end
