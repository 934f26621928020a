local opencl = require "spec.opencl.support"
local pl = require "parlab"
local support = require "spec.support"

describe("a device array", function()
  local device = opencl.device(it, pending)
  if not device then
    return
  end

  it("holds a copy of any array", function()
    for _, dtype in ipairs { "f64", "f32", "i64", "i32", "u8" } do
      for _, shape in ipairs { 0, 1, 1001, { 3, 5 }, { 0, 2 } } do
        local a = pl.random(shape, dtype, 1)
        local there <close> = device:upload(a)
        assert.same({ shape, dtype, #a, false }, { there.shape, there.dtype, #there, there.shared })
        assert.same(a:totable(), there:download():totable())
        assert.same(
          pl.zeros(shape, dtype):totable(),
          device:zeros(shape, dtype):download():totable()
        )
      end
    end
  end)

  it("changes only by an explicit transfer", function()
    local a = pl.array { 1, 2, 3 }
    local there <close> = device:upload(a)
    a[1] = 10
    assert.same({ 6, 15 }, { pl.kernels.sum(there), pl.kernels.sum(there:upload(a)) })
    local back = pl.zeros(3)
    assert(there:start_download(back, { first = 2, last = 2 }):wait())
    assert(there:start_download(back, { first = 4 }):wait())
    assert.same({ 0, 2, 0 }, back:totable())
    assert.equal(back, there:download(back))
  end)

  it("can be a host array's own memory, which it keeps alive", function()
    collectgarbage()
    local a, before = pl.array({ 3, 1, 2 }, "f32"), device:usage().bytes
    local there <close> = device:share(a)
    assert.same({ true, before }, { there.shared, device:usage().bytes })
    pl.kernels.sort(there)
    assert.same({ 1, 2, 3 }, a:totable())
    assert.equal(a, there:upload():download())
    local orphan <close> = device:share(pl.array { 4, 5 })
    collectgarbage()
    assert.equal(9, pl.kernels.sum(orphan))
    assert.error_matches(function()
      pl.kernels.scan(there, { out = a })
    end, "out must be another array")
  end)

  it("does not share what is only lent to a worker", function()
    local a = pl.array { 1, 2, 3 }
    local found = pl.parallel.map({ 1, 2 }, function()
      local own = require "parlab"
      local there <close> = own.opencl.device("cpu"):share(a)
      return { there.shared, own.kernels.sum(there) }
    end, { p = 2 })
    assert.same({ { false, 6 }, { false, 6 } }, found)
  end)

  it("outlives the commands that use its memory", function()
    local slow = assert(device:kernel(opencl.SLOW))
    local a = pl.zeros(1000, "f32")
    do
      local shared <close> = device:share(a)
      slow:launch { shared, 2e7, #a, range = 1, queue = 2 }
    end
    assert.equal(2, a[1000])
    local own = device:zeros(1000, "f32")
    slow:launch { own, 2e7, #own, range = 1 }
    own:start_download(pl.zeros(1000, "f32"))
    own:close()
    collectgarbage()
    assert.is_true(device:finish())
  end)

  it("is released when it is closed", function()
    collectgarbage()
    local before = device:usage().bytes
    local kept
    do
      local there <close> = device:zeros(1000)
      kept = there
      assert.equal(before + 8000, device:usage().bytes)
    end
    kept:close()
    assert.same({ before, "f64 vector of 1000, closed" }, { device:usage().bytes, tostring(kept) })
    support.raises("pl.kernels.sum: a is closed", pl.kernels.sum, kept)
    support.raises("device_array:download: the device array is closed", kept.download, kept)
  end)

  for _, mode in ipairs { "incremental", "generational" } do
    it(
      "is released by the " .. mode .. " collector, which cannot see its size #unsanitized",
      function()
        local peak = opencl.run(([[
        collectgarbage %q
        local function peak() return io.open("/proc/self/status"):read("a"):match "VmHWM:%%s*(%%d+)" // 1024 end
        local a = pl.kernels.triad(device:zeros(2 << 20, "f32"), device:zeros(2 << 20, "f32"))
        local before = peak()
        for _ = 1, 100 do a = pl.kernels.triad(a, a) end -- 800 MiB in all
        print(peak() - before)]]):format(mode))
        assert.is_true(tonumber(peak) < 150, peak)
      end
    )
  end

  it("refuses misuse, and more than the device has", function()
    local there <close> = device:zeros(3)
    opencl.fails(
      "more than the %d+ that .* allows at once",
      device:zeros(device.max_allocation + 1, "u8")
    )
    opencl.fails("allows at once", device:zeros { 2 ^ 53, 2 ^ 53 })
    for message, misuse in pairs {
      ["its elements are on the device"] = function()
        return there[1]
      end,
      ["download it first"] = function()
        there[1] = 2
      end,
      ["array must be an f64 vector of 3, got an f64 vector of 4"] = function()
        there:download(pl.zeros(4))
      end,
      ["array must be an array (see pl.array), got nil"] = function()
        there:upload()
      end,
      ["last must be a whole number from 0 to 3"] = function()
        there:start_upload(pl.zeros(3), { last = 4 })
      end,
      ["call it on a device array"] = function()
        there.download()
      end,
      ["call it on a device, with a colon"] = function()
        device.upload(pl.zeros(1))
      end,
      ["device:zeros: unknown dtype"] = function()
        device:zeros(1, "f16")
      end,
    } do
      support.contains(message, select(2, pcall(misuse)))
    end
  end)
end)
