-- Continuing a sweep: what its study must remember, and the options that follow from that.
local check = require("parlab.core").check
local counts = require "parlab.base.counts"
local errors = require "parlab.base.errors"
local merge = require "parlab.study.merge"
local parameters = require "parlab.measure.parameters"
local positions = require "parlab.study.positions"
local record = require "parlab.study.record"
local settings = require "parlab.study.settings"
local studies = require "parlab.study"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local resume = {}

local RUN_BOUNDS = { "min_runs", "max_runs", "budget" }
local SETTINGS =
  text.words "runs warmup precision timeout processors ignore_load p_counts keep_braces"
tables.append(SETTINGS, RUN_BOUNDS)

local NOT_THE_SAME = "this is not the sweep that was saved: "

-- JSON has no infinity.
local LARGEST = 1e15

-- A workload's description has these beside its options.
local NO_OPTIONS = { env = true, env_hash = true, fn = true, source_hash = true }

---What a description has in place of a function, which must be given again.
resume.FUNCTION = "a Lua function"

---@param options parlab.MeasureOptions
---@return table settings for the study's `sweep`
function resume.settings(options)
  local kept = {}
  for _, name in ipairs(SETTINGS) do
    local value = options[name]
    kept[name] = type(value) == "number" and math.min(value, LARGEST) or value
  end
  -- From one n, weak scaling finds the size for any p that is added later.
  if options.scaling == "weak" and type(options.n) ~= "table" and tonumber(options.n) then
    kept.n = options.n
  end
  return kept
end

---@param fn string
---@param given any a study, or the path of one
---@return parlab.Study?
---@return string? message
function resume.read(fn, given)
  if type(given) == "string" then
    local loaded, problem = require("parlab.study.formats.load").file(given)
    if not loaded then
      return nil, problem
    end
    given = loaded
  end
  return studies.check(fn, "resume", given)
end

---@param points parlab.Point[]
---@param field "p"|"n"
---@return number[]? values in the order of the points, without repeats
local function distinct(points, field)
  local values = tables.distinct(tables.pluck(points, field))
  return values[1] and values
end

---@param options table
---@return string?
local function kind_of(options)
  return tables.find({ "command", "kernel", "script", "fn" }, function(kind)
    return options[kind] ~= nil
  end)
end

---@param fn string
---@param options table
---@param workload table of the earlier study
local function add_workload(fn, options, workload)
  local kind, earlier_kind = kind_of(options), kind_of(workload)
  if not earlier_kind then
    check.fail(fn, "the study to resume does not say what was measured")
  elseif kind ~= earlier_kind and (kind or earlier_kind == "fn" or workload.source_hash) then
    check.fail(fn, ("the study to resume needs its %s"):format(earlier_kind))
  elseif type(workload.env) == "table" and options.env == nil then
    local template = "a study does not keep the values of variables, so give @env for %s"
    errors.misuse(fn, template, text.printable(merge.describe(workload.env)))
  end
  for name, value in pairs(workload) do
    if options[name] == nil and not NO_OPTIONS[name] and value ~= resume.FUNCTION then
      options[name] = value
    end
  end
end

---@param fn string
---@param options table
---@param earlier parlab.Study
---@return any n
local function sizes_to_resume(fn, options, earlier)
  local base = earlier.sweep and earlier.sweep.n
  if options.n == nil then
    return base or distinct(earlier.points, "n")
  elseif earlier.scaling == "weak" and not base and type(options.n) ~= "function" then
    -- That sweep listed an n for each p, so a single one is not the size for one processor.
    local ps = counts.list(fn, "p", options.p, record.check_p)
    local sizes = counts.list(fn, "n", options.n, record.check_size)
    if #sizes == 1 and #ps == 1 then
      return function()
        return sizes[1]
      end
    end
  end
  return options.n
end

---@param fn string
---@param given any
---@param earlier parlab.Study
---@return parlab.Sweeps?
local function parameters_to_resume(fn, given, earlier)
  local sweeps = given ~= nil and parameters.check(fn, "params", given) or {}
  for _, name in ipairs(settings.names(earlier.points[1])) do
    sweeps[name] = sweeps[name] or settings.values(earlier.points, name)
  end
  local planned = { params = next(sweeps) and sweeps }
  local difference = merge.parameter_difference(earlier.points[1], planned)
  if difference then
    check.fail(fn, NOT_THE_SAME .. difference)
  end
  return planned.params
end

---The options, and for those that are absent, what the earlier sweep had.
---@param fn string
---@param given table
---@param earlier parlab.Study
---@return parlab.MeasureOptions
function resume.complete(fn, given, earlier)
  local options, kept = tables.update({}, given), earlier.sweep or {}
  add_workload(fn, options, earlier.workload or {})
  local replaced = { runs = given.min_runs or given.max_runs or given.budget }
  for _, name in ipairs(RUN_BOUNDS) do
    replaced[name] = given.runs
  end
  for _, name in ipairs(SETTINGS) do
    if options[name] == nil and not replaced[name] then
      options[name] = kept[name]
    end
  end
  options.name = given.name or earlier.name
  options.scaling = given.scaling or earlier.scaling
  options.params = parameters_to_resume(fn, given.params, earlier)
  options.p = given.p or distinct(earlier.points, "p")
  if given.params and not given.p and (options.params or {}).ranks and options.params.threads then
    options.p = nil -- new splits have products of their own
  end
  options.n = sizes_to_resume(fn, options, earlier)
  if earlier.traits and options.command and merge.has_parallel_runs(earlier) then
    options.p_counts = options.p_counts or earlier.traits.p_counts
  end
  return options
end

---@param fn string
---@param earlier parlab.Study
---@param header table of the new study
---@param points parlab.PlannedPoint[]
---@return parlab.PlannedPoint[] points of both
function resume.join_points(fn, earlier, header, points)
  local difference = merge.difference(earlier, header)
  if difference then
    check.fail(fn, NOT_THE_SAME .. difference)
  end
  local add, joined = positions.collector()
  -- A study that kept only the fastest setting cannot tell what the others still need.
  local continued = not merge.parameter_difference(earlier.points[1], points[1]) and earlier.points
  for _, point in ipairs(tables.join(continued or {}, points)) do
    add(point.p, point.n, nil, point.params)
  end
  positions.check(fn, joined, header.scaling)
  return joined
end

---@param earlier? parlab.Study
---@return fun(point: parlab.PlannedPoint): number[]? times of its runs that still count there
function resume.earlier_times(earlier)
  local points, baselines = {}, {}
  for _, point in ipairs(earlier and earlier.points or {}) do
    points[positions.key(point)] = point
  end
  for _, baseline in ipairs(earlier and earlier.baselines or {}) do
    baselines[positions.key(baseline)] = baseline
  end
  return function(point)
    local other = points[positions.key(point)]
    if point.baseline then
      other = baselines[positions.key { n = point.n, params = point.params }]
    end
    if other and not other.disturbed and (point.oversubscribed or not other.oversubscribed) then
      return other.samples
    end
  end
end

return resume
