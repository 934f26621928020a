local opencl = require "spec.opencl.support"
local pl = require "parlab"
local support = require "spec.support"

describe("a user's kernel", function()
  local device = opencl.device(it, pending)
  if not device then
    return
  end
  local saxpy, slow = assert(device:kernel(opencl.SAXPY)), assert(device:kernel(opencl.SLOW))

  local function f32(values)
    return device:upload(pl.array(values, "f32"))
  end

  it("runs on device arrays, and is built once", function()
    local y, x, builds = f32 { 1, 2, 3 }, f32 { 10, 20, 30 }, device:usage().builds
    local times = device:kernel(opencl.SAXPY):launch({ y, x, 2, range = 3 }):wait()
    assert.same({ 21, 42, 63 }, y:download():totable())
    assert.equal(builds, device:usage().builds)
    assert.is_true(times.queueing >= 0 and times.time > 0 and times.finish >= times.start)
    assert(saxpy:launch { y, x, 1, range = 1, offset = 2 })
    assert(saxpy:launch({ y, x, 1, range = 0 }):wait())
    assert.same({ 21, 42, 93 }, y:download():totable())
    assert.matches("^saxpy%(global float%* y, global float%* x, float a%) on ", tostring(saxpy))
  end)

  it("runs on host arrays", function()
    local y, x = pl.array({ 1, 2 }, "f32"), pl.array({ 10, 20 }, "f32")
    local parts = assert(saxpy:run { y, x, 3, range = 2 })
    assert(saxpy:run { x, x, 1, range = 2 })
    assert.same({ { 31, 62 }, { 20, 40 } }, { y:totable(), x:totable() })
    assert.same({ 1, device, 0, 2 }, { #parts, parts[1].device, parts[1].offset, parts[1].count })
    assert.matches("^device +offset +count +queueing .*\n +%d+ +0 +2 ", tostring(parts))
  end)

  it("has three dimensions, groups and local memory", function()
    local mirror = assert(device:kernel(
      [[kernel void other() {}
      kernel void mirror(global int *out, local int *room) {
        int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2), own = get_local_id(0);
        room[own] = BASE * z + 10 * y + x;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[(z * 2 + y) * 4 + x] = room[1 - own];
      }]],
      { name = "mirror", flags = "-DBASE=100" }
    ))
    local out = pl.zeros(16, "i32")
    assert(mirror:run { out, 2, range = { 4, 2, 2 }, group = { 2, 1, 1 } })
    assert.same(
      { 1, 0, 3, 2, 11, 10, 13, 12, 101, 100, 103, 102, 111, 110, 113, 112 },
      out:totable()
    )
    assert.error_matches(function()
      mirror:run { out, device.local_memory // 4 + 1, range = 1 }
    end, "argument 2 %(int%* room%) takes more local memory than the device's")
  end)

  it("runs in the groups that it requires", function()
    local sizes = assert(device:kernel [[
      kernel __attribute__((reqd_work_group_size(3, 1, 1))) void sizes(global int *out) {
        out[get_global_id(0)] = get_local_size(0);
      }]])
    local out = pl.zeros(9, "i32")
    local parts = assert(sizes:run { out, range = 9, devices = { device, device } })
    assert.same({ 27, 6, { 3, 1, 1 } }, { pl.kernels.sum(out), parts[2].offset, sizes.group })
    support.raises(
      "kernel:run: sizes requires groups of 3 x 1 x 1",
      sizes.run,
      sizes,
      { out, range = 9, group = 9 }
    )
  end)

  it("sees the whole range on each of several devices", function()
    local where = assert(device:kernel [[
      kernel void where(global int4 *out) {
        uint last = get_work_dim() - 1;
        out[get_global_id(1) * get_global_size(0) + get_global_id(0)] = (int4)(
          get_global_size(last), get_num_groups(last) * get_local_size(last),
          get_group_id(last) * get_local_size(last) + get_local_id(last), get_global_offset(last));
      }]])
    for _, call in ipairs {
      { range = { 24 } },
      { range = { 24 }, group = 3 },
      { range = { 2, 12 } },
      { range = { 2, 12 }, group = { 1, 2 } },
    } do
      local extent, expected = call.range[#call.range], {}
      for item = 0, 23 do
        expected[item + 1] = { extent, extent, item // (24 // extent), 0 }
      end
      call[1], call.devices = pl.zeros({ 24, 4 }, "i32"), { device, device, device }
      assert(where:run(call))
      assert.same(expected, call[1]:totable())
    end
  end)

  it("takes every type of scalar", function()
    local store = assert(device:kernel [[
      typedef struct { int i; float f; } pair;
      kernel void store(global double *out, char a, ushort b, unsigned int c, long d, double e, float2 f, pair g) {
        double all[] = { a, b, c, d, e, f.y, g.i, g.f };
        for (int i = 0; i < 8; i++) out[i] = all[i];
      }]])
    local out = pl.zeros(8)
    local call =
      { out, -128, 65535, 4e9, -(1 << 40), 0.1, ("ff"):pack(1, 2), ("i4f"):pack(3, 4), range = 1 }
    assert(store:run(call))
    assert.same({ -128, 65535, 4e9, -(1 << 40), 0.1, 2, 3, 4 }, out:totable())
    call[8] = "four"
    support.raises(
      "kernel:run: argument 8 (pair g) must have 8 bytes, got 4",
      store.run,
      store,
      call
    )
    call[7] = "four"
    assert.error_matches(function()
      store:run(call)
    end, "argument 7 %(float2 f%) must have 8 bytes")
    call[2] = 128
    assert.error_matches(function()
      store:run(call)
    end, "%(char a%) must be a whole number from %-128 to 127, got 128")
  end)

  it("gives the compiler's log when it does not build", function()
    -- A compiler may also count its errors on standard error.
    local run =
      support.lua [[print(pl.opencl.device "cpu":kernel "kernel void f() {\n  oops = 1;\n}")]]
    assert.matches("^nil\tcannot build the program.*:2:%d+.*undeclared identifier 'oops'", run.out)
    opencl.fails(
      "does not know these flags",
      device:kernel("kernel void f() {}", { flags = "--no-such" })
    )
    local two = "kernel void first() {} kernel void second() {}"
    support.raises(
      "device:kernel: the source has 2 kernels: give the option name",
      device.kernel,
      device,
      two
    )
    support.raises(
      'device:kernel: unknown kernel "secnd" (did you mean "second"?)',
      device.kernel,
      device,
      two,
      { name = "secnd" }
    )
    assert.error_matches(function()
      device:kernel "void f() {}"
    end, "no function that is marked")
  end)

  it("is checked before it is launched", function()
    local x, closed = f32 { 1, 2, 3, 4 }, f32 { 1 }
    closed:close()
    local wide = 2 * saxpy.max_group
    for message, call in pairs {
      ["saxpy takes 3 arguments, got 2"] = { x, x, range = 1 },
      ["saxpy takes 3 arguments, got 4"] = { x, x, 1, 1, range = 1 },
      ["argument 1 (float* y) must be a device array (see device:upload), got a userdata"] = {
        pl.zeros(1),
        x,
        1,
        range = 1,
      },
      ["argument 2 (float* x) must be a device array (see device:upload), got nil"] = {
        x,
        nil,
        1,
        range = 1,
      },
      ["argument 2 (float* x) must be an array of f32, got an f64 vector of 1"] = {
        x,
        device:zeros(1),
        1,
        range = 1,
      },
      ['argument 3 (float a) must be a number, got "1"'] = { x, x, "1", range = 1 },
      ["must be a number that a float can hold"] = { x, x, 1e39, range = 1 },
      ["y is closed"] = { closed, x, 1, range = 1 },
      ["range is required"] = { x, x, 1 },
      ["range must be a whole number from 0"] = { x, x, 1, range = -1 },
      ["range must have from 1 to 3 dimensions, got 4"] = { x, x, 1, range = { 1, 1, 1, 1 } },
      ["as many dimensions as range"] = { x, x, 1, range = { 2, 2 }, group = 2 },
      ["range 4 is no multiple of group 3"] = { x, x, 1, range = 4, group = 3 },
      ["group must be at most"] = { x, x, 1, range = wide, group = wide },
      ["a group of saxpy has at most"] = {
        x,
        x,
        1,
        range = { wide // 2, 2 },
        group = { wide // 2, 2 },
      },
      ['unknown option "groups" (did you mean "group"?)'] = { x, x, 1, range = 1, groups = 1 },
      ["queue must be a whole number from 1 to 8"] = { x, x, 1, range = 1, queue = 9 },
      ["after must be an event or a list of events, got 1"] = { x, x, 1, range = 1, after = { 1 } },
    } do
      support.contains(message, select(2, pcall(saxpy.launch, saxpy, call)))
    end
    assert.same({ 1, 2, 3, 4 }, x:download():totable())
  end)

  it("is asynchronous, and ordered across queues by events", function()
    local x, y, back = device:zeros(4, "f32"), f32 { 1, 1, 1, 1 }, pl.zeros(4, "f32")
    local first = slow:launch { x, 2e8, 4, range = 1 }
    assert.is_false(first:done())
    local second = saxpy:launch { y, x, 10, range = 4, queue = 2, after = first }
    local third = y:start_download(back, { queue = 3, after = { first, second } })
    assert.is_true(
      third:wait().start >= second:wait().finish and second:wait().start >= first:wait().finish
    )
    assert.is_true(first:done())
    assert.same({ 21, 21, 21, 21 }, back:totable())
  end)

  it("is split across devices", function()
    if device.units == 1 then
      return pending("needs two compute units")
    end
    local shares = opencl.run(
      ([[
      local other = assert(device:partition(1))
      local add = assert(device:kernel [=[
        kernel void add(global int *out, global const int *rows) {
          out[get_global_id(1) * 3 + get_global_id(0)] += rows[11 - get_global_id(1)] + get_global_id(0);
        }]=])
      local rows = pl.random(12, "u8", 1):copy "i32"
      local out = pl.random({ 12, 3 }, "u8", 2):copy "i32"
      local before = out:copy()
      local parts = assert(add:run {
        out, rows, range = { 3, 12 }, group = { 3, 2 }, devices = { device, other }, weights = { 2, 1 } })
      for r = 1, 12 do for c = 1, 3 do assert(out:get(r, c) == before:get(r, c) + rows[13 - r] + c - 1) end end
      assert(parts[2].device == other and parts[2].kernel > 0 and other:usage().bytes == 0)
      print(parts[1].offset, parts[1].count, parts[2].offset, parts[2].count)

      -- The range is rounded up, and the devices' elements alternate.
      local turn, both = assert(device:kernel [=[
        kernel void turn(global int *out, global int *count, int step) {
          int r = get_global_id(1), c = get_global_id(0);
          if (r < 70) out[c * 70 + r] = 100 * r + c;
          if (c == 0) atomic_add(count + 1, step);
        }]=]), { device, other }
      local turned, count = pl.zeros({ 36, 70 }, "i32"), pl.zeros(2, "i32")
      print(pcall(turn.run, turn, { turned, count, 1, range = { 36, 72 }, devices = both }))
      assert(pl.kernels.sum(turned) == 0 and count[2] == 0)
      assert(turn:run { turned, count, 0, range = { 36, 72 }, devices = both })
      for r = 0, 69 do for c = 0, 35 do assert(turned:get(c + 1, r + 1) == 100 * r + c) end end
      print(pcall(add.run, add, { device:upload(out), rows, range = { 3, 12 }, devices = both }))
      print(pcall(add.launch, add, { other:upload(out), other:upload(rows), range = 1 }))

      local slow, x = assert(device:kernel(%q)), device:zeros(1, "f32")
      local first = slow:launch { x, 2e7, 1, range = 1 }
      other:zeros(1):start_upload(pl.zeros(1), { after = first }):wait()
      assert(first:done())]]):format(opencl.SLOW)
    )
    assert.matches(
      "^0\t8\t8\t4\n.*several devices changed element 2 of count.*"
        .. "argument 1 must be a host array.*out is on another device",
      shares
    )
  end)

  it("takes a parent's device array, and is ordered by what it writes", function()
    local y, g = f32 { 1, 2, 3, 4 }, pl.dag.new()
    g:task("sums", { run = { kernel = "scan", f32 { 1, 1, 1, 1 } } })
    g:task("add", { writes = y, run = { kernel = saxpy, y, pl.dag.result "sums", 10, range = 4 } })
    g:task("total", { reads = y, run = { kernel = "sum", y } })
    assert.equal(3, g:span())
    assert.equal(110, assert(g:run { p = 2 }).results.total)
  end)

  it("is a task in a graph, as the built-in ones are", function()
    local x, y, g = device:zeros(4, "f32"), f32 { 1, 2, 3, 4 }, pl.dag.new()
    local z = device:zeros(4, "f32")
    g:task("fill", { run = { kernel = slow, x, 2e7, 4, range = 1 } })
    g:task("left", { after = { "fill" }, run = { kernel = saxpy, y, x, 10, range = 4, queue = 2 } })
    g:task("right", { after = { "fill" }, run = { kernel = saxpy, z, x, 1, range = 4, queue = 3 } })
    g:task("join", { after = { "left", "right" }, run = { kernel = "triad", y, z } })
    g:task("total", { after = { "left" }, run = { kernel = "sum", y } })
    g:task(
      "host",
      { run = { kernel = "scan", pl.array { 1, 2 }, backend = "opencl", device = device } }
    )
    g:task("read", {
      after = { "join", "total", "host" },
      run = function(results)
        return { results.join:totable(), results.total, results.host[2] }
      end,
    })
    local results = assert(g:run { p = 2 }).results
    assert.same({ 27, 28, 29, 30 }, results.join:download():totable())
    assert.same({ { 27, 28, 29, 30 }, 90, 3 }, results.read)
    assert.is_true(results.fill > 0)

    g:task("lost", { run = { kernel = "pi", n = 10, backend = "opencl", device = "no such" } })
    opencl.fails('task "lost" failed: no OpenCL device matches', g:run { p = 2 })
    g:task("wrong", { run = { kernel = saxpy, y, range = 4 } })
    assert.error_matches(function()
      g:run()
    end, 'task "wrong": saxpy takes 3 arguments, got 1')
    assert.error_matches(function()
      g:task("none", { run = { kernel = {} } })
    end, "one from pl.kernel or device:kernel")
  end)
end)
