-- Hybrid programs, whose cores are split into ranks of several threads each. The parameters named
-- `ranks` and `threads` say how. With both, p is their product; with one, p counts the other.
local settings = require "parlab.study.settings"

local splits = {}

---@param point parlab.Position
---@param name "ranks"|"threads"
---@return integer?
local function count(point, name)
  local value = point.params and point.params[name]
  local whole = math.type(value) and math.tointeger(value)
  return whole and whole > 0 and whole < 1 << 31 and whole or nil
end

---@param point parlab.Position
---@return integer? cores if it has both parameters
function splits.product(point)
  local ranks, threads = count(point, "ranks"), count(point, "threads")
  return ranks and threads and ranks * threads
end

---@param point parlab.Position
---@param traits? parlab.Traits
---@return integer? ranks if the point is one of a hybrid program
---@return integer? threads
function splits.of(point, traits)
  local ranks, threads = count(point, "ranks"), count(point, "threads")
  local counted = traits and traits.p_counts
  if ranks and threads then
    return ranks, threads
  elseif ranks and counted == "threads" then
    return ranks, point.p
  elseif threads and (counted == "ranks" or counted == "processes") then
    return point.p, threads
  end
end

---@param point parlab.Position
---@param traits? parlab.Traits
---@return integer cores that the point's runs keep busy
function splits.cores(point, traits)
  local ranks, threads = splits.of(point, traits)
  return ranks and ranks * threads or point.p --[[@as integer]]
end

---@param point parlab.Position
---@return parlab.Params? setting of the other parameters
function splits.other_setting(point)
  return settings.part(point.params, function(name)
    return name ~= "ranks" and name ~= "threads"
  end)
end

---What stays the same along a point's curve over p. Where p is the product, the ranks grow with it.
---@param point parlab.Position
---@return parlab.Params?
function splits.curve_setting(point)
  if not point.params or splits.product(point) ~= point.p then
    return point.params
  end
  return settings.part(point.params, function(name)
    return name ~= "ranks"
  end)
end

---Where p is the product, every split is measured against one rank of one thread.
---@param points parlab.Point[]
---@return fun(point: parlab.Point): parlab.Point?
function splits.one_core_finder(points)
  local function key(point)
    return ("%a %s"):format(point.n or 0, settings.text(splits.other_setting(point)))
  end
  local by_key = {}
  for _, point in ipairs(points) do
    if point.p == 1 and splits.product(point) == 1 then
      by_key[key(point)] = point
    end
  end
  return function(point)
    return splits.product(point) == point.p and by_key[key(point)] or nil
  end
end

return splits
