-- pl.batch.collect: from the outputs of a sweep's jobs to a study.
local check = require("parlab.core").check
local errors = require "parlab.base.errors"
local files = require "parlab.base.files"
local launch = require "parlab.mpi.launch"
local ranks = require "parlab.measure.ranks"
local slurm = require "parlab.measure.batch.slurm"
local study = require "parlab.study"
local sweep = require "parlab.measure.batch.sweep"
local text = require "parlab.base.text"

local KEPT_BYTES, NO_SUCH_FILE = 2000, 2

---@param reason string
---@param output string
---@return string
local function with_last_words(reason, output)
  local ending = output:sub(-KEPT_BYTES):match("^(.*%S)")
  return reason .. (ending and "\n" .. text.valid_utf8(ending) or "")
end

---@param output string of one run
---@param status string
---@param p integer
---@return parlab.Run?
---@return string? failure
local function to_run(output, status, p)
  if status ~= "0" then
    return nil, with_last_words("exit status " .. status, output)
  end
  local report, problem = launch.last_report(output, p)
  if not report then
    return nil, problem
  end
  return ranks.to_run(report, p)
end

---@param planned { p: integer, n: number? }
---@param output string its job's
---@return parlab.Point
---@return string rest of the output, after the last run that ended
local function to_point(planned, output)
  local point =
    { p = planned.p, n = planned.n, samples = {}, serial = {}, overhead = {}, busy = {} }
  local start, end_of_run = 1, "()" .. sweep.END_OF_RUN:gsub("%p", "%%%0") .. " (%d+)\r?\n()"
  for stop, status, after in output:gmatch(end_of_run) do
    local run, failure = to_run(output:sub(start, stop - 1), status, point.p)
    if run then
      local i = #point.samples + 1
      point.samples[i], point.serial[i] = run.time, run.serial
      point.overhead[i], point.busy[i] = run.overhead, run.busy
    else
      point.failures, point.failure = (point.failures or 0) + 1, failure
    end
    start = after
  end
  return point, output:sub(start)
end

---A job that has not started has no files yet. One that cannot be read is another matter.
---@param path string
---@return string? contents
---@return string? message
local function read_if_present(path)
  local file <close>, _, code = io.open(path)
  if not file and code == NO_SUCH_FILE then
    return ""
  end
  return files.read(path)
end

---@class parlab.BatchJob
---@field name string
---@field point parlab.Point
---@field is_whole boolean all its runs have ended
---@field output string
---@field rest string of the output, after the last run that ended
---@field submissions parlab.Submission[]

---@param folder string
---@param planned parlab.BatchSweep
---@return parlab.BatchJob[]?
---@return string? message
local function read_jobs(folder, planned)
  local jobs = {}
  for i, wanted in ipairs(planned.points) do
    local name = sweep.job_name(wanted)
    local output, unreadable_output = read_if_present(("%s/%s.out"):format(folder, name))
    local ids, unreadable_ids = read_if_present(("%s/%s%s"):format(folder, name, sweep.IDS))
    if not (output and ids) then
      return nil, unreadable_output or unreadable_ids
    end
    local point, rest = to_point(wanted, output)
    jobs[i] = {
      name = name,
      point = point,
      is_whole = #point.samples + (point.failures or 0) >= planned.runs,
      output = output,
      rest = rest,
      submissions = slurm.submissions(ids),
    }
  end
  return jobs
end

---@param folder string
---@param planned parlab.BatchSweep
---@return parlab.BatchJob[]?
---@return parlab.SlurmStates|string states or the message
local function read_jobs_and_states(folder, planned)
  local jobs, message = read_jobs(folder, planned)
  local open = {}
  for _, job in ipairs(jobs or {}) do
    if not job.is_whole then
      table.move(job.submissions, 1, #job.submissions, #open + 1, open)
    end
  end
  local states = slurm.states(open)
  if next(states) then -- a job may have finished its runs before Slurm answered
    jobs, message = read_jobs(folder, planned)
  end
  return jobs, message or states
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
      job.point.failures = (job.point.failures or 0) + 1
      job.point.failure = with_last_words("the job " .. fate, job.rest)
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

---@param fn string
---@param folder any
---@return parlab.Study?
---@return string? message
return function(fn, folder)
  local planned, message = sweep.read(check.string(fn, "folder", folder))
  if not planned then
    return nil, message
  end
  local jobs, states = read_jobs_and_states(folder, planned)
  if not jobs then
    return nil, states --[[@as string]]
  end
  local notes = account_for_missing_runs(jobs, states --[[@as parlab.SlurmStates]])
  local points, timed, failure = {}, false, nil
  for _, job in ipairs(jobs) do
    local point = job.point
    if #point.samples > 0 or point.failures then
      table.insert(points, point)
    end
    timed = timed or #point.samples > 0
    failure = failure or point.failure and ("at p = %d: %s"):format(point.p, point.failure)
  end
  if not timed then
    return nil,
      failure and "every run failed; " .. failure or ("no job of %s has a result yet"):format(
        text.printable(folder)
      )
  end
  return errors.attempt(folder, errors.check_data, study.from_record, fn, {
    name = planned.name,
    scaling = planned.scaling,
    workload = planned.workload,
    traits = { p_counts = "ranks" },
    points = points,
    notes = { ranks.NOTE, table.unpack(notes) },
  })
end
