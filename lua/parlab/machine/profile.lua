-- What a machine's profile holds: plain data, the same whether it was probed, typed or read.
local check = require("parlab.core").check
local check_list = require "parlab.base.check_list"
local fields = require "parlab.base.fields"
local tables = require "parlab.base.tables"

---@class parlab.Cache
---@field level integer
---@field bytes integer of one such cache
---@field cores? integer that share it; default: 1, but all of them for the last level
---@field latency? number seconds

---What p workers reach together, in flop/s, bytes/s and seconds.
---@class parlab.Team
---@field p integer
---@field peak? number in f64
---@field bandwidth? number reading memory
---@field copy_bandwidth? number bytes read and written
---@field l1? number reading that cache; likewise l2, l3 and l4
---@field fork_join? number an empty parallel region
---@field barrier? number
---@field lock? number adding to one counter under one lock, while the others do too
---@field atomic? number the same with an atomic addition

---Any field may be missing. With `peak` and `bandwidth` it is a profile, which has a roofline.
---@class parlab.MachineData
---@field cpu? string the processor's model
---@field processors? integer those that this process may use, by affinity and cgroup quota
---@field cores? integer physical cores among the allowed hardware threads
---@field threads? integer hardware threads in the whole machine
---@field packages? integer sockets
---@field memory? integer bytes
---@field caches? parlab.Cache[] the data caches above one core
---@field isa? string the instruction set of the tuned kernels
---@field system? string operating system, release and architecture
---@field peak? number f64 flop/s of all the processors
---@field peak_f32? number where that is not twice `peak`, as on a GPU; without f64, in its place
---@field theoretical_peak? number
---@field clock? number cycles a second
---@field bandwidth? number bytes/s that all the processors read from memory
---@field latency? number seconds for a load from memory
---@field thread_creation? number seconds to start and join a thread
---@field teams? parlab.Team[] by rising p
---@field disturbed? boolean other programs kept the machine busy during the probe

local profile = {}

local count, amount = fields.number "count", fields.magnitude

---No machine is so slow, so the figure is in another unit.
---@param unit string
---@return parlab.Checker
local function rate(unit)
  return function(fn, name, value)
    if amount(fn, name, value) < 1e6 then
      check.expected(fn, name, value, ("in %s, such as 3e9"):format(unit))
    end
    return value
  end
end

local flop_rate, byte_rate = rate("flop/s"), rate("bytes/s")

---Checks and copies a table of known fields.
---@param known { [1]: string, [2]: parlab.Checker, required: boolean? }[]
---@return parlab.Checker
local function object(known)
  local keys = tables.pluck(known, 1)
  return function(fn, name, given)
    check.options(fn, fields.table(fn, name, given), keys)
    local copy = {}
    for _, field in ipairs(known) do
      local key = field[1]
      if given[key] ~= nil or field.required then
        copy[key] = field[2](fn, name == "" and key or name .. "." .. key, given[key])
      end
    end
    return copy
  end
end

---A list of such tables, which is sorted by their first field.
---@param known table
---@return parlab.Checker
local function sorted_list(known)
  local check_item, key = object(known), known[1][1]
  return function(fn, name, given)
    local list = check_list(fn, name, given, check_item)
    table.sort(list, function(a, b)
      return a[key] < b[key]
    end)
    for i = 2, #list do
      if list[i][key] == list[i - 1][key] then
        check.fail(fn, ("%s has two entries with %s = %d"):format(name, key, list[i][key]))
      end
    end
    return list
  end
end

local CACHE = {
  { "level", count, required = true },
  { "bytes", count, required = true },
  { "cores", count },
  { "latency", amount },
}

local TEAM = {
  { "p", count, required = true },
  { "peak", flop_rate },
  { "bandwidth", byte_rate },
  { "copy_bandwidth", byte_rate },
  { "l1", byte_rate },
  { "l2", byte_rate },
  { "l3", byte_rate },
  { "l4", byte_rate },
  { "fork_join", amount },
  { "barrier", amount },
  { "lock", amount },
  { "atomic", amount },
}

local MACHINE = {
  { "cpu", check.string },
  { "processors", count, required = true },
  { "cores", count },
  { "threads", count },
  { "packages", count },
  { "memory", count },
  { "isa", check.string },
  { "system", check.string },
  { "disturbed", check.flag },
  { "peak", flop_rate },
  { "peak_f32", flop_rate },
  { "theoretical_peak", flop_rate },
  { "clock", rate("Hz") },
  { "bandwidth", byte_rate },
  { "latency", amount },
  { "thread_creation", amount },
  { "caches", sorted_list(CACHE) },
  { "teams", sorted_list(TEAM) },
}

local check_fields = object(MACHINE)

profile.FIELDS = tables.pluck(MACHINE, 1)

---The order of the keys in a file.
profile.ORDER = tables.join({ "p", "level", "bytes" }, profile.FIELDS, tables.pluck(TEAM, 1))

---Whether the machine is said to have rates.
---@param machine? parlab.MachineData
---@return boolean
function profile.has_rates(machine)
  return machine ~= nil
    and (machine.peak or machine.peak_f32 or machine.bandwidth or machine.teams) ~= nil
end

---A checked copy.
---@param fn string the function to blame
---@param name string that of the argument; "" if the fields are the options themselves
---@param given any
---@return parlab.MachineData
function profile.check(fn, name, given)
  local machine = check_fields(fn, name, given)
  local has_both = (machine.peak or machine.peak_f32) and machine.bandwidth
  if profile.has_rates(machine) and not has_both then
    check.fail(fn, "a profile needs both peak, in flop/s, and bandwidth, in bytes/s")
  end
  local largest = machine.teams and machine.teams[#machine.teams]
  if largest and largest.p > machine.processors then
    local template = "there is a team of %d, but only %d processors"
    check.fail(fn, template:format(largest.p, machine.processors))
  elseif largest and largest.p == machine.processors then
    largest.peak, largest.bandwidth = machine.peak, machine.bandwidth
  end
  return machine
end

---Likewise, for a machine that must have rates.
---@param fn string
---@param given any
---@return parlab.MachineData
function profile.require_rates(fn, given)
  local machine = profile.check(fn, "machine", given)
  if not profile.has_rates(machine) then
    check.fail(fn, "the machine has no rates: probe it, or give its peak and bandwidth")
  end
  return machine
end

return profile
