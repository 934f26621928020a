-- The Gantt chart of a timeline. Short spans merge into shades, and many workers into rows.
local axis = require "parlab.view.axis"
local palette = require "parlab.view.palette"
local svg = require "parlab.view.svg"
local tag = require("parlab.view.markup").tag
local text = require "parlab.base.text"
local timeline = require "parlab.dag.timeline"
local words = require "parlab.dag.timeline.words"

local gantt = {}

-- The drawing is as wide as the page, to make room for names.
local WIDTH, TOP, RIGHT = 1040, 4, 56
local MOST_LANES, MOST_BARS, CELLS, SHADES = 64, 3000, 300, 4
local COLOURS = { task = 1, critical = 2, failed = 8 }

local MOST_TEXT_LANES, LONGEST_TEXT_LABEL, SHORTEST_TEXT_BAR = 16, 12, 2
local TEXT_SHADES = { "░", "▒", "▓", "█" }

---@class parlab.GanttLayout
---@field timeline parlab.Timeline
---@field left number
---@field length number of the time axis
---@field pitch number of the rows

---@param self parlab.Timeline
---@param span integer
---@param most integer characters
---@return string
local function name_of(self, span, most)
  local spans = self.spans
  return words.name(spans.name[span], spans.kind and spans.kind[span], most)
end

---@param self parlab.Timeline
---@param span integer
---@param room integer characters
---@return string name empty if it does not fit: a few letters of a long name say nothing
local function name_within(self, span, room)
  local name = name_of(self, span, math.max(room, 2))
  if text.width(name) > room or room < 6 and name:find("…") then
    return ""
  end
  return name
end

---@param remarks string[]
---@param self parlab.Timeline
---@param used integer workers
local function add_unused_workers(remarks, self, used)
  local last, noun = self.workers, self.noun
  if last == used + 1 then
    table.insert(remarks, ("Worker %d has no %s."):format(last, noun))
  elseif last > used then
    table.insert(remarks, ("Workers %d to %d have no %s."):format(used + 1, last, noun))
  end
end

---@param category string
---@param name string of the element
---@param body table
---@return parlab.Node
local function painted(category, name, body)
  body.class, body.fill = palette.class(COLOURS[category]), "currentColor"
  return tag(name, body)
end

---@param layout parlab.GanttLayout
---@param span integer
---@param top number
---@return parlab.Node
local function draw_bar(layout, span, top)
  local self = layout.timeline
  local start, finish = self.spans.start[span], self.spans.finish[span]
  local x = layout.left + start / self.length * layout.length
  local width = (finish - start) / self.length * layout.length
  local category = timeline.category(self, span)
  local tip = ("%s: %s, from %s to %s%s"):format(
    name_of(self, span, 120),
    words.time(finish - start, self.unit),
    words.time(start, self.unit),
    words.time(finish, self.unit),
    category == "failed" and "; failed" or ""
  )
  local name = name_within(self, span, math.floor((width - 6) / svg.CHARACTER))
  local is_named = layout.pitch > 18 and name ~= "" and svg.width(name) <= width - 2
  return tag("g", {
    tag("title", { tip }),
    painted(category, "rect", {
      x = x,
      y = top,
      width = math.max(0.6, width - math.min(1, width / 4)),
      height = layout.pitch - 3,
    }),
    is_named and tag("text", { class = "paper", x = x + 3, y = top + layout.pitch / 2 + 3, name }),
  })
end

---One path for each depth of shade, in which neighbouring cells are one rectangle.
---@param layout parlab.GanttLayout
---@param shares number[]
---@param category string
---@param top number
---@return parlab.Node[]
local function draw_shades(layout, shares, category, top)
  local paths, first, depth = {}, 1, 0
  local cell_width, bottom = layout.length / CELLS, top + layout.pitch - 3
  for cell = 1, CELLS + 1 do
    local next_depth = math.min(SHADES, math.ceil((shares[cell] or 0) * SHADES))
    if next_depth ~= depth then
      local from, to = layout.left + (first - 1) * cell_width, layout.left + (cell - 1) * cell_width
      if depth > 0 then
        paths[depth] = (paths[depth] or "")
          .. svg.path { { from, top }, { to, top }, { to, bottom }, { from, bottom } }
      end
      first, depth = cell, next_depth
    end
  end
  for shade, path in pairs(paths) do
    paths[shade] = painted(category, "path", { d = path, ["fill-opacity"] = 0.2 * shade })
  end
  return paths
end

---@param layout parlab.GanttLayout
---@param lane parlab.Lane that of the critical path has no `busy`
---@param top number
---@return table
local function draw_lane(layout, lane, top)
  local bars, middle = {}, top + layout.pitch / 2 - 1.5
  for i, span in ipairs(lane.bars) do
    bars[i] = draw_bar(layout, span, top)
  end
  local busy = lane.busy and text.format("%.0f%%", 100 * lane.busy)
  return {
    svg.text(lane.label, layout.left - 8, middle, "end"),
    draw_shades(layout, lane.shades, busy and "task" or "critical", top),
    bars,
    busy and svg.text(busy, WIDTH - svg.MARGIN, middle, "end"),
  }
end

---@param layout parlab.GanttLayout
---@param bottom number
---@return table
local function draw_axis(layout, bottom)
  local self, nodes = layout.timeline, {}
  local ticks = axis.new(words.time_axis(self.unit, self.length), { 0, self.length }, 12).ticks
  for i, tick in ipairs(axis.legible(ticks, layout.length / svg.CHARACTER)) do
    local x = layout.left + tick.at * layout.length
    nodes[i] = {
      tag("path", { class = "grid", d = svg.path { { x, TOP - 3 }, { x, bottom } } }),
      svg.text(tick.label, x, bottom + 11, "middle"),
    }
  end
  return nodes
end

---@param self parlab.Timeline
---@return parlab.LegendEntry[]
local function legend(self)
  local entries = {}
  local function add(category, label)
    local swatch = painted(category, "rect", { x = 6, y = -6, width = 12, height = 12 })
    table.insert(entries, { label = label, swatch = swatch })
  end
  add("task", self.noun)
  if self.spans.critical then
    add("critical", "on the critical path")
  end
  if self.spans.failure then
    add("failed", "failed")
  end
  return entries
end

---The critical path gets a row of its own where its spans may be lost among the merged ones.
---@param self parlab.Timeline
---@return parlab.Lane[] lanes
---@return string[] remarks
local function arrange(self)
  local count, least_share = #self.spans.start, 0
  for _, helpers in pairs(self.spans.helpers or {}) do
    count = count + #helpers
  end
  if count > MOST_BARS then
    least_share = math.max(1 / CELLS, math.min(self.workers, MOST_LANES) / MOST_BARS)
  end
  local lanes, used = timeline.lanes(self, MOST_LANES, CELLS, least_share)
  local merged, remarks = 0, {}
  for _, lane in ipairs(lanes) do
    merged = merged + lane.merged
  end
  if #lanes < used then
    table.insert(remarks, "Neighbouring workers share a row.")
  end
  if merged > 0 then
    local template = "Merged into shades, the darker the busier: %d of %s."
    local noun = self.spans.helpers and "bar" or self.noun
    table.insert(remarks, template:format(merged, text.plural(count, noun)))
  end
  if merged > 0 and self.spans.critical then
    local shades = timeline.running(self, CELLS, self.spans.critical)
    table.insert(lanes, 1, { label = "path", bars = {}, shades = shades })
  end
  add_unused_workers(remarks, self, used)
  return lanes, remarks
end

---@param self parlab.Timeline
---@return parlab.Drawing
function gantt.svg(self)
  local title = self.title .. " on " .. words.workers(self)
  if self.length == 0 then
    local content = svg.text("It takes no time.", svg.MARGIN, 14)
    return { title = title, width = WIDTH, height = 24, legend = {}, content = content }
  end
  local lanes, remarks = arrange(self)
  local left, pitch, rows = 0, #lanes <= 32 and 24 or 15, {}
  for _, lane in ipairs(lanes) do
    left = math.max(left, svg.MARGIN + svg.width(lane.label) + 8)
  end
  local layout = { timeline = self, left = left, length = WIDTH - RIGHT - left, pitch = pitch }
  for i, lane in ipairs(lanes) do
    rows[i] = draw_lane(layout, lane, TOP + (i - 1) * pitch)
  end
  local bottom = TOP + #lanes * pitch
  local head = svg.text("busy", WIDTH - svg.MARGIN, TOP - 12, "end")
  return {
    title = title,
    width = WIDTH,
    height = bottom + 24,
    legend = legend(self),
    note = remarks[1] and table.concat(remarks, " "),
    content = { head, draw_axis(layout, bottom), rows },
  }
end

---@param self parlab.Timeline
---@param span integer
---@param cells string[]
local function write_bar(self, span, cells)
  local function edge(time)
    return math.floor(time / self.length * words.CELLS + 0.5)
  end
  local last = edge(self.spans.finish[span])
  local first = math.min(edge(self.spans.start[span]) + 1, last - 1)
  local room = last - first - 1
  local name = name_within(self, span, room)
  local mark = timeline.category(self, span) == "failed" and "!" or "─"
  local bar = "[" .. name .. mark:rep(room - text.width(name)) .. "]"
  for cell = first, last do
    -- A wide character waits for its second cell.
    local is_waiting = cell > first and cells[cell - 1] == ""
    cells[cell], bar = text.cut(bar, is_waiting and 2 or 1)
  end
end

---@param self parlab.Timeline
---@return string? chart unless it takes no time
function gantt.text(self)
  if self.length == 0 or not self.spans.start[1] then
    return nil
  end
  local least_share = SHORTEST_TEXT_BAR / words.CELLS
  local lanes, used = timeline.lanes(self, MOST_TEXT_LANES, words.CELLS, least_share)
  local rows, is_shaded = {}, false
  for i, lane in ipairs(lanes) do
    local cells = {}
    for cell, share in ipairs(lane.shades) do
      cells[cell] = " "
      if share > 0 then
        cells[cell] = TEXT_SHADES[math.min(4, math.max(1, math.floor(4 * share + 0.5)))]
        is_shaded = true
      end
    end
    for _, span in ipairs(lane.bars) do
      write_bar(self, span, cells)
    end
    local label = #lane.label > LONGEST_TEXT_LABEL and lane.label:match("^%d+%-") or lane.label
    rows[i] = { label, table.concat(cells) .. text.format("│%4.0f%%", 100 * lane.busy) }
  end
  local key = { "Workers, and how busy they are." }
  if is_shaded then
    table.insert(key, ("░▒▓█: time filled by %ss too small to draw."):format(self.noun))
  end
  add_unused_workers(key, self, used)
  return words.over_time(self, rows) .. "\n" .. text.wrap(table.concat(key, " "))
end

return gantt
