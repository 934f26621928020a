-- Wholes split into parts, drawn as stacked bars in SVG and in characters.
local markup = require "parlab.view.markup"
local palette = require "parlab.view.palette"
local svg = require "parlab.view.svg"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local tag = markup.tag

local bars = {}

local PITCH, THICKNESS, WIDEST_LABEL = 28, 21, 190

-- In characters. The last of several parts is dotted.
local CELLS, FILLS, LAST_FILL = 48, { "█", "▓", "▒", "░", "▚" }, "·"

---@class parlab.Stack
---@field title string
---@field note? string
---@field parts { label: string, colour: integer? }[]
---@field bars parlab.Bar[]

---@class parlab.Bar
---@field label string
---@field shares number[] of the full length: one of at least 0 for each part
---@field value? string what it stands for; without one, a page writes the shares

---@param part { label: string, colour: integer? }
---@param box table the attributes and content of a rectangle
---@return parlab.Node
local function block(part, box)
  box.class, box.fill = palette.class(part.colour), "currentColor"
  return tag("rect", box)
end

---@param stack parlab.Stack
---@param bar parlab.Bar
---@param left number
---@param middle number
---@return table
local function draw_bar(stack, bar, left, middle)
  local nodes, length = {}, svg.WIDTH - svg.MARGIN - left
  for i, part in ipairs(stack.parts) do
    local width, share = bar.shares[i] * length, bar.value or text.percent(bar.shares[i])
    -- The gap of a pixel parts neighbours whose colours a reader cannot.
    nodes[i] = width > 1
      and {
        block(part, {
          x = left,
          y = middle - THICKNESS / 2,
          width = width - 1,
          height = THICKNESS,
          tag("title", { part.label .. ": " .. share }),
        }),
        width > svg.width(share) + 2 and tag("text", {
          class = "paper",
          x = left + width / 2,
          y = middle + 4.5,
          ["text-anchor"] = "middle",
          share,
        }),
      }
    left = left + width
  end
  return nodes
end

---@param stack parlab.Stack
---@return parlab.Drawing
function bars.svg(stack)
  local widest, content = 0, {}
  for _, bar in ipairs(stack.bars) do
    widest = math.max(widest, svg.width(svg.fit(bar.label, WIDEST_LABEL)))
  end
  for i, bar in ipairs(stack.bars) do
    local middle = (i - 0.5) * PITCH
    content[i] = {
      svg.text(svg.fit(bar.label, WIDEST_LABEL), svg.MARGIN + widest, middle, "end"),
      draw_bar(stack, bar, svg.MARGIN + widest + 8, middle),
    }
  end
  local legend = tables.map(stack.parts, function(part)
    return { label = part.label, swatch = block(part, { x = 6, y = -6, width = 12, height = 12 }) }
  end)
  return {
    title = stack.title,
    note = stack.note,
    legend = legend,
    content = content,
    height = #stack.bars * PITCH + 8,
  }
end

---@param stack parlab.Stack
---@return string
function bars.text(stack)
  local fills, key, rows = {}, {}, {}
  for i, part in ipairs(stack.parts) do
    fills[i] = (i == 1 or i < #stack.parts) and FILLS[i] or LAST_FILL
    key[i] = fills[i] .. " " .. part.label
  end
  for b, bar in ipairs(stack.bars) do
    local line, total, drawn = "", 0, 0
    for i, share in ipairs(bar.shares) do
      total = total + share
      local last = math.floor(total * CELLS + 0.5)
      line = line .. fills[i]:rep(last - drawn)
      drawn = last
    end
    rows[b] = { text.printable(bar.label), line .. " " .. (bar.value or "") }
  end
  local heading = ("%s (%s)"):format(stack.title, table.concat(key, ", "))
  return text.wrap(text.printable(heading)) .. "\n" .. text.columns(rows, { [2] = true })
end

return bars
