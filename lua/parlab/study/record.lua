-- What a study holds: plain data, the same whether it was measured, typed in or read from a file.
local check = require("parlab.core").check
local check_list = require "parlab.base.check_list"
local fields = require "parlab.base.fields"
local profile = require "parlab.machine.profile"

---The runs at one p and n. The lists other than `samples` are optional, and run parallel to it.
---@class parlab.Point
---@field p integer
---@field n? number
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
---@field name? string
---@field samples number[]
---@field disturbed? boolean as in a point

---@class parlab.Record
---@field name? string
---@field scaling "strong"|"weak"
---@field points parlab.Point[] by rising p, then n; no two have the same p and n
---@field baselines parlab.Baseline[]
---@field notes string[] what a reader should know about where the numbers came from
---@field machine? parlab.MachineData
---@field workload? table<string, string|number|boolean|string[]> what ran, and with which options
---@field sweep? table<string, number|string> the options of the sweep, for resuming it
---@field device? parlab.DeviceRecord the OpenCL device that it ran on, against the CPU
---@field created? string when it was measured, in ISO 8601
---@field interrupted? boolean the measuring was stopped before its end

local record = {}

---The fields of a record and of a point, in the order in which a file lists them.
record.FIELDS = {
  "name",
  "scaling",
  "created",
  "interrupted",
  "workload",
  "sweep",
  "machine",
  "device",
  "notes",
  "baselines",
  "points",
}
record.POINT_FIELDS = {
  "p",
  "n",
  "oversubscribed",
  "disturbed",
  "memory_bound",
  "work",
  "failures",
  "failure",
  "samples",
  "cpu",
  "memory",
  "serial",
  "overhead",
  "busy",
  "waited",
  "others",
  "stolen",
  "set_aside",
}

---The lists of a point that run parallel to its samples, and those that a run set aside keeps.
record.PER_SAMPLE = { "cpu", "memory", "serial", "overhead", "busy", "waited", "others", "stolen" }
record.DISTURBANCE = { "waited", "others", "stolen" }

-- Beyond these, products and ratios of times could leave the range of a double.
record.SHORTEST_TIME, record.LONGEST_TIME = 1e-100, 1e100

---@param fn string
---@param name string
---@param value any
---@return number
function record.check_time(fn, name, value)
  check.number(fn, name, value, "positive")
  if value < record.SHORTEST_TIME or value > record.LONGEST_TIME then
    check.expected(fn, name, value, "a time from 1e-100 to 1e100 seconds")
  end
  return value + 0.0
end

---@param fn string
---@param name string
---@param value any
---@return number
function record.check_size(fn, name, value)
  return math.tointeger(check.number(fn, name, value, "positive")) or value
end

---@param fn string
---@param name string
---@param value any
---@return integer
function record.check_p(fn, name, value)
  return check.number(fn, name, value, "count")
end

---@param fn string
---@param name string
---@param value any
---@return number
local function check_amount(fn, name, value)
  return check.number(fn, name, value, "non_negative")
end

---@param fn string
---@param name string
---@param value any
---@return number[]
local function check_amounts(fn, name, value)
  return check_list(fn, name, value, check_amount)
end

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

-- What the analyses read of a workload. The rest is only shown.
local check_workload = fields.object {
  dtype = fields.optional(fields.text),
  tasks = fields.optional(record.check_p),
  work = fields.optional(check_amount),
  span = fields.optional(check_amount),
  fastest_speed = fields.optional(fields.number "positive"),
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

---@param fn string
---@param name string
---@param given any
---@return parlab.Work
local function check_work(fn, name, given)
  local work = {}
  for _, field in ipairs { "flops", "bytes", "written", "footprint", "regions" } do
    local value = check_amount(fn, name .. "." .. field, fields.table(fn, name, given)[field])
    work[field] = (value == 0 or value >= 1 and value <= 1e30) and value
      or check.expected(fn, name .. "." .. field, value, "0, or from 1 to 1e30")
  end
  return work
end

local optional_size = fields.optional(record.check_size)
local optional_count = fields.optional(fields.number "count_from_0")
local optional_text = fields.optional(fields.text)
local optional_work = fields.optional(check_work)

---@param fn string
---@param name string
---@param given any
---@return parlab.Point
local function check_point(fn, name, given)
  local p = check.number(fn, name .. ".p", fields.table(fn, name, given).p, "count")
  local point = check_runs(fn, name, given, record.PER_SAMPLE)
  point.p = p
  point.n = optional_size(fn, name .. ".n", given.n)
  point.failures = optional_count(fn, name .. ".failures", given.failures)
  point.failure = optional_text(fn, name .. ".failure", given.failure)
  point.work = optional_work(fn, name .. ".work", given.work)
  for _, flag in ipairs { "oversubscribed", "disturbed", "memory_bound" } do
    point[flag] = check.flag(fn, name .. "." .. flag, given[flag]) or nil
  end
  if given.set_aside ~= nil then
    point.set_aside = check_runs(fn, name .. ".set_aside", given.set_aside, record.DISTURBANCE)
  end
  return point
end

---@param fn string
---@param name string
---@param given any
---@return parlab.Baseline
local function check_baseline(fn, name, given)
  fields.table(fn, name, given)
  local samples = check_list(fn, name .. ".samples", given.samples, record.check_time)
  if #samples == 0 then
    check.fail(fn, name .. " has no samples")
  end
  return {
    n = given.n ~= nil and record.check_size(fn, name .. ".n", given.n) or nil,
    name = given.name ~= nil and fields.text(fn, name .. ".name", given.name) or nil,
    samples = samples,
    disturbed = check.flag(fn, name .. ".disturbed", given.disturbed) or nil,
  }
end

---@param fn string
---@param given any
---@return parlab.MachineData
local function check_machine(fn, given)
  if profile.has_rates(fields.table(fn, "machine", given)) then
    return profile.check(fn, "machine", given)
  end
  for _, field in ipairs { "processors", "cores", "threads", "packages", "memory" } do
    if given[field] ~= nil then
      check.number(fn, "machine." .. field, given[field], "count_from_0")
    end
  end
  for _, field in ipairs { "cpu", "isa", "system" } do
    if given[field] ~= nil then
      fields.text(fn, "machine." .. field, given[field])
    end
  end
  return given
end

---By rising p, then n.
---@param points { p: integer, n: number? }[]
function record.sort_points(points)
  table.sort(points, function(a, b)
    return a.p < b.p or a.p == b.p and (a.n or 0) < (b.n or 0)
  end)
end

---Sorts the points, and refuses sizes that no study can have.
---@param fn string
---@param points { p: integer, n: number? }[]
---@param scaling? string
function record.check_sizes(fn, points, scaling)
  record.sort_points(points)
  for i = 2, #points do
    local point, previous = points[i], points[i - 1]
    if (previous.n == nil) ~= (point.n == nil) then
      check.fail(fn, "either every point has a problem size n, or none has")
    elseif previous.p == point.p and previous.n == point.n then
      check.fail(fn, ("there are two points for p = %d and the same n"):format(point.p))
    elseif previous.p == point.p and scaling == "weak" then
      check.fail(fn, ("weak scaling has one n for each p, but p = %d has several"):format(point.p))
    end
  end
end

---Weak if n rises with p from each point to the next.
---@param points parlab.Point[] sorted
---@return "strong"|"weak"
function record.default_scaling(points)
  for i = 2, #points do
    local point, previous = points[i], points[i - 1]
    if not (point.n and point.p > previous.p and point.n > previous.n) then
      return "strong"
    end
  end
  return #points > 1 and "weak" or "strong"
end

---@param fn string
---@param points parlab.Point[]
local function check_some_timing(fn, points)
  for _, point in ipairs(points) do
    if #point.samples > 0 then
      return
    end
  end
  check.fail(fn, "a study needs at least one timing")
end

---A checked and ordered copy of `given`. Without `scaling`, it is weak if n rises with p.
---@param fn string the function to blame
---@param given table
---@return parlab.Record
function record.check(fn, given)
  check_plain(fn, "machine", given.machine, 1)
  check_plain(fn, "workload", given.workload, 1)
  check_plain(fn, "sweep", given.sweep, 1)
  local points = check_list(fn, "points", given.points, check_point)
  record.check_sizes(fn, points, given.scaling)
  check_some_timing(fn, points)
  local scaling = given.scaling
  if scaling == nil then
    scaling = record.default_scaling(points)
  end
  check.choice(fn, "scaling", scaling, { "strong", "weak" })
  return {
    name = given.name ~= nil and fields.text(fn, "name", given.name) or nil,
    scaling = scaling,
    points = points,
    baselines = check_list(fn, "baselines", given.baselines or {}, check_baseline),
    notes = check_list(fn, "notes", given.notes or {}, fields.text),
    machine = given.machine ~= nil and check_machine(fn, given.machine) or nil,
    device = given.device ~= nil and require("parlab.study.offload").check(fn, given.device) or nil,
    workload = given.workload ~= nil and check_workload(fn, "workload", given.workload) or nil,
    sweep = given.sweep ~= nil and fields.table(fn, "sweep", given.sweep) or nil,
    created = given.created ~= nil and fields.text(fn, "created", given.created) or nil,
    interrupted = check.flag(fn, "interrupted", given.interrupted) or nil,
  }
end

---Collects timings one by one; repeats of a p and n become the samples of one point.
---@return fun(p: integer, n: number?, time: number?): parlab.Point add a nil time adds no sample
---@return parlab.Point[] points
function record.collector()
  local points, by_size = {}, {}
  return function(p, n, time)
    local by_p = by_size[n or 0] or {}
    by_size[n or 0] = by_p
    local point = by_p[p]
    if not point then
      point = { p = p, n = n, samples = {} }
      by_p[p], points[#points + 1] = point, point
    end
    point.samples[#point.samples + 1] = time
    return point
  end,
    points
end

return record
