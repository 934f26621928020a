-- The line chart as SVG. Lines differ in the shape of their markers as well as in colour, so that
-- they can be told apart in grey.
local axis = require "parlab.view.axis"
local markup = require "parlab.view.markup"
local palette = require "parlab.view.palette"
local svg = require "parlab.view.svg"
local tables = require "parlab.base.tables"

local tag = markup.tag

local drawing = {}

local INSET, TICK, LEAST_HEIGHT, LEAST_PITCH = 10, 4, 70, 14

-- More markers than this would merge into a thick line.
drawing.MOST_MARKERS = 48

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
  -- Each round through the colours starts at another shape.
  local index = (line.colour or 1) - 1
  return tag("path", {
    d = svg.path { at } .. MARKERS[(index + index // palette.SIZE) % #MARKERS + 1],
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

---The points in stretches without a gap.
---@param points parlab.ChartPoint[]
---@return parlab.ChartPoint[][]
local function stretches(points)
  local all = {}
  for i, point in ipairs(points) do
    if i == 1 or point.after_gap then
      table.insert(all, {})
    end
    table.insert(all[#all], point)
  end
  return all
end

---@param points parlab.ChartPoint[]
---@param locate parlab.Locate
---@return string through the points
---@return string around their intervals; empty if they have none
local function paths(points, locate)
  local lines, outlines = {}, {}
  for s, stretch in ipairs(stretches(points)) do
    local centres, outline, has_interval = {}, {}, false
    for i, point in ipairs(stretch) do
      centres[i] = locate(point.x, point.y)
      outline[i] = locate(point.x, point.low or point.y)
      outline[2 * #stretch + 1 - i] = locate(point.x, point.high or point.y)
      has_interval = has_interval or point.low ~= nil
    end
    lines[s], outlines[s] = svg.path(centres), has_interval and svg.path(outline) or ""
  end
  return table.concat(lines), table.concat(outlines)
end

---@param point parlab.ChartPoint
---@param locate parlab.Locate
---@return parlab.Node|false
local function error_bar(point, locate)
  local low, high = locate(point.x, point.low or point.y), locate(point.x, point.high or point.y)
  return math.abs(low[2] - high[2]) > 1
    and tag("path", { d = svg.path { low, high }, ["stroke-width"] = 1.4 })
end

---Points that are too many for markers.
---@param points parlab.ChartPoint[]
---@param locate parlab.Locate
---@return parlab.Node|false
local function dots(points, locate)
  local steps = tables.map(points, function(point)
    return point.marked == false and svg.path { locate(point.x, point.y) } .. "h0" or nil
  end)
  return steps[1] ~= nil
    and tag("path", { d = table.concat(steps), ["stroke-width"] = 3, ["stroke-linecap"] = "round" })
end

---@param line parlab.ChartLine
---@param locate parlab.Locate
---@return parlab.Node
local function draw_line(line, locate)
  local is_sparse = not DASHES[line.kind] and #line.points <= drawing.MOST_MARKERS
  local has_bars, details = is_sparse or line.kind == "scatter", {}
  for _, point in ipairs(line.points) do
    if point.marked or point.marked == nil and is_sparse then
      local at = locate(point.x, point.y)
      table.insert(details, { has_bars and error_bar(point, locate), marker(line, at, point) })
    end
  end
  if line.kind == "scatter" then
    return coloured(line, { dots(line.points, locate), details })
  end
  local through, around = paths(line.points, locate)
  return coloured(line, {
    not has_bars and around ~= "" and shade(around),
    stroke(line, through),
    details,
  })
end

---@param point parlab.ChartPoint
---@return boolean
local function may_be_marked(point)
  return point.marked ~= false
end

---@param lines parlab.ChartLine[]
---@return parlab.LegendEntry[]
local function legend(lines)
  local data, others = {}, {}
  for _, line in ipairs(lines) do
    if line.label then
      local is_marked = line.kind == "scatter" or tables.find(line.points, may_be_marked)
      table.insert(DASHES[line.kind] and others or data, {
        label = line.label,
        swatch = coloured(line, {
          line.kind == "band" and shade("M0-6h18v12h-18"),
          line.kind ~= "scatter" and stroke(line, "M0 0h18"),
          is_marked and not DASHES[line.kind] and marker(line, { 9, 0 }, {}),
        }),
      })
    end
  end
  return tables.append(data, others)
end

---@param plot parlab.Chart
---@param style parlab.AxisStyle
---@param room number
---@return string[] lines
local function axis_title(plot, style, room)
  local scale = style.base and not plot.standalone and " (log scale)" or ""
  return svg.wrap(style.title .. scale, room)
end

---In "10^6", the exponent is raised.
---@param label string
---@param x number
---@param y number
---@param anchor "middle"|"end"
---@return parlab.Node
local function tick_label(label, x, y, anchor)
  local base, exponent = label:match("^(%d+)%^(.+)$")
  if not base then
    return svg.text(label, x, y, anchor)
  end
  local raised = tag("tspan", { dy = -5, ["font-size"] = 10, exponent })
  return svg.text({ base, raised }, x, y + 1, anchor)
end

---@param ticks { label: string }[]
---@return number
local function widest(ticks)
  return tables.largest(tables.map(tables.pluck(ticks, "label"), svg.width))
end

---About how many ticks fit on each axis.
---@param plot parlab.Chart
---@return integer across
---@return integer down
function drawing.room_for_ticks(plot)
  local width = plot.width or svg.WIDTH
  local height = plot.height and plot.height - 90 or width // 2
  return math.min(12, math.max(3, width // 55)), math.min(10, math.max(3, height // 30))
end

---The grid with its labels, and the frame of a standalone chart.
---@param plot parlab.Chart
---@param x parlab.Axis
---@param y parlab.Axis
---@param box { left: number, right: number, bottom: number }
---@return table nodes
---@return parlab.Locate
local function draw_axes(plot, x, y, box)
  local left, right, bottom = box.left, box.right, box.bottom
  local length, gap = right - left - 2 * INSET, plot.standalone and 2 or 0
  local function across(at)
    return left + INSET + at * length
  end
  local function down(at)
    return bottom - INSET - at * (bottom - 2 * INSET)
  end

  local grid, labels = {}, {}
  local frame = { svg.path { { left, 0 }, { left, bottom }, { right, bottom }, { right, 0 } }, "z" }
  for _, tick in ipairs(axis.legible(x.ticks, length / svg.CHARACTER)) do
    local at = across(tick.at)
    table.insert(grid, svg.path { { at, 0 }, { at, bottom } })
    table.insert(frame, svg.path { { at, bottom }, { at, bottom + TICK } })
    table.insert(labels, tick_label(tick.label, at, bottom + 12 + gap, "middle"))
  end
  for _, tick in ipairs(axis.apart(y.ticks, LEAST_PITCH / (bottom - 2 * INSET))) do
    local at = down(tick.at)
    table.insert(grid, svg.path { { left, at }, { right, at } })
    table.insert(frame, svg.path { { left - TICK, at }, { left, at } })
    table.insert(labels, tick_label(tick.label, left - 6 - gap, at, "end"))
  end
  local nodes = {
    tag("path", { class = "grid", d = table.concat(grid), fill = "none" }),
    plot.standalone and tag("path", { class = "frame", d = table.concat(frame), fill = "none" }),
    labels,
  }
  return nodes, function(a, b)
    return { across(x.place(a)), down(y.place(b)) }
  end
end

---@param plot parlab.Chart
---@param x parlab.Axis
---@param y parlab.Axis
---@return parlab.Drawing
function drawing.draw(plot, x, y)
  local width = plot.width or svg.WIDTH
  ---@type parlab.Drawing
  local result = {
    title = plot.title,
    note = plot.note,
    legend = legend(plot.lines),
    width = plot.width,
    standalone = plot.standalone,
    height = 0,
    content = {},
  }
  local x_title = axis_title(plot, plot.x, width - 80)
  local below = 25 + svg.LINE_HEIGHT * #x_title
  if plot.height then
    result.height = math.max(svg.make_room(result, plot.height), LEAST_HEIGHT + below)
  else
    svg.shorten_legend(result, math.huge)
    result.height = width // 2 + below
  end
  local bottom = result.height - below
  local y_title = axis_title(plot, plot.y, bottom + 30)

  local last_label = plot.standalone and widest(x.ticks) or svg.width(axis.number(x.high))
  local left = svg.MARGIN + 5 + svg.LINE_HEIGHT * #y_title + widest(y.ticks)
  local right = width - math.max(svg.MARGIN, last_label / 2 - 4)
  local axes, locate = draw_axes(plot, x, y, { left = left, right = right, bottom = bottom })
  result.content = {
    axes,
    svg.lines(x_title, (left + right) / 2, bottom + (plot.standalone and 34 or 31), "middle"),
    tag("g", {
      transform = "rotate(-90)",
      svg.lines(y_title, -bottom / 2, svg.MARGIN + (plot.standalone and 2 or 6), "middle"),
    }),
    tables.map(plot.lines, function(line)
      return draw_line(line, locate)
    end),
  }
  return result
end

return drawing
