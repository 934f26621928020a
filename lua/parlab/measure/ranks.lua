-- A distributed kernel or a Lua script on p MPI ranks as a workload. Each run is one launch, and
-- the ranks time themselves, so the launcher's start-up does not count.
local core = require "parlab.core"
local counts = require "parlab.base.counts"
local errors = require "parlab.base.errors"
local kernel = require "parlab.kernel"
local launch = require "parlab.mpi.launch"
local measured = require "parlab.measure.kernel"
local new_timer = require "parlab.kernel.timer"
local record = require "parlab.study.record"
local tables = require "parlab.base.tables"

local check = core.check

local ranks = {}

ranks.NOTE = "p counts MPI ranks. The time is the slowest rank's, without the launcher's start-up. "
  .. 'Of the losses, "overhead" is communication and "imbalance" is waiting.'

local PARTITIONS = { "tiles", "rows", "columns" }

-- Those that only a kernel takes, but for `threads`.
local KERNEL_OPTIONS = {
  { "dtype", { annotation = "parlab.Dtype" }, "of the kernel's inputs" },
  { "partition", PARTITIONS, "of the kernel's matrices; default: tiles" },
  table.unpack(kernel.study_options "mpi"),
}

---The options that say what the ranks run.
---@type parlab.Option[]
ranks.WORK = {
  { "kernel", "string", "one of mpi.kernels; give this or @script" },
  { "script", "path", "a Lua file" },
  { "backend", { "mpi" }, "as in pl.measure" },
  table.unpack(KERNEL_OPTIONS),
}

---The names of those, and of the options that say how the ranks are started.
ranks.OPTIONS = tables.join(launch.OPTIONS.names, tables.pluck(ranks.WORK, 1))

---@param options any those of pl.measure
---@return boolean
function ranks.are_wanted(options)
  return type(options) == "table" and (options.backend == "mpi" or options.script ~= nil)
end

---Whatever the ranks would refuse is refused here, and not after hours in a queue.
---@param fn string
---@param options table
---@return table workload without `run`; its description is the ranks' task
local function kernel_workload(fn, options)
  local description = kernel.find(fn, options.kernel, "mpi")
  local settings = kernel.settings(fn, description, "mpi", options, {
    partition = description.rank == 2,
  })
  if options.partition ~= nil then
    settings.partition = check.choice(fn, "partition", options.partition, PARTITIONS)
  end
  local dtype = kernel.dtype(fn, description, options.dtype)
  local timer = new_timer(fn, description, dtype)
  local suits, problem = errors.catch(timer.run, timer, 1, {}, { p = 1 })
  if not suits and problem.kind == "misuse" then
    errors.misuse(fn, "the kernel %s does not take the dtype %s", description.name, dtype)
  elseif not suits then
    errors.raise(problem)
  end

  local workload = measured.describe(fn, description, settings, dtype)
  workload.name = description.name .. " on MPI ranks"

  function workload.check_size(_, name, n)
    n = check.number(fn, name, n, "count")
    if n ^ description.rank > 2 ^ 53 then
      check.expected(fn, name, n, "a size that gives an array at most 2^53 elements")
    end
    return n
  end

  function workload.baseline(_, has_one)
    return not has_one and "one rank" or nil
  end

  return workload
end

---@param fn string
---@param options table
---@return table workload likewise
local function script_workload(fn, options)
  for _, option in ipairs(KERNEL_OPTIONS) do
    if options[option[1]] ~= nil and option[1] ~= "threads" then
      check.fail(fn, "a script has no option " .. option[1])
    end
  end
  local script = check.string(fn, "script", options.script)
  return {
    name = script,
    description = { script = script },
    work_exponent = 1,
    check_size = record.check_size,
    baseline = function() end,
  }
end

---@param workload parlab.Workload
---@param n? number
---@return parlab.RankTask
function ranks.task(workload, n)
  return tables.update({ n = n }, workload.description)
end

---The ranks' report, in the terms of a team of threads.
---@param report parlab.RankReport
---@param p integer
---@return parlab.Run?
---@return string? problem
function ranks.to_run(report, p)
  for i = 1, math.max(#report, 3 + p) do
    local is_sound = i <= 3 + p and report[i] and report[i] >= 0 and report[i] < 1e100
    if not is_sound then
      return nil, "the ranks' report is damaged"
    end
  end
  local busy = table.move(report, 4, #report, 1, {})
  local time = math.max(report[2], 1e-9)
  return { time = time, serial = 0, overhead = report[3], busy = busy, waits = report.waits }
end

---mpirun has a slot for each core, and refuses more ranks, even if there are hardware threads.
---@param threads integer in each rank
---@return integer[]
local function default_p(threads)
  local machine = core.machine.describe()
  local fitting = math.max(1, machine.processors // threads)
  return counts.default(math.min(fitting, machine.cores or fitting))
end

---@param fn string
---@param options table
---@param default_launcher? string[]
---@return parlab.Workload
---@return parlab.Launcher
function ranks.workload(fn, options, default_launcher)
  if (options.kernel == nil) == (options.script == nil) then
    check.fail(fn, "ranks run either a kernel or a script")
  end
  check.choice(fn, "backend", options.backend or "mpi", { "mpi" })
  local threads = check.number(fn, "threads", options.threads or 1, "count")
  local launcher = launch.launcher(fn, options, threads, default_launcher)
  local new_workload = options.kernel and kernel_workload or script_workload
  local workload = new_workload(fn, options)
  workload.description.backend = "mpi"
  workload.description.threads = threads
  workload.traits = { p_counts = "ranks" }
  workload.threads = threads
  workload.note = ranks.NOTE
  if options.processors == nil then
    workload.default_p = default_p(threads)
  end

  function workload.run(trial)
    local report, message, severity = launcher:run(trial.p, ranks.task(workload, trial.n))
    if not report then
      return nil, message, severity
    end
    return ranks.to_run(report, trial.p)
  end

  return workload, launcher
end

return ranks
