-- What a study holds: plain data, the same whether it was measured, typed in or read from a file.
local check = require("parlab.core").check
local check_list = require "parlab.base.check_list"
local fields = require "parlab.base.fields"
local positions = require "parlab.study.positions"
local profile = require "parlab.machine.profile"
local settings = require "parlab.study.settings"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"
local traced = require "parlab.study.traced"

---The runs at one p, n and setting of the parameters.
---The lists other than `samples` are optional, and run parallel to it.
---@class parlab.Point
---@field p integer
---@field n? number
---@field params? parlab.Params
---@field samples number[] wall times in seconds, in the order taken; empty if every run failed
---@field cpu? number[] processor seconds
---@field memory? number[] peak resident bytes; 0 where the run was too short to tell
---@field serial? number[] seconds outside parallel regions
---@field overhead? number[] seconds in parallel regions beyond their busiest worker
---@field busy? number[][] seconds that each worker spent working
---@field waited? number[] seconds that its threads together waited for a processor
---@field others? number[] processor seconds that other processes used meanwhile
---@field stolen? number[] seconds that a hypervisor took from it
---@field disturbed? boolean too few runs were undisturbed, so the samples include disturbed ones
---@field set_aside? parlab.SetAside runs that do not count, since they were disturbed
---@field failures? integer runs that failed, and so gave no sample
---@field failure? string why the last of them failed
---@field oversubscribed? boolean p is above the processors that were usable
---@field memory_bound? boolean the work does little arithmetic on data that no cache holds
---@field work? parlab.Work

---The lists are as in a point.
---@class parlab.SetAside
---@field samples number[]
---@field waited? number[]
---@field others? number[]
---@field stolen? number[]

---What one run of a kernel does.
---@class parlab.Work
---@field flops number
---@field bytes number read and written
---@field written number
---@field footprint number bytes of its inputs and its result
---@field regions number parallel ones

---The fastest sequential program at one n, where that is not the study's own point at p = 1.
---@class parlab.Baseline
---@field n? number
---@field params? parlab.Params those that it depends on; it serves each setting that has them
---@field name? string
---@field samples number[]
---@field disturbed? boolean as in a point

---What the analyses must know beyond the timings. Whoever makes a study states it.
---@class parlab.Traits
---@field p_counts? "threads"|"processes"|"ranks"
---@field take_turns? boolean the workers run one after another on one processor
---@field dtype? string of the elements that the flops are done on
---@field schedules? parlab.ScheduleTraits the times are makespans of a task graph

---@class parlab.ScheduleTraits
---@field span number
---@field shortest? number a time that no p can beat
---@field communication? boolean the edges have costs
---@field unequal_workers? boolean
---@field resources? boolean pools or memory hold the graph back more than its span

---@class parlab.Record
---@field name? string
---@field scaling "strong"|"weak"
---@field points parlab.Point[] by rising p, then n; no two are at the same position
---@field baselines parlab.Baseline[]
---@field notes string[] what a reader should know about where the numbers came from
---@field machine? parlab.MachineData
---@field workload? table<string, string|number|boolean|string[]> what ran; it is only shown
---@field traits? parlab.Traits
---@field tracing? parlab.Tracing
---@field sweep? table<string, number|string> the options of the sweep, for resuming it
---@field device? parlab.DeviceRecord the OpenCL device that it ran on, against the CPU
---@field created? string when it was measured, in ISO 8601
---@field interrupted? boolean the measuring was stopped before its end

local record = {}

---The fields of a record and of a point, in the order in which a file lists them.
record.FIELDS = text.words [[
  name scaling created interrupted workload traits sweep machine device tracing
  notes baselines points]]
record.POINT_FIELDS = text.words [[
  p n params oversubscribed disturbed memory_bound work failures failure
  samples cpu memory serial overhead busy waited others stolen set_aside]]

---The lists of a point that run parallel to its samples, and those that a run set aside keeps.
record.PER_SAMPLE = { "cpu", "memory", "serial", "overhead", "busy", "waited", "others", "stolen" }
record.DISTURBANCE = { "waited", "others", "stolen" }

-- Beyond these, products and ratios of times could leave the range of a double.
record.SHORTEST_TIME, record.LONGEST_TIME = 1e-100, 1e100

---@type parlab.Checker
function record.check_time(fn, name, value)
  check.number(fn, name, value, "positive")
  if value < record.SHORTEST_TIME or value > record.LONGEST_TIME then
    check.expected(fn, name, value, "a time from 1e-100 to 1e100 seconds")
  end
  return value + 0.0
end

---@type parlab.Checker
function record.check_size(fn, name, value)
  return math.tointeger(check.number(fn, name, value, "positive")) or value
end

record.check_p = fields.number "count"

local check_amount = fields.number "non_negative"
local check_amounts = fields.list(check_amount)

local DEEPEST = 32

---A table that is saved as it is must be one that JSON can hold.
---@param fn string
---@param name string
---@param value any
---@param depth integer
local function check_plain(fn, name, value, depth)
  if type(value) ~= "table" then
    return
  elseif depth > DEEPEST then
    check.fail(fn, ("%s nests more than %d deep"):format(name, DEEPEST))
  end
  local entries = 0
  for _, item in pairs(value) do
    entries = entries + 1
    check_plain(fn, name, item, depth + 1)
  end
  if #value > entries then
    check.fail(fn, name .. " holds a list with holes")
  end
end

---@type parlab.Checker
local function check_saved_as_is(fn, name, given)
  check_plain(fn, name, given, 1)
  return fields.table(fn, name, given)
end

local optional = fields.optional

local check_traits = fields.object {
  p_counts = optional(fields.text),
  take_turns = check.flag,
  dtype = optional(fields.text),
  schedules = optional(fields.object {
    span = check_amount,
    shortest = optional(check_amount),
    communication = check.flag,
    unequal_workers = check.flag,
    resources = check.flag,
  }),
}

---A copy of the samples, and of these lists beside them.
---@param fn string
---@param name string
---@param given any
---@param lists string[]
---@return table
local function check_runs(fn, name, given, lists)
  fields.table(fn, name, given)
  local runs = { samples = check_list(fn, name .. ".samples", given.samples, record.check_time) }
  for _, field in ipairs(lists) do
    if given[field] ~= nil then
      local check_item = field == "busy" and check_amounts or check_amount
      runs[field] = check_list(fn, name .. "." .. field, given[field], check_item)
      if #runs[field] ~= #runs.samples then
        check.fail(fn, ("%s.%s must have one entry for each sample"):format(name, field))
      end
    end
  end
  return runs
end

---@type parlab.Checker
local function check_work(fn, name, given)
  local work = {}
  for _, field in ipairs { "flops", "bytes", "written", "footprint", "regions" } do
    local value = check_amount(fn, name .. "." .. field, fields.table(fn, name, given)[field])
    work[field] = (value == 0 or value >= 1 and value <= 1e30) and value
      or check.expected(fn, name .. "." .. field, value, "0, or from 1 to 1e30")
  end
  return work
end

local POINT_CHECKS = {
  n = record.check_size,
  params = settings.check,
  failures = fields.number "count_from_0",
  failure = fields.text,
  work = check_work,
  oversubscribed = check.flag,
  disturbed = check.flag,
  memory_bound = check.flag,
  set_aside = function(fn, name, given)
    return check_runs(fn, name, given, record.DISTURBANCE)
  end,
}

---Adds to `copy` each of these fields that is given.
---@param fn string
---@param prefix string of the fields' names
---@param given table
---@param checks table<string, parlab.Checker>
---@param copy table
---@return any copy
local function add_optional(fn, prefix, given, checks, copy)
  for field, check_field in pairs(checks) do
    if given[field] ~= nil then
      copy[field] = check_field(fn, prefix .. field, given[field]) or nil
    end
  end
  return copy
end

---@type parlab.Checker
local function check_point(fn, name, given)
  local p = check.number(fn, name .. ".p", fields.table(fn, name, given).p, "count")
  local point = check_runs(fn, name, given, record.PER_SAMPLE)
  point.p = p
  return add_optional(fn, name .. ".", given, POINT_CHECKS, point)
end

local BASELINE_CHECKS = {
  n = record.check_size,
  params = settings.check,
  name = fields.text,
  disturbed = check.flag,
}

---@type parlab.Checker
local function check_baseline(fn, name, given)
  local baseline = check_runs(fn, name, given, {})
  if #baseline.samples == 0 then
    check.fail(fn, name .. " has no samples")
  end
  return add_optional(fn, name .. ".", given, BASELINE_CHECKS, baseline)
end

local optional_count = optional(fields.number "count_from_0")

local check_description = fields.object {
  processors = optional_count,
  cores = optional_count,
  threads = optional_count,
  packages = optional_count,
  memory = optional_count,
  cpu = optional(fields.text),
  isa = optional(fields.text),
  system = optional(fields.text),
}

---@type parlab.Checker
local function check_machine(fn, name, given)
  if profile.has_rates(check_saved_as_is(fn, name, given)) then
    return profile.check(fn, name, given)
  end
  return check_description(fn, name, given)
end

---@param point parlab.Point
---@return boolean
function record.has_samples(point)
  return #point.samples > 0
end

local RECORD_CHECKS = {
  name = fields.text,
  created = fields.text,
  interrupted = check.flag,
  machine = check_machine,
  workload = check_saved_as_is,
  sweep = check_saved_as_is,
  traits = function(fn, name, given)
    return check_traits(fn, name, check_saved_as_is(fn, name, given))
  end,
  tracing = function(fn, name, given)
    traced.check(fn, name, check_saved_as_is(fn, name, given))
    optional(settings.check)(fn, name .. ".params", given.params)
    return given
  end,
  device = function(fn, _, given)
    return require("parlab.study.offload").check(fn, given)
  end,
}

---A checked and ordered copy of `given`. Without `scaling`, it is weak if n rises with p.
---@param fn string the function to blame
---@param given table
---@return parlab.Record
function record.check(fn, given)
  local points = check_list(fn, "points", given.points, check_point)
  positions.check(fn, points, given.scaling)
  if not tables.find(points, record.has_samples) then
    check.fail(fn, "a study needs at least one timing")
  end
  local scaling = given.scaling
  if scaling == nil then
    scaling = positions.default_scaling(points)
  end
  return add_optional(fn, "", given, RECORD_CHECKS, {
    scaling = check.choice(fn, "scaling", scaling, { "strong", "weak" }),
    points = points,
    baselines = check_list(fn, "baselines", given.baselines or {}, check_baseline),
    notes = check_list(fn, "notes", given.notes or {}, fields.text),
  })
end

return record
