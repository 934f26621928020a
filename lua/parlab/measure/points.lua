-- The points of a sweep: which p, which n with each, and the parameters.
local check = require("parlab.core").check
local counts = require "parlab.base.counts"
local positions = require "parlab.study.positions"
local tables = require "parlab.base.tables"

---@class parlab.PlannedPoint
---@field p integer
---@field n? number
---@field params? parlab.Params
---@field oversubscribed? boolean
---@field baseline? string its name, if this is the sequential program

local points = {}

---@param fn string
---@param options { scaling: any, n: any }
---@return "strong"|"weak"
function points.scaling(fn, options)
  local scaling = options.scaling or type(options.n) == "function" and "weak" or "strong"
  return check.choice(fn, "scaling", scaling, { "strong", "weak" }) --[[@as "strong"|"weak"]]
end

---Under weak scaling each p has one n. A single n is the size for one processor.
---@param fn string
---@param ps integer[]
---@param n any
---@param workload parlab.Workload
---@return number[]
local function weak_sizes(fn, ps, n, workload)
  local sizes = {}
  local given = type(n) ~= "function" and counts.list(fn, "n", n, workload.check_size)
  if given and #given > 1 and #given ~= #ps then
    check.fail(fn, ("weak scaling needs one n, or one for each of the %d p"):format(#ps))
  end
  for i, p in ipairs(ps) do
    if not given then
      sizes[i] = workload.check_size(fn, ("n(%d)"):format(p), n(p))
    elseif #given > 1 then
      sizes[i] = given[i]
    elseif workload.work_exponent == 0 then
      check.fail(fn, "this work is no power of n, so weak scaling needs an n for each p")
    else
      local size = given[1] * p ^ (1 / workload.work_exponent)
      sizes[i] = math.type(given[1]) == "integer" and math.floor(size + 0.5) or size
    end
  end
  return sizes
end

---Every combination of the parameters' values.
---@param params? table<string, any[]>
---@return parlab.Params[] settings one that is empty, if there are no parameters
local function combinations(params)
  local settings = { {} }
  for name, values in pairs(params or {}) do
    local longer = {}
    for _, setting in ipairs(settings) do
      for _, value in ipairs(values) do
        table.insert(longer, tables.update({ [name] = value }, setting))
      end
    end
    settings = longer
  end
  return settings
end

---@param fn string
---@param ps integer[]
---@param n any
---@param weak boolean
---@param workload parlab.Workload
---@return parlab.PlannedPoint[] points without repeats
function points.plan(fn, ps, n, weak, workload)
  local sizes, settings = {}, combinations(workload.params)
  if n ~= nil and weak then
    sizes = weak_sizes(fn, ps, n, workload)
  elseif n ~= nil then
    sizes = counts.list(fn, "n", n, workload.check_size)
  end
  local sizes_for_each_p = weak and 1 or math.max(1, #sizes)
  if #ps * sizes_for_each_p * #settings > counts.MOST then
    check.fail(fn, ("a sweep has at most %d points"):format(counts.MOST))
  end
  local add, planned = positions.collector()
  for i, p in ipairs(ps) do
    for k = 1, sizes_for_each_p do
      for _, setting in ipairs(settings) do
        add(p, sizes[weak and i or k], nil, next(setting) and setting)
      end
    end
  end
  positions.check(fn, tables.join(planned), weak and "weak" or "strong")
  return planned
end

return points
