-- The Gantt chart as SVG, of bounded size: short tasks merge into shades, and workers into rows.
local axis = require "parlab.view.axis"
local markup = require "parlab.view.markup"
local palette = require "parlab.view.palette"
local svg = require "parlab.view.svg"
local text = require "parlab.base.text"
local timeline = require "parlab.dag.timeline"
local words = require "parlab.dag.document.words"

local tag = markup.tag

-- As wide as the page, to make room for names.
local WIDTH, TOP, RIGHT = 1040, 36, 56
local MOST_LANES, MOST_BARS, CELLS, SHADES = 64, 3000, 300, 4

local KINDS = {
  task = { label = "task", colour = 1 },
  critical = { label = "on the critical path", colour = 2 },
  failed = { label = "failed", colour = 8 },
}

---@class parlab.GanttLayout
---@field view parlab.Timeline
---@field critical table<integer, true>
---@field left number
---@field length number of the time axis
---@field pitch number of the rows

---@param kind { colour: integer }
---@param name string of the element
---@param body table
---@return parlab.Node
local function painted(kind, name, body)
  body.class, body.fill = palette.class(kind.colour), "currentColor"
  return tag(name, body)
end

---@param view parlab.Timeline
---@param task integer
---@return string
local function tip(view, task)
  local start, finish, unit = view.start[task], view.finish[task], view.graph.unit
  return ("%s: %s, from %s to %s%s"):format(
    timeline.name(view, task, 120),
    words.time(finish - start, unit),
    words.time(start, unit),
    words.time(finish, unit),
    view.failed[task] and "; failed" or ""
  )
end

---@param layout parlab.GanttLayout
---@param task integer
---@param top number
---@return parlab.Node
local function draw_bar(layout, task, top)
  local view = layout.view
  local x = layout.left + view.start[task] / view.makespan * layout.length
  local width = (view.finish[task] - view.start[task]) / view.makespan * layout.length
  local kind = view.failed[task] and "failed" or layout.critical[task] and "critical" or "task"
  local room = math.floor((width - 6) / svg.CHARACTER)
  local name = layout.pitch > 18 and room >= 1 and timeline.name(view, task, math.max(room, 2))
  local legible = name and svg.width(name) <= width - 2 and (room >= 6 or not name:find("…"))
  return tag("g", {
    tag("title", { tip(view, task) }),
    painted(KINDS[kind], "rect", {
      x = x,
      y = top,
      width = math.max(0.6, width - math.min(1, width / 4)),
      height = layout.pitch - 3,
    }),
    legible and tag("text", { class = "paper", x = x + 3, y = top + layout.pitch / 2 + 3, name }),
  })
end

---One path for each depth of shade, in which neighbouring cells are one rectangle.
---@param layout parlab.GanttLayout
---@param shares number[]
---@param kind { colour: integer }
---@param top number
---@return parlab.Node[]
local function draw_shades(layout, shares, kind, top)
  local paths, first, depth = {}, 1, 0
  local cell_width, bottom = layout.length / CELLS, top + layout.pitch - 3
  for cell = 1, CELLS + 1 do
    local next_depth = math.min(SHADES, math.ceil((shares[cell] or 0) * SHADES))
    if next_depth ~= depth and depth > 0 then
      local from, to = layout.left + (first - 1) * cell_width, layout.left + (cell - 1) * cell_width
      paths[depth] = (paths[depth] or "")
        .. svg.path { { from, top }, { to, top }, { to, bottom }, { from, bottom } }
    end
    first, depth = next_depth ~= depth and cell or first, next_depth
  end
  for shade, path in pairs(paths) do
    paths[shade] = painted(kind, "path", { d = path, ["fill-opacity"] = 0.2 * shade })
  end
  return paths
end

---@param layout parlab.GanttLayout
---@param bottom number
---@return table
local function draw_axis(layout, bottom)
  local view, nodes = layout.view, {}
  local ticks = axis.new(words.time_axis(view.graph.unit), { 0, view.makespan }, 12).ticks
  for i, tick in ipairs(axis.legible(ticks, layout.length / svg.CHARACTER)) do
    local x = layout.left + tick.at * layout.length
    nodes[i] = {
      tag("path", { class = "grid", d = svg.path { { x, TOP - 3 }, { x, bottom } } }),
      svg.text(tick.label, x, bottom + 11, "middle"),
    }
  end
  return nodes
end

---@param layout parlab.GanttLayout
---@param y number
---@return table
local function draw_key(layout, y)
  local nodes, x = {}, layout.left
  local other = next(layout.view.failed) and KINDS.failed
    or next(layout.critical) and KINDS.critical
  for i, kind in ipairs { KINDS.task, other } do
    nodes[i] = {
      painted(kind, "rect", { x = x, y = y - 6, width = 12, height = 12 }),
      svg.text(kind.label, x + 18, y),
    }
    x = x + 36 + svg.width(kind.label)
  end
  return nodes
end

---The critical path gets a row of its own where its tasks may be lost among the merged ones.
---@param view parlab.Timeline
---@param critical table<integer, true>
---@return parlab.Lane[] lanes
---@return string[] remarks
local function arrange(view, critical)
  local least_share = math.max(1 / CELLS, math.min(view.p, MOST_LANES) / MOST_BARS)
  local lanes, workers =
    timeline.lanes(view, MOST_LANES, CELLS, #view.worker > MOST_BARS and least_share or 0)
  local merged, remarks = 0, { #lanes < workers and "Neighbouring workers share a row." or nil }
  for _, lane in ipairs(lanes) do
    merged = merged + lane.merged
  end
  if merged > 0 then
    remarks[#remarks + 1] = ("Merged into shades, the darker the busier: %d of %s."):format(
      merged,
      text.plural(#view.worker, "task")
    )
  end
  if merged > 0 and next(critical) then
    local add, means = timeline.histogram(view.makespan, CELLS)
    for task = 1, #view.worker do
      add(view.start[task], view.finish[task], critical[task] and 1 or 0)
    end
    table.insert(lanes, 1, { label = "path", bars = {}, shades = means() })
  end
  remarks[#remarks + 1] = timeline.unused(view, workers)
  return lanes, remarks
end

---@param view parlab.Timeline
---@param critical table<integer, true>
---@return table content
---@return number height
local function draw(view, critical)
  if view.makespan == 0 then
    return { svg.text("It takes no time.", svg.MARGIN, TOP + 10) }, TOP + 30
  end
  local lanes, remarks = arrange(view, critical)
  local left, pitch, rows = 0, #lanes <= 32 and 24 or 15, {}
  for _, lane in ipairs(lanes) do
    left = math.max(left, svg.width(lane.label))
  end
  left = svg.MARGIN + left + 8
  local layout =
    { view = view, critical = critical, left = left, length = WIDTH - RIGHT - left, pitch = pitch }
  for i, lane in ipairs(lanes) do
    local top, bars = TOP + (i - 1) * pitch, {}
    for b, task in ipairs(lane.bars) do
      bars[b] = draw_bar(layout, task, top)
    end
    local middle = top + pitch / 2 - 1.5
    rows[i] = {
      svg.text(lane.label, left - 8, middle, "end"),
      draw_shades(layout, lane.shades, lane.busy and KINDS.task or KINDS.critical, top),
      bars,
      lane.busy
        and svg.text(text.format("%.0f%%", 100 * lane.busy), WIDTH - svg.MARGIN, middle, "end"),
    }
  end
  local bottom = TOP + #lanes * pitch
  return {
    svg.text("busy", WIDTH - svg.MARGIN, TOP - 12, "end"),
    draw_axis(layout, bottom),
    rows,
    draw_key(layout, bottom + 34),
    remarks[1] and svg.text(table.concat(remarks, " "), left, bottom + 54),
  },
    bottom + (remarks[1] and 70 or 50)
end

---The chart carries its own style, so that it can be a file as well as part of a page.
---@param view parlab.Timeline
---@param critical table<integer, true>
---@param title string
---@return parlab.Node
return function(view, critical, title)
  local content, height = draw(view, critical)
  title = words.shorten(title, 100)
  return tag("svg", {
    xmlns = "http://www.w3.org/2000/svg",
    viewBox = ("0 0 %d %d"):format(WIDTH, height),
    width = WIDTH,
    style = "font:13px system-ui,sans-serif",
    ["aria-label"] = title,
    tag("style", { markup.trusted(palette.css(svg.RULES)) }),
    tag("rect", { class = "paper", width = "100%", height = "100%" }),
    tag(
      "text",
      { class = "title", x = svg.MARGIN, y = 22, style = "font-size:15px;font-weight:600", title }
    ),
    content,
  })
end
