-- Throughputs and speedups as times. The points come in holding their reciprocals.
local positions = require "parlab.study.positions"
local record = require "parlab.study.record"
local tables = require "parlab.base.tables"

local rates = {}

local NOTES = {
  throughput = {
    strong = "Times are for one unit of work: 1 / throughput.",
    weak = "Times are for one unit of work on each processor: p / throughput.",
  },
  efficiency = {
    strong = "Times are relative: 1 / (p × efficiency).",
    weak = "Times are relative: 1 / efficiency.",
  },
  speedup = {
    strong = "Times are relative: 1 / speedup.",
    weak = "Times are relative: p / speedup.",
  },
}

---Where a series of speedups starts at 1 on several processors, that point is what they are
---against. Otherwise it is one processor, whose time is then known even if it is not listed.
---@param first parlab.Point the one with the fewest processors in its series
---@param found table the record
local function add_reference(first, found)
  local weak = found.scaling == "weak"
  if first.samples[1] == (weak and first.p or 1) then
    return
  elseif first.p > 1 and not weak then
    table.insert(found.points, { p = 1, n = first.n, params = first.params, samples = { 1 } })
  else
    local samples = { weak and first.p or 1 }
    table.insert(found.baselines, { n = first.n, params = first.params, samples = samples })
  end
end

---Completes a record in place.
---@param found table with points, baselines and notes
---@param kind string "throughput", "speedup" or "efficiency"
function rates.convert(found, kind)
  positions.sort(found.points)
  found.scaling = found.scaling or positions.default_scaling(found.points)
  local weak = found.scaling == "weak"
  for _, point in ipairs(found.points) do
    for i, sample in ipairs(point.samples) do
      point.samples[i] = sample * (weak and point.p or 1) / (kind == "efficiency" and point.p or 1)
    end
  end
  if kind == "speedup" and #found.baselines == 0 then
    local all = tables.group(tables.filter(found.points, record.has_samples), function(point)
      return positions.series(point, found.scaling)
    end)
    -- A series that starts at 1 on several processors is the reference of the others too.
    local has_reference = not weak
      and tables.find(all, function(series)
        return series[1].params and series[1].p > 1 and series[1].samples[1] == 1
      end)
    for _, series in ipairs(has_reference and {} or all) do
      add_reference(series[1], found)
    end
  end
  table.insert(found.notes, NOTES[kind][found.scaling] or "")
end

---What a study's times were made from.
---@param study parlab.Record
---@return string kind "time", "throughput", "speedup" or "efficiency"
function rates.origin(study)
  for _, note in ipairs(study.notes) do
    for kind, notes in pairs(NOTES) do
      if note == notes[study.scaling] then
        return kind
      end
    end
  end
  return "time"
end

return rates
