-- study:roofline: each point of a kernel's study against what the machine allows.
local chart = require "parlab.view.chart"
local core = require "parlab.core"
local object = require "parlab.base.object"
local positions = require "parlab.study.positions"
local profile = require "parlab.machine.profile"
local rates = require "parlab.machine.rates"
local series = require "parlab.study.series"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"
local thin = require "parlab.view.thin"
local view = require "parlab.view"

local check = core.check

local roofline = {}

local MOST_LINES, FAR_ABOVE = 6, 1.5

---One point of a kernel's study against the limits of the machine.
---@class parlab.RooflineRow
---@field p integer
---@field n? number
---@field params? parlab.Params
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
  if not is_counted(point) then
    check.fail(fn, "that needs the study of a kernel that does flops or moves bytes")
  end
  return point.work
end

---@param work parlab.Work
---@param roof parlab.Rates
---@return number seconds
---@return string bound
---@return number transfer seconds
function roofline.limit(work, roof)
  local arithmetic, transfer = core.probe.least_times(work, roof)
  if arithmetic > transfer then
    return arithmetic, "arithmetic", transfer
  end
  return transfer, roof.source, transfer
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
  local roof = rates.at(machine, workers, work.footprint, series.dtype(study, row))
  local limit, bound, transfer = roofline.limit(work, roof)
  return {
    p = row.p,
    n = row.n,
    params = row.params,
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
  return tables.map(one.rows, function(row)
    return roofline.row(study, one, row, machine)
  end)
end

---The roof over a row, between two intensities. Its slope is the bandwidth for the row's own mix
---of reading and writing, so the point's height under it is its share of the limit.
---@param row parlab.RooflineRow
---@param low number
---@param high number
---@return parlab.ChartPoint[]
local function roof_line(row, low, high)
  local peak, bandwidth, points = row.roof.peak, row.roof_bandwidth, {}
  for i, x in ipairs { low, core.laws.ridge_point { peak = peak, bandwidth = bandwidth }, high } do
    local rate = core.laws.roofline { peak = peak, bandwidth = bandwidth, intensity = x }
    points[i] = { x = x, y = rate / 1e9 }
  end
  return points
end

---@param rows parlab.RooflineRow[]
---@return parlab.RooflineRow[] rows that have an intensity, and a processor for each worker
local function plotted(rows)
  return tables.filter(rows, function(row, i)
    return (row.intensity or 0) > 0 and (i == 1 or not row.oversubscribed)
  end)
end

---One roof, and the point under it, for the fewest and the most workers of each series.
---@param list { label: string?, rows: parlab.RooflineRow[] }[]
---@return parlab.Chart? plot if any row has an intensity
function roofline.plot(list)
  local all, low, high = {}, math.huge, 0 ---@type table[], number, number
  for _, one in ipairs(list) do
    for _, row in ipairs(thin(plotted(one.rows), 2)) do
      local ridge = row.roof.peak / row.roof_bandwidth
      low, high = math.min(low, row.intensity, ridge), math.max(high, row.intensity, ridge)
      local label = (one.label and one.label .. ", " or "") .. "p = " .. row.p
      table.insert(all, { row = row, label = label })
    end
  end
  local shown, lines = thin(all, MOST_LINES), {}
  for i, one in ipairs(shown) do
    local row = one.row
    local point = { x = row.intensity, y = row.rate / 1e9 }
    point.tip = ("%s: %s, %s of the limit"):format(
      one.label,
      text.rate(row.rate, "flop/s"),
      text.percent(row.share)
    )
    lines[i] = { kind = "guide", colour = i, points = roof_line(row, low / 8, high * 4) }
    lines[#shown + i] = { colour = i, label = one.label, points = { point } }
  end
  local note = "Dashed: the limit for so many workers."
  if #shown < #all then
    note = ("Showing %d of %d points."):format(#shown, #all)
  end
  return lines[1]
    and {
      title = "Roofline",
      x = { title = "flops for each byte", base = 10 },
      y = { title = "Gflop/s", base = 10 },
      lines = lines,
      note = note,
    }
end

---The table, and for a terminal the plot of its last row.
---@param rows parlab.RooflineRow[]
---@param noun? string with one, a terminal may thin the table
---@return parlab.Block?
function roofline.section(rows, noun)
  if not rows[1] then
    return nil
  end
  local heads = { "p", "n", "flop/byte", "flop rate", "bandwidth", "bound by", "of the limit" }
  local cells, remark = {}, nil
  for i, row in ipairs(rows) do
    cells[i] = {
      text.count(row.p),
      text.count(row.n or 0),
      row.flops > 0 and row.intensity and text.number(row.intensity) or "-",
      row.flops > 0 and text.rate(row.rate, "flop/s") or "-",
      text.rate(row.bandwidth, "B/s"),
      row.bound,
      text.percent(row.share) .. (row.disturbed and " (busy machine)" or ""),
    }
    if row.share > FAR_ABOVE then
      remark = "Far above 100%, the profile lacks the cache that holds the data, or is too low."
    end
  end
  if rows[1].params then
    table.insert(heads, 3, "parameters")
    for i, row in ipairs(rows) do
      table.insert(cells[i], 3, positions.setting(row))
    end
  end
  if rows[1].n == rows[#rows].n then
    table.remove(heads, 2)
    for _, row in ipairs(cells) do
      table.remove(row, 2)
    end
  end
  local plot = roofline.plot { { rows = { table.remove(plotted(rows)) } } }
  if plot then
    plot.lines[1].label = "its limit"
  end
  return view.section("Against the machine's limits", {
    view.table { heads = heads, rows = cells, noun = noun },
    view.remark(remark),
    view.either(view.figure(chart, plot)),
  })
end

local Roofline = object.kind("roofline", { facts = true, show = view.printer(roofline.section) })

---@param study parlab.Study
---@param options? { machine: parlab.Machine?, n: number? }
---@return parlab.RooflineRow[]
function roofline.study(study, options)
  local fn = "study:roofline"
  options = check.options(fn, options, { "machine", "n" })
  local one = series.select(fn, study, options.n)
  roofline.work_of(fn, one.point_of[one.rows[1]])
  local machine
  if options.machine ~= nil then
    machine = profile.require_rates(fn, options.machine)
  elseif not profile.has_rates(study.machine) then
    local problem = "the machine's rates are not known"
    check.fail(fn, problem .. ": give a machine, or measure with probe = true")
  end
  return Roofline.new(roofline.rows(study, one, machine))
end

return roofline
