local opencl = require "spec.opencl.support"
local pl = require "parlab"
local support = require "spec.support"

local STILL_WORKS = [[
  local a = pl.array { 1, 2, 3 }
  local devices, message = pl.opencl.devices()
  assert(#devices == 0 and tostring(devices) == "no OpenCL device")
  for _, results in ipairs {
    table.pack(pl.opencl.device()),
    table.pack(pl.kernels.sum(a, { backend = "opencl" })),
    table.pack(pl.kernels.sort(a, { backend = "opencl", profile = {} })),
    table.pack(pl.measure { kernel = "sum", n = 10, backend = "opencl" }),
  } do
    assert(results[1] == nil and results[2] == message, results[2])
  end
  assert(pl.kernels.sum(a) == 6 and pl.laws.coalescing { stride = 2 } == 0.5)
  io.write(message)]]

local function message_with(prefix)
  return support.output(support.lua(STILL_WORKS, prefix))
end

describe("parlab without OpenCL's headers", function()
  it("says so, and never falls back to the CPU", function()
    local dir <close> = support.folder()
    support.shell(
      ("mkdir %s; cp %s/lib/parlab/core.so %s"):format(dir "parlab", support.build, dir "parlab")
    )
    assert.matches(
      "built without OpenCL.*ocl%-icd%-opencl%-dev",
      message_with(("LUA_CPATH%s='%s'"):format(support.LUA_SUFFIX, dir "?.so"))
    )
  end)

  it("builds #unsanitized", function()
    local dir <close> = support.folder()
    support.shell("mkdir " .. dir "CL")
    dir("CL/cl.h", "#error no OpenCL here")
    local run = support.shell(
      ("env -u MAKEFLAGS make -n BUILD=%s CPPFLAGS=-I%s"):format(dir "build", dir.path)
    )
    assert.equal(0, run.code, run.err)
    assert.matches("core.so", run.out, 1, true)
    assert.not_matches("csrc/opencl", run.out, 1, true)
    assert.not_matches("-lOpenCL", run.out, 1, true)
  end)
end)

describe("OpenCL devices", function()
  local device = opencl.device(it, pending)
  if not device then
    return
  end

  it("say what to install without a loader or a platform", function()
    local dir <close> = support.folder()
    assert.matches(
      "no OpenCL platform: install your GPU's OpenCL driver, or .* on the CPU",
      message_with("OCL_ICD_VENDORS=" .. dir.path)
    )
    dir("libOpenCL.so.1", "")
    assert.matches(
      "loader .* is missing.*ocl%-icd%-libopencl1",
      message_with("LD_LIBRARY_PATH=" .. dir.path)
    )
  end)

  it("say what to do without f64, and still run f32 #timed", function()
    opencl.run(
      [[
      local o = { backend = "opencl", device = device }
      for _, results in ipairs {
        table.pack(pl.kernels.sum(pl.array { 1 }, o)),
        table.pack(pl.kernels.mandelbrot(4, o)),
        table.pack(device:zeros(1)),
        table.pack(device:share(pl.zeros(1))),
      } do
        assert(not results[1] and results[2]:find "has no f64.*use f32", results[2])
      end
      assert(not device.f64 and device:check { kernels = { "sum", "scan" }, dtypes = { "f32" }, small = true }.passed)
      assert(pl.measure {
        kernel = "sum", dtype = "f32", n = 1e6, p = device.units, backend = "opencl", device = device, budget = 0.01 })
      ]],
      "PARLAB_OPENCL_F64=0"
    )
  end)

  it("are listed with their limits", function()
    assert.equal(device, pl.opencl.devices()[device.index])
    assert.same({ "cpu", true, true }, { device.type, device.f64, device.shares_memory })
    assert.is_true(device.units >= 1 and device.max_group >= 1 and device.local_memory >= 32768)
    assert.is_true(device.max_allocation <= device.memory)
    support.contains(device.platform .. ", OpenCL ", tostring(pl.opencl.devices()))
    assert.matches("compute unit", tostring(pl.opencl.devices()))
  end)

  it("are chosen by index, type or name", function()
    local all, find = pl.opencl.devices(), pl.opencl.device
    for _, wish in ipairs { device.index, device, "CPU", device.name:upper(), device.name:sub(2) } do
      assert.equal(device, find(wish))
    end
    assert.equal(device.vendor, find(device.vendor).vendor)
    assert.equal(device.platform, find(device.platform).platform)
    opencl.fails("^no OpenCL device matches %d+, only 1 %(", find(#all + 1))
    opencl.fails('matches "no such"', pl.opencl.device "no such")
    opencl.fails('matches "no such"', pl.kernels.pi(1, { backend = "opencl", device = "no such" }))
    support.raises(
      'pl.opencl.device: device must be an index, "gpu", "cpu", a part of a name, or a device, got true',
      pl.opencl.device,
      true
    )
  end)

  it("default to the best GPU #unsanitized", function()
    local dir <close> = support.folder()
    local sources = "spec/opencl/choice.c csrc/opencl/choice.c csrc/base/status.c csrc/base/text.c"
    local command = "cc -D_GNU_SOURCE -Icsrc -Icsrc/include %s -lm -o %s && %s"
    local run = support.shell(command:format(sources, dir "choice", dir "choice"))
    assert.same({ "", "1 0\n2 0\n3 0\n4 0\n" }, { run.err, run.out })
  end)

  it("are partitioned into compute units", function()
    local part, profile = assert(device:partition(1)), {}
    local new_handle = spy.on(require "parlab.opencl_core", "partition")
    finally(function()
      new_handle:revert()
    end)
    assert.same(
      { 1, part, device },
      { part.units, device:partition(1), device:partition(device.units) }
    )
    assert.spy(new_handle).called(0) -- its finalizer would wait for the device
    assert.equal(3, pl.kernels.sum(part:upload(pl.array { 1, 2 }), { profile = profile }))
    assert.equal(1, profile.p)
    pl.kernels.sum(
      pl.array { 1 },
      { backend = "opencl", device = device, p = 1, profile = profile }
    )
    assert.equal(1, profile.p)
    assert.error_matches(function()
      device:partition(device.units + 1)
    end, "units must be a whole number from 1")
  end)
end)
