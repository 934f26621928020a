-- A kernel against the machine's limits, as a table and as the roofline plot.
local axis = require "parlab.view.axis"
local core = require "parlab.core"
local curves = require "parlab.study.document.curves"
local roofline = require "parlab.study.roofline"
local sketch = require "parlab.view.sketch"
local text = require "parlab.base.text"

local report = {}

local MOST_LINES, FAR_ABOVE = 6, 1.5

---The rows of every curve that has them.
---@param list parlab.Curve[]
---@return parlab.RooflineRow[]
function report.rows(list)
  local rows = {}
  for _, curve in ipairs(list) do
    for _, row in ipairs(roofline.rows(curve.study, curve)) do
      rows[#rows + 1] = row
    end
  end
  return rows
end

---@param rows parlab.RooflineRow[]
---@return string[][] cells the heads, then the rows
function report.table(rows)
  local sized = rows[1].n ~= rows[#rows].n
  local cells = { { "p", "n", "flop/byte", "flop rate", "bandwidth", "bound by", "of the limit" } }
  for i, row in ipairs(rows) do
    cells[i + 1] = {
      text.count(row.p),
      text.count(row.n or 0),
      row.flops > 0 and row.intensity and text.number(row.intensity) or "-",
      row.flops > 0 and text.rate(row.rate, "flop/s") or "-",
      text.rate(row.bandwidth, "B/s"),
      row.bound,
      text.percent(row.share) .. (row.disturbed and " (busy machine)" or ""),
    }
  end
  for _, row in ipairs(sized and {} or cells) do
    table.remove(row, 2)
  end
  return cells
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
    points[i] =
      { x = x, y = core.laws.roofline { peak = peak, bandwidth = bandwidth, intensity = x } / 1e9 }
  end
  return points
end

---@param rows parlab.RooflineRow[]
---@return parlab.RooflineRow[] rows that have an intensity, and a processor for each worker
local function plotted(rows)
  local kept = {}
  for i, row in ipairs(rows) do
    kept[#kept + 1] = (row.intensity or 0) > 0 and (i == 1 or not row.oversubscribed) and row or nil
  end
  return kept
end

---One roof, and the points under it, for the fewest and the most workers of each series.
---@param series { label: string?, rows: parlab.RooflineRow[] }[]
---@return parlab.Chart? figure if any row has an intensity
function report.figure(series)
  local all, low, high = {}, math.huge, 0 ---@type table[], number, number
  for _, one in ipairs(series) do
    local rows = plotted(one.rows)
    for _, row in ipairs(curves.spread(rows, 2)) do
      local ridge = row.roof.peak / row.roof_bandwidth
      low, high = math.min(low, row.intensity, ridge), math.max(high, row.intensity, ridge)
      all[#all + 1] =
        { row = row, label = (one.label and one.label .. ", " or "") .. "p = " .. row.p }
    end
  end
  local shown, lines = curves.spread(all, MOST_LINES), {}
  local count = #shown
  for i = 1, count do
    local row, label = shown[i].row, shown[i].label
    local tip = ("%s: %s, %s of the limit"):format(
      label,
      text.rate(row.rate, "flop/s"),
      text.percent(row.share)
    )
    lines[i] = { kind = "guide", colour = i, points = roof_line(row, low / 8, high * 4) }
    lines[count + i] = {
      colour = i,
      label = label,
      points = { { x = row.intensity, y = row.rate / 1e9, tip = tip } },
    }
  end
  return lines[1]
    and {
      title = "Roofline",
      x = { title = "flops for each byte", base = 10, label = axis.number },
      y = { title = "Gflop/s", base = 10 },
      lines = lines,
      note = count < #all and ("Showing %d of %d points."):format(count, #all)
        or "Dashed: the limit for so many workers.",
    }
end

---@param rows parlab.RooflineRow[]
---@return string? remark
function report.remark(rows)
  for _, row in ipairs(rows) do
    if row.share > FAR_ABOVE then
      return "Far above 100%, the profile lacks the cache that holds the data, or is too low."
    end
  end
end

---The table, and the plot of its last row.
---@param rows parlab.RooflineRow[]
---@return string
function report.text(rows)
  local last, remark = table.remove(plotted(rows)), report.remark(rows)
  local parts = {
    "Against the machine's limits",
    text.columns(report.table(rows)),
    remark and text.wrap(remark),
  }
  local plot = report.figure { { rows = { last } } }
  if plot then
    local key = ("● p = %d, · its limit"):format(last.p)
    parts[#parts + 1] = ("\nGflop/s over flops for each byte, log-log (%s)"):format(key)
    parts[#parts + 1] = sketch.plot(plot, { "●" })
  end
  return table.concat(parts, "\n")
end

return report
