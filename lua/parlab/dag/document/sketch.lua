-- The Gantt chart and the parallelism profile, drawn in characters.
local axis = require "parlab.view.axis"
local text = require "parlab.base.text"
local timeline = require "parlab.dag.timeline"
local words = require "parlab.dag.document.words"

local sketch = {}

local COLUMNS, CELLS, LONGEST_LABEL = 80, 60, 12
local MOST_LANES, LEAST_BAR, PROFILE_HEIGHT = 16, 2, 5

local SHADES = { [0] = " ", "░", "▒", "▓", "█" }
local EIGHTHS = { [0] = " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" }

---Adds the time axis below rows that start with a label, and lines them all up.
---@param rows string[][] each a label and its cells
---@param length number
---@param unit? "seconds"
---@return string
local function over_time(rows, length, unit)
  local margin, lines = 0, {}
  for _, row in ipairs(rows) do
    margin = math.max(margin, #row[1])
  end
  for i, row in ipairs(rows) do
    lines[i] = (" "):rep(margin - #row[1]) .. row[1] .. " │" .. row[2]:gsub(" +$", "")
  end
  local ticks = axis.new(words.time_axis(unit), { 0, length }, 8).ticks
  local rule, labels, drawn = "", "", -1
  for _, tick in ipairs(axis.legible(ticks, CELLS)) do
    local cell, width = math.floor(tick.at * CELLS + 0.5), text.width(tick.label)
    local start = math.min(margin + 1 + cell - width // 2, COLUMNS - width)
    rule, drawn = rule .. ("─"):rep(cell - drawn - 1) .. (cell == 0 and "├" or "┬"), cell
    labels = labels .. (" "):rep(start - text.width(labels)) .. tick.label
  end
  rule = (" "):rep(margin + 1) .. rule .. ("─"):rep(CELLS - drawn)
  return table.concat(lines, "\n") .. "\n" .. rule .. "\n" .. labels
end

---@param analysis parlab.GraphAnalysis of a graph that takes time
---@return string
function sketch.profile(analysis)
  local means, rows = timeline.profile(analysis, CELLS), {}
  local top = math.max(1, math.ceil(math.max(table.unpack(means)) - 1e-6))
  local height = math.min(PROFILE_HEIGHT, top)
  for row = 1, height do
    local cells = {}
    for cell, mean in ipairs(means) do
      local eighths = math.max(1, math.floor(mean / top * height * 8 + 0.5)) - 8 * (height - row)
      cells[cell] = EIGHTHS[math.max(0, math.min(eighths, 8))]
    end
    rows[row] = { row == 1 and text.count(top) or "", table.concat(cells) }
  end
  return over_time(rows, analysis.span, analysis.graph.unit)
end

---@param view parlab.Timeline
---@param task integer
---@param cells string[]
local function draw_bar(view, task, cells)
  local last = math.floor(view.finish[task] / view.makespan * CELLS + 0.5)
  local first = math.min(math.floor(view.start[task] / view.makespan * CELLS + 0.5) + 1, last - 1)
  local room, mark = last - first - 1, view.failed[task] and "!" or "─"
  local name = timeline.name(view, task, math.max(room, 2))
  -- A few letters of a long name say nothing.
  name = (text.width(name) > room or room < 6 and name:find("…")) and "" or name
  local bar = "[" .. name .. mark:rep(room - text.width(name)) .. "]"
  for cell = first, last do
    -- A wide character waits for its second cell.
    local is_waiting = cell > first and cells[cell - 1] == ""
    cells[cell], bar = text.cut(bar, is_waiting and 2 or 1)
  end
end

---@param view parlab.Timeline
---@return string? chart unless it takes no time
---@return string? key
function sketch.gantt(view)
  local lanes, workers = timeline.lanes(view, MOST_LANES, CELLS, LEAST_BAR / CELLS)
  if view.makespan == 0 or workers == 0 then
    return nil
  end
  local rows, shaded = {}, false
  for i, lane in ipairs(lanes) do
    local cells = {}
    for cell, share in ipairs(lane.shades) do
      cells[cell] = SHADES[math.min(4, share > 0 and math.max(1, math.floor(4 * share + 0.5)) or 0)]
      shaded = shaded or share > 0
    end
    for _, task in ipairs(lane.bars) do
      draw_bar(view, task, cells)
    end
    local label = #lane.label > LONGEST_LABEL and lane.label:match("^%d+%-") or lane.label
    rows[i] = { label, table.concat(cells) .. text.format("│%4.0f%%", 100 * lane.busy) }
  end
  local key = { "Workers, and how busy they are." }
  key[2] = shaded and "░▒▓█: time filled by tasks too small to draw." or nil
  key[#key + 1] = timeline.unused(view, workers)
  return over_time(rows, view.makespan, view.graph.unit), table.concat(key, " ")
end

return sketch
