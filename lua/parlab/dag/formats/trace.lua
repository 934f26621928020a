-- A schedule or a run in Chrome's Trace Event Format: a thread for each worker, and a complete
-- event ("ph":"X") for each task, whose start and duration are microseconds.
local json = require "parlab.base.json"
local text = require "parlab.base.text"
local timeline = require "parlab.dag.timeline"
local words = require "parlab.dag.document.words"

-- In seconds. Beyond the longest, a viewer's doubles no longer hold every nanosecond.
local SHORTEST, LONGEST = 1e-3, 8e6

local METADATA = '{"ph":"M","pid":1,"tid":%d,"name":"%s","args":{"%s":%s}}'
local TASK = '{"ph":"X","pid":1,"tid":%d,"ts":%d.%03d,"dur":%d.%03d,"cat":"%s","name":%s%s}'

---@param value string|integer
---@return string
local function quote(value)
  local is_plain = type(value) == "number" or value:find("^[ !#-Z^-~]*$")
  return is_plain and '"' .. value .. '"' or json.encode(value):sub(1, -2)
end

---@param view parlab.Timeline
---@return number cost that a second of the trace stands for: 1, or else a power of 1000
local function cost_per_second(view)
  local length = view.makespan
  local fits = length <= LONGEST and (length >= SHORTEST or length < 1e-300 or view.graph.unit)
  return fits and 1 or 1000 ^ math.floor(math.log(length, 1000))
end

---@param view parlab.Timeline
---@param task integer
---@return string
local function arguments(view, task)
  local label, failure = view.graph.labels[task], view.failed[task]
  if not (label or failure) then
    return ""
  end
  local fields = { label and '"label":' .. quote(label) }
  fields[#fields + 1] = failure and '"failure":' .. quote(failure)
  return ',"args":{' .. table.concat(fields, ",") .. "}"
end

---@param result parlab.GraphSchedule|parlab.GraphRun
---@return string
return function(result)
  local view = timeline.of(result)
  local graph, scale, critical = view.graph, cost_per_second(view), timeline.critical(view)
  local legend = (scale ~= 1 or not graph.unit)
    and text.format(" (1 s stands for %g%s)", scale, graph.unit and " s" or " of cost")
  local title = quote(words.title(graph) .. (legend or ""))
  local events, named = { METADATA:format(0, "process_name", "name", title) }, {}
  for task, worker in ipairs(view.worker) do
    if not view.skipped[task] then
      if not named[worker] then
        named[worker] = true
        events[#events + 1] =
          METADATA:format(worker, "thread_name", "name", quote("worker " .. worker))
      end
      -- Both ends are rounded, not the duration, so that neighbours cannot come to overlap.
      local start = math.floor(view.start[task] / scale * 1e9 + 0.5)
      local duration = math.floor(view.finish[task] / scale * 1e9 + 0.5) - start
      events[#events + 1] = TASK:format(
        worker,
        start // 1000,
        start % 1000,
        duration // 1000,
        duration % 1000,
        view.failed[task] and "failed" or critical[task] and "critical" or "task",
        quote(graph.names[task]),
        arguments(view, task)
      )
    end
  end
  return '{"traceEvents":[\n' .. table.concat(events, ",\n") .. "\n]}\n"
end
