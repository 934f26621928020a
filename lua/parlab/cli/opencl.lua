-- parlab opencl: lists the OpenCL devices, or checks and benchmarks one.
local console = require "parlab.cli.console"
local flags = require "parlab.cli.flags"
local outputs = require "parlab.cli.outputs"
local pl = require "parlab"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local opencl = {}

local BANDWIDTH_AIM, BLAS_AIM = 0.8, 0.7
local DEFAULT_BUDGET = 10

local WHICH = { annotation = "parlab.DeviceChoice", argument = "WHICH", syntax = "index_or_name" }

local OPTIONS = {
  { "device", WHICH, "an index, gpu, cpu, or a part of a name (default: the best GPU)" },
  { "budget", "seconds", "the time for measuring, beside building (default: 10 s)" },
  {
    "blas_tflops",
    "positive",
    "the f32 rate of the vendor's BLAS, such as cuBLAS, to compare with",
    argument = "RATE",
  },
}

---@param command table
function opencl.declare(command)
  command
    :summary("Check and benchmark an OpenCL device.")
    :description(
      "Checks every built-in kernel on an OpenCL device against the CPU, measures the device's "
        .. "limits, and holds the kernels against them. It fails if a result is wrong, or a kernel "
        .. "cannot run."
    )
    :epilog("Example: parlab opencl --device gpu --blas-tflops 19.2")
  command:mutex(
    command:flag("--list", "Only list the platforms and devices."),
    command:flag("--check", "Only check the results.")
  )
  flags.declare(command, OPTIONS)
  command:flag("--json", "Print JSON, for programs.")
end

---@param rows parlab.SuiteRow[]
---@param rates parlab.DeviceRates
---@return string
local function kernel_table(rows, rates)
  local cells = { { "kernel", "n", "group", "time", "rate", "of the limit", "over the CPU" } }
  for i, row in ipairs(rows) do
    local peak = row.dtype and rates.peak_f32 or rates.peak or rates.peak_f32
    local computes = row.flops / peak > row.bytes / rates.copy_bandwidth
    local rate = (computes and row.flops or row.bytes) / row.time
    local is_counted = rate > 0 and row.kernel ~= "sort"
    cells[i + 1] = {
      table.concat({ row.kernel, row.dtype }, " "),
      text.count(row.n),
      text.count(row.group),
      text.seconds(row.time),
      is_counted and text.rate(rate, computes and "flop/s" or "B/s") or "",
      is_counted and text.percent(rate / (computes and peak or rates.copy_bandwidth)) or "",
      text.number(row.cpu / row.time),
    }
  end
  return "Kernels on resident arrays, against the peak or the copy bandwidth\n"
    .. text.columns(cells, { true })
end

---@param rows parlab.SuiteRow[]
---@param rates parlab.DeviceRates
---@param blas? number flop/s
---@return table[]
local function find_aims(rows, rates, blas)
  return tables.map(rows, function(row)
    if row.kernel == "sum" or row.kernel == "triad" then
      local share = row.bytes / row.time / rates.copy_bandwidth
      return { kernel = row.kernel, of = "copy bandwidth", share = share, aim = BANDWIDTH_AIM }
    elseif row.kernel == "matmul" then
      local share = blas and row.flops / row.time / blas
      return { kernel = row.kernel, of = "vendor's BLAS", share = share, aim = BLAS_AIM }
    end
  end)
end

---@param aims table[]
---@return string
local function aim_table(aims)
  local cells = {}
  for i, one in ipairs(aims) do
    cells[i] = {
      one.kernel,
      ("%s of the %s"):format(text.percent(one.aim), one.of),
      one.share and text.percent(one.share) .. (one.share >= one.aim and ", met" or ", missed")
        or "not known without --blas-tflops",
    }
  end
  return "Aims\n" .. text.columns(cells, { true, true, true })
end

---@param source table
---@return table copy without the handle, and without a metatable
local function plain(source)
  local copy = tables.update({}, source)
  copy.handle = nil
  return copy
end

---Text is printed as it comes, since all of it takes a while.
---@param device parlab.Device
---@param arguments table
---@param show fun(words: string)
---@return table document
local function examine(device, arguments, show)
  show(tostring(device))
  local checks = device:check { candidates = true }
  local document = { device = plain(device), passed = checks.passed, checks = tables.join(checks) }
  show("\n" .. tostring(checks))
  if arguments.check or not checks.passed then
    return document
  end
  local budget = arguments.budget or DEFAULT_BUDGET
  local rates = console.check(device:probe { budget = 0.3 * budget })
  show("\n" .. tostring(rates))
  local rows = console.check(require("parlab.opencl.suite")(device, 0.5 * budget))
  show("\n" .. kernel_table(rows, rates))
  local strides = console.check(device:probe_stride { budget = 0.1 * budget })
  show("\nStrided reads\n" .. tostring(strides))
  local periods = console.check(device:probe_divergence { budget = 0.1 * budget })
  show("\nOne work-item in a period has work\n" .. tostring(periods))
  document.rates, document.kernels = rates, rows
  document.stride, document.divergence = tables.join(strides), tables.join(periods)
  document.aims = find_aims(rows, rates, arguments.blas_tflops and arguments.blas_tflops * 1e12)
  show("\n" .. aim_table(document.aims))
  return document
end

---@param checks parlab.DeviceCheckRow[] of which some did not pass
---@return string
local function complaint(checks)
  for _, row in ipairs(checks) do
    if row.failure and not row.refused then
      return "a kernel's result is wrong"
    end
  end
  return "the device could not run every kernel; those that ran agree with the CPU"
end

---@param arguments table
---@return integer?
function opencl.run(arguments)
  outputs.check({}, {})
  local show = arguments.json and function(_) end or console.print
  local document
  local blas = arguments.blas_tflops
  if blas and not (blas > 1e-6 and blas < 1e6) then
    console.misuse("--blas-tflops must be a rate in Tflop/s, such as 19.2")
  elseif arguments.list then
    local devices, message = pl.opencl.devices()
    console.check(devices[1], message)
    show(tostring(devices))
    document = tables.map(devices, plain)
  else
    document = examine(console.check(pl.opencl.device(arguments.device)), arguments, show)
  end
  if arguments.json then
    console.print(require("parlab.base.json").encode(document))
  end
  return document.passed == false and console.fail(complaint(document.checks)) or 0
end

return opencl
