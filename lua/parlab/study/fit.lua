-- study:fit: a named model's parameters, their uncertainty and its residuals.
local core = require "parlab.core"
local new_scenario = require "parlab.study.scenario"
local series = require "parlab.study.series"
local text = require "parlab.base.text"

local check, models = core.check, core.models
local FN, SIZED = "study:fit", "sized"

---@class parlab.FitOptions
---@field model? string see docs/prediction.md; default: the one that explains the timings best
---@field n? number one of several problem sizes (default: the largest)

---A model fitted to a study's timings.
---Each parameter is also a field of the fit itself, as in `fit.serial`.
---@class parlab.Fit
---@field model string
---@field formula string
---@field parameters table<string, number>
---@field errors table<string, number> standard errors; empty without a point to spare
---@field names string[] of the parameters, in order
---@field residuals { p: integer, n: number?, time: number, fitted: number, error: number }[]
---@field rms number of the residuals' relative errors
---@field disturbed boolean other programs disturbed timings that it rests on
---@field scenario? parlab.Scenario for the model "sized"

local metatable = { __name = "parlab.fit" }

---@param self parlab.Fit
---@return string
function metatable.__tostring(self)
  local cells, worst = {}, self.residuals[1]
  for i, name in ipairs(self.names) do
    local timed = name == "t1" or self.scenario and name ~= "exponent"
    local show, error = timed and text.seconds or text.number, self.errors[name]
    cells[i] = {
      "  " .. name,
      show(self.parameters[name]),
      error == math.huge and "not determined" or error and "± " .. show(error),
    }
  end
  for _, residual in ipairs(self.residuals) do
    worst = math.abs(residual.error) > math.abs(worst.error) and residual or worst
  end
  return table.concat({
    text.wrap(self.formula, self.model .. ": T = "),
    text.columns(cells, { true, [3] = true }),
    next(self.errors) and text.format(
      "Residuals: %.1f%% rms; the worst is %+.1f%%, at p = %d.",
      100 * self.rms,
      100 * worst.error,
      worst.p
    ) or "No point is left over to check the fit.",
    self.disturbed and "This is a guess: other programs kept the machine busy." or nil,
  }, "\n")
end

---@param name string
---@param formula string
---@param estimates parlab.Estimates
---@param rows parlab.Row[]
---@param span? number a time that no p can beat
---@param model_time fun(p: number, n: number?): number
---@return parlab.Fit
local function build(name, formula, estimates, rows, span, model_time)
  local function time(p, n)
    return math.max(model_time(p, n), span or 0)
  end
  if span then
    formula = ("%s, but at least the span of %s"):format(formula, text.seconds(span))
  end
  if #rows < #estimates then
    check.fail(
      FN,
      ("%s has %d parameters, so it needs as many points; there %s"):format(
        name,
        #estimates,
        #rows == 1 and "is 1" or "are " .. #rows
      )
    )
  end
  local fit =
    { model = name, formula = formula, parameters = {}, errors = {}, names = {}, residuals = {} }
  for i, estimate in ipairs(estimates) do
    fit.names[i] = estimate.name
    rawset(fit, estimate.name, estimate.value)
    fit.parameters[estimate.name], fit.errors[estimate.name] = estimate.value, estimate.error
  end
  local squares = 0
  fit.disturbed = false
  for i, row in ipairs(rows) do
    fit.disturbed = fit.disturbed or row.disturbed
    local fitted = time(row.p, row.n)
    fit.residuals[i] =
      { p = row.p, n = row.n, time = row.time, fitted = fitted, error = fitted / row.time - 1 }
    squares = squares + fit.residuals[i].error ^ 2
  end
  fit.rms = math.sqrt(squares / #rows)
  function fit.time(_, p, n)
    return time(
      check.number("fit:time", "p", p, "count"),
      name == SIZED and check.number("fit:time", "n", n, "positive") or nil
    )
  end
  return setmetatable(fit, metatable)
end

local SHAPES =
  { log = " log2 p", linear = " (p - 1)", sqrt = " (sqrt p - 1)", boundary = " / sqrt p" }

---@param study parlab.Study
---@return parlab.Fit
local function fit_sizes(study)
  local timings, rows, curves, span = { n = {}, p = {}, time = {} }, {}, 0, nil
  for _, one in ipairs(series.all(study)) do
    if one.params then
      check.fail(FN, "sized takes a study without parameters")
    end
    span = one.shortest and math.min(one.shortest, span or math.huge)
    table.move(one.usable, 1, #one.usable, #rows + 1, rows)
    curves = curves + (#one.usable > 1 and 1 or 0)
  end
  if curves < 2 then
    check.fail(FN, "sized needs at least two problem sizes, each timed at more than one p")
  end
  for i, row in ipairs(rows) do
    timings.n[i], timings.p[i], timings.time[i] = row.n, row.p, row.time
  end
  local found = models.fit_sizes(timings)
  local parallel, serial, overhead, exponent = table.unpack(found.parameters)

  ---@param seconds number
  ---@param n number
  ---@param power number
  ---@return number
  local function term(seconds, n, power)
    return seconds > 0 and seconds * (n / found.unit_n) ^ power or 0
  end
  local function parallel_time(n)
    return term(parallel.value, n, exponent.value)
  end
  local function serial_time(n)
    return term(serial.value, n, found.serial_exponent)
  end
  local scenario = new_scenario {
    parallel = parallel_time,
    serial = serial_time,
    overhead = function(n, p)
      local fitted = term(overhead.value * found.shape(p), n, found.overhead_exponent)
      -- Workers that would beat the span wait.
      local waiting = (span or 0) - serial_time(n) - parallel_time(n) / p
      return math.max(fitted, waiting)
    end,
  }
  local formula = text.format(
    "parallel x^exponent / p + serial x^%.3g + overhead x^%.3g%s, with x = n / %s",
    found.serial_exponent,
    found.overhead_exponent,
    SHAPES[found.shape_name],
    text.count(found.unit_n)
  )
  local fit = build(SIZED, formula, found.parameters, rows, span, function(p, n)
    return scenario:time(n --[[@as number]], p --[[@as integer]])
  end)
  fit.scenario = scenario
  return fit
end

local CANDIDATES = {
  strong = { "amdahl", "saturation", "power", "usl", "log", "sqrt", "boundary" },
  weak = { "gustafson", "log", "sqrt", "linear" },
}

---The plainer models come first, and give way only to one that scatters clearly less.
---@param timings parlab.Timings
---@return string
local function best_model(timings)
  local candidates = CANDIDATES[timings.weak and "weak" or "strong"]
  local best, least = candidates[1], math.huge
  for _, name in ipairs(candidates) do
    local scatter = models.fit(timings, name).scatter
    if scatter and scatter + 1e-9 < 0.8 * least then
      best, least = name, scatter
    end
  end
  return best
end

---@param study parlab.Study
---@param options? parlab.FitOptions
---@return parlab.Fit
return function(study, options)
  options = check.options(FN, options, { "model", "n" })
  local name = options.model ~= nil
    and check.choice(FN, "model", options.model, { SIZED, table.unpack(models.names) })
  if name == SIZED then
    if options.n ~= nil then
      check.fail(FN, "sized is fitted to every problem size, so it takes no n")
    end
    return fit_sizes(study)
  end
  local timings, rows = series.timings(series.select(FN, study, options.n))
  name = name or best_model(timings)
  local found = models.fit(timings, name)
  local formula = timings.weak and not found.weak and ("p times %s"):format(found.formula)
    or found.weak and not timings.weak and found.formula .. ", taking the work to grow with p"
    or found.formula
  return build(name, formula, found.parameters, rows, timings.shortest, found.time)
end
