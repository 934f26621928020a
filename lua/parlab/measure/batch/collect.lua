-- pl.batch.collect: from the outputs of a sweep's jobs to a study.
local check = require("parlab.core").check
local errors = require "parlab.base.errors"
local files = require "parlab.base.files"
local launch = require "parlab.mpi.launch"
local new_trial = require "parlab.measure.trial"
local positions = require "parlab.study.positions"
local process = require "parlab.base.process"
local ranks = require "parlab.measure.ranks"
local slurm = require "parlab.measure.batch.slurm"
local study = require "parlab.study"
local sweep = require "parlab.measure.batch.sweep"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local END_OF_RUN = "()" .. sweep.END_OF_RUN:gsub("%p", "%%%0") .. " (%d+) ?(%d*)\r?\n()"

---@param output string of one run
---@param status string
---@param trial parlab.Trial
---@return parlab.Run?
---@return string? failure
local function to_run(output, status, trial)
  if status ~= "0" then
    return nil, process.with_last_words("exit status " .. status, output)
  end
  local report, problem = launch.last_report(output, ranks.count(trial))
  if not report then
    return nil, problem
  end
  local run, damage = ranks.to_run(report, trial)
  if run and output:find(launch.DISTURBED, 1, true) then
    run.disturber = "processes"
  end
  return run, damage
end

---@param planned parlab.Position[] the points of one job
---@param output string that job's
---@return parlab.Trial[]
---@return string rest of the output, after the last run that ended
local function to_trials(planned, output)
  local trials = tables.map(planned, function(position)
    return new_trial(nil, position)
  end)
  local start = 1
  for stop, status, number, after in output:gmatch(END_OF_RUN) do
    local trial = trials[tonumber(number) or 1]
      or errors.fail("the output of %s is of another sweep", sweep.job_name(planned[1]))
    local run, failure = to_run(output:sub(start, stop - 1), status, trial)
    if run then
      trial:add(run)
    else
      trial:add_failure(failure)
    end
    start = after
  end
  return trials, output:sub(start)
end

---The settings take turns, so the one with the fewest runs was next when the job's output ended.
---@param trials parlab.Trial[]
---@return parlab.Trial
---@return integer runs that have ended at it
local function next_in_turn(trials)
  local next_trial, fewest = trials[1], math.maxinteger
  for _, trial in ipairs(trials) do
    local runs = #trial.runs + trial.failures
    if runs < fewest then
      next_trial, fewest = trial, runs
    end
  end
  return next_trial, fewest
end

---A job that has not started has no files yet. One that cannot be read is another matter.
---@param path string
---@return string contents
local function read_if_present(path)
  return files.is_absent(path) and "" or errors.must(files.read(path))
end

---@class parlab.BatchJob
---@field name string
---@field trials parlab.Trial[]
---@field is_whole boolean all its runs have ended
---@field output string
---@field rest string of the output, after the last run that ended
---@field submissions parlab.Submission[]

---@param folder string
---@param planned parlab.BatchSweep
---@return parlab.BatchJob[]
local function read_jobs(folder, planned)
  local jobs = {}
  for i, wanted in ipairs(sweep.jobs(planned.points)) do
    local name = sweep.job_name(wanted[1])
    local output = read_if_present(("%s/%s.out"):format(folder, name))
    local ids = read_if_present(("%s/%s%s"):format(folder, name, sweep.IDS))
    local trials, rest = to_trials(wanted, output)
    jobs[i] = {
      name = name,
      trials = trials,
      is_whole = select(2, next_in_turn(trials)) >= planned.runs,
      output = output,
      rest = rest,
      submissions = slurm.submissions(ids),
    }
  end
  return jobs
end

---@param folder string
---@param planned parlab.BatchSweep
---@return parlab.BatchJob[]
---@return parlab.SlurmStates
local function read_jobs_and_states(folder, planned)
  local jobs = read_jobs(folder, planned)
  local open = {}
  for _, job in ipairs(jobs) do
    if not job.is_whole then
      tables.append(open, job.submissions)
    end
  end
  local states = slurm.states(open)
  if next(states) then -- a job may have finished its runs before Slurm answered
    jobs = read_jobs(folder, planned)
  end
  return jobs, states
end

---Counts a job that ended early as a failure of its point.
---@param jobs parlab.BatchJob[]
---@param states parlab.SlurmStates
---@return string[] notes
local function account_for_missing_runs(jobs, states)
  local unfinished, ended = {}, {}
  for _, job in ipairs(jobs) do
    local fate = not job.is_whole and slurm.fate(job.submissions, states, job.output)
    if fate then
      next_in_turn(job.trials):add_failure(process.with_last_words("the job " .. fate, job.rest))
      table.insert(ended, job.name .. " " .. fate)
    elseif not job.is_whole then
      table.insert(unfinished, job.name)
    end
  end
  local notes = {}
  if #unfinished > 0 then
    table.insert(notes, ("These jobs have not finished: %s."):format(text.list(unfinished)))
  end
  if #ended > 0 then
    table.insert(notes, ("These jobs need to be submitted again: %s."):format(text.list(ended)))
  end
  return notes
end

---@param folder string
---@param jobs parlab.BatchJob[]
---@return parlab.Point[] points that have runs, of which one at least has succeeded
local function points_of(folder, jobs)
  local points, is_timed = {}, false
  for _, job in ipairs(jobs) do
    for _, trial in ipairs(job.trials) do
      local point = trial:to_point(#trial.runs)
      if #point.samples > 0 or point.failures then
        table.insert(points, point)
      end
      is_timed = is_timed or #point.samples > 0
    end
  end
  if #points == 0 then
    errors.fail("no job of %s has a result yet", text.printable(folder))
  elseif not is_timed then
    errors.fail("every run failed; at %s: %s", positions.name(points[1]), points[1].failure)
  end
  return points
end

---@param fn string
---@param folder string
---@return parlab.Study
local function collect(fn, folder)
  local planned = errors.must(sweep.read(folder))
  local jobs, states = read_jobs_and_states(folder, planned)
  local notes = account_for_missing_runs(jobs, states)
  return errors.must(errors.attempt(folder, errors.check_data, study.from_record, fn, {
    name = planned.name,
    scaling = planned.scaling,
    workload = planned.workload,
    traits = { p_counts = "ranks" },
    points = points_of(folder, jobs),
    notes = { ranks.note((planned.points[1] or {}).params), table.unpack(notes) },
  }))
end

---@param fn string
---@param folder any
---@return parlab.Study?
---@return string? message
return function(fn, folder)
  return errors.attempt(nil, collect, fn, check.string(fn, "folder", folder))
end
