-- A device against the CPU, as tables and sentences.
local text = require "parlab.base.text"

local offload = {}

---Where each call's time went, and what that comes to against the CPU.
---@param found parlab.Offload
---@return string[][] phases
---@return string[][] speedups
function offload.tables(found)
  local phases = { { "n", "p", "group", "queueing", "upload", "kernel", "download", "whole call" } }
  local speedups = { { "n", "p", "group", "CPU", "speedup", "with transfers" } }
  local function cells(row, ...)
    return { text.count(row.n), text.count(row.p), text.count(row.group), ... }
  end
  for i, row in ipairs(found) do
    phases[i + 1] = cells(row)
    for column, field in ipairs { "queueing", "upload", "kernel", "download", "time" } do
      phases[i + 1][3 + column] = row[field] > 0 and text.seconds(row[field]) or "-"
    end
    speedups[i + 1] = cells(
      row,
      text.seconds(row.cpu),
      text.number(row.speedup),
      text.number(row.speedup_with_transfers)
    )
  end
  return phases, speedups
end

---@param found parlab.Offload
---@return string
function offload.verdict(found)
  local function from(n)
    return not n
        and ("does not pay at n = %s, the largest size"):format(text.count(found[#found].n))
      or n == found[1].n and ("pays from n = %s, the smallest size"):format(text.count(n))
      or ("pays from about n = %s"):format(text.count(tonumber(text.format("%.2g", n)) or n))
  end
  return ("With transfers, offloading %s. On resident arrays it %s."):format(
    from(found.pays_from),
    from(found.pays_from_resident)
  )
end

---@param found parlab.Offload
---@return string
function offload.text(found)
  local phases, speedups = offload.tables(found)
  return ("Where a call's time went\n%s\n\nAgainst the CPU\n%s\n\n%s"):format(
    text.columns(phases),
    text.columns(speedups),
    text.wrap(offload.verdict(found))
  )
end

return offload
