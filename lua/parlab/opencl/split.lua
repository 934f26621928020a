-- kernel:run: one job on host arrays, on one device or shared among several.
local backend = require "parlab.opencl_core"
local check = require("parlab.core").check
local check_list = require "parlab.base.check_list"
local errors = require "parlab.base.errors"
local fields = require "parlab.base.fields"
local object = require "parlab.base.object"
local tables = require "parlab.base.tables"
local whole_range = require "parlab.opencl.whole_range"
local words = require "parlab.opencl.words"

local clock, must = require("parlab.core").machine.clock, errors.must

local REPORTED = { "device", "offset", "count", "queueing", "upload", "kernel", "download" }

---Like a launch, but it also takes host arrays.
---@class parlab.KernelCall
---@field range integer|integer[]
---@field group? integer|integer[]
---@field devices? parlab.DeviceChoice[] default: the kernel's own
---@field weights? number[] their shares; default: equal ones
---@field [integer] any

---What each device did in a `kernel:run`.
---@class parlab.KernelParts
---@field [integer] parlab.KernelPart

---Its times are in seconds.
---@class parlab.KernelPart
---@field device parlab.Device
---@field offset integer its first global id in the last dimension
---@field count integer
---@field upload number
---@field queueing number
---@field kernel number
---@field download number

local Parts = object.kind("kernel_parts", { show = words.parts, facts = true })

---@param value any
---@return boolean
local function is_host_array(value)
  return getmetatable(value) == "parlab.array"
end

---@param fn string
---@param name string
---@param given any
---@param domain parlab.CountDomain
---@return integer[]
local function check_sizes(fn, name, given, domain)
  local sizes = type(given) == "table" and next(given) and given or { given or false }
  return check_list(fn, name, sizes, function(_, _, size)
    return check.number(fn, name, size or nil, domain)
  end)
end

---Whole groups, in proportion to the weights.
---@param fn string
---@param devices parlab.Device[]
---@param call parlab.KernelCall
---@param extent integer
---@param step integer
---@return table[] parts
local function deal(fn, devices, call, extent, step)
  local weights = call.weights and check_list(fn, "weights", call.weights, fields.number "positive")
  if #devices == 0 or weights and #weights ~= #devices then
    check.fail(fn, "give at least one device, and as many weights as devices")
  end
  local total, up_to = 0, {}
  for i = 1, #devices do
    total = total + (weights and weights[i] / #devices or 1)
    up_to[i] = total
  end
  local parts, first = {}, 0
  for i, device in ipairs(devices) do
    local finish = extent
    if i < #devices then
      finish = math.floor(up_to[i] / total * (extent // step) + 0.5) * step
    end
    parts[i] = { device = device, offset = first, count = finish - first }
    first = finish
  end
  return parts
end

---The host arrays that the kernel may write, with their parameters' names.
---@param fn string
---@param kernel parlab.DeviceKernel
---@param call parlab.KernelCall
---@return table<parlab.Array, string>
local function find_results(fn, kernel, call)
  local results = {}
  for i, parameter in ipairs(kernel.parameters) do
    if parameter.written and is_host_array(call[i]) then
      results[call[i]] = parameter.name
      for j, other in ipairs(kernel.parameters) do
        if call[j] ~= call[i] and is_host_array(call[j]) and call[i]:overlaps(call[j]) then
          check.fail(fn, ("%s is written, and overlaps %s"):format(parameter.name, other.name))
        end
      end
    end
  end
  return results
end

---@param part table
---@param array parlab.Array
---@param into? parlab.Array
---@return parlab.Array
local function fetch(part, array, into)
  local start = clock()
  local copy = must(part.arrays[array]:download(into))
  part.download = part.download + clock() - start
  return copy
end

---Each element comes from the device that changed it. After a clash no array has changed.
---@param fn string
---@param parts table[]
---@param results table<parlab.Array, string>
local function merge(fn, parts, results)
  local copies_of = {}
  for array, name in pairs(results) do
    local copies = tables.map(parts, function(part)
      return fetch(part, array)
    end)
    local clash = backend.find_clash(array, copies)
    if clash then
      local problem = "several devices changed element %d of %s: give each work-item its own"
      check.fail(fn, problem:format(clash, name))
    end
    copies_of[array] = copies
  end
  for array, copies in pairs(copies_of) do
    backend.merge(array, copies)
  end
end

---@param part table
---@param array parlab.Array
---@param shares boolean
---@return parlab.DeviceArray
local function bring(part, array, shares)
  if not part.arrays[array] then
    local start = clock()
    part.arrays[array] = must((shares and backend.share or backend.copy)(part.device, array))
    part.upload = part.upload + clock() - start
  end
  return part.arrays[array]
end

---@param fn string
---@param kernel parlab.DeviceKernel
---@param call parlab.KernelCall
---@param opened table[] gets the parts, whose arrays the caller closes
---@return parlab.KernelParts
local function run(fn, kernel, call, opened)
  local range = check_sizes(fn, "range", call.range, "count_from_0")
  local group = call.group ~= nil and check_sizes(fn, "group", call.group, "count")
    or kernel.group
  local devices = check_list(fn, "devices", call.devices or { kernel.device }, function(_, _, wish)
    return must(backend.choose(fn, wish or false))
  end)
  local results = find_results(fn, kernel, call)
  local prelude, given_group = nil, call.group
  if devices[2] and whole_range.is_needed(kernel) then
    prelude = whole_range.prelude(range)
    if not group then
      group = whole_range.group(kernel, range, devices)
      given_group = group
    end
  end
  local parts = deal(fn, devices, call, range[#range], group and group[#range] or 1)
  -- Everything is built and uploaded first, so that the devices then work at the same time.
  for i, part in ipairs(parts) do
    part.arrays, part.upload, part.download = {}, 0, 0
    opened[i] = part
    part.built = kernel
    if prelude or part.device ~= kernel.device then
      local source = (prelude or "") .. kernel.source
      part.built = must(part.device:kernel(source, { name = kernel.name, flags = kernel.flags }))
    end
    part.call = { range = tables.join(range), group = given_group, offset = {} }
    for dimension = 1, #range do
      part.call.offset[dimension] = dimension == #range and part.offset or 0
    end
    part.call.range[#range] = part.count
    for key, value in pairs(call) do
      if parts[2] and getmetatable(value) == "parlab.device_array" then
        check.fail(fn, ("argument %d must be a host array, to go to several devices"):format(key))
      elseif math.type(key) then
        part.call[key] = is_host_array(value) and bring(part, value, not parts[2]) or value
      end
    end
  end
  for _, part in ipairs(parts) do
    part.event = must(backend.launch(fn, part.built, part.call))
  end
  for _, part in ipairs(parts) do
    local times = must(part.event:wait())
    part.queueing, part.kernel = times.queueing, times.time
  end
  if parts[2] then
    merge(fn, parts, results)
  else
    for array in pairs(results) do
      fetch(parts[1], array, array)
    end
  end
  return Parts.new(tables.map(parts, function(part)
    return tables.pick(part, REPORTED)
  end))
end

---@param fn string
---@param kernel parlab.DeviceKernel
---@param call any
---@return parlab.KernelParts?
---@return string? message
return function(fn, kernel, call)
  if type(call) ~= "table" then
    check.expected(fn, "the call", call, "a table such as { x, y, range = n }")
  end
  local named = {}
  for key, value in pairs(call) do
    if not math.type(key) then
      named[key] = value
    end
  end
  check.options(fn, named, { "range", "group", "devices", "weights" })
  local opened <close> = setmetatable({}, {
    __close = function(parts)
      for _, part in ipairs(parts) do
        for _, array in pairs(part.arrays) do
          array:close()
        end
      end
    end,
  })
  return errors.attempt(nil, run, fn, kernel, call, opened)
end
