-- A distributed kernel or a Lua script on p MPI ranks as a workload. Each run is one launch, and
-- the ranks time themselves, so the launcher's start-up does not count.
local KERNELS = require "parlab.mpi.kernel_table"
local core = require "parlab.core"
local counts = require "parlab.base.counts"
local launch = require "parlab.mpi.launch"
local record = require "parlab.study.record"

local check = core.check

local ranks = {}

ranks.NOTE = "p counts MPI ranks. The time is the slowest rank's, without the launcher's start-up. "
  .. 'Of the losses, "overhead" is communication and "imbalance" is waiting.'

local KERNEL_OPTIONS = { "dtype", "partition", "exclusive", "steps", "boundary", "halo", "overlap" }

---Those of pl.measure that say what the ranks run, and how they are started.
ranks.OPTIONS = { "kernel", "backend", "script", "threads", table.unpack(launch.OPTIONS) }
table.move(KERNEL_OPTIONS, 1, #KERNEL_OPTIONS, #ranks.OPTIONS + 1, ranks.OPTIONS)

local CHOICES = {
  dtype = { "f64", "f32", "i64", "i32", "u8" },
  partition = { "tiles", "rows", "columns" },
  boundary = { "clamp", "wrap" },
}
local COUNTS = { steps = "count_from_0", halo = "count" }

---@param options any those of pl.measure
---@return boolean
function ranks.are_wanted(options)
  return type(options) == "table" and (options.backend == "mpi" or options.script ~= nil)
end

---@param fn string
---@param name any
---@return parlab.KernelDescription of the kernel for one process
function ranks.describe(fn, name)
  local names = {}
  for known in pairs(KERNELS) do
    names[#names + 1] = known
  end
  table.sort(names)
  check.choice(fn, "distributed kernel", name, names)
  return require("parlab.kernel").find(fn, name, "mpi")
end

---Mistakes are caught here, and not after hours in a queue.
---@param fn string
---@param options table
---@param own string[] the kernel's options
---@param owner string
---@return table
local function check_settings(fn, options, own, owner)
  local settings, takes = {}, {}
  for _, name in ipairs(own) do
    takes[name] = true
  end
  for _, name in ipairs(KERNEL_OPTIONS) do
    local value = options[name]
    if value ~= nil and not takes[name] then
      check.fail(fn, ("%s has no option %s"):format(owner, name))
    elseif value ~= nil then
      settings[name] = CHOICES[name] and check.choice(fn, name, value, CHOICES[name])
        or COUNTS[name] and check.number(fn, name, value, COUNTS[name])
        or check.flag(fn, name, value)
    end
  end
  return settings
end

---@param fn string
---@param options table
---@return table workload without `run`; its description is the ranks' task
local function kernel_workload(fn, options)
  local description = ranks.describe(fn, options.kernel)
  local own = { "dtype", table.unpack(KERNELS[options.kernel].settings) }
  own[#own + 1] = description.rank == 2 and "partition" or nil
  local task = check_settings(fn, options, own, "the kernel " .. options.kernel)
  task.kernel, task.dtype = options.kernel, task.dtype or description.dtype
  if description.rank == 2 then
    check.choice(fn, "dtype", task.dtype, { "f64", "f32" })
  end
  return {
    name = options.kernel .. " on MPI ranks",
    description = task,
    default_n = description.default_n,
    work_exponent = description.work_exponent,
    check_size = function(_, name, n)
      return check.number(fn, name, n, "count")
    end,
    baseline = function(_, has_one)
      return not has_one and "one rank" or nil
    end,
  }
end

---@param fn string
---@param options table
---@return table workload likewise
local function script_workload(fn, options)
  local task = check_settings(fn, options, {}, "a script")
  task.script = check.string(fn, "script", options.script)
  return {
    name = task.script,
    description = task,
    work_exponent = 1,
    check_size = record.check_size,
    baseline = function() end,
  }
end

---@param workload parlab.Workload
---@param n? number
---@return parlab.RankTask
function ranks.task(workload, n)
  local task = { n = n }
  for name, value in pairs(workload.description) do
    task[name] = value
  end
  return task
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
  if (options.kernel == nil) == (options.script == nil) or options.command or options.fn then
    check.fail(fn, "ranks run either a kernel or a script")
  end
  check.choice(fn, "backend", options.backend or "mpi", { "mpi" })
  local threads = check.number(fn, "threads", options.threads or 1, "count")
  local launcher = launch.launcher(fn, options, threads, default_launcher)
  local workload = (options.kernel and kernel_workload or script_workload)(fn, options)
  workload.description.backend, workload.description.threads = "mpi", threads
  workload.traits = { p_counts = "ranks" }
  workload.threads, workload.note = threads, ranks.NOTE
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
