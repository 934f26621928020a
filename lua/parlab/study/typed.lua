-- pl.study: a study from timings that are typed in.
local check_list = require "parlab.base.check_list"
local check = require("parlab.core").check
local fields = require "parlab.base.fields"
local positions = require "parlab.study.positions"
local rates = require "parlab.study.rates"
local record = require "parlab.study.record"
local settings = require "parlab.study.settings"
local study = require "parlab.study"

local FN = "pl.study"

---@class parlab.StudyOptions
---@field p integer[] processor counts, in any order; repeats are further runs of one point
---@field time? (number|number[])[] seconds for each p: one run, or a list of runs
---@field speedup? (number|number[])[] in place of `time`; the times are then relative
---@field n? number|number[] the problem size, or one for each p
---@field params? table<string, parlab.Value|parlab.Value[]> each a value, or one for each p
---@field baseline? number seconds of the fastest sequential program (default: the time at p = 1)
---@field scaling? "strong"|"weak" default: weak if n rises with p
---@field name? string

local OPTIONS = { "p", "time", "speedup", "n", "params", "baseline", "scaling", "name" }

---@type parlab.Checker
local function check_runs(fn, name, value)
  if type(value) ~= "table" then
    return { record.check_time(fn, name, value) }
  elseif next(value) == nil then
    check.fail(fn, name .. " is an empty list of runs")
  end
  return check_list(fn, name, value, record.check_time)
end

---@param name string
---@param list any
---@param check_item function
---@param count integer
---@return any[]
local function one_for_each_p(name, list, check_item, count)
  local items = check_list(FN, name, list, check_item)
  if #items ~= count then
    check.fail(FN, ("p has %d entries, but %s has %d"):format(count, name, #items))
  end
  return items
end

---@param given any
---@param count integer
---@return parlab.Params[] settings for each p; none without parameters
local function settings_of(given, count)
  local found = {}
  for name, values in pairs(fields.optional(fields.table)(FN, "params", given) or {}) do
    local label = "params." .. settings.check_name(FN, "each key of params", name)
    local list = type(values) == "table"
      and one_for_each_p(label, values, settings.check_value, count)
    for i = 1, count do
      found[i] = found[i] or {}
      if list then
        found[i][name] = list[i]
      else
        found[i][name] = settings.check_value(FN, label, values)
      end
    end
  end
  return found
end

---@param options parlab.StudyOptions
---@param points parlab.Point[]
---@return parlab.Baseline[]
local function baselines(options, points)
  if options.baseline == nil or #points == 0 then
    return {}
  elseif options.speedup then
    check.fail(FN, "a speedup already has a baseline: give time, or leave baseline out")
  elseif type(options.n) == "table" then
    check.fail(FN, "baseline is the time for one problem size, but n is a list")
  end
  return { { n = points[1].n, samples = { record.check_time(FN, "baseline", options.baseline) } } }
end

---@param options parlab.StudyOptions
---@return parlab.Study
return function(options)
  options = check.options(FN, options, OPTIONS)
  local counts = check_list(FN, "p", options.p, record.check_p)
  if (options.time == nil) == (options.speedup == nil) then
    check.fail(FN, "give either time or speedup, with one entry for each p")
  end
  local measure = options.time ~= nil and "time" or "speedup"
  local runs = one_for_each_p(measure, options[measure], check_runs, #counts)
  local sizes = type(options.n) == "table"
    and one_for_each_p("n", options.n, record.check_size, #counts)
  local size = not sizes and options.n ~= nil and record.check_size(FN, "n", options.n) or nil
  local params = settings_of(options.params, #counts)

  local add, points = positions.collector()
  for i, p in ipairs(counts) do
    for _, value in ipairs(runs[i]) do
      add(p, sizes and sizes[i] or size, measure == "time" and value or 1 / value, params[i])
    end
  end
  local found = {
    name = options.name,
    scaling = options.scaling,
    points = points,
    baselines = baselines(options, points),
    notes = {},
  }
  if options.speedup then
    rates.convert(found, "speedup")
  end
  return study.from_record(FN, found)
end
