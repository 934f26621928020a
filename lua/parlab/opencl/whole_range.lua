-- A device that runs a part of a range knows only that part. This makes the work-item functions
-- answer for the whole range, so that a kernel computes the same on several devices as on one.
local bench = require "parlab.opencl.bench"

local whole_range = {}

local FUNCTIONS = { "global_size", "num_groups", "group_id", "global_offset", "global_linear_id" }

local PRELUDE = [[
size_t parlab_global_size(uint d) { return d == %d ? %d : get_global_size(d); }
size_t parlab_num_groups(uint d) { return parlab_global_size(d) / get_local_size(d); }
size_t parlab_group_id(uint d) { return get_global_id(d) / get_local_size(d); }
size_t parlab_global_linear_id(void) {
  return (get_global_id(2) * parlab_global_size(1) + get_global_id(1)) * parlab_global_size(0) +
         get_global_id(0);
}
#define get_global_size parlab_global_size
#define get_num_groups parlab_num_groups
#define get_group_id parlab_group_id
#define get_global_offset(d) ((size_t)0)
#if __OPENCL_C_VERSION__ >= 200
#define get_global_linear_id parlab_global_linear_id
#endif
]]

---Whether the kernel may ask for more than its global ids. Others need no build for each range.
---@param kernel parlab.DeviceKernel
---@return boolean
function whole_range.is_needed(kernel)
  local code = kernel.source .. "\n" .. kernel.flags
  for _, name in ipairs(FUNCTIONS) do
    if code:find(name, 1, true) then
      return true
    end
  end
  return code:find("include", 1, true) ~= nil
end

---@param range integer[] of which the last dimension is shared out
---@return string code to put before the source
function whole_range.prelude(range)
  return PRELUDE:format(#range - 1, range[#range])
end

---Groups are counted through all the parts, so each driver must not choose its own.
---@param kernel parlab.DeviceKernel
---@param range integer[]
---@param devices parlab.Device[]
---@return integer[]
function whole_range.group(kernel, range, devices)
  local most = range[2] and range[1] or range[1] // #devices
  for _, device in ipairs(devices) do
    most = math.min(most, device.max_group)
  end
  local width = bench.group(kernel)
  while width > 1 and (width > most or range[1] % width ~= 0) do
    width = width // 2
  end
  return { width, range[2] and 1, range[3] and 1 }
end

return whole_range
