-- A distributed kernel or a Lua script on p MPI ranks as a workload. Each run is one launch, and
-- the ranks time themselves, so the launcher's start-up does not count.
local calls = require "parlab.measure.calls"
local core = require "parlab.core"
local counts = require "parlab.base.counts"
local errors = require "parlab.base.errors"
local kernel = require "parlab.kernel"
local launch = require "parlab.mpi.launch"
local measured = require "parlab.measure.kernel"
local placeholders = require "parlab.base.placeholders"
local record = require "parlab.study.record"
local splits = require "parlab.study.splits"
local tables = require "parlab.base.tables"

local check = core.check

local ranks = {}

local NOTE = "The time is the slowest rank's, without the launcher's start-up. "
  .. 'Of the losses, "overhead" is communication and "imbalance" is waiting.'

---@param params? table the sweep's, or those of any of its points
---@return string note for the study's readers
function ranks.note(params)
  return params and params.ranks and NOTE or "p counts MPI ranks. " .. NOTE
end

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
---@param description parlab.KernelDescription
---@param call parlab.SweptCall
---@return table settings with the dtype
local function check_call(fn, description, call)
  local options, timer = call.options, call.timer
  local settings = kernel.settings(fn, description, "mpi", options, {
    partition = description.rank == 2,
  })
  if options.partition ~= nil then
    settings.partition = check.choice(fn, "partition", options.partition, PARTITIONS)
  end
  local suits, problem = errors.catch(timer.run, timer, 1, {}, { p = 1 })
  if not suits and problem.kind == "misuse" then
    errors.misuse(fn, "the kernel %s does not take the dtype %s", description.name, timer.dtype)
  elseif not suits then
    errors.raise(problem)
  end
  settings.dtype = timer.dtype
  return settings
end

---@param fn string
---@param options table
---@param launcher parlab.Launcher
---@return table workload without `run`; its description is what all the ranks' tasks have
local function kernel_workload(fn, options, launcher)
  local description = kernel.find(fn, options.kernel, "mpi")
  local in_launcher = placeholders.names(launcher.words, launcher.variables)
  in_launcher.p, in_launcher.n = nil, nil
  local call_of, first = calls.of_sweep(fn, description, options, {
    backend = "mpi",
    options = { description.rank == 2 and "partition" or nil },
    others = tables.append(tables.keys(in_launcher), { "ranks", "threads" }),
    complete = function(call)
      call.settings = check_call(fn, description, call)
    end,
  })

  local workload =
    measured.describe(fn, description, first.settings, first.timer.dtype, options.params)
  workload.name = description.name .. " on MPI ranks"

  function workload.check_size(_, name, n)
    n = check.number(fn, name, n, "count")
    if n ^ description.rank > 2 ^ 53 then
      check.expected(fn, name, n, "a size that gives an array at most 2^53 elements")
    end
    return n
  end

  function workload.call(params)
    return call_of(params).settings
  end

  function workload.changes_baseline(name)
    return not (options.params.ranks and (name == "ranks" or name == "threads"))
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

---@param point parlab.Position
---@return integer ranks that it has
function ranks.count(point)
  return splits.of(point) or point.p --[[@as integer]]
end

---The ranks' report, in the terms of a team of threads.
---@param report parlab.RankReport
---@param point parlab.Position
---@return parlab.Run?
---@return string? problem
function ranks.to_run(report, point)
  local count, busy = ranks.count(point), {}
  for i = 1, math.max(#report, 3 + count) do
    local is_sound = i <= 3 + count and report[i] and report[i] >= 0 and report[i] < 1e100
    if not is_sound then
      return nil, "the ranks' report is damaged"
    end
  end
  -- Where p counts cores, each is taken to be as busy as its rank.
  for i = 1, point.p do
    busy[i] = report[4 + (i - 1) % count]
  end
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

---@class parlab.RankWorkload: parlab.Workload
---@field task fun(point: parlab.Position): parlab.RankTask
---@field launcher fun(point: parlab.Position): parlab.Launcher
---@field call? fun(params: parlab.Params?): table the options of a kernel's call

---@param fn string
---@param options table
---@param default_launcher? string[]
---@return parlab.RankWorkload
function ranks.workload(fn, options, default_launcher)
  if (options.kernel == nil) == (options.script == nil) then
    check.fail(fn, "ranks run either a kernel or a script")
  end
  check.choice(fn, "backend", options.backend or "mpi", { "mpi" })
  local swept = options.params or {}
  if swept.ranks and not swept.threads then
    check.fail(fn, "p counts the ranks, so ranks is a parameter only together with threads")
  elseif swept.threads and options.threads then
    errors.misuse(fn, "@threads is given both by itself and as a parameter")
  end
  local function launcher_of(point)
    local given = point.params and point.params.threads or options.threads
    local threads = check.number(fn, "threads", given or 1, "count")
    return launch.launcher(fn, options, threads, default_launcher)
  end
  local launchers = tables.map(swept.threads or { options.threads or 1 }, function(threads)
    return launcher_of { params = { threads = threads } }
  end)

  local new_workload = options.kernel and kernel_workload or script_workload
  local workload = new_workload(fn, options, launchers[1])
  local filled = { n = options.n or workload.default_n, params = swept }
  launchers[1]:check_placeholders(fn, tables.update(filled, { keep_braces = options.keep_braces }))
  workload.threads = not swept.threads and launchers[1].threads or nil
  workload.description.backend = "mpi"
  workload.description.threads = workload.threads
  workload.traits = { p_counts = "ranks" }
  workload.note = ranks.note(swept)
  workload.launcher = launcher_of
  if options.processors == nil then
    workload.default_p = default_p(workload.threads or 1)
  end

  function workload.task(point)
    local task = tables.update({ n = point.n, params = point.params }, workload.description)
    return tables.update(task, workload.call and workload.call(point.params))
  end

  function workload.run(trial)
    local task = workload.task(trial)
    local report, message, severity = launcher_of(trial):run(ranks.count(trial), task)
    if not report then
      return nil, message, severity
    end
    return ranks.to_run(report, trial)
  end

  return workload
end

return ranks
