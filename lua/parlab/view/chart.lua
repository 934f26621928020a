-- The line chart, as SVG and in characters. Lines differ in the shape of their markers as well as
-- in colour, so that they can be told apart in grey.
local axis = require "parlab.view.axis"
local markup = require "parlab.view.markup"
local palette = require "parlab.view.palette"
local svg = require "parlab.view.svg"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local tag = markup.tag

local chart = {}

---@class parlab.ChartPoint
---@field x number
---@field y number
---@field low? number with `high`, an error bar, or the edges of a band
---@field high? number
---@field hollow? boolean
---@field tip? string shown under the pointer

---@class parlab.ChartLine
---@field label? string its entry in the legend
---@field kind? "data"|"guide"|"band" default: data
---@field colour? integer a place in the palette, from 1; default: grey
---@field points parlab.ChartPoint[]

---@class parlab.Chart
---@field title string
---@field note? string a line of small print
---@field x parlab.AxisStyle
---@field y parlab.AxisStyle
---@field lines parlab.ChartLine[] later ones lie on top

---Axes that cover every point.
---@param plot parlab.Chart
---@return parlab.Axis x
---@return parlab.Axis y
local function axes(plot)
  local xs, ys = {}, {}
  for _, line in ipairs(plot.lines) do
    for _, point in ipairs(line.points) do
      table.insert(xs, point.x)
      tables.append(ys, { point.y, point.low, point.high })
    end
  end
  return axis.new(plot.x, xs, 8), axis.new(plot.y, ys, 7)
end

local HEIGHT, INSET = 230, 10

-- More markers than this would merge into a thick line.
local MOST_MARKERS = 48

-- Outlines, relative to a marker's centre.
local MARKERS = {
  "m-3.7 0a3.7 3.7 0 1 0 7.4 0a3.7 3.7 0 1 0-7.4 0z", -- circle
  "m-3.3-3.3h6.6v6.6h-6.6z", -- square
  "m0-4.5l4.2 7.5h-8.4z", -- triangle
  "m0-4.6l4.6 4.6-4.6 4.6-4.6-4.6z", -- diamond
  "m0 4.5l4.2-7.5h-8.4z", -- triangle, down
  "m4.5 0l-7.5 4.2v-8.4z", -- triangle, right
  "m-4.5 0l7.5 4.2v-8.4z", -- triangle, left
  "m-1-4h2v3h3v2h-3v3h-2v-3h-3v-2h3z", -- cross
}

local DASHES = { guide = "5 4", band = "2 4" }

---@alias parlab.Locate fun(x: number, y: number): { [1]: number, [2]: number }

---@param line parlab.ChartLine
---@param path string
---@return parlab.Node
local function stroke(line, path)
  return tag("path", {
    d = path,
    fill = "none",
    ["stroke-width"] = line.kind == "guide" and 1.2 or 2,
    ["stroke-dasharray"] = DASHES[line.kind],
    ["stroke-linejoin"] = "round",
  })
end

---@param path string
---@return parlab.Node
local function shade(path)
  return tag("path", { d = path .. "z", stroke = "none", ["fill-opacity"] = 0.2 })
end

---@param line parlab.ChartLine
---@param at { [1]: number, [2]: number }
---@param point { hollow: boolean?, tip: string? }
---@return parlab.Node
local function marker(line, at, point)
  return tag("path", {
    d = svg.path { at } .. MARKERS[((line.colour or 1) - 1) % #MARKERS + 1],
    class = point.hollow and "paper",
    ["stroke-width"] = 1.4,
    point.tip and tag("title", { point.tip }),
  })
end

---@param line parlab.ChartLine
---@param content table
---@return parlab.Node
local function coloured(line, content)
  return tag("g", {
    class = palette.class(line.colour),
    stroke = "currentColor",
    fill = "currentColor",
    content,
  })
end

---@param line parlab.ChartLine
---@param locate parlab.Locate
---@return parlab.Node
local function draw_line(line, locate)
  local points, centres, outline, details = line.points, {}, {}, {}
  local marked = not DASHES[line.kind] and #points <= MOST_MARKERS
  for i, point in ipairs(points) do
    local low, high = locate(point.x, point.low or point.y), locate(point.x, point.high or point.y)
    centres[i] = locate(point.x, point.y)
    outline[i], outline[2 * #points + 1 - i] = low, high
    details[i] = marked
      and {
        low[2] - high[2] > 1
          and tag("path", { d = svg.path { low, high }, ["stroke-width"] = 1.4 }),
        marker(line, centres[i], point),
      }
  end
  return coloured(line, {
    not marked and line.kind ~= "guide" and shade(svg.path(outline)),
    stroke(line, svg.path(centres)),
    details,
  })
end

---@param lines parlab.ChartLine[]
---@return parlab.LegendEntry[]
local function legend(lines)
  local data, others = {}, {}
  for _, line in ipairs(lines) do
    if line.label then
      table.insert(DASHES[line.kind] and others or data, {
        label = line.label,
        swatch = coloured(line, {
          line.kind == "band" and shade("M0-6h18v12h-18"),
          stroke(line, "M0 0h18"),
          not DASHES[line.kind] and marker(line, { 9, 0 }, {}),
        }),
      })
    end
  end
  return tables.append(data, others)
end

---@param style parlab.AxisStyle
---@return string
local function axis_title(style)
  return style.title .. (style.base and " (log scale)" or "")
end

---@param plot parlab.Chart
---@return parlab.Drawing
function chart.svg(plot)
  local x, y = axes(plot)
  local left, right = 0, svg.WIDTH - math.max(svg.MARGIN, svg.width(axis.number(x.high)) / 2 - 4)
  for _, tick in ipairs(y.ticks) do
    left = math.max(left, svg.MARGIN + 24 + svg.width(tick.label))
  end
  local length = right - left - 2 * INSET
  local function across(at)
    return left + INSET + at * length
  end
  local function down(at)
    return HEIGHT - INSET - at * (HEIGHT - 2 * INSET)
  end

  local grid, labels, lines = {}, {}, {}
  for _, tick in ipairs(axis.legible(x.ticks, length / svg.CHARACTER)) do
    table.insert(grid, svg.path { { across(tick.at), 0 }, { across(tick.at), HEIGHT } })
    table.insert(labels, svg.text(tick.label, across(tick.at), HEIGHT + 12, "middle"))
  end
  for _, tick in ipairs(y.ticks) do
    table.insert(grid, svg.path { { left, down(tick.at) }, { right, down(tick.at) } })
    table.insert(labels, svg.text(tick.label, left - 6, down(tick.at), "end"))
  end
  for i, line in ipairs(plot.lines) do
    lines[i] = draw_line(line, function(a, b)
      return { across(x.place(a)), down(y.place(b)) }
    end)
  end
  return {
    title = plot.title,
    note = plot.note,
    legend = legend(plot.lines),
    height = HEIGHT + 44,
    content = {
      tag("path", { class = "grid", d = table.concat(grid), fill = "none" }),
      labels,
      svg.text(axis_title(plot.x), (left + right) / 2, HEIGHT + 31, "middle"),
      tag("g", {
        transform = "rotate(-90)",
        svg.text(axis_title(plot.y), -HEIGHT / 2, svg.MARGIN + 6, "middle"),
      }),
      lines,
    },
  }
end

-- In characters.
local CELLS, LEAST_HEIGHT, MOST_HEIGHT = 61, 9, 13

-- A guide's dots sit low, midway or high in their cell, which smooths its slope.
local DOTS = { ".", "·", "˙" }
local LETTERS, OVERLAP = "ABCDEFGH", "#"

---@param value number
---@return integer
local function round(value)
  return math.floor(value + 0.5)
end

local BLANKS, RULE = {}, {}
for column = 1, CELLS do
  BLANKS[column], RULE[column] = " ", "─"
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
---@param points parlab.ChartPoint[]
---@param x parlab.Axis
---@param y parlab.Axis
local function draw_guide(grid, points, x, y)
  for i = 2, #points do
    local from, to = cell(x.place(points[i - 1].x), CELLS), cell(x.place(points[i].x), CELLS)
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
  local rule, labels = tables.join(RULE), ""
  for _, tick in ipairs(axis.legible(ticks, CELLS - 1)) do
    local column = cell(tick.at, CELLS)
    rule[column] = "┬"
    local start = math.min(margin + 2 + column - (#tick.label + 1) // 2, 80 - #tick.label)
    labels = labels .. (" "):rep(start - #labels) .. tick.label
  end
  return (" "):rep(margin) .. "└─" .. table.concat(rule), labels
end

---Guides are dotted. A lone line's points are bullets; several lines get a letter for their colour.
---@param grid string[][] from the bottom up
---@param lines parlab.ChartLine[]
---@param x parlab.Axis
---@param y parlab.Axis
---@return string key to the marks
local function draw_marks(grid, lines, x, y)
  local data, guide = {}, nil
  for _, line in ipairs(lines) do
    if line.kind == "guide" then
      draw_guide(grid, line.points, x, y)
      guide = line.label
    elseif line.kind ~= "band" then
      table.insert(data, line)
    end
  end
  local owners, key = {}, { "A to " .. LETTERS:sub(#data, #data) }
  if #data == 1 then
    key[1] = "● " .. text.printable(data[1].label or "")
  end
  for _, line in ipairs(data) do
    local mark = #data == 1 and "●" or LETTERS:sub(line.colour, line.colour)
    for _, point in ipairs(line.points) do
      local row, column = cell(y.place(point.y), #grid), cell(x.place(point.x), CELLS)
      local place = row * CELLS + column
      owners[place] = owners[place] or line
      if owners[place] == line then
        grid[row][column] = mark
      else
        grid[row][column] = OVERLAP
        key[2] = OVERLAP .. " several"
      end
    end
  end
  if guide then
    table.insert(key, "· " .. guide)
  end
  return table.concat(key, ", ")
end

---@param plot parlab.Chart
---@return string
function chart.text(plot)
  local x, y = axes(plot)
  local height, grid = best_height(y.ticks), {}
  for row = 1, height do
    grid[row] = tables.join(BLANKS)
  end
  local key = draw_marks(grid, plot.lines, x, y)
  local labels, margin = {}, 0
  for _, tick in ipairs(y.ticks) do
    labels[cell(tick.at, height)] = tick.label
    margin = math.max(margin, text.width(tick.label) + 1)
  end
  local lines = {
    ("%s over %s%s (%s)"):format(
      plot.y.title:sub(1, 1):upper() .. plot.y.title:sub(2),
      plot.x.symbol or plot.x.title,
      plot.x.base and plot.y.base and ", log-log" or "",
      key
    ),
  }
  for row = height, 1, -1 do
    local label = labels[row] and labels[row] .. " ┤" or "│"
    local padding = (" "):rep(margin + 1 - text.width(label))
    local line = padding .. label .. " " .. table.concat(grid[row])
    table.insert(lines, line:match("^(.*[^ ])"))
  end
  local rule, tick_labels = draw_x_axis(x.ticks, margin)
  return ("%s\n%s\n%s"):format(table.concat(lines, "\n"), rule, tick_labels)
end

return chart
