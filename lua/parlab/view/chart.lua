-- A figure drawn as an SVG line chart. Lines differ in the shape of their markers as well as in
-- colour, so that they can be told apart in grey.
local axis = require "parlab.view.axis"
local figure = require "parlab.view.figure"
local markup = require "parlab.view.markup"
local palette = require "parlab.view.palette"
local svg = require "parlab.view.svg"

local tag = markup.tag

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

---@param line parlab.FigureLine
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

---@param line parlab.FigureLine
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

---@param line parlab.FigureLine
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

---@param line parlab.FigureLine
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

---@param lines parlab.FigureLine[]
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
  return table.move(others, 1, #others, #data + 1, data)
end

---@param style parlab.AxisStyle
---@return string
local function axis_title(style)
  return style.title .. (style.base and " (log scale)" or "")
end

---@param plot parlab.Figure
---@return parlab.Drawing
return function(plot)
  local x, y = figure.axes(plot, 8, 7)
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
    grid[#grid + 1] = svg.path { { across(tick.at), 0 }, { across(tick.at), HEIGHT } }
    labels[#labels + 1] = svg.text(tick.label, across(tick.at), HEIGHT + 12, "middle")
  end
  for _, tick in ipairs(y.ticks) do
    grid[#grid + 1] = svg.path { { left, down(tick.at) }, { right, down(tick.at) } }
    labels[#labels + 1] = svg.text(tick.label, left - 6, down(tick.at), "end")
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
