-- study:roofline: each point of a kernel's study against what the machine allows.
local core = require "parlab.core"
local profile = require "parlab.machine.profile"
local rates = require "parlab.machine.rates"
local series = require "parlab.study.series"

local check = core.check

local roofline = {}

---One point of a kernel's study against the limits of the machine.
---@class parlab.RooflineRow
---@field p integer
---@field n? number
---@field oversubscribed boolean
---@field disturbed boolean the machine was busy during its runs, or during the probe
---@field flops number
---@field bytes number
---@field intensity? number flops for each byte, if there are bytes
---@field rate number flop/s reached
---@field bandwidth number bytes/s reached
---@field limit number the least time that the machine allows
---@field bound string what sets it: "arithmetic", "memory", "L1" and so on
---@field share number the limit over the measured time
---@field roof parlab.Rates
---@field roof_bandwidth number the most bytes/s for this mix of reading and writing

---@param point parlab.Point
---@return boolean
local function is_counted(point)
  return point.work ~= nil and point.work.flops + point.work.bytes > 0
end

---@param fn string the function to blame
---@param point parlab.Point
---@return parlab.Work
function roofline.work_of(fn, point)
  return is_counted(point) and point.work
    or check.fail(fn, "that needs the study of a kernel that does flops or moves bytes")
end

---@param work parlab.Work
---@param roof parlab.Rates
---@return number seconds
---@return string bound
---@return number transfer seconds
function roofline.limit(work, roof)
  local arithmetic, transfer = core.probe.least_times(work, roof)
  return math.max(arithmetic, transfer),
    arithmetic > transfer and "arithmetic" or roof.source,
    transfer
end

---@param study parlab.Record
---@param one parlab.Series
---@param row parlab.Row
---@param machine? parlab.MachineData default: the study's
---@return parlab.RooflineRow? row if the work and the rates are known
function roofline.row(study, one, row, machine)
  local point = one.point_of[row]
  machine = machine or study.machine
  if not (machine and profile.has_rates(machine) and is_counted(point)) then
    return nil
  end
  local work = point.work --[[@as parlab.Work]]
  local traits = study.traits or {}
  local workers = traits.take_turns and 1 or row.p
  local roof = rates.at(machine, workers, work.footprint, traits.dtype)
  local limit, bound, transfer = roofline.limit(work, roof)
  return {
    p = row.p,
    n = row.n,
    oversubscribed = row.oversubscribed,
    disturbed = row.disturbed or machine.disturbed or false,
    flops = work.flops,
    bytes = work.bytes,
    intensity = work.bytes > 0 and work.flops / work.bytes or nil,
    rate = work.flops / row.time,
    bandwidth = work.bytes / row.time,
    limit = limit,
    bound = bound,
    share = limit / row.time,
    roof = roof,
    roof_bandwidth = transfer > 0 and work.bytes / transfer or roof.bandwidth,
  }
end

---@param study parlab.Record
---@param one parlab.Series
---@param machine? parlab.MachineData
---@return parlab.RooflineRow[]
function roofline.rows(study, one, machine)
  local rows = {}
  for _, row in ipairs(one.rows) do
    rows[#rows + 1] = roofline.row(study, one, row, machine)
  end
  return rows
end

local metatable = { __name = "parlab.roofline" }

---@param self parlab.RooflineRow[]
---@return string
function metatable.__tostring(self)
  return require("parlab.study.document.roofline").text(self)
end

---@param study parlab.Study
---@param options? { machine: parlab.Machine?, n: number? }
---@return parlab.RooflineRow[]
function roofline.study(study, options)
  local fn = "study:roofline"
  options = check.options(fn, options, { "machine", "n" })
  local one = series.select(fn, study, options.n)
  roofline.work_of(fn, one.point_of[one.rows[1]])
  if options.machine == nil and not profile.has_rates(study.machine) then
    check.fail(
      fn,
      "the machine's rates are not known: give a machine, or measure with probe = true"
    )
  end
  local machine = options.machine ~= nil and profile.require_rates(fn, options.machine) or nil
  return setmetatable(roofline.rows(study, one, machine), metatable)
end

return roofline
