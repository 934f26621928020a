-- The points of a sweep: which p, and which n with each.
local check_list = require "parlab.check_list"
local check = require("parlab.core").check
local record = require "parlab.study.record"

---@class parlab.PlannedPoint
---@field p integer
---@field n? number
---@field oversubscribed? boolean
---@field baseline? string its name, if this is the sequential program

local counts = {}

local MOST_POINTS = 10000
local SYNTAX = 'a number, a list, or text such as "1,2,4", "1-8", "2-16+2" or "1-64x2"'

---@param word string
---@return number?
local function to_number(word)
  return word:find("^[%d.][%d.eE+-]*$") and tonumber(word) or nil
end

---Adds the numbers that "4", "1-8", "2-16+2" or "1-64x2" stands for.
---@param item string
---@param values number[]
---@return boolean understood
local function add_item(item, values)
  if to_number(item) then
    values[#values + 1] = to_number(item)
    return true
  end
  local from, to, operator, by = item:gsub("%.%.", "-"):match("^([^-]+)%-([^x*+]+)([x*+]?)(.*)$")
  local value, last = to_number(from or ""), to_number(to or "")
  local step, adds = operator == "" and 1 or to_number(by or ""), operator == "" or operator == "+"
  if not (value and last and step) or value <= 0 or last < value or step <= (adds and 0 or 1) then
    return false
  end
  while value <= last and #values <= MOST_POINTS do
    values[#values + 1], value = value, adds and value + step + 0.0 or value * (step + 0.0)
  end
  return true
end

---A number, a list, or text with ranges, as a checked list.
---@param fn string
---@param name string
---@param given any
---@param check_item fun(fn: string, name: string, item: any): number
---@return number[]
function counts.list(fn, name, given, check_item)
  local values = type(given) == "table" and given or {}
  if type(given) == "number" then
    return { check_item(fn, name, given) }
  elseif type(given) == "string" then
    for item in
      (given:gsub("%s+", " "):match("^ ?(.-) ?$"):gsub(" ?, ?", ",") .. ","):gmatch("([^, ]*)[, ]")
    do
      if not add_item(item, values) then
        check.expected(fn, name, given, SYNTAX)
      end
    end
  elseif type(given) ~= "table" then
    check.expected(fn, name, given, SYNTAX)
  end
  if #values == 0 or #values > MOST_POINTS then
    check.fail(fn, ("%s must have from 1 to %d values"):format(name, MOST_POINTS))
  end
  return check_list(fn, name, values, check_item)
end

---Every count up to 4; beyond that, the powers of two and the count itself.
---@param processors integer
---@return integer[]
function counts.default(processors)
  local list, p = {}, 1
  while p < processors do
    list[#list + 1], p = p, processors <= 4 and p + 1 or 2 * p
  end
  list[#list + 1] = processors
  return list
end

---@param fn string
---@param options { scaling: any, n: any }
---@return "strong"|"weak"
function counts.scaling(fn, options)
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
function counts.points(fn, ps, n, weak, workload)
  local sizes = n == nil and {}
    or weak and weak_sizes(fn, ps, n, workload)
    or counts.list(fn, "n", n, workload.check_size)
  if not weak and #ps * #sizes > MOST_POINTS then
    check.fail(fn, ("a sweep has at most %d points"):format(MOST_POINTS))
  end
  local add, points = record.collector()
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
  return points
end

return counts
