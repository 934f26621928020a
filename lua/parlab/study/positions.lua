-- Where a point lies, by its p, n and parameters, and the order of points.
local check = require("parlab.core").check
local settings = require "parlab.study.settings"
local splits = require "parlab.study.splits"

local positions = {}

---@alias parlab.Position { p: integer?, n: number?, params: parlab.Params? }

---The parameters as text, such as "chunk = 16, tile = 4"; empty if there are none.
---@param point parlab.Position
---@return string
function positions.setting(point)
  return settings.text(point.params)
end

---How a message names a point: "p = 2", or "p = 2, chunk = 16".
---@param point parlab.Position
---@return string
function positions.name(point)
  return "p = " .. point.p .. (point.params and ", " .. settings.text(point.params) or "")
end

---A key that two points share only if they are at the same p, n and parameters.
---@param point parlab.Position
---@return string
function positions.key(point)
  return ("%s %a %s"):format(point.p, point.n or 0, settings.text(point.params))
end

---A key that two points share only if they lie on one curve of time over p.
---@param point parlab.Position
---@param scaling string
---@return string|number
function positions.series(point, scaling)
  local n = scaling == "strong" and point.n or 0
  return point.params and positions.key { n = n, params = splits.curve_setting(point) } or n
end

---By rising p, then n, then parameters.
---@param points parlab.Position[]
function positions.sort(points)
  table.sort(points, function(a, b)
    if a.p ~= b.p then
      return a.p < b.p
    elseif a.n ~= b.n then
      return (a.n or 0) < (b.n or 0)
    end
    return settings.is_before(a.params, b.params)
  end)
end

---@param point parlab.Position
---@return string
local function parameter_names(point)
  return table.concat(settings.names(point), "\0")
end

---Sorts the points, and refuses sizes that no study can have.
---@param fn string
---@param points parlab.Position[]
---@param scaling? string
function positions.check(fn, points, scaling)
  for _, point in ipairs(points) do
    if (point.n == nil) ~= (points[1].n == nil) then
      check.fail(fn, "either every point has a problem size n, or none has")
    elseif point.params ~= points[1].params then
      if parameter_names(point) ~= parameter_names(points[1]) then
        check.fail(fn, "every point must have the same parameters")
      end
    end
  end
  positions.sort(points)
  for i = 2, #points do
    local point, previous = points[i], points[i - 1]
    if point.p == previous.p and positions.key(point) == positions.key(previous) then
      check.fail(fn, ("there are two points for %s and the same n"):format(positions.name(point)))
    elseif point.p == previous.p and point.n ~= previous.n and scaling == "weak" then
      check.fail(fn, ("weak scaling has one n for each p, but p = %d has several"):format(point.p))
    end
  end
end

---Weak if n rises with p from each point to the next.
---@param points parlab.Point[] sorted
---@return "strong"|"weak"
function positions.default_scaling(points)
  for i = 2, #points do
    local point, previous = points[i], points[i - 1]
    local is_other_setting = point.p == previous.p and point.n == previous.n
    if not (is_other_setting or point.n and point.p > previous.p and point.n > previous.n) then
      return "strong"
    end
  end
  return points[1] and points[#points].p > points[1].p and "weak" or "strong"
end

---Collects timings one by one; repeats at one position become the samples of one point. A nil time
---adds no sample.
---@return fun(p: integer, n: number?, time: number?, params: parlab.Params?): parlab.Point add
---@return parlab.Point[] points
function positions.collector()
  local points, by_series = {}, {}
  local function add(p, n, time, params)
    local key = params and positions.key { n = n, params = params } or n or 0
    local by_p = by_series[key] or {}
    by_series[key] = by_p
    if not by_p[p] then
      by_p[p] = { p = p, n = n, params = params, samples = {} }
      table.insert(points, by_p[p])
    end
    local samples = by_p[p].samples
    samples[#samples + 1] = time
    return by_p[p]
  end
  return add, points
end

return positions
