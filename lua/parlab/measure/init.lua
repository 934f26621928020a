-- pl.measure: from a plan to the trials of a sweep, and from their runs to a study.
local check_list = require "parlab.base.check_list"
local core = require "parlab.core"
local errors = require "parlab.base.errors"
local fields = require "parlab.base.fields"
local merge = require "parlab.study.merge"
local new_checkpoints = require "parlab.measure.checkpoints"
local new_plan = require "parlab.measure.plan"
local new_progress = require "parlab.measure.progress"
local new_trial = require "parlab.measure.trial"
local positions = require "parlab.study.positions"
local resume = require "parlab.measure.resume"
local settings = require "parlab.study.settings"
local studies = require "parlab.study"
local sweep = require "parlab.measure.sweep"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local check = core.check

local measure = {}

local PROBE_SECONDS = 5

local OWN_LOAD = "Other processes worked only while the program ran, so they are taken to work for "
  .. "it, as a server does. Their CPU time is not counted."

---A baseline for each series, where the workload has one. Settings share it unless they change it.
---@param plan parlab.MeasurePlan
---@return parlab.PlannedPoint[]
local function baseline_points(plan)
  local workload = plan.workload
  local function own_setting(point)
    return settings.part(point.params, function(name)
      return not workload.changes_baseline or workload.changes_baseline(name)
    end)
  end
  local all = tables.group(plan.points, function(point)
    local n = plan.header.scaling == "strong" and point.n or nil
    return positions.key { n = n, params = own_setting(point) }
  end)
  local points = {}
  for _, series in ipairs(all) do
    local fewest = series[1]
    for _, point in ipairs(series) do
      if point.p < fewest.p then
        fewest = point
      end
    end
    local params = own_setting(fewest)
    local name = workload.baseline(fewest.n, fewest.p == 1, params)
    if name then
      table.insert(points, { p = 1, n = fewest.n, params = params, baseline = name })
    end
  end
  return points
end

---@param plan parlab.MeasurePlan
---@param trials parlab.Trial[] gets one for each of the plan's points, and then the baselines
local function add_trials(plan, trials)
  local earlier_times = resume.earlier_times(plan.earlier)
  for _, point in ipairs(plan.points) do
    table.insert(trials, new_trial(plan.workload, point, earlier_times(point)))
  end
  for _, point in ipairs(baseline_points(plan)) do
    table.insert(trials, new_trial(plan.workload, point, earlier_times(point)))
  end
end

---@param found table
---@param trial parlab.Trial
---@param point parlab.Point
local function add_baseline(found, trial, point)
  if #point.samples > 0 then
    table.insert(found.baselines, {
      n = trial.n,
      params = trial.params,
      name = trial.baseline,
      samples = point.samples,
      disturbed = point.disturbed,
    })
  end
  if trial.failure then
    local runs, reason = text.plural(trial.failures, "run"), trial.failure:gsub("%s+", " ")
    table.insert(found.notes, ("%s of the baseline failed: %s"):format(runs, reason))
  end
end

---The record of the runs so far, with those of the sweep that is resumed.
---@param plan parlab.MeasurePlan
---@param trials parlab.Trial[]
---@param is_finished boolean
---@return parlab.Record
local function to_record(plan, trials, is_finished)
  local workload, most = plan.workload, plan.schedule.max_runs
  local found = { points = {}, baselines = {}, notes = { workload.note } }
  tables.update(found, plan.header)
  found.interrupted = not is_finished
  local has_own_load = false
  for i, trial in ipairs(trials) do
    local point = trial:to_point(most)
    has_own_load = has_own_load or trial.has_own_load or false
    if trial.baseline then
      add_baseline(found, trial, point)
    else
      point.oversubscribed = plan.points[i].oversubscribed
      table.insert(found.points, point)
    end
  end
  if has_own_load then
    table.insert(found.notes, OWN_LOAD)
  end
  if workload.conclude then
    local counted = {}
    for i, trial in ipairs(trials) do
      counted[i] = { p = trial.p, n = trial.n, params = trial.params, runs = (trial:split(most)) }
    end
    workload.conclude(found, counted)
  end
  return plan.earlier and merge.records(plan.earlier, found) or found
end

---@param found parlab.Record
---@return string? reason why it is no study
local function lack_of_samples(found)
  local failure
  for _, point in ipairs(found.points) do
    if #point.samples > 0 then
      return nil
    elseif point.failure and not failure then
      failure = ("every run failed; at %s: %s"):format(positions.name(point), point.failure)
    end
  end
  return failure or "interrupted before any run had ended"
end

---The timings are kept, whatever becomes of the probe.
---@param found table
---@param plan parlab.MeasurePlan
local function add_profile(found, plan)
  local options, work = plan.options, found.points[1].work
  if (options.probe or options.machine) and work and work.flops + work.bytes == 0 then
    local note = "This kernel does no flops and moves no bytes, so it has no roofline."
    table.insert(found.notes, note)
  elseif options.probe and not found.interrupted then
    local probe = plan.workload.probe or require "parlab.machine.probe"
    local finished, probed, message = errors.catch(probe, PROBE_SECONDS)
    if not finished and probed.kind ~= "interrupt" then
      errors.raise(probed)
    end
    found.machine, found.interrupted = finished and probed or found.machine, not finished
    table.insert(found.notes, message)
  end
end

---Likewise for the traces, which come after the samples are saved.
---@param found table
---@param plan parlab.MeasurePlan
local function add_traces(found, plan)
  local progress <close> = new_progress(plan.options.progress)
  local finished, problem = errors.catch(
    require("parlab.measure.tracing").add,
    found,
    plan.workload.command,
    plan.options,
    plan.trace,
    function(what)
      progress:announce(what)
    end
  )
  if not finished and problem.kind ~= "interrupt" then
    errors.raise(problem)
  end
  found.interrupted = not finished
end

---The trials of all the plans, with those at the same place in each side by side.
---@param lists parlab.Trial[][]
---@return parlab.Trial[]
local function interleave(lists)
  local all, longest = {}, 0
  for _, trials in ipairs(lists) do
    longest = math.max(longest, #trials)
  end
  for place = 1, longest do
    tables.append(all, tables.pluck(lists, place))
  end
  return all
end

---Runs the plans in one sweep, on the schedule of the first.
---@param fn string
---@param plans parlab.MeasurePlan[]
---@return parlab.Study[]?
---@return string? message why there are none, or why one could not be saved
---@return table<string, string>? moved for each file that was left as it was, where its study is
function measure.run(fn, plans)
  local trials, checkpoints = {}, {}
  for i, plan in ipairs(plans) do
    local problem
    trials[i], checkpoints[i], problem = {}, new_checkpoints(fn, plan)
    if problem then
      return nil, problem
    end
  end
  local function save_so_far()
    for i, plan in ipairs(plans) do
      checkpoints[i]:offer(function()
        local found = to_record(plan, trials[i], false)
        return not lack_of_samples(found) and studies.from_record(fn, found) or nil
      end)
    end
  end

  -- An earlier interrupt must not be taken for a workload's error that has the same words.
  check.set_latest_error(nil)
  local is_finished, problem = errors.catch(function()
    local progress <close> = new_progress(plans[1].options.progress)
    for i, plan in ipairs(plans) do
      add_trials(plan, trials[i])
    end
    sweep(interleave(trials), plans[1].schedule, {
      before_run = function(trial, seconds_left)
        progress:show(trial, seconds_left)
      end,
      after_run = save_so_far,
    })
  end)
  if not is_finished and problem.kind == "failure" then
    return nil, tostring(problem)
  elseif not is_finished and problem.kind ~= "interrupt" then
    errors.raise(problem)
  end

  local measured, unsaved, moved = {}, nil, {}
  for i, plan in ipairs(plans) do
    local found = to_record(plan, trials[i], is_finished)
    local lack = lack_of_samples(found)
    if lack then
      return nil, #plans > 1 and ("%s: %s"):format(text.printable(plan.header.name), lack) or lack
    end
    add_profile(found, plan)
    if plan.trace and is_finished then
      checkpoints[i]:save(studies.from_record(fn, found))
      add_traces(found, plan)
    end
    measured[i] = studies.from_record(fn, found)
    unsaved = checkpoints[i]:finish(measured[i], moved) or unsaved
  end
  return measured, unsaved, moved
end

---@param options parlab.MeasureOptions
---@return parlab.Study?
---@return string? message
function measure.study(options)
  local fn = "pl.measure"
  local plan, problem = new_plan(fn, options)
  if not plan then
    return nil, problem
  end
  local measured, message = measure.run(fn, { plan })
  if measured and not message then
    return measured[1]
  end
  return measured and measured[1], message
end

local SHARED_ONLY =
  { "runs", "min_runs", "max_runs", "warmup", "precision", "budget", "ignore_load", "progress" }

---@param workloads any
---@param shared any
---@return parlab.Study[]?
---@return string? message
function measure.interleaved(workloads, shared)
  local fn, plans = "pl.interleave", {}
  shared = fields.optional(fields.table)(fn, "options", shared) or {}
  if shared.save ~= nil or shared.resume ~= nil then
    check.fail(fn, "each workload has a study of its own, so give save and resume with it")
  end
  for i, own in ipairs(check_list(fn, "workloads", workloads, fields.table)) do
    local options = tables.update(tables.update({}, shared), own)
    for _, name in ipairs(SHARED_ONLY) do
      if own[name] ~= nil then
        errors.misuse(fn, "%s is for all the workloads together", errors.option(name))
      end
    end
    local plan, problem = new_plan(fn, options)
    if not plan then
      return nil, problem
    end
    plans[i] = plan
  end
  if #plans == 0 then
    check.fail(fn, "there are no workloads")
  end
  local measured, message = measure.run(fn, plans)
  return measured, message
end

return measure
