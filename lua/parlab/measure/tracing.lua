-- After a command's sweep: its traces at larger p, and the experiments that tell how much real
-- processors slow each other down.
local core = require "parlab.core"
local errors = require "parlab.base.errors"
local series = require "parlab.study.series"
local splits = require "parlab.study.splits"
local text = require "parlab.base.text"
local trace = require "parlab.trace"
local what_if = require "parlab.trace.what_if"

local tracing = {}

local KEPT_LOSSES = 5

-- A larger cache is shared with more cores, and a virtual machine's with strangers.
local LARGEST_CACHE = 32 << 20

---@param traced parlab.Trace
---@return parlab.TraceSummary
local function summarize(traced)
  local losses = {}
  for i = 1, math.min(#traced.losses, KEPT_LOSSES) do
    local loss = traced.losses[i]
    losses[i] = { cause = loss.cause, share = loss.share, place = loss.place, name = loss.name }
    losses[i].time_without = what_if.mended(traced, loss)
  end
  return {
    p = traced.p,
    time = traced.time,
    low = traced.low,
    high = traced.high,
    work = traced.work,
    speedup = traced.speedup,
    losses = losses,
    doubt = traced.doubts[1] and traced.doubts[1].message,
  }
end

---The peak of the largest process is measured. It is taken to go on growing as it did, and with one
---count to be all the workers' own. Where p counts processes, each needs that much.
---@param rows parlab.Row[]
---@param p integer
---@param p_counts string
---@return number bytes
local function memory_at(rows, p, p_counts)
  local first, last = rows[1], rows[#rows]
  local peak = last.memory or 0
  local growth = peak / last.p
  if last.p > first.p then
    growth = math.max(0, peak - (first.memory or peak)) / (last.p - first.p)
  end
  if p_counts == "processes" then
    -- What shrinks with p is the problem's share, and the rest stays with each process.
    local shared = 0
    if last.p > first.p then
      shared = math.max(0, (first.memory or peak) - peak) / (1 / first.p - 1 / last.p)
    end
    return p * math.max(0, peak - shared / last.p) + shared
  end
  return peak + growth * (p - last.p)
end

---@param command parlab.Command
---@param point parlab.CommandPoint
---@param how parlab.ProcessOptions
---@return parlab.ProcessOutcome
local function run_experiment(command, point, how)
  errors.must(command:run_prepare_step(point))
  how.whole_tree = true
  return (errors.must(command:run(command.words, point, how)))
end

---@return number bytes
local function cache_size()
  local caches = core.machine.describe().caches or {}
  return math.min(LARGEST_CACHE, caches[1] and caches[#caches].bytes or LARGEST_CACHE)
end

---A program that spins has more CPU time, and a trace has noise. So the work only counts as
---inflated as far as both the CPU time and the time against a trace say so.
---@param command parlab.Command
---@param first parlab.Row
---@param last parlab.Row
---@return number
local function measure_inflation(command, first, last)
  local by_cpu = first.p == 1 and first.cpu > 0 and last.cpu / first.cpu or math.huge
  if not core.forecast.is_inflated(by_cpu) then
    return math.max(1, by_cpu)
  end
  local point = { p = last.p, n = last.n, params = last.params }
  local traced = errors.must(trace.command(command, point, { confine = 1 }))
  if first.p > 1 then
    by_cpu = last.cpu / math.max(traced.work, 1e-9)
  end
  return math.max(1, math.min(by_cpu, last.time / traced.time))
end

---@param command parlab.Command
---@param one parlab.Series
---@return parlab.Contention
local function measure_contention(command, one)
  local first, last = one.usable[1], one.usable[#one.usable]
  -- A program that was not measured on one processor may not run on one.
  local probed = { p = first.p, n = first.n, params = first.params }
  local contention = { traffic = run_experiment(command, probed, { cache = cache_size() }).traffic }
  if one.disturbed or last.p == 1 or not (first.cpu and last.cpu) then
    return contention
  end
  contention.p, contention.time = last.p, last.time
  contention.inflation = measure_inflation(command, first, last)
  if first.p == 1 and first.cpu > 0 and core.forecast.is_inflated(contention.inflation) then
    local beside_streamers = run_experiment(command, probed, { streamers = last.p - 1 })
    contention.slowdown = beside_streamers.cpu / first.cpu
  end
  return contention
end

---@param command parlab.Command
---@param one parlab.Series
---@param p integer
---@return parlab.TraceSummary
local function trace_at(command, one, p)
  if p > trace.MOST_PROCESSORS then
    errors.fail("a trace has at most %d processors", trace.MOST_PROCESSORS)
  end
  local bytes = memory_at(one.usable, p, command.p_counts)
  errors.must(core.machine.admit(bytes, text.plural(p, "worker")))
  local point = { p = p, n = one.n, params = one.params }
  return summarize(errors.must(trace.command(command, point)))
end

---@param study parlab.Record
---@param options parlab.MeasureOptions
---@param one parlab.Series
---@return string? reason why a trace would not stand for the study's times
local function obstacle(study, options, one)
  if options.time_from then
    return "the times are those of a part of the program"
  elseif study.scaling == "weak" then
    return "under weak scaling its work would be that of all the processors"
  elseif splits.of(one.rows[1], study.traits) then
    return "its cores are split into ranks and threads"
  elseif #one.usable == 0 then
    return "every point is oversubscribed"
  end
end

---Adds the traces that the option `trace` asks for, one by one, and a note for each that fails.
---@param study parlab.Record
---@param command parlab.Command
---@param options parlab.MeasureOptions
---@param counts integer[]
---@param announce fun(what: string)
function tracing.add(study, command, options, counts, announce)
  local one = series.select("pl.measure", study, options.trace_n)
  local measured = (one.usable[#one.usable] or one.rows[1]).p
  local found = { n = one.n, params = one.params, traces = {}, contention = {} }
  local reason = obstacle(study, options, one)
  table.sort(counts)
  for i, p in ipairs(counts) do
    if p > measured and p ~= counts[i - 1] then
      local summary, problem = nil, reason
      if not reason then
        announce("tracing at p = " .. p)
        summary, problem = errors.attempt(nil, trace_at, command, one, p)
      end
      table.insert(found.traces, summary)
      if problem then
        table.insert(study.notes, ("There is no trace at p = %d: %s."):format(p, problem))
      end
    end
  end
  if #found.traces > 0 then
    announce("sampling the memory traffic")
    local contention, problem = errors.attempt(nil, measure_contention, command, one)
    found.contention = contention or {}
    if problem then
      table.insert(study.notes, ("The work's inflation is not known: %s."):format(problem))
    end
    study.tracing = found
  end
end

return tracing
