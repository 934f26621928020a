-- device:check: the built-in kernels against the CPU's, at sizes that fit no group or tile.
local backend = require "parlab.opencl_core"
local check_list = require "parlab.base.check_list"
local core = require "parlab.core"
local kernels = require "parlab.kernel"
local text = require "parlab.base.text"

local check, arrays, FN = core.check, core.arrays, "device:check"

---@class parlab.DeviceCheckOptions
---@field kernels? string[] default: all
---@field dtypes? parlab.Dtype[] default: one or two common ones for each kernel
---@field variants? string[] default: those made for this kind of device
---@field candidates? boolean each group and tile size that tuning may pick; default: only the first
---@field small? boolean sizes that a simulator can run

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

local DTYPES = { "f64", "f32", "i64", "i32", "u8" }
local FLOATS, ANY =
  { f64 = true, f32 = true }, { f64 = true, f32 = true, i64 = true, i32 = true, u8 = true }
local TOLERANCE = { f64 = 1e-12, f32 = 1e-4 }

---@param length integer
---@param ... table options, one for each further case
---@return table[]
local function vector_cases(length, ...)
  local cases = { { 0 }, { 1 }, { 1031 }, { length } }
  for i, options in ipairs { ... } do
    cases[4 + i] = { 1031, options = options }
  end
  return cases
end

---@param side integer
---@return table[]
local function grid_cases(side)
  return {
    { { 0, 3 } },
    { { 1, 1 }, options = { boundary = "wrap" } },
    { { 3, 2 }, options = { steps = 0 } },
    { { 5, side }, options = { steps = 2, boundary = "wrap" } },
    { { side // 2, side }, options = { steps = 3 } },
  }
end

---For each kernel the types that it takes, those to check by default, and the shapes of its inputs.
---@param device parlab.Device
---@param small boolean
---@return table<string, { takes: table?, usual: string[]?, cases: table[] }>
local function plans(device, small)
  -- A GPU's unit takes 16 of at most 2,048 blocks, and a block must span chunks of up to 2,048.
  local large = math.max(1000003, math.min(16 * device.units, 2048) * 2048 + 3)
  local length, side = small and 3077 or large, small and 67 or 331
  local nodes = small and 35 or side
  local floats, mixed = { "f32", "f64" }, { "f32", "i64" }
  return {
    sum = { takes = ANY, usual = floats, cases = vector_cases(length) },
    scan = { takes = ANY, usual = mixed, cases = vector_cases(length, { exclusive = true }) },
    compact = { takes = ANY, cases = vector_cases(length) },
    sort = { takes = ANY, usual = mixed, cases = { { 1 }, { 2 }, { small and 1031 or length } } },
    histogram = { takes = ANY, cases = vector_cases(length, { bins = 5003 }) },
    triad = { takes = FLOATS, cases = vector_cases(length) },
    matmul = {
      takes = FLOATS,
      usual = floats,
      cases = {
        { { 0, 2 }, { 2, 3 } },
        { { 2, 0 }, { 0, 3 } },
        { { 1, 1 }, { 1, 1 } },
        { { side, side // 3 }, { side // 3, side + 2 } },
      },
    },
    blur = { takes = FLOATS, cases = grid_cases(side) },
    jacobi = { takes = FLOATS, cases = grid_cases(side) },
    life = { takes = ANY, usual = { "u8" }, cases = grid_cases(side) },
    floyd_warshall = {
      takes = FLOATS,
      cases = { { { 0, 0 } }, { { 1, 1 } }, { { nodes, nodes } } },
    },
    pi = { cases = { { 1 }, { length, options = { seed = 7 } } } },
    mandelbrot = {
      needs_f64 = true,
      cases = { { 0 }, { 1 }, { side // 2, options = { steps = 50 } } },
    },
  }
end

---@param expected any a number or an array
---@param found any
---@param tolerance number relative, for floats
---@return string? difference
local function compare(expected, found, tolerance)
  if type(expected) == "number" then
    local near = expected == found or math.abs(found - expected) < tolerance * math.abs(expected)
    return not near and ("%s, not %s"):format(text.count(found), text.count(expected)) or nil
  elseif #found ~= #expected then
    return ("%d elements, not %d"):format(#found, #expected)
  elseif arrays.get_bytes(found) == arrays.get_bytes(expected) then
    return nil
  end
  for i = 1, #expected do
    local difference = compare(expected[i], found[i], tolerance)
    if difference then
      return ("element %d is %s"):format(i, difference)
    end
  end
end

---@param row table
---@param case table
---@return table
local function make_inputs(row, case)
  return kernels.inputs(FN, kernels.find(FN, row.kernel), case[1], row.dtype, case)
end

---@param device parlab.Device
---@param row table
---@param case table
---@param copy boolean
---@return string? failure
---@return true? refused
local function run_case(device, row, case, copy)
  local run, options = core.kernels[row.kernel], {}
  for name, value in pairs(case.options or {}) do
    options[name] = value
  end
  local inputs = make_inputs(row, case)
  inputs[#inputs + 1] = options
  local expected, expected_residual = run(table.unpack(inputs))
  options.backend, options.device, options.variant = "opencl", device, row.variant
  options.copy, options.tune = copy, row.candidate
  inputs = make_inputs(row, case)
  inputs[#inputs + 1] = options
  local found, second = run(table.unpack(inputs))
  if not found then
    return second, true
  end
  local is_exact = row.kernel == "sort" or row.kernel == "compact" or row.kernel == "histogram"
  local tolerance = not is_exact and TOLERANCE[row.dtype] or 0
  return compare(expected, found, tolerance)
    or expected_residual and compare(expected_residual, second, 100 * tolerance)
end

---@param device parlab.Device
---@param row table
---@param cases table[]
---@return string? failure a wrong result, or else the first refusal
---@return true? refused
local function run_cases(device, row, cases)
  local refusal
  for i, case in ipairs(cases) do
    local failure, refused = run_case(device, row, case, (#cases - i) % 2 == 1)
    if failure then
      local size = type(case[1]) == "table" and table.concat(case[1], "x") or case[1]
      failure = ("at size %s: %s"):format(size, failure)
      if not refused then
        return failure
      end
      refusal = refusal or failure
    end
  end
  return refusal, refusal and true
end

---@param name string
---@param given any
---@param choices string[]
---@return table<string, true>? chosen nil if it is not given
local function check_choices(name, given, choices)
  if given == nil then
    return nil
  end
  local chosen = {}
  check_list(FN, name, given, function(_, _, item)
    chosen[check.choice(FN, name:sub(1, -2), item, choices)] = true
    return item
  end)
  return chosen
end

---@param device parlab.Device
---@param plan table
---@param given? string[]
---@return (string|false)[] dtypes false for a kernel that takes no array
local function dtypes_of(device, plan, given)
  if not plan.takes then
    return (device.f64 or not plan.needs_f64) and { false } or {}
  end
  local dtypes = {}
  for _, dtype in ipairs(given or plan.usual or { "f32" }) do
    dtypes[#dtypes + 1] = plan.takes[dtype] and (device.f64 or dtype ~= "f64") and dtype or nil
  end
  return dtypes
end

---@param device parlab.Device
---@param options? parlab.DeviceCheckOptions
---@return parlab.DeviceCheck
return function(device, options)
  options = check.options(FN, options, { "kernels", "dtypes", "variants", "candidates", "small" })
  local all_candidates = check.flag(FN, "candidates", options.candidates)
  local names, plan_of = {}, plans(device, check.flag(FN, "small", options.small))
  for i, kernel in ipairs(backend.kernels) do
    names[i] = kernel.name
  end
  check_choices("dtypes", options.dtypes, DTYPES)
  local wanted = check_choices("kernels", options.kernels, names)
  local variants = check_choices(
    "variants",
    options.variants,
    { "vector", "coalesced", "registers", "tiled", "naive" }
  )
  local rows = { passed = true }
  for _, kernel in ipairs(backend.kernels) do
    local plan = plan_of[kernel.name]
    for _, variant in ipairs((not wanted or wanted[kernel.name]) and kernel.variants or {}) do
      local is_native = (variant.name == "vector") == (device.type == "cpu")
      local is_wanted = variants and variants[variant.name] or not variants and is_native
      for _, dtype in ipairs(is_wanted and dtypes_of(device, plan, options.dtypes) or {}) do
        for candidate = 1, all_candidates and variant.candidates or 1 do
          local row = { kernel = kernel.name, variant = variant.name, candidate = candidate }
          row.dtype = dtype or nil
          row.failure, row.refused = run_cases(device, row, plan.cases)
          rows[#rows + 1], rows.passed = row, rows.passed and not row.failure
        end
      end
    end
  end
  if #rows == 0 then
    check.fail(FN, "these options leave nothing to check")
  end
  return setmetatable(
    rows,
    { __name = "parlab.device_check", __tostring = require("parlab.opencl.words").check }
  )
end
