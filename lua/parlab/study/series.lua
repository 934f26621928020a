-- A study's points as rows of figures, and as series: the rows that share a size and parameters.
local core = require "parlab.core"
local inspect = require "parlab.base.inspect"
local losses = require "parlab.study.losses"
local positions = require "parlab.study.positions"
local record = require "parlab.study.record"
local settings = require "parlab.study.settings"
local splits = require "parlab.study.splits"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"
local traced = require "parlab.study.traced"

local check, stats = core.check, core.stats

---The figures of one point of a study.
---@class parlab.Row: parlab.Metrics
---@field p integer
---@field n? number
---@field params? parlab.Params
---@field time number the median of the runs, in seconds
---@field low number the median's 95% interval; below six runs, their range
---@field high number
---@field relative_error number the median's standard error over the median; 0 for one run
---@field runs integer
---@field samples number[]
---@field outliers integer[] positions in `samples`; they still count towards the median
---@field failures integer
---@field oversubscribed boolean
---@field disturbed boolean other programs disturbed nearly all its runs
---@field set_aside integer disturbed runs, which do not count
---@field cpu? number median processor seconds
---@field memory? number the largest peak of any run, in bytes
---@field losses? parlab.Losses where the processor time went, if that was measured
---@field ties? parlab.Row[] only from `study:best`: the rows within noise of it, fastest first

---One curve of time over p. A weak-scaling study is one series, whatever its sizes.
---@class parlab.Series
---@field n? number
---@field params? parlab.Params
---@field label? string what tells it from the study's other series, such as "n = 1000"
---@field reference parlab.Reference
---@field baseline? parlab.Baseline
---@field projections parlab.Projected[] from traces on more processors than its rows have
---@field shortest? number a time that no p can beat
---@field disturbed boolean the baseline or a usable row is
---@field rows parlab.Row[] by rising p
---@field usable parlab.Row[] the rows that fits may use: those that are not oversubscribed
---@field point_of table<parlab.Row, parlab.Point>

local series = {}

---The option that picks a series.
series.SIZE = { "n", "positive", "one of several problem sizes (default: the largest)" }

---@param point parlab.Point
---@return table row all but its metrics
local function summarize(point)
  local summary, outliers, memory = stats.summarize(point.samples), {}, 0
  for i, sample in ipairs(point.samples) do
    if sample < summary.low_fence or sample > summary.high_fence then
      outliers[#outliers + 1] = i
    end
    memory = math.max(memory, point.memory and point.memory[i] or 0)
  end
  return {
    p = point.p,
    n = point.n,
    params = point.params,
    time = summary.median,
    low = summary.low,
    high = summary.high,
    relative_error = summary.relative_error,
    runs = #point.samples,
    samples = tables.join(point.samples),
    outliers = outliers,
    failures = point.failures or 0,
    oversubscribed = point.oversubscribed or false,
    disturbed = point.disturbed or false,
    set_aside = point.set_aside and #point.set_aside.samples or 0,
    cpu = point.cpu and stats.summarize(point.cpu).median,
    memory = memory > 0 and memory or nil,
  }
end

---@param points parlab.Point[] by rising p, each with samples
---@param weak boolean
---@param baseline? parlab.Baseline
---@param one_core? parlab.Point stands in for a baseline, if the points start above it
---@return parlab.Series
local function build(points, weak, baseline, one_core)
  local rows, usable, point_of = {}, {}, {}
  local disturbed = baseline and baseline.disturbed or false
  for i, point in ipairs(points) do
    rows[i] = summarize(point)
    point_of[rows[i]] = point
    if not point.oversubscribed then
      usable[#usable + 1] = rows[i]
      disturbed = disturbed or rows[i].disturbed
    end
  end
  local sequential = baseline or points[1].p > 1 and one_core or nil
  local reference = {
    p = rows[1].p,
    time = rows[1].time,
    weak = weak,
    sequential = sequential and stats.summarize(sequential.samples).median,
  }
  for _, row in ipairs(rows) do
    tables.update(row, stats.metrics(reference, row.p, row.time))
  end
  losses.add(rows, point_of, reference)
  return {
    n = not weak and points[1].n or nil,
    params = splits.curve_setting(points[1]),
    reference = reference,
    baseline = baseline,
    disturbed = disturbed,
    rows = rows,
    usable = usable,
    point_of = point_of,
  }
end

---@param traits? parlab.Traits
---@param rows parlab.Row[]
---@return number?
local function shortest_time(traits, rows)
  local shortest = traits and traits.schedules and traits.schedules.shortest
  if not shortest or shortest == 0 then
    return nil
  end
  -- A makespan adds the same costs in another order, so it may round lower.
  for _, row in ipairs(rows) do
    shortest = math.min(shortest, row.time)
  end
  return shortest
end

---The points that have samples, series by series.
---@param study parlab.Record
---@return parlab.Point[][]
local function group_points(study)
  local groups = tables.group(tables.filter(study.points, record.has_samples), function(point)
    return positions.series(point, study.scaling)
  end)
  table.sort(groups, function(a, b)
    if study.scaling == "strong" and a[1].n ~= b[1].n then
      return a[1].n < b[1].n
    end
    return settings.is_before(splits.curve_setting(a[1]), splits.curve_setting(b[1]))
  end)
  return groups
end

---@param all parlab.Series[]
local function add_labels(all)
  local sizes_vary = all[1].n ~= all[#all].n
  for _, one in ipairs(#all > 1 and all or {}) do
    local parts = { sizes_vary and "n = " .. text.count(one.n) or nil }
    if one.params then
      table.insert(parts, positions.setting(one))
    end
    one.label = table.concat(parts, ", ")
  end
end

---A setting's own baseline comes before one that it shares with others.
---@param baselines parlab.Baseline[]
---@return fun(point: parlab.Point): parlab.Baseline?
local function baseline_finder(baselines)
  local by_key = {}
  for _, baseline in ipairs(baselines) do
    by_key[positions.key(baseline)] = baseline
  end
  return function(point)
    local own = by_key[positions.key { n = point.n, params = point.params }]
    if own or not point.params then
      return own
    end
    return tables.find(baselines, function(baseline)
      return baseline.n == point.n and settings.includes(point.params, baseline.params)
    end)
  end
end

---Every series of a study, by rising n and then by its parameters.
---@param study parlab.Record
---@return parlab.Series[]
function series.all(study)
  local all, baseline_of = {}, baseline_finder(study.baselines)
  local one_core_of = splits.one_core_finder(tables.filter(study.points, record.has_samples))
  for i, points in ipairs(group_points(study)) do
    local first = points[1]
    all[i] = build(points, study.scaling == "weak", baseline_of(first), one_core_of(first))
    all[i].shortest = shortest_time(study.traits, all[i].rows)
    local tracing, last = study.tracing, all[i].usable[#all[i].usable] or all[i].rows[1]
    local is_traced = tracing and tracing.n == points[1].n and study.scaling == "strong"
    is_traced = is_traced and positions.setting(tracing or {}) == positions.setting(all[i])
    all[i].projections = traced.projections(is_traced and tracing or nil, last.p)
  end
  add_labels(all)
  return all
end

---The fastest of some rows. Under weak scaling, that is among those with the most work.
---@param rows parlab.Row[]
---@param weak? boolean
---@return parlab.Row
function series.fastest(rows, weak)
  local best = rows[1]
  for _, row in ipairs(rows) do
    if weak and row.p > best.p or (not weak or row.p == best.p) and row.time < best.time then
      best = row
    end
  end
  return best
end

---By the rows that fits may use, as far as there are any.
---@param a parlab.Series
---@param b parlab.Series
---@return boolean
local function is_faster(a, b)
  local rows = tables.join(b.usable, a.usable)
  rows = rows[1] and rows or tables.join(b.rows, a.rows)
  return a.point_of[series.fastest(rows, a.reference.weak)] ~= nil
end

---@param all parlab.Series[]
---@return number? n the largest that was timed at more than one p, or else the largest
local function default_size(all)
  for i = #all, 1, -1 do
    if #all[i].usable > 1 then
      return all[i].n
    end
  end
  return all[#all].n
end

---The series of size `n`; of several with other parameters, the fastest.
---@param fn string the function to blame
---@param study parlab.Record
---@param n? number default: the largest size that was timed at more than one p
---@return parlab.Series
function series.select(fn, study, n)
  local all, chosen = series.all(study), nil
  local wanted = default_size(all)
  if n ~= nil then
    wanted = check.number(fn, "n", n, "positive")
  end
  for _, one in ipairs(all) do
    if one.n == wanted and (not chosen or is_faster(one, chosen)) then
      chosen = one
    end
  end
  local sizes = tables.map(tables.distinct(tables.pluck(all, "n")), text.count)
  if not chosen and #sizes == 0 then
    check.fail(fn, "n picks one of several problem sizes, but this study is a single series")
  end
  return chosen or check.expected(fn, "n", n, text.list(sizes, "or"))
end

---@param study parlab.Record
---@param one { params: parlab.Params? } a series or a point
---@return string? dtype of the elements that its flops are done on
function series.dtype(study, one)
  return (one.params or {}).dtype --[[@as string?]] or study.traits and study.traits.dtype
end

---@param params? parlab.Params
---@return string? sentence for an answer that is about one setting
function series.name_setting(params)
  return params and ("This is for %s."):format(settings.text(params))
end

---What fits may use, as C takes it. If every point is oversubscribed, that is the first alone.
---Disturbed rows are left out, if a curve remains without them.
---@param one parlab.Series
---@return parlab.Timings
---@return parlab.Row[]
function series.timings(one)
  local rows = tables.filter(one.usable, function(row)
    return not row.disturbed
  end)
  if #rows < 2 then
    rows = #one.usable > 0 and one.usable or { one.rows[1] }
  end
  local timings =
    { p = {}, time = {}, error = {}, weak = one.reference.weak, shortest = one.shortest }
  for i, row in ipairs(rows) do
    timings.p[i], timings.time[i], timings.error[i] = row.p, row.time, row.relative_error
  end
  return timings, rows
end

---The same, continued by the projections.
---@param one parlab.Series
---@return parlab.Timings
function series.timings_ahead(one)
  local timings = series.timings(one)
  for _, projected in ipairs(one.projections) do
    table.insert(timings.p, projected.p)
    table.insert(timings.time, projected.time)
    table.insert(timings.error, 0)
  end
  return timings
end

local COLUMNS = { "time", "runs", "speedup", "efficiency", "cost", "karp_flatt" }

-- A row prints as the plain table that it is, also within another.
local ROW = { __name = "parlab.row", __tostring = inspect.value }

-- A list of rows prints its main fields, under their own names.
local ROWS = {
  __tostring = function(rows)
    local names = tables.filter(settings.names(rows[1] or {}), function(name)
      return rows[1][name] == nil
    end)
    local flat = tables.map(rows, function(row)
      return tables.update(tables.update({}, row.params), row)
    end)
    return inspect.records(flat, tables.join({ "p", "n" }, names, COLUMNS))
  end,
}

---@param rows parlab.Row[]
---@return parlab.Row[] rows which now print well
function series.as_rows(rows)
  for _, row in ipairs(rows) do
    setmetatable(row, ROW)
  end
  return setmetatable(rows, ROWS)
end

---Every row of a study, by rising p and then n.
---@param study parlab.Record
---@return parlab.Row[]
function series.rows(study)
  local rows = {}
  for _, one in ipairs(series.all(study)) do
    tables.append(rows, one.rows)
  end
  positions.sort(rows)
  return series.as_rows(rows)
end

return series
