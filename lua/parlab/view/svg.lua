-- What every SVG drawing shares: its frame with title and legend, its text and its style.
local markup = require "parlab.view.markup"
local palette = require "parlab.view.palette"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local tag = markup.tag

local svg = {}

---Narrow enough that the text stays legible on a phone.
svg.WIDTH = 460
svg.MARGIN = 10

---The width of a character, a little on the generous side: the reader's font is not known.
svg.CHARACTER = 7.6

svg.LINE_HEIGHT = 19

local LINE_HEIGHT, SWATCH, MOST_LINES = svg.LINE_HEIGHT, 24, 2

---The rules for `palette.css` that a drawing needs.
svg.RULES = [[
svg text{fill:$muted}
svg .title{fill:$ink}
svg .paper{fill:$paper}
svg .grid{stroke:$rule}
]]

-- Print wants more contrast than a screen.
local STANDALONE_RULES = [[
svg text{fill:$ink}
svg .frame{stroke:$ink}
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

---A text on as few lines as it needs. What two do not hold is shortened.
---@param label string
---@param room number
---@return string[]
function svg.wrap(label, room)
  local lines, words = {}, text.words(text.printable(label), "[^ ]+")
  for i, word in ipairs(words) do
    if i > 1 and svg.width(lines[#lines] .. " " .. word) <= room then
      lines[#lines] = lines[#lines] .. " " .. word
    elseif #lines < MOST_LINES then
      table.insert(lines, svg.fit(word, room))
    else
      lines[#lines] = svg.fit(lines[#lines] .. " " .. table.concat(words, " ", i), room)
      break
    end
  end
  return lines
end

---@param label string|table a text, or a list of texts and nodes
---@param x number
---@param y number of the middle of the line
---@param anchor? "middle"|"end" default: its start
---@return parlab.Node
function svg.text(label, x, y, anchor)
  return tag("text", { x = x, y = y + 4.5, ["text-anchor"] = anchor, label })
end

---@param lines string[]
---@param x number
---@param y number of the middle of the first
---@param anchor? "middle"|"end"
---@return parlab.Node[]
function svg.lines(lines, x, y, anchor)
  return tables.map(lines, function(line, i)
    return svg.text(line, x, y + (i - 1) * LINE_HEIGHT, anchor)
  end)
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
---@field swatch? parlab.Node|parlab.Node[] drawn from x = 0 to 18, around y = 0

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
---@field title? string
---@field legend parlab.LegendEntry[]
---@field note? string a line of small print
---@field width? integer if not `svg.WIDTH`; a page then gives it a row of its own
---@field height number of the content
---@field content table nodes and lists of them
---@field standalone? boolean it is for print, and its title and its note may take two lines

---@param drawing parlab.Drawing
---@return string[] title
---@return string[] note
local function captions(drawing)
  local room = (drawing.width or svg.WIDTH) - 2 * svg.MARGIN
  if drawing.standalone then
    return svg.wrap(drawing.title or "", room / 1.2), svg.wrap(drawing.note or "", room)
  end
  return { svg.fit(drawing.title, room / 1.2) }, { drawing.note }
end

---@param title string[]
---@return number
local function top_below(title)
  return title[1] and 13 + LINE_HEIGHT * #title or svg.MARGIN
end

-- Beyond this, lines look alike.
local MOST_ENTRIES = 64

---Shortens the legend until it takes at most `room`.
---@param drawing parlab.Drawing
---@param room number
---@return number height of the legend
function svg.shorten_legend(drawing, room)
  local all, right = drawing.legend, (drawing.width or svg.WIDTH) - svg.MARGIN
  local count = math.min(#all, MOST_ENTRIES)
  while true do
    drawing.legend = table.move(all, 1, count, 1, {})
    if count < #all then
      table.insert(drawing.legend, { label = ("and %d more"):format(#all - count) })
    end
    local _, height = legend(drawing.legend, 0, right)
    if height <= room or count == 0 then
      return height
    end
    count = count - 1
  end
end

---The height that is left for the content of a drawing whose whole has this height. The legend
---gets at most a third.
---@param drawing parlab.Drawing
---@param height number
---@return number
function svg.make_room(drawing, height)
  local title, note = captions(drawing)
  local left = height - top_below(title) - LINE_HEIGHT * #note - svg.MARGIN
  return left - svg.shorten_legend(drawing, left / 3)
end

---@param drawing parlab.Drawing
---@param style? parlab.Node none for a part of a page, which supplies it
---@return parlab.Node
function svg.frame(drawing, style)
  local title, note = captions(drawing)
  local top, width = top_below(title), drawing.width or svg.WIDTH
  local key, bottom = legend(drawing.legend, top + drawing.height, width - svg.MARGIN)
  local height = math.ceil(bottom + LINE_HEIGHT * #note + svg.MARGIN)
  return tag("svg", {
    xmlns = style and "http://www.w3.org/2000/svg",
    role = "img",
    ["aria-label"] = drawing.title,
    viewBox = ("0 0 %d %d"):format(width, height),
    width = width,
    height = height,
    ["font-family"] = (drawing.standalone and "Helvetica, Arial" or "system-ui") .. ", sans-serif",
    ["font-size"] = 13,
    style,
    tag("rect", { class = "paper", width = width, height = height }),
    tables.map(title, function(line, i)
      local y = 3 + i * LINE_HEIGHT
      return tag(
        "text",
        { class = "title", x = svg.MARGIN, y = y, ["font-size"] = 15, ["font-weight"] = 600, line }
      )
    end),
    tag("g", { transform = ("translate(0 %d)"):format(top), drawing.content }),
    key,
    svg.lines(note, svg.MARGIN, bottom + LINE_HEIGHT / 2),
  })
end

---A drawing as the contents of an SVG file.
---@param drawing parlab.Drawing
---@return string
function svg.document(drawing)
  local rules = svg.RULES .. (drawing.standalone and STANDALONE_RULES or "")
  return svg.frame(drawing, tag("style", { markup.trusted(palette.css(rules)) })).source
end

return svg
