-- From the options of pl.measure to what will be measured: a workload, its points, and the schedule
-- of their runs. Every mistake in the options is found here, before anything runs.
local core = require "parlab.core"
local counts = require "parlab.base.counts"
local errors = require "parlab.base.errors"
local groups = require "parlab.measure.options"
local profile = require "parlab.machine.profile"
local ranks = require "parlab.measure.ranks"
local record = require "parlab.study.record"
local resume = require "parlab.measure.resume"
local splits = require "parlab.study.splits"
local sweep_points = require "parlab.measure.points"
local tables = require "parlab.base.tables"

local check = core.check

---@class parlab.MeasurePlan
---@field options parlab.MeasureOptions with those that a resumed sweep supplies
---@field workload parlab.Workload
---@field schedule parlab.Schedule
---@field points parlab.PlannedPoint[]
---@field header table the fields of the study that are known beforehand
---@field trace? integer[] the counts to trace
---@field earlier? parlab.Study the sweep that is resumed

local KINDS = { "kernel", "command", "fn", "script" }
local MAKERS = {
  kernel = require "parlab.measure.kernel",
  command = require "parlab.measure.command",
  fn = require "parlab.measure.fn",
}

-- These only keep a machine that stays busy from filling the study with runs that do not count.
local MOST_REPEATS, REPEATS_FOR_EACH_RUN = 1000, 10

---@param fn string
---@param options parlab.MeasureOptions
---@return parlab.Workload
local function check_workload(fn, options)
  local kinds = tables.filter(KINDS, function(kind)
    return options[kind] ~= nil
  end)
  if #kinds ~= 1 then
    check.fail(fn, "give exactly one of kernel, command, fn and script")
  end
  local maker = ranks.are_wanted(options) and ranks or MAKERS[kinds[1]]
  local takes = tables.set(tables.join(kinds, tables.pluck(groups.SWEEP, 1), maker.OPTIONS))
  takes.timeout = kinds[1] ~= "fn"
  for name in pairs(options) do
    if not takes[name] then
      local owner = kinds[1]
      if owner == "kernel" then
        owner = ("a kernel on the back end %s"):format(options.backend or "pthreads")
      end
      errors.misuse(fn, "%s does not go with %s", errors.option(name), owner)
    end
  end
  if options.backend == "opencl" then
    return require("parlab.measure.device")(fn, options)
  end
  return maker.workload(fn, options)
end

---What the caller sets is kept to exactly; the defaults give way to it.
---@param fn string
---@param given parlab.MeasureOptions
---@param checked table the same, with the defaults
---@return parlab.Schedule
local function check_schedule(fn, given, checked)
  local runs = checked.runs
  if runs and (given.min_runs or given.max_runs or given.budget) then
    errors.misuse(fn, "@runs fixes the number of runs, so give no budget and no bounds on them")
  elseif given.min_runs and given.max_runs and given.min_runs > given.max_runs then
    errors.misuse(fn, "@min_runs is above @max_runs")
  end
  local most = runs or math.max(checked.max_runs, checked.min_runs or 1)
  local least = runs or checked.min_runs or math.min(most, given.budget and 1 or 3)
  return {
    warmup = checked.warmup,
    warmup_budget = (given.warmup or runs) and math.huge or checked.budget / 3,
    min_runs = least,
    max_runs = most,
    max_repeats = runs and REPEATS_FOR_EACH_RUN * (runs + 1) or math.max(most, MOST_REPEATS),
    budget = checked.budget,
    precision = checked.precision,
    ignore_load = checked.ignore_load or false,
  }
end

---@param fn string
---@param options parlab.MeasureOptions
---@return parlab.MachineData?
local function check_profile(fn, options)
  if options.probe and options.machine ~= nil then
    errors.misuse(fn, "give either @probe or @machine")
  elseif options.machine == nil then
    return nil
  end
  local given, here = profile.require_rates(fn, options.machine), core.machine.describe()
  if given.cpu and given.cpu ~= here.cpu or given.processors > (here.threads or math.huge) then
    errors.misuse(fn, "@machine must be a profile of this machine, which the study runs on")
  end
  given.cpu = here.cpu
  return given
end

---@param fn string
---@param options parlab.MeasureOptions
---@param workload parlab.Workload
---@return integer processors that p may count up to
---@return parlab.MachineData
local function check_machine(fn, options, workload)
  local machine = core.machine.describe()
  local processors = math.tointeger(options.processors or workload.processors or machine.processors)
  if processors > machine.processors then
    machine.cores = nil -- the work runs elsewhere, so a knee at our core count would be chance
  end
  if workload.threads and workload.threads > 1 then
    processors, machine.cores = math.max(1, processors // workload.threads), nil
  end
  return processors --[[@as integer]], check_profile(fn, options) or machine
end

---@param fn string
---@param options any
---@return parlab.MeasurePlan?
---@return string? message why the sweep to resume cannot be read
return function(fn, options)
  local earlier, problem
  if type(options) == "table" and options.resume then
    earlier, problem = resume.read(fn, options.resume)
    if not earlier then
      return nil, problem
    end
    options = resume.complete(fn, options, earlier)
  end
  options = check.options(fn, options, groups.schema.names)
  local checked = groups.schema:check(fn, options)
  options = tables.update({}, options)
  options.params = checked.params
  local workload, schedule = check_workload(fn, options), check_schedule(fn, options, checked)
  local processors, machine = check_machine(fn, options, workload)
  local header = {
    name = check.string(fn, "name", options.name or workload.name),
    scaling = sweep_points.scaling(fn, options),
    machine = machine,
    workload = workload.description,
    traits = workload.traits,
    sweep = resume.settings(options),
    created = os and os.date("!%Y-%m-%dT%H:%M:%SZ"),
  }
  local ps = checked.p
    or sweep_points.products(fn, options.params)
    or counts.list(fn, "p", workload.default_p or counts.default(processors), record.check_p)
  local weak = header.scaling == "weak"
  local points = sweep_points.plan(fn, ps, options, weak, workload)
  if earlier then
    points = resume.join_points(fn, earlier, header, points)
  end
  for _, point in ipairs(points) do
    local cores = splits.cores(point, workload.traits)
    point.oversubscribed = cores > processors
    if cores ~= point.p then
      machine.cores = nil -- p does not count them
    end
  end
  return {
    options = options,
    workload = workload,
    schedule = schedule,
    points = points,
    header = header,
    earlier = earlier,
    trace = checked.trace,
  }
end
