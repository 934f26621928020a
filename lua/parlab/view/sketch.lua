-- Plots drawn in characters, for a terminal.
local axis = require "parlab.view.axis"
local figure = require "parlab.view.figure"
local text = require "parlab.base.text"

local sketch = {}

local WIDTH, LEAST_HEIGHT, MOST_HEIGHT = 61, 9, 13

-- A guide's dots sit low, midway or high in their cell, which smooths its slope.
local DOTS = { ".", "·", "˙" }
local OVERLAP = "#"

---@param value number
---@return integer
local function round(value)
  return math.floor(value + 0.5)
end

---@param width integer
---@param fill string
---@return string[]
local function cells(width, fill)
  local row = {}
  for i = 1, width do
    row[i] = fill
  end
  return row
end

---The row or column, from 1 to `count`, of a place on an axis.
---@param at number
---@param count integer
---@return integer
local function cell(at, count)
  return 1 + round(at * (count - 1))
end

---The height at which the ticks fall most nearly on rows.
---@param ticks { at: number }[]
---@return integer
local function best_height(ticks)
  local best, least = LEAST_HEIGHT, math.huge
  for height = LEAST_HEIGHT, MOST_HEIGHT do
    local worst = 0
    for _, tick in ipairs(ticks) do
      worst = math.max(worst, math.abs(1 + tick.at * (height - 1) - cell(tick.at, height)))
    end
    if worst < least - 0.1 then
      best, least = height, worst
    end
  end
  return best
end

---@param grid string[][] from the bottom up
---@param points parlab.FigurePoint[]
---@param x parlab.Axis
---@param y parlab.Axis
local function draw_guide(grid, points, x, y)
  for i = 2, #points do
    local from, to = cell(x.place(points[i - 1].x), WIDTH), cell(x.place(points[i].x), WIDTH)
    local start, finish = y.place(points[i - 1].y), y.place(points[i].y)
    for column = from, to, 2 do
      local at = start + (finish - start) * (column - from) / math.max(1, to - from)
      local third = round(at * (#grid - 1) * 3) + 1
      grid[third // 3 + 1][column] = DOTS[third % 3 + 1]
    end
  end
end

---@param ticks { at: number, label: string }[]
---@param margin integer columns left of the frame
---@return string rule
---@return string labels
local function draw_x_axis(ticks, margin)
  local rule, labels = cells(WIDTH, "─"), ""
  for _, tick in ipairs(axis.legible(ticks, WIDTH - 1)) do
    local column = cell(tick.at, WIDTH)
    rule[column] = "┬"
    local start = math.min(margin + 2 + column - (#tick.label + 1) // 2, 80 - #tick.label)
    labels = labels .. (" "):rep(start - #labels) .. tick.label
  end
  return (" "):rep(margin) .. "└─" .. table.concat(rule), labels
end

---Guides are dotted, and the points of the data line with colour i are drawn as `marks[i]`.
---@param plot parlab.Figure
---@param marks string[]
---@return string picture
---@return string? overlap the mark where points of several lines meet, if any do
function sketch.plot(plot, marks)
  local x, y = figure.axes(plot, 8, 7)
  local height, grid, owners, overlap = best_height(y.ticks), {}, {}, nil
  for row = 1, height do
    grid[row] = cells(WIDTH, " ")
  end
  for _, line in ipairs(plot.lines) do
    if line.kind == "guide" then
      draw_guide(grid, line.points, x, y)
    else
      for _, point in ipairs(line.points) do
        local row, column = cell(y.place(point.y), height), cell(x.place(point.x), WIDTH)
        local owner = owners[row * WIDTH + column] or line
        owners[row * WIDTH + column] = owner
        grid[row][column] = owner == line and marks[line.colour] or OVERLAP
        overlap = owner ~= line and OVERLAP or overlap
      end
    end
  end
  local labels, margin, lines = {}, 0, {}
  for _, tick in ipairs(y.ticks) do
    labels[cell(tick.at, height)] = tick.label
    margin = math.max(margin, text.width(tick.label) + 1)
  end
  for row = height, 1, -1 do
    local label = labels[row] and labels[row] .. " ┤" or "│"
    lines[#lines + 1] = ((" "):rep(margin + 1 - text.width(label)) .. label .. " " .. table.concat(
      grid[row]
    )):match("^(.*[^ ])")
  end
  lines[height + 1], lines[height + 2] = draw_x_axis(x.ticks, margin)
  return table.concat(lines, "\n"), overlap
end

---A solid bar for `value`, continued in dots as far as `goal`; `full` is `width` columns long.
---@param value number
---@param goal number
---@param full number
---@param width integer
---@return string
function sketch.bar(value, goal, full, width)
  local solid = round(value / full * width)
  return ("█"):rep(solid) .. ("·"):rep(round(goal / full * width) - solid)
end

return sketch
