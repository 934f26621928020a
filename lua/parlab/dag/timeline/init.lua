-- A timeline says which worker does what, and when. It is a plain table, and nothing in this folder
-- knows what made it: a graph's schedule or run, or a program whose threads are the workers and
-- whose places in the source are the names.
--
--   local timeline = {
--     name = "solver", title = "Trace", noun = "burst", unit = "seconds", workers = 2,
--     length = 3,
--     spans = {
--       name = { "read", "solve", "solve" }, worker = { 1, 1, 2 },
--       start = { 0, 1, 1 }, finish = { 1, 3, 2 }, critical = { true, true },
--     },
--     links = { from = { 1, 1 }, to = { 2, 3 } },
--   }
--   view.figure(gantt, timeline)      -- in a document, for the terminal and the page
--   view.figure(profile, timeline)
--   perfetto:save(fn, timeline, path)
--
-- Spans are numbered from 1, in any order, and those of one worker do not overlap. Each property is
-- a list of its own, because a million tables would be slow. The figures take linear time, and have
-- a bounded size. This file has what they share: time in a few cells, and workers in a few lanes.

---@class parlab.Timeline
---@field name string of the graph or the program
---@field title string what it shows, such as "Schedule"
---@field noun string what a span is called, such as "task"
---@field running? string what its profile counts; default: so many of those running
---@field unit? "seconds" of its times, if that is known
---@field workers? integer with any idle ones; nil if unlimited, and then it has only a profile
---@field length number it runs from 0 to this, and no span finishes later
---@field peak? integer the most busy workers at one time, if that is known
---@field spans parlab.Spans
---@field links? { from: integer[], to: integer[] } span to[i] waits for span from[i]

---There are as many spans as starts.
---@class parlab.Spans
---@field name (string|integer)[] any bytes; they may repeat
---@field worker integer[] from 1; not needed on unlimited workers
---@field cores? table<integer, integer> of those that occupy several workers
---@field helpers? table<integer, integer[]> their other workers
---@field start number[]
---@field finish number[]
---@field kind? table<integer, string> such as the rule of a build
---@field critical? table<integer, true> those on the critical path
---@field failure? table<integer, string> why it failed

local tables = require "parlab.base.tables"

local timeline = {}

---Time in equal cells, each with the mean of what covers it. Adding takes constant time.
---@param length number
---@param cells integer
---@return fun(start: number, finish: number, height: number) add
---@return fun(): number[] means
local function histogram(length, cells)
  local changes = {}
  for cell = 1, cells + 2 do
    changes[cell] = 0.0
  end
  local function step(time, height)
    local at = length > 0 and math.min(time / length, 1) * cells or 0
    local cell, late = math.floor(at) + 1, at % 1 * height
    changes[cell] = changes[cell] + height - late
    changes[cell + 1] = changes[cell + 1] + late
  end
  local function add(start, finish, height)
    step(start, height)
    step(finish, -height)
  end
  local function means()
    local list, sum = {}, 0
    for cell = 1, cells do
      sum = sum + changes[cell]
      list[cell] = sum > 1e-9 and sum or 0 -- less is what rounding leaves
    end
    return list
  end
  return add, means
end

---The mean number of busy workers in each of so many cells.
---@param self parlab.Timeline
---@param cells integer
---@param only? table<integer, true> the spans that count; default: all
---@return number[]
function timeline.running(self, cells, only)
  local add, means = histogram(self.length, cells)
  local finish, cores = self.spans.finish, not only and self.spans.cores or {}
  for span, start in ipairs(self.spans.start) do
    if not only or only[span] then
      add(start, finish[span], cores[span] or 1)
    end
  end
  return means()
end

---@param self parlab.Timeline
---@param span integer
---@return "failed"|"critical"|"task"
function timeline.category(self, span)
  local failure, critical = self.spans.failure, self.spans.critical
  if failure and failure[span] then
    return "failed"
  end
  return critical and critical[span] and "critical" or "task"
end

---Calls `visit` with each span and each of its workers.
---@param self parlab.Timeline
---@param visit fun(span: integer, worker: integer)
function timeline.each_place(self, visit)
  local helpers, none = self.spans.helpers or {}, {}
  for span, worker in ipairs(self.spans.worker) do
    visit(span, worker)
    for _, helper in ipairs(helpers[span] or none) do
      visit(span, helper)
    end
  end
end

---A row of a Gantt chart: one worker, or several neighbours.
---@class parlab.Lane
---@field label string
---@field bars integer[] the spans that are drawn one by one
---@field merged integer how many others there are
---@field shades number[] the share of each cell that those fill
---@field busy number the share of its time that all its spans fill

---@param self parlab.Timeline that takes time
---@param most integer lanes
---@param cells integer
---@param least_share number of the length, below which a span is merged with its neighbours
---@return parlab.Lane[] lanes
---@return integer workers up to the last that has a span
function timeline.lanes(self, most, cells, least_share)
  local spans, length = self.spans, self.length
  local workers = tables.largest(spans.worker)
  for _, helpers in pairs(spans.helpers or {}) do
    workers = math.max(workers, tables.largest(helpers))
  end
  local lanes, group = {}, math.max(1, math.ceil(workers / most))
  for first = 1, workers, group do
    local last = math.min(first + group - 1, workers)
    local lane = { bars = {}, merged = 0, busy = 0, height = 1 / (last - first + 1) }
    lane.label = last > first and first .. "-" .. last or tostring(first)
    lane.add, lane.means = histogram(length, cells)
    table.insert(lanes, lane)
  end
  local shortest = group == 1 and least_share * length or math.huge
  timeline.each_place(self, function(span, worker)
    local lane = lanes[(worker - 1) // group + 1]
    local start, finish = spans.start[span], spans.finish[span]
    lane.busy = lane.busy + finish - start
    if finish - start >= shortest then
      table.insert(lane.bars, span)
    else
      lane.merged = lane.merged + 1
      lane.add(start, finish, lane.height)
    end
  end)
  for _, lane in ipairs(lanes) do
    lane.shades = lane.means()
    lane.busy = lane.busy * lane.height / length
  end
  return lanes, workers
end

return timeline
