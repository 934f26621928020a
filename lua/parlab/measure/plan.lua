-- From the options of pl.measure to what will be measured: a workload, its points, and the schedule
-- of their runs. Every mistake in the options is found here, before anything runs.
local core = require "parlab.core"
local counts = require "parlab.base.counts"
local errors = require "parlab.base.errors"
local profile = require "parlab.machine.profile"
local ranks = require "parlab.measure.ranks"
local record = require "parlab.study.record"
local resume = require "parlab.measure.resume"
local sweep_points = require "parlab.measure.points"

local check = core.check

---@class parlab.MeasurePlan
---@field options parlab.MeasureOptions with those that a resumed sweep supplies
---@field workload parlab.Workload
---@field schedule parlab.Schedule
---@field points parlab.PlannedPoint[]
---@field header table the fields of the study that are known beforehand
---@field earlier? parlab.Study the sweep that is resumed

local KINDS = { "kernel", "command", "fn" }
local SWEEP_OPTIONS = {
  "kernel",
  "command",
  "fn",
  "p",
  "n",
  "scaling",
  "name",
  "runs",
  "min_runs",
  "max_runs",
  "warmup",
  "precision",
  "budget",
  "processors",
  "ignore_load",
  "progress",
  "save",
  "resume",
}

-- These only keep a machine that stays busy from filling the study with runs that do not count.
local MOST_REPEATS, REPEATS_FOR_EACH_RUN = 1000, 10

---@param fn string
---@param options any
---@return "kernel"|"command"|"fn"
local function check_kind(fn, options)
  local known, owners = { table.unpack(SWEEP_OPTIONS) }, {}
  for _, kind in ipairs(KINDS) do
    for _, name in ipairs(require("parlab.measure." .. kind).OPTIONS) do
      if not owners[name] then
        owners[name] = {}
        table.insert(known, name)
      end
      owners[name][kind] = true
    end
  end
  options = check.options(fn, options, known)
  local given = {}
  for _, kind in ipairs(KINDS) do
    if options[kind] ~= nil then
      table.insert(given, kind)
    end
  end
  if #given ~= 1 then
    check.fail(fn, "give exactly one of kernel, command, fn and script")
  end
  for name in pairs(options) do
    if owners[name] and not owners[name][given[1]] then
      errors.misuse(fn, "%s does not go with %s", errors.option(name), given[1])
    end
  end
  return given[1]
end

---@param fn string
---@param options any
---@return parlab.Workload
local function check_workload(fn, options)
  if ranks.are_wanted(options) then
    local known = table.move(ranks.OPTIONS, 1, #ranks.OPTIONS, #SWEEP_OPTIONS + 1, {})
    check.options(fn, options, table.move(SWEEP_OPTIONS, 1, #SWEEP_OPTIONS, 1, known))
    return (ranks.workload(fn, options))
  end
  local kind = check_kind(fn, options)
  if options.timeout ~= nil then
    check.number(fn, "timeout", options.timeout, "positive_or_huge")
  end
  if options.backend == "opencl" then
    return require("parlab.measure.device")(fn, options)
  end
  return require("parlab.measure." .. kind).workload(fn, options)
end

---What the caller sets is kept to exactly; the defaults give way to it.
---@param fn string
---@param options parlab.MeasureOptions
---@return parlab.Schedule
local function check_schedule(fn, options)
  ---@param name string
  ---@param domain parlab.Domain|parlab.CountDomain
  ---@return any
  local function given(name, domain)
    return options[name] ~= nil and check.number(fn, name, options[name], domain) or nil
  end
  if options.runs ~= nil and (options.min_runs or options.max_runs or options.budget) then
    errors.misuse(fn, "@runs fixes the number of runs, so give no budget and no bounds on them")
  end
  local runs = given("runs", "count")
  local least = given("min_runs", "count") or runs or options.budget and 1 or 3
  local most = given("max_runs", "count") or runs or math.max(200, least)
  if options.min_runs and least > most then
    errors.misuse(fn, "@min_runs is above @max_runs")
  end
  local budget = given("budget", "positive_or_huge") or 10
  return {
    warmup = given("warmup", "count_from_0") or 1,
    warmup_budget = (options.warmup or runs) and math.huge or budget / 3,
    min_runs = math.min(least, most),
    max_runs = most,
    max_repeats = runs and REPEATS_FOR_EACH_RUN * (runs + 1) or math.max(most, MOST_REPEATS),
    budget = budget,
    precision = given("precision", "efficiency") or 0.02,
    ignore_load = check.flag(fn, "ignore_load", options.ignore_load),
  }
end

---@param fn string
---@param options parlab.MeasureOptions
---@return parlab.MachineData?
local function check_profile(fn, options)
  if check.flag(fn, "probe", options.probe) and options.machine ~= nil then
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
  local processors = workload.processors or machine.processors --[[@as integer]]
  if options.processors ~= nil then
    processors = check.number(fn, "processors", options.processors, "count")
  end
  if processors > machine.processors then
    machine.cores = nil -- the work runs elsewhere, so a knee at our core count would be chance
  end
  if workload.threads and workload.threads > 1 then
    processors, machine.cores = math.max(1, processors // workload.threads), nil
  end
  return processors, check_profile(fn, options) or machine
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
  local workload, schedule = check_workload(fn, options), check_schedule(fn, options)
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
  local wanted = options.p or workload.default_p or counts.default(processors)
  local ps = counts.list(fn, "p", wanted, record.check_p)
  local weak = header.scaling == "weak"
  local points = sweep_points.plan(fn, ps, options.n or workload.default_n, weak, workload)
  if earlier then
    points = resume.join_points(fn, earlier, header, points)
  end
  for _, point in ipairs(points) do
    point.oversubscribed = point.p > processors
  end
  if options.progress ~= nil then
    check.flag(fn, "progress", options.progress)
  end
  return {
    options = options,
    workload = workload,
    schedule = schedule,
    points = points,
    header = header,
    earlier = earlier,
  }
end
