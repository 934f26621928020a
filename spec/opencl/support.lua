-- The OpenCL specs run on the best CPU device, whichever driver has it. Without one they are
-- pending, but in CI that is a failure.
local assert = require "luassert"
local support = require "spec.support"

local opencl = {}

--- The device, or nil after declaring the pending or failing spec.
function opencl.device(it, pending)
  local device, message = require("parlab").opencl.device("cpu")
  if not device and os.getenv("CI") then
    it("has a CPU device", function()
      error(message)
    end)
  elseif not device then
    pending("needs OpenCL for the CPU: " .. message)
  end
  return device
end

--- Runs Lua code that has `device` in a new process, which must succeed. Returns its output.
function opencl.run(code, prefix)
  local run = support.lua("local device = assert(pl.opencl.device 'cpu')\n" .. code, prefix)
  assert.same({ "", 0 }, { run.err, run.code })
  return run.out
end

--- Asserts that the results are nil and a message that matches.
function opencl.fails(pattern, result, message)
  assert.is_nil(result)
  assert.matches(pattern, message)
end

opencl.SAXPY = [[
  kernel void saxpy(global float *y, global const float *x, float a) {
    y[get_global_id(0)] += a * x[get_global_id(0)];
  }]]

--- It takes some tenths of a second for 2e8 rounds, and then writes 2 to all of `a`.
opencl.SLOW = [[
  kernel void slow(global float *a, int rounds, int n) {
    float x = a[0];
    for (int i = 0; i < rounds; i++) x = x * 0.5f + 1;
    for (int i = 0; i < n; i++) a[i] = x;
  }]]

return opencl
