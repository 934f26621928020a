-- Oclgrind simulates a GPU, and reports races, stray accesses, divergent barriers and misuse of the
-- API. It exits with 0 whatever it finds, so its output is what counts.
local support = require "spec.support"
local traffic = require "spec.opencl.traffic"

describe("under Oclgrind #unsanitized", function()
  if
    not os.getenv("CI")
    and support.shell("command -v oclgrind && $LUA -l parlab.opencl_core").code ~= 0
  then
    return pending("needs oclgrind and the OpenCL back end")
  end

  -- The simulator is slow and uses one core, so all the runs start at once.
  local runs = {}
  local function start(flags, code, environment)
    local script = "local pl = require 'parlab'; local device = assert(pl.opencl.device 'oclgrind')\n"
      .. code
    local command =
      "%s timeout 600 oclgrind --data-races --uniform-writes --check-api --max-errors 3 %s $LUA -e %s 2>&1"
    local run = { command = command:format(environment or "", flags, support.quote(script)) }
    runs[#runs + 1] = run
    return function()
      return run.pipe:read "a"
    end
  end

  lazy_setup(function()
    for _, run in ipairs(runs) do
      run.pipe = assert(io.popen(run.command))
    end
  end)

  lazy_teardown(function()
    for _, run in ipairs(runs) do
      run.pipe:close()
    end
  end)

  local function agree(name, count, flags, options, environment)
    local code = ("print(device:check { small = true, %s })"):format(options)
    local output = start(flags, code, environment)
    it(name, function()
      assert.equal(("%d of %d checks agree with the CPU.\n"):format(count, count), output())
    end)
  end

  local planted = start(
    "",
    [=[
    device:kernel([[kernel void f(global int *a, local int *room) {
      room[get_local_id(0)] = 1;
      a[get_global_id(0)] = room[0];
    }]]):run { pl.zeros(4, "i32"), 4, range = 4, group = 4 }]=]
  )
  it("a planted race is found", function()
    assert.matches("data race at local memory", planted())
  end)

  agree(
    "the kernels for GPUs are clean in every shape that tuning tries",
    43,
    "",
    [[candidates = true, dtypes = { "f32" }, kernels = { "sum", "dot", "min", "scan", "compact",
      "sort", "histogram", "matmul", "blur", "floyd_warshall", "pi", "mandelbrot", "triad" }]]
  )

  agree(
    "so are those that share their code, in the first shape",
    3,
    "",
    "dtypes = { 'f32' }, kernels = { 'max', 'jacobi', 'life' }"
  )

  agree(
    "they are clean for the other types, within a small device's limits and in pieces",
    45,
    "--max-wgsize 48 --local-mem-size 2048",
    "dtypes = { 'f64', 'i64', 'i32', 'u8' }",
    "PARLAB_OPENCL_WORK=1"
  )

  agree(
    "the kernels for CPUs are clean",
    48,
    "",
    [[variants = { "vector" }, candidates = true, dtypes = { "f32", "i32", "u8" }, kernels = {
      "sum", "dot", "min", "max", "scan", "compact", "sort", "histogram", "matmul",
      "blur", "jacobi", "floyd_warshall", "pi", "mandelbrot", "triad" }]],
    "PARLAB_OPENCL_WORK=1"
  )

  -- Oclgrind 21.10 widens an optimised vector of flags to 255, not to 1.
  agree(
    "so is their Life",
    2,
    "--build-options -cl-opt-disable",
    "variants = { 'vector' }, dtypes = { 'f32', 'u8' }, kernels = { 'life' }"
  )

  agree(
    "every variant fits the least local memory and group that OpenCL allows",
    34,
    "--max-wgsize 1 --local-mem-size 1024",
    [[dtypes = { "f64" }, variants = { "vector", "coalesced", "registers", "tiled", "naive" }]]
  )

  local shrunk = start(
    "--local-mem-size 32768",
    [[
      local d, profile = pl.array { { 0, 1, 9 }, { 9, 0, 1 }, { 9, 9, 0 } }, {}
      local options = { backend = "opencl", variant = "vector", profile = profile }
      print(assert(pl.kernels.floyd_warshall(d, options)):get(1, 3), profile.tile)]]
  )
  it("a CPU's tile shrinks too", function()
    assert.equal("2.0\t32\n", shrunk())
  end)

  local function count(name, code, check)
    local output = start("--inst-counts", code)
    it(name, function()
      local counts = output()
      assert.not_matches("Kernel: ", counts) -- as in each of its reports
      assert.not_matches("stack traceback", counts)
      check(traffic.add_up(counts))
    end)
  end

  count("the sort moves at most 12n keys", traffic.sort(16001, "i32"), function(sums)
    assert.is_true(sums.bytes <= 12 * 16001 * 4, sums.bytes)
  end)

  count("four steps of a stencil take one trip, with a halo", traffic.blur(64, 4), function(sums)
    assert.equal(4 * (2 * (32 + 8) * (64 + 8) + 64 * 64), sums.bytes)
  end)

  count("the product loads 16 bytes at a time", traffic.matmul(128, 8), function(sums)
    assert.same({ 2 * 128 * 8 * 4, 16 }, { sums.loaded, sums.loaded // sums.loads })
  end)

  local pinned = start(
    "",
    [[
      local small, a = pl.random(9, "f32"), pl.random((5 << 20) + 3, "u8", 1)
      assert(device:upload(small):download() and device:usage().pinned == 0)
      local there = assert(device:upload(a))
      local relay = device:usage().pinned
      assert(relay > 0 and there:download():tostring() == a:tostring())

      local grid, profile = pl.random({ 700, 1001 }, "f32", 2), {}
      local same = assert(pl.kernels.blur(grid, { backend = "opencl", steps = 0, tune = 1, profile = profile }))
      assert(same:tostring() == grid:tostring() and profile.upload > 0 and profile.download > 0)

      local host = assert(device:pinned(#a, "u8"))
      assert(pl.kernels.max(host) == 0 and device:usage().pinned == relay + #a)
      assert(there:start_download(host):wait() and host:tostring() == a:tostring())
      local part = host:view { 2, 3 }
      host = nil
      collectgarbage()
      assert(part[1] == a[2] and device:usage().pinned > relay)
      setmetatable({ part }, { __gc = function(kept) late = kept[1] end })
      part = nil
      collectgarbage()
      assert(#late == 0 and device:usage().pinned == relay)
      print(device:pinned(device.max_allocation + 1, "u8"))]]
  )
  it("transfers go through pinned memory, which is released with its last view", function()
    assert.matches("^nil\t%d+ bytes are more than the %d+ that .* allows at once\n$", pinned())
  end)

  it("a refusal is not called a wrong result", function()
    local command = support.parlab_command("opencl", "--check", "--device", "oclgrind")
    local run = support.shell("oclgrind --global-mem-size 4096 " .. command)
    assert.equal(1, run.code)
    assert.matches("sum %(coalesced, candidate 1, f32%) could not run at size", run.out)
    assert.matches("could not run every kernel", run.err)
    assert.not_matches("wrong", run.out .. run.err)
  end)

  local limited = start(
    "--global-mem-size 1000000 --max-wgsize 64 --local-mem-size 1024",
    [[
      local function fails(pattern, result, message) assert(not result and message:find(pattern), message) end
      local a, on = pl.random(1e5, "f32"), { backend = "opencl" }
      assert(not device:share(a).shared)
      for _ = 1, 20 do assert(device:upload(a)) end -- the dead ones make room
      assert(pl.kernels.triad(pl.random(8e4, "f32"), pl.random(8e4, "f32"), on))
      local kept = { device:upload(a), (device:upload(a)) }
      fails("has no room for 400000 bytes", device:upload(a))
      fails("has no room", pl.kernels.sum(a, on))
      fails("has no room", pl.kernels.scan(kept[1]))
      fails("allows at once", device:zeros(1e6))
      fails("groups of at most 64", pl.kernels.sum(kept[1], { group = 128 }))
      fails("bytes of local memory in groups of 64", pl.kernels.sort(pl.zeros(9), { backend = "opencl", group = 64 }))
      fails("bytes of local memory", device:kernel "kernel void f(global int *a) { local int b[999]; b[*a] = 1; *a = b[1]; }")
      print "done"]]
  )
  it("a device with memory of its own keeps to its limits", function()
    assert.equal("done\n", limited())
  end)
end)
