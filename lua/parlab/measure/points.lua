-- The points of a sweep: which p, and which n with each.
local check = require("parlab.core").check
local counts = require "parlab.base.counts"
local record = require "parlab.study.record"

---@class parlab.PlannedPoint
---@field p integer
---@field n? number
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

---@param fn string
---@param ps integer[]
---@param n any
---@param weak boolean
---@param workload parlab.Workload
---@return parlab.PlannedPoint[] points without repeats
function points.plan(fn, ps, n, weak, workload)
  local sizes = n == nil and {}
    or weak and weak_sizes(fn, ps, n, workload)
    or counts.list(fn, "n", n, workload.check_size)
  if not weak and #ps * #sizes > counts.MOST then
    check.fail(fn, ("a sweep has at most %d points"):format(counts.MOST))
  end
  local add, planned = record.collector()
  local size_at = {}
  for i, p in ipairs(ps) do
    if weak and size_at[p] and size_at[p] ~= sizes[i] then
      check.fail(fn, ("weak scaling has one n for each p, but p = %d has several"):format(p))
    end
    size_at[p] = sizes[i]
    for _, size in ipairs((weak or #sizes == 0) and { sizes[i] or false } or sizes) do
      add(p, size or nil)
    end
  end
  return planned
end

return points
