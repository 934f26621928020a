local opencl = require "spec.opencl.support"
local pl = require "parlab"
local support = require "spec.support"

local k = pl.kernels

describe("a device", function()
  local device = opencl.device(it, pending)
  if not device then
    return
  end

  it("multiplies views and vectors, and adds to out", function()
    require("spec.kernels.reference.products").check_views(function(_, _, body)
      body { backend = "opencl", device = device }
    end)
  end)

  -- Each case is a program to build, so they share out the types, the operations and the variants.
  it("scans by each operation", function()
    for _, case in ipairs {
      { "u8", "sum", "coalesced" },
      { "i32", "product", "vector" },
      { "i32", "max", "coalesced" },
      { "f32", "min", "vector" },
    } do
      local dtype, operation, variant = table.unpack(case)
      local a = pl.random(5003, dtype, 1)
      a = operation == "product" and (a // 2 * 2 + 1):copy(dtype) or a
      local options = { operation = operation, exclusive = true }
      local expected = k.scan(a, options)
      options.backend, options.device, options.variant = "opencl", device, variant
      assert.equal(expected:tostring(), k.scan(a, options):tostring())
    end
  end)

  it("puts -0 below +0 in min and max", function()
    local zeros, options = pl.zeros(5003, "f32"), { backend = "opencl", device = device }
    zeros[2500] = -0.0
    assert.equal(-math.huge, 1 / k.min(zeros, options))
    assert.equal(math.huge, 1 / k.max(-zeros, options))
  end)

  it("transfers a view, and runs a kernel on one", function()
    local m = pl.range(1, 6, 1, "f32"):reshape { 3, 2 }
    local there <close> = device:upload(m:column(1))
    there:download(m:column(2))
    local double = assert(device:kernel [[
      kernel void twice(global float *to, global const float *from) {
        to[get_global_id(0)] = 2 * from[get_global_id(0)];
      }]])
    assert(double:run { m:column(1), m:column(2), range = 3 })
    assert(double:run { m:column(2), m:column(1), range = 3, devices = { device, device } })
    assert.same({ { 2, 4 }, { 6, 12 }, { 10, 20 } }, m:totable())
    local clash = { m:column(1), m:row(1), range = 2 }
    support.raises("kernel:run: to is written, and overlaps from", double.run, double, clash)
    assert.error_matches(function()
      there:start_download(m:column(2))
    end, "array must be contiguous")
  end)
end)
