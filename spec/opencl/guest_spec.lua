-- An OpenCL driver must not harm the process that hosts parlab.
local opencl = require "spec.opencl.support"
local support = require "spec.support"

describe("OpenCL in a host #unsanitized", function()
  if not opencl.device(it, pending) then
    return
  end
  local host = support.build .. "/opencl_host"

  setup(function()
    local built = support.shell(
      "cc -Icsrc/include spec/host/*.c $(pkg-config --cflags --libs $LUA_PACKAGE) -lm -pthread -o "
        .. support.quote(host)
    )
    assert.equal(0, built.code, built.err)
  end)

  local function succeeds(code, states, prefix)
    local script = "local pl, a = require 'parlab'; a = pl.array { 1, 2, 3 }\n" .. code
    assert.same(
      { out = "", err = "", code = 0 },
      support.shell(
        ("%s %s %s %d"):format(prefix or "", support.quote(host), support.quote(script), states)
      )
    )
  end

  it("is not loaded until it is used", function()
    succeeds(
      [[pl.kernels.sum(a) assert(not io.open("/proc/self/maps"):read("a"):find "OpenCL")]],
      1
    )
  end)

  it("leaves the signal handlers as they were, and its threads take no signal", function()
    local dir <close> = support.folder() -- an empty cache, so that the whole compiler runs
    succeeds(
      [[
      local function masks(path)
        local found = {}
        for name, mask in io.open(path):read("a"):gmatch "Sig(%a+):%s*(%x+)\n" do
          found[name] = tonumber(mask, 16) & 0x7FFFFFFF -- those above 31 are libc's own
        end
        return found
      end
      local before = masks "/proc/self/status"
      assert(pl.kernels.sum(a, { backend = "opencl", device = "cpu" }) == 6)
      local after = masks "/proc/self/status"
      assert(after.Cgt == before.Cgt and after.Ign == before.Ign and after.Blk == before.Blk)
      local pid, threads = io.open("/proc/self/stat"):read "n", 0
      for thread in io.popen("ls /proc/" .. pid .. "/task"):lines() do
        if tonumber(thread) ~= pid then
          threads = threads + 1
          assert(masks(("/proc/self/task/%s/status"):format(thread)).Blk & 2 == 2, "it takes SIGINT")
        end
      end
      assert(threads > 0)]],
      1,
      "XDG_CACHE_HOME=" .. dir.path
    )
  end)

  it("leaves the environment as it was", function()
    succeeds(
      [[
      local before = io.popen("env | sort"):read "a"
      assert(pl.kernels.sum(a, { backend = "opencl", device = "cpu" }) == 6)
      local after = io.popen("env | sort"):read "a"
      assert(after == before, after)]],
      1
    )
  end)

  it("gives a forked child an error, not a hang", function()
    succeeds(
      ([[
      local function sum() return pl.kernels.sum(a, { backend = "opencl", device = "cpu" }) end
      assert(host.in_child(function() assert(sum() == 6) end) == 0) -- before any use, it may
      local device = pl.opencl.device "cpu"
      local slow, there, shared = device:kernel(%q), device:zeros(1, "f32"), device:share(a)
      local event = slow:launch { there, 2e8, 1, range = 1 }
      assert(host.in_child(function()
        for _, call in ipairs {
          { sum }, { pl.kernels.sum, there }, { there.download, there }, { device.zeros, device, 1 },
          { device.share, device, a }, { device.kernel, device, "" }, { device.finish, device },
          { event.wait, event }, { event.done, event }, { there.start_download, there, pl.zeros(1, "f32") },
          { slow.launch, slow, { there, 1, 1, range = 1 } },
        } do
          local result, message = call[1](table.unpack(call, 2))
          assert(result == nil and message:find "forked child")
        end
        slow, there, shared, event = nil
        collectgarbage()
        assert(pl.kernels.sum(a, { p = 2 }) == 6)
      end) == 0)
      assert(sum() == 6 and there:download()[1] == 2)]]):format(opencl.SLOW),
      1
    )
  end)

  it("copies a host's buffer, which the host may take back", function()
    succeeds(
      [[
      local device, wrapped = pl.opencl.device "cpu", host.wrap(0, 0, 4)
      assert(not device:share(wrapped).shared and device:zeros(4):start_upload(wrapped):done())
      local unaligned = host.wrap(8, 0, 3)
      assert(pl.kernels.sum(unaligned, { backend = "opencl", device = device }) == pl.kernels.sum(unaligned))]],
      1
    )
  end)

  it("survives closing the state under running kernels", function()
    succeeds(
      ([[
      local device = pl.opencl.device "cpu"
      assert(device:usage().bytes == 0)
      local slow, shared = device:kernel(%q), device:share(pl.zeros(1e6, "f32"))
      slow:launch { shared, 2e7, 1e6, range = 1 }
      slow:launch { device:zeros(1, "f32"), 2e7, 1, range = 1, queue = 2 }]]):format(
        opencl.SLOW
      ),
      3
    )
  end)

  it("works under a decimal comma #timed", function()
    local run = support.lua_with_decimal_comma [[
      local device = pl.opencl.device "cpu"
      print(device, pl.measure { kernel = "sum", backend = "opencl", device = device, n = 1000, runs = 1 })
      assert(tostring(0.5) == "0,5")]]
    assert.same({ "", 0 }, { run.err, run.code })
    assert.not_matches("%d,%d", run.out)
  end)
end)
