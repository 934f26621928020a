-- The points of a sweep: which p, which n with each, and the parameters.
local check = require("parlab.core").check
local check_list = require "parlab.base.check_list"
local counts = require "parlab.base.counts"
local parameters = require "parlab.measure.parameters"
local positions = require "parlab.study.positions"
local record = require "parlab.study.record"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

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

---With parameters for both ranks and threads, p is their product.
---@param fn string
---@param sweeps? parlab.Sweeps
---@return integer[]? products rising
function points.products(fn, sweeps)
  if not (sweeps and sweeps.ranks and sweeps.threads) then
    return nil
  end
  local products = {}
  for _, ranks in ipairs(check_list(fn, "params.ranks", sweeps.ranks, record.check_p)) do
    for _, threads in ipairs(check_list(fn, "params.threads", sweeps.threads, record.check_p)) do
      products[record.check_p(fn, "ranks times threads", ranks * threads)] = true
    end
  end
  return tables.keys(products)
end

---@param fn string
---@param ps integer[]
---@param sweeps? parlab.Sweeps
---@return fun(p: integer): parlab.Params[] settings that run with one of these p
local function settings_for(fn, ps, sweeps)
  local all, products = parameters.combinations(sweeps), points.products(fn, sweeps)
  for _, p in ipairs(products and ps or {}) do
    if not tables.set(products or {})[p] then
      local choices = text.list(tables.map(products or {}, text.count), "or")
      check.fail(fn, ("p is ranks times threads, so it must be %s, got %d"):format(choices, p))
    end
  end
  return function(p)
    return tables.filter(all, function(setting)
      return not products or setting.ranks * setting.threads == p
    end)
  end
end

---@param fn string
---@param ps integer[]
---@param options { n: any, params: parlab.Sweeps? }
---@param weak boolean
---@param workload parlab.Workload
---@return parlab.PlannedPoint[] points without repeats
function points.plan(fn, ps, options, weak, workload)
  local sizes, n = {}, options.n or workload.default_n
  if n ~= nil and weak then
    sizes = weak_sizes(fn, ps, n, workload)
  elseif n ~= nil then
    sizes = counts.list(fn, "n", n, workload.check_size)
  end
  local settings_at = settings_for(fn, ps, workload.params or options.params)
  local add, planned = positions.collector()
  for i, p in ipairs(ps) do
    local settings = settings_at(p)
    for k = 1, weak and 1 or math.max(1, #sizes) do
      if #planned + #settings > counts.MOST then
        check.fail(fn, ("a sweep has at most %d points"):format(counts.MOST))
      end
      for _, setting in ipairs(settings) do
        add(p, sizes[weak and i or k], nil, next(setting) and setting)
      end
    end
  end
  positions.check(fn, tables.join(planned), weak and "weak" or "strong")
  return planned
end

return points
