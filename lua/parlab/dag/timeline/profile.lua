-- The parallelism profile of a timeline that takes time: how many spans run at once.
local chart = require "parlab.view.chart"
local running = require("parlab.dag.timeline").running
local text = require "parlab.base.text"
local words = require "parlab.dag.timeline.words"

local profile = {}

local STEPS, MOST_ROWS = 200, 5
local EIGHTHS = { [0] = " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" }

---@param timeline parlab.Timeline
---@return string
local function what_runs(timeline)
  if next(timeline.spans.cores or {}) then
    return "cores busy"
  end
  return timeline.running or timeline.noun .. "s running"
end

---@param timeline parlab.Timeline
---@return parlab.Drawing
function profile.svg(timeline)
  local steps, length, average = {}, timeline.length, 0
  for step, mean in ipairs(running(timeline, STEPS)) do
    average = average + mean / STEPS
    for side = step - 1, step do
      table.insert(steps, { x = side / STEPS * length, y = mean, low = 0, high = mean })
    end
  end
  local level = { { x = 0, y = average }, { x = length, y = average } }
  return chart.svg {
    title = "Parallelism on " .. words.workers(timeline),
    note = ("Each step is the mean over 1/%d of the time."):format(STEPS),
    x = words.time_axis(timeline.unit, timeline.length),
    y = { title = what_runs(timeline), whole = true },
    lines = {
      { colour = 1, points = steps },
      { kind = "guide", label = "average", points = level },
    },
  }
end

---@param timeline parlab.Timeline
---@return string
function profile.text(timeline)
  local means, rows = running(timeline, words.CELLS), {}
  local top = math.max(1, math.ceil(math.max(table.unpack(means)) - 1e-6))
  local height = math.min(MOST_ROWS, top)
  for row = 1, height do
    local cells = {}
    for cell, mean in ipairs(means) do
      local eighths = math.max(1, math.floor(mean / top * height * 8 + 0.5)) - 8 * (height - row)
      cells[cell] = EIGHTHS[math.max(0, math.min(eighths, 8))]
    end
    rows[row] = { row == 1 and text.count(top) or "", table.concat(cells) }
  end
  local caption = ("Mean %s on %s"):format(what_runs(timeline), words.workers(timeline))
  if timeline.peak then
    caption = ("%s (the peak is %d)"):format(caption, timeline.peak)
  end
  return caption .. "\n" .. words.over_time(timeline, rows)
end

return profile
