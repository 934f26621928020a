-- What every SVG drawing shares: its frame with title and legend, its text and its style.
local markup = require "parlab.view.markup"
local palette = require "parlab.view.palette"
local text = require "parlab.base.text"

local tag = markup.tag

local svg = {}

---Narrow enough that the text stays legible on a phone.
svg.WIDTH = 460
svg.MARGIN = 10

---The width of a character, a little on the generous side: the reader's font is not known.
svg.CHARACTER = 7.6

local LINE_HEIGHT, SWATCH = 19, 24

---The rules for `palette.css` that a drawing needs.
svg.RULES = [[
svg text{fill:$muted}
svg .title{fill:$ink}
svg .paper{fill:$paper}
svg .grid{stroke:$rule}
]]

---@param code integer
---@return number
local function advance(code)
  local wide = code >= 0x2E80 or utf8.char(code):find("[MWmw@%%]")
  return svg.CHARACTER * (wide and 1.75 or 1)
end

---An estimate of the room that a text takes.
---@param label string valid UTF-8
---@return number
function svg.width(label)
  local width = 0
  for _, code in utf8.codes(label) do
    width = width + advance(code)
  end
  return width
end

---A text shortened in the middle to fit `room`, since names mostly differ at their ends.
---@param label string
---@param room number
---@return string
function svg.fit(label, room)
  label = text.printable(label)
  local short, keep = label, math.min(utf8.len(label) or 0, room // svg.CHARACTER) // 2
  while svg.width(short) > room and keep > 0 do
    short = label:sub(1, utf8.offset(label, keep + 1) - 1)
      .. "…"
      .. label:sub(utf8.offset(label, -keep))
    keep = keep - 1
  end
  return short
end

---@param label string
---@param x number
---@param y number of the middle of the line
---@param anchor? "middle"|"end" default: its start
---@return parlab.Node
function svg.text(label, x, y, anchor)
  return tag("text", { x = x, y = y + 4.5, ["text-anchor"] = anchor, label })
end

---Path data for a line through points.
---@param points { [1]: number, [2]: number }[]
---@return string
function svg.path(points)
  local steps = {}
  for i, point in ipairs(points) do
    steps[i] = markup.number(point[1]) .. " " .. markup.number(point[2])
  end
  return "M" .. table.concat(steps, "L")
end

---@class parlab.LegendEntry
---@field label string
---@field swatch parlab.Node|parlab.Node[] drawn from x = 0 to 18, around y = 0

---@param entries parlab.LegendEntry[]
---@param top number
---@param right number
---@return parlab.Node[]
---@return number bottom
local function legend(entries, top, right)
  local nodes, x, y = {}, math.huge, top - LINE_HEIGHT / 2
  for i, entry in ipairs(entries) do
    local label = svg.fit(entry.label, right - svg.MARGIN - SWATCH)
    local width = SWATCH + svg.width(label)
    if x + width > right then
      x, y = svg.MARGIN, y + LINE_HEIGHT
    end
    nodes[i] = tag("g", {
      transform = ("translate(%s %s)"):format(markup.number(x), markup.number(y)),
      label ~= entry.label and tag("title", { entry.label }),
      entry.swatch,
      svg.text(label, SWATCH, 0),
    })
    x = x + width + 10
  end
  return nodes, y + LINE_HEIGHT / 2
end

---@class parlab.Drawing
---@field title string
---@field legend parlab.LegendEntry[]
---@field note? string a line of small print
---@field width? integer if wider than `svg.WIDTH`; a page then gives it a row of its own
---@field height number of the content
---@field content table nodes and lists of them

---@param drawing parlab.Drawing
---@param style? parlab.Node none for a part of a page, which supplies it
---@return parlab.Node
function svg.frame(drawing, style)
  local top, width = 32, drawing.width or svg.WIDTH
  local key, bottom = legend(drawing.legend, top + drawing.height, width - svg.MARGIN)
  local height = math.ceil(bottom + (drawing.note and LINE_HEIGHT or 0) + svg.MARGIN)
  return tag("svg", {
    xmlns = style and "http://www.w3.org/2000/svg",
    role = "img",
    ["aria-label"] = drawing.title,
    viewBox = ("0 0 %d %d"):format(width, height),
    width = width,
    height = height,
    ["font-family"] = "system-ui, sans-serif",
    ["font-size"] = 13,
    style,
    tag("rect", { class = "paper", width = width, height = height }),
    tag("text", {
      class = "title",
      x = svg.MARGIN,
      y = 22,
      ["font-size"] = 15,
      ["font-weight"] = 600,
      svg.fit(drawing.title, (width - 2 * svg.MARGIN) / 1.2),
    }),
    tag("g", { transform = ("translate(0 %d)"):format(top), drawing.content }),
    key,
    drawing.note and svg.text(drawing.note, svg.MARGIN, bottom + LINE_HEIGHT / 2),
  })
end

---A drawing as the contents of an SVG file.
---@param drawing parlab.Drawing
---@return string
function svg.document(drawing)
  return svg.frame(drawing, tag("style", { markup.trusted(palette.css(svg.RULES)) })).source
end

return svg
