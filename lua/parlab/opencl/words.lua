-- Devices, kernels and their measurements as text.
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local words = {}

---@param device parlab.Device
---@return string
function words.device(device)
  local abilities = { device.f64 and "f64" or "no f64" }
  if device.shares_memory then
    table.insert(abilities, "shares the host's memory")
  end
  if device.partitionable then
    table.insert(abilities, "can be partitioned")
  end
  if not device.usable then
    table.insert(abilities, "not usable")
  end
  return table.concat({
    ("%d  %s (%s)"):format(device.index, text.printable(device.name), device.type:upper()),
    ("   %s at %s; groups of up to %d, with %s of local memory"):format(
      text.plural(device.units, "compute unit"),
      text.rate(device.clock, "Hz"),
      device.max_group,
      text.bytes(device.local_memory)
    ),
    ("   %s of memory, up to %s in one array"):format(
      text.bytes(device.memory),
      text.bytes(device.max_allocation)
    ),
    ("   %s; driver %s"):format(table.concat(abilities, ", "), text.printable(device.driver)),
  }, "\n")
end

---@param devices parlab.Device[]
---@return string
function words.devices(devices)
  local lines = {}
  for i, device in ipairs(devices) do
    if i == 1 or device.platform_index ~= devices[i - 1].platform_index then
      local version = device.platform_version:match("^OpenCL %S+") or device.platform_version
      lines[#lines + 1] = text.printable(("%s, %s"):format(device.platform, version))
    end
    lines[#lines + 1] = words.device(device)
  end
  return lines[1] and table.concat(lines, "\n") or "no OpenCL device"
end

---@param kernel parlab.DeviceKernel
---@return string
function words.kernel(kernel)
  local parameters = {}
  for i, one in ipairs(kernel.parameters) do
    local space = (one.space == "global" or one.space == "local") and one.space .. " " or ""
    parameters[i] = ("%s%s %s"):format(space, one.type, one.name)
  end
  return ("%s(%s) on %s"):format(kernel.name, table.concat(parameters, ", "), kernel.device_name)
end

---@param parts parlab.KernelParts
---@return string
function words.parts(parts)
  local cells = { { "device", "offset", "count", "queueing", "upload", "kernel", "download" } }
  for i, part in ipairs(parts) do
    cells[i + 1] = {
      text.scalar(part.device.index),
      text.count(part.offset),
      text.count(part.count),
      text.seconds(part.queueing),
      text.seconds(part.upload),
      text.seconds(part.kernel),
      text.seconds(part.download),
    }
  end
  return text.columns(cells)
end

---@param rows parlab.DeviceCheck
---@return string
function words.check(rows)
  local lines = {}
  for _, row in ipairs(rows) do
    if row.failure then
      local how = table.concat({ row.variant, "candidate " .. row.candidate, row.dtype }, ", ")
      local outcome = row.refused and "could not run" or "failed"
      table.insert(lines, ("%s (%s) %s %s"):format(row.kernel, how, outcome, row.failure))
    end
  end
  table.insert(
    lines,
    ("%d of %s agree with the CPU."):format(#rows - #lines, text.plural(#rows, "check"))
  )
  return table.concat(lines, "\n")
end

---@param rates parlab.DeviceRates
---@return string
function words.rates(rates)
  local function ridge(peak)
    return ("ridge at %s flop/B"):format(text.number(peak / rates.bandwidth))
  end
  local cells = { { "Peak in f32", text.rate(rates.peak_f32, "flop/s"), ridge(rates.peak_f32) } }
  if rates.peak then
    cells[2] = { "Peak in f64", text.rate(rates.peak, "flop/s"), ridge(rates.peak) }
  end
  tables.append(cells, {
    { "Reading", text.rate(rates.bandwidth, "B/s") },
    { "Copying", text.rate(rates.copy_bandwidth, "B/s"), "read and written" },
    { "Upload", text.rate(rates.upload_bandwidth, "B/s") },
    { "Download", text.rate(rates.download_bandwidth, "B/s") },
    { "Transfer", text.seconds(rates.latency), "of one element, with the wait" },
    { "Launch", text.seconds(rates.launch), "of an empty kernel, with the wait" },
  })
  return text.columns(cells, { true, [3] = true })
end

---@param rows parlab.ModelCheck
---@return string
function words.model_check(rows)
  local cells = { { rows.parameter, "time", "efficiency", "model" } }
  for i, row in ipairs(rows) do
    cells[i + 1] = {
      text.count(row[rows.parameter]),
      text.seconds(row.time),
      text.percent(row.efficiency),
      text.percent(row.predicted),
    }
  end
  return text.columns(cells) .. "\n" .. text.wrap(rows.model)
end

return words
