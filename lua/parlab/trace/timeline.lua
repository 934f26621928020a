-- A trace as a timeline, for the Gantt chart, the parallelism profile and Perfetto.
local words = require "parlab.trace.words"

---A span that stands for many short ones is drawn as long as those are together.
---@param trace parlab.TraceRecord
---@return parlab.Timeline
return function(trace)
  local given, names = trace.spans, {}
  for index, place in ipairs(trace.places) do
    names[index] = words.place(place)
  end
  local spans = { name = {}, worker = given.thread, start = given.start, finish = {} }
  local length = trace.time
  for i, start in ipairs(given.start) do
    spans.name[i] = names[given.place[i]]
    spans.finish[i] = start + given.busy[i] * (given.finish[i] - start)
    length = math.max(length, spans.finish[i])
  end
  return {
    name = trace.name,
    title = "Trace",
    noun = "burst",
    running = "threads running",
    unit = "seconds",
    workers = math.max(trace.threads, 1),
    length = length,
    spans = spans,
  }
end
