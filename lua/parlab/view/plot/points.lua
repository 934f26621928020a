-- From a series of any length to the points that a chart shows: those within its axes, and no more
-- than can be seen. The series is read once, in order.
local drawing = require "parlab.view.chart.drawing"
local thin = require "parlab.view.thin"

local points = {}

-- Sums and differences of values up to this size cannot overflow.
local LARGEST = 1e300

-- Columns across a line, which print at 300 dpi cannot tell apart; cells across a cloud of dots.
local COLUMNS, CELLS = 2000, 240

local MOST_POINTS, MOST_DOTS_AS_MARKERS, MARKERS_ON_A_LONG_LINE = 20000, 500, 6

---Whether a value has a place on an axis. NaN has none.
---@param value number
---@param is_log any
---@return boolean
function points.is_drawable(value, is_log)
  return value <= LARGEST and value >= (is_log and 1 / LARGEST or -LARGEST)
end

---The value that lies this share of the way along an axis.
---@param from number
---@param to number
---@param share number
---@param is_log any
---@return number
function points.between(from, to, share, is_log)
  return is_log and from ^ (1 - share) * to ^ share or from * (1 - share) + to * share
end

---Calls `visit` with each point's position in the series and its place on the axes, or without a
---place if it has none.
---@param series parlab.PlotSeries
---@param x parlab.Axis
---@param y parlab.Axis
---@param logs { x: any, y: any }
---@param visit fun(i: integer, u: number?, v: number?)
local function each_place(series, x, y, logs, visit)
  local FAR = 1e12 -- so that no place is infinite
  local xs, ys = series.x, series.y
  for i = 1, #ys do
    local a, b = xs and xs[i] or i, ys[i]
    if points.is_drawable(a, logs.x) and points.is_drawable(b, logs.y) then
      local u, v = x.place(a), y.place(b)
      visit(i, u < -FAR and -FAR or u > FAR and FAR or u, v < -FAR and -FAR or v > FAR and FAR or v)
    else
      visit(i)
    end
  end
end

---@param u number
---@param v number
---@return boolean
local function is_inside(u, v)
  return u >= 0 and u <= 1 and v >= 0 and v <= 1
end

---Narrows the part of a segment that is inside, by one coordinate (Liang and Barsky).
---@param from number
---@param to number
---@param enter number the share of the segment before it is inside
---@param leave number
---@return number enter
---@return number leave not above `enter` if it is never inside
local function clip(from, to, enter, leave)
  if from == to then
    return enter, (from >= 0 and from <= 1) and leave or -1
  end
  local at_0, at_1 = -from / (to - from), (1 - from) / (to - from)
  return math.max(enter, math.min(at_0, at_1)), math.min(leave, math.max(at_0, at_1))
end

---@class parlab.Place
---@field u number across, from 0 to 1
---@field v number up
---@field i? integer its position in the series; none where a line crosses the frame
---@field after_gap? boolean

---Of successive places in one column, keeps the first, the lowest, the highest and the last (M4),
---which draw the same line as all of them.
---@param kept parlab.Place[]
---@param is_dense boolean if not, all are kept
---@return fun(u: number, v: number, i: integer?, after_gap: boolean?) add
local function reducer(kept, is_dense)
  local column, first = nil, 0
  return function(u, v, i, after_gap)
    local here = math.floor(u * COLUMNS)
    if here ~= column or not is_dense then
      column, first = here, #kept + 1
    end
    if #kept < first + 3 then
      kept[#kept + 1] = { u = u, v = v, i = i, after_gap = after_gap }
      return
    end
    local low, high, last = kept[first + 1], kept[first + 2], kept[first + 3]
    if low.v > high.v then
      low, high = high, low
    end
    local extreme = last.v < low.v and low or last.v > high.v and high
    if extreme then
      extreme.u, extreme.v, extreme.i = last.u, last.v, last.i
    end
    last.u, last.v, last.i, last.after_gap = u, v, i, after_gap
  end
end

---@param each fun(visit: fun(i: integer, u: number?, v: number?))
---@param is_dense boolean
---@return parlab.Place[]
local function line_places(each, is_dense)
  local kept = {}
  local add, last_u, last_v = reducer(kept, is_dense), nil, nil
  each(function(i, u, v)
    local is_joined = u and last_u
    if u and v and last_u and last_v and not (is_inside(u, v) and is_inside(last_u, last_v)) then
      local enter, leave = clip(last_v, v, clip(last_u, u, 0, 1))
      is_joined = enter < leave
      if is_joined and not is_inside(last_u, last_v) then
        add(last_u + enter * (u - last_u), last_v + enter * (v - last_v), nil, true)
      end
      if is_joined and not is_inside(u, v) then
        add(last_u + leave * (u - last_u), last_v + leave * (v - last_v))
      end
    end
    if u and v and is_inside(u, v) then
      add(u, v, i, not is_joined)
    end
    last_u, last_v = u, v
  end)
  return kept
end

---One place for each cell that has any.
---@param each fun(visit: fun(i: integer, u: number?, v: number?))
---@param is_dense boolean
---@return parlab.Place[]
local function scatter_places(each, is_dense)
  local kept, is_taken = {}, {}
  each(function(i, u, v)
    if u and v and is_inside(u, v) then
      local cell = is_dense and math.floor(u * CELLS) * (CELLS + 1) + math.floor(v * CELLS) or i
      if not is_taken[cell] then
        is_taken[cell] = true
        table.insert(kept, { u = u, v = v, i = i })
      end
    end
  end)
  return kept
end

---The places that get a marker. A long line has a few, which tell it from the others in grey.
---@param places parlab.Place[]
---@param style string
---@param phase? number from 0 to 1, so that lines differ; none if the line is alone
---@return table<parlab.Place, boolean>
local function choose_marked(places, style, phase)
  local most = style == "points" and MOST_DOTS_AS_MARKERS or drawing.MOST_MARKERS
  local is_marked, next_at = {}, phase and phase / MARKERS_ON_A_LONG_LINE or math.huge
  for k, place in ipairs(places) do
    local is_alone = place.after_gap and (k == #places or places[k + 1].after_gap)
    if is_alone or style ~= "dashed" and #places <= most then
      is_marked[place] = place.i ~= nil
    elseif style == "line" and place.i and place.u >= next_at then
      is_marked[place], next_at = true, place.u + 1 / MARKERS_ON_A_LONG_LINE
    end
  end
  return is_marked
end

---An end of an interval, held within the axis.
---@param value number
---@param y parlab.Axis
---@param fallback number for NaN
---@return number
local function within(value, y, fallback)
  return value == value and math.max(y.low, math.min(y.high, value)) or fallback
end

---@param series parlab.PlotSeries
---@param x parlab.Axis
---@param y parlab.Axis
---@param logs { x: any, y: any }
---@param phase? number as for `choose_marked`
---@return parlab.ChartPoint[]
---@return boolean is_thinned whether points that could be seen were left out
function points.of(series, x, y, logs, phase)
  local function each(visit)
    each_place(series, x, y, logs, visit)
  end
  local places, is_thinned
  if series.style == "points" then
    places = scatter_places(each, #series.y > MOST_DOTS_AS_MARKERS)
  else
    places = line_places(each, #series.y > COLUMNS)
    is_thinned = #places > MOST_POINTS
    places = thin(places, MOST_POINTS)
  end
  local is_marked, shown = choose_marked(places, series.style, phase), {}
  for k, place in ipairs(places) do
    local point = { x = x.value(place.u), y = y.value(place.v), after_gap = place.after_gap }
    point.marked, point.is_cut = is_marked[place] or false, not place.i
    if series.low and place.i then
      point.low = within(series.low[place.i], y, point.y)
      point.high = within(series.high[place.i], y, point.y)
    end
    shown[k] = point
  end
  return shown, is_thinned or false
end

return points
