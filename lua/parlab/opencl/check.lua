-- device:check: the built-in kernels against the CPU's, at sizes that fit no group or tile.
local backend = require "parlab.opencl_core"
local core = require "parlab.core"
local errors = require "parlab.base.errors"
local fields = require "parlab.base.fields"
local kernel = require "parlab.kernel"
local object = require "parlab.base.object"
local options = require "parlab.base.options"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"
local words = require "parlab.opencl.words"

local check, FN = core.check, "device:check"

---How each kernel, variant and element type fared against the CPU.
---@class parlab.DeviceCheck
---@field passed boolean every row ran, and agreed
---@field [integer] parlab.DeviceCheckRow

---@class parlab.DeviceCheckRow
---@field kernel string
---@field variant string
---@field candidate integer
---@field dtype? parlab.Dtype
---@field failure? string the first difference, or why the device did not run it
---@field refused? true the device did not run it, so no result was wrong

local DeviceCheck = object.kind("device_check", { show = words.check, facts = true })

---@param annotation string
---@param item string
---@param choices string[]
---@return parlab.OptionType
local function some_of(annotation, item, choices)
  local check_items = fields.list(function(fn, _, value)
    return check.choice(fn, item, value, choices)
  end)
  return { annotation = annotation, check = check_items }
end

local NAMES = tables.pluck(backend.kernels, "name")
local VARIANTS = { "vector", "coalesced", "registers", "tiled", "naive" }

local schema = options.schema("parlab.DeviceCheckOptions", {
  { "kernels", some_of("string[]", "kernel", NAMES), "default: all" },
  {
    "dtypes",
    some_of("parlab.Dtype[]", "dtype", kernel.DTYPES),
    "default: one or two common ones for each kernel",
  },
  {
    "variants",
    some_of("string[]", "variant", VARIANTS),
    "default: those made for this kind of device",
  },
  { "candidates", "flag", "each group and tile size that tuning may pick, and not only the first" },
  { "small", "flag", "sizes that a simulator can run" },
})

local TOLERANCE = { f64 = 1e-12, f32 = 1e-4 }
local IS_EXACT = { sort = true, compact = true, histogram = true, min = true, max = true }
local USUAL_DTYPES = {
  sum = { "f32", "f64" },
  matmul = { "f32", "f64" },
  scan = { "f32", "i64" },
  sort = { "f32", "i64" },
  life = { "u8" },
}

---A case has the shapes of the inputs, or n, and may have options. A kernel that is not named here
---gets the cases for its rank.
---@param device parlab.Device
---@param description parlab.KernelDescription
---@param small? boolean
---@return table[]
local function cases_of(device, description, small)
  -- A GPU's unit takes 16 of at most 2,048 blocks, and a block must span chunks of up to 2,048.
  local length = math.max(1000003, math.min(16 * device.units, 2048) * 2048 + 3)
  local side, nodes = 331, 331
  if small then
    length, side, nodes = 3077, 67, 35
  end
  local grids = {
    { { 0, 3 } },
    { { 1, 1 }, options = { boundary = "wrap" } },
    { { 3, 2 }, options = { steps = 0 } },
    { { 5, side }, options = { steps = 2, boundary = "wrap" } },
    { { side // 2, side }, options = { steps = small and 4 or 23 } },
  }
  local own = {
    scan = {
      { 0 },
      { 1 },
      { 1031 },
      { length },
      { 1031, options = { exclusive = true } },
      { length, options = { operation = "max" } },
    },
    histogram = { { 0 }, { 1 }, { 1031 }, { length }, { 1031, options = { bins = 5003 } } },
    sort = { { 1 }, { 2 }, { small and 1031 or length } },
    matmul = {
      { { 0, 2 }, { 2, 3 } },
      { { 2, 0 }, { 0, 3 } },
      { { 1, 1 }, { 1, 1 } },
      { { 5, 20 }, { 20, side + 1 } }, -- its rows hold whole vectors
      { { side, side // 3 }, { side // 3, side + 2 } },
    },
    blur = grids,
    jacobi = grids,
    life = grids,
    pi = { { 1 }, { length, options = { seed = 7 } } },
    mandelbrot = { { 0 }, { 1 }, { side // 2, options = { steps = 50 } } },
  }
  if own[description.name] then
    return own[description.name]
  elseif description.rank == 2 then
    return { { { 0, 0 } }, { { 1, 1 } }, { { nodes, nodes } } }
  end
  return { { 0 }, { 1 }, { 1031 }, { length } }
end

---Whether the kernel takes this type and size at all. `min` takes no empty array, for one.
---@param description parlab.KernelDescription
---@param dtype? parlab.Dtype
---@param n integer
---@return boolean
local function accepts(description, dtype, n)
  local inputs = kernel.inputs(FN, description, n, dtype)
  local ran, problem = errors.catch(core.kernels[description.name], kernel.arguments(inputs, {}))
  return ran or problem.kind ~= "misuse"
end

---@param expected any a number or an array
---@param found any
---@param tolerance number relative, for floats
---@return string? difference
local function compare(expected, found, tolerance)
  if type(expected) == "number" then
    if expected == found or math.abs(found - expected) < tolerance * math.abs(expected) then
      return nil
    end
    return ("%s, not %s"):format(text.count(found), text.count(expected))
  elseif #found ~= #expected then
    return ("%d elements, not %d"):format(#found, #expected)
  elseif found:tostring() == expected:tostring() then
    return nil
  end
  for i = 1, #expected do
    local difference = compare(expected[i], found[i], tolerance)
    if difference then
      return ("element %d is %s"):format(i, difference)
    end
  end
end

---@param device parlab.Device
---@param description parlab.KernelDescription
---@param row parlab.DeviceCheckRow
---@param case table
---@param copy boolean
---@return string? failure
---@return true? refused
local function run_case(device, description, row, case, copy)
  local function run(settings)
    tables.update(settings, case.options)
    local inputs = kernel.inputs(FN, description, case[1], row.dtype, case)
    return core.kernels[row.kernel](kernel.arguments(inputs, settings))
  end
  local expected, expected_residual = run {}
  local found, second = run {
    backend = "opencl",
    device = device,
    variant = row.variant,
    copy = copy,
    tune = row.candidate,
  }
  if not found then
    return second, true
  end
  local tolerance = IS_EXACT[row.kernel] and 0 or TOLERANCE[row.dtype] or 0
  local difference = compare(expected, found, tolerance)
  if expected_residual and not difference then
    return compare(expected_residual, second, 100 * tolerance)
  end
  return difference
end

---Gives the row a wrong result as its failure, or else the first refusal.
---@param device parlab.Device
---@param description parlab.KernelDescription
---@param row parlab.DeviceCheckRow
---@param cases table[]
local function run_cases(device, description, row, cases)
  for i, case in ipairs(cases) do
    if case[1] ~= 0 or accepts(description, row.dtype, 0) then
      local failure, refused = run_case(device, description, row, case, (#cases - i) % 2 == 1)
      if failure and not (refused and row.failure) then
        local size = type(case[1]) == "table" and table.concat(case[1], "x") or case[1]
        row.failure, row.refused = ("at size %s: %s"):format(size, failure), refused
      end
      if failure and not refused then
        return
      end
    end
  end
end

---@param device parlab.Device
---@param description parlab.KernelDescription
---@param given? string[]
---@return (string|false)[] dtypes false for a kernel that takes no array
local function dtypes_of(device, description, given)
  if not description.inputs[1] then
    return (device.f64 or description.name ~= "mandelbrot") and { false } or {}
  end
  return tables.filter(given or USUAL_DTYPES[description.name] or { "f32" }, function(dtype)
    return (device.f64 or dtype ~= "f64") and accepts(description, dtype, 1)
  end)
end

---@param device parlab.Device
---@param implementation table one of `backend.kernels`
---@param given parlab.DeviceCheckOptions
---@param rows parlab.DeviceCheck
local function check_kernel(device, implementation, given, rows)
  local description = kernel.find(FN, implementation.name)
  local cases = cases_of(device, description, given.small)
  local dtypes = dtypes_of(device, description, given.dtypes)
  for _, variant in ipairs(implementation.variants) do
    local is_wanted = (variant.name == "vector") == (device.type == "cpu")
    if given.variants then
      is_wanted = tables.set(given.variants)[variant.name]
    end
    for _, dtype in ipairs(is_wanted and dtypes or {}) do
      for candidate = 1, given.candidates and variant.candidates or 1 do
        local row = { kernel = description.name, variant = variant.name, candidate = candidate }
        row.dtype = dtype or nil
        run_cases(device, description, row, cases)
        table.insert(rows, row)
        rows.passed = rows.passed and not row.failure
      end
    end
  end
end

---@param device parlab.Device
---@param given? parlab.DeviceCheckOptions
---@return parlab.DeviceCheck
return function(device, given)
  local checked, rows = schema:check(FN, given), { passed = true }
  for _, implementation in ipairs(backend.kernels) do
    if tables.set(checked.kernels or NAMES)[implementation.name] then
      check_kernel(device, implementation, checked, rows)
    end
  end
  if #rows == 0 then
    check.fail(FN, "these options leave nothing to check")
  end
  return DeviceCheck.new(rows)
end
