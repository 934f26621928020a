-- parlab in C hosts: the test host of this folder, and the example.
local support = require "spec.support"

local function compile(name, words)
  local program = support.build .. "/" .. name
  local built = support.shell(
    ("cc -Icsrc/include %s $(pkg-config --cflags --libs $LUA_PACKAGE) -lm -pthread -o %s"):format(
      words,
      support.quote(program)
    )
  )
  assert.equal(0, built.code, built.err)
  return support.quote(program)
end

describe("in a C host #unsanitized", function()
  local host
  setup(function()
    host = compile("host", "spec/host/*.c")
  end)

  local PRELUDE = [[
    local pl = require "parlab"
    local a = pl.array { 1, 2, 3 }
    local function threads()
      local status <close> = io.open("/proc/self/status")
      return tonumber(status:read("a"):match("Threads:%s*(%d+)"))
    end
    local function await_one_thread()
      local deadline = pl.clock() + 5 -- the kernel counts a thread a little longer than join does
      while threads() ~= 1 do assert(pl.clock() < deadline, "threads are left") end
    end
    local function refuses(part, ...)
      local succeeded, problem = pcall(...)
      assert(not succeeded and problem:find(part, 1, true), tostring(problem))
    end
  ]]

  local function succeeds(code, states)
    assert.same(
      { out = "", err = "", code = 0 },
      support.shell(("%s %s %d"):format(host, support.quote(PRELUDE .. code), states or 1))
    )
  end

  local USE = [[
    local pl = require "parlab"
    local channel = pl.parallel.channel()
    pl.parallel.spmd(function() channel:send(pl.kernels.pi(10, { p = 2 })) end, { p = 2 })
    assert(#channel == 2 and pl.kernels.sum(host.wrap_owned(), { p = 3 }) == 6)]]

  it("leaks no memory and no thread in a thousand states", function()
    succeeds(([[
      local function cycle(times) for _ = 1, times do assert(host.in_states(%q, 1)) end end
      cycle(50)
      local before = host.heap_bytes()
      cycle(1000)
      await_one_thread()
      assert(host.in_use() == 0)
      assert(host.heap_bytes() - before < 16 * 1000, host.heap_bytes() - before)]]):format(USE))
  end)

  it("works in several states on several threads at once", function()
    succeeds(("for _ = 1, 10 do assert(host.in_states(%q, 6)) end"):format(USE))
  end)

  for _, backend in ipairs { "pthreads", "openmp" } do
    it("survives closing the state and forking on " .. backend, function()
      succeeds(
        ([[
        local function work() assert(pl.kernels.sum(a, { p = 3, backend = %q }) == 6) end
        work()
        assert(host.in_child(work) == 0)
        work()]]):format(backend),
        5
      )
    end)
  end

  it("runs and cancels Lua workers after a fork", function()
    succeeds [[
      local function work()
        refuses("first", pl.parallel.spmd, function(worker)
          while worker > 1 do end
          error("first")
        end, { p = 3 })
      end
      work()
      assert(host.in_child(work) == 0)]]
  end)

  it("gives a Lua error wherever the allocator fails, and works afterwards", function()
    succeeds [[require "spec.host.starving" (host)]]
  end)

  it("aligns every array to 64 bytes", function()
    succeeds [[for n = 0, 200 do assert(host.address(pl.zeros(n, "u8")) % 64 == 0) end]]
  end)

  it("wraps a buffer without a copy, and releases it once", function()
    succeeds [[
      local whole, tail = host.wrap(0, 0, 4), host.wrap(16, 0, 2)
      pl.parallel.loop(4, function(first, last) for i = first, last do whole[i] = i end end)
      assert(tail[1] == 3 and tail[2] == 4 and host.wrap(0, 0, 2, 2):get(2, 1) == 3)
      assert(pl.kernels.sum(host.wrap(nil, 3, 100)) == 0)

      local kept, dropped = host.wrap_owned(), host.wrap_owned()
      dropped = nil
      collectgarbage()
      assert(host.in_use() == 1 and kept[3] == 3)
      host.detach(kept)
      host.detach(kept)
      assert(host.in_use() == 0 and #kept == 0 and pl.kernels.sum(kept) == 0)
      refuses("out of range", function() return kept[1] end)
      kept = nil
      collectgarbage()
      assert(host.in_use() == 0)]]
  end)

  it("takes a view without gaps, and empties views with their buffer", function()
    succeeds [[
      local m = pl.zeros { 2, 3 }
      assert(host.address(m:row(2)) == host.address(m) + 24)
      refuses("must be contiguous", host.address, m:column(2))
      local buffer = host.wrap_owned()
      local view = buffer:view({ 2, 3 }):view { 2, 2 }
      refuses("this is a view", host.detach, view)
      refuses("does not wrap", host.detach, pl.zeros(1 << 18) + 1)
      host.detach(buffer)
      assert(#view == 0)

      view = host.wrap_owned():view { 2, 3 }
      collectgarbage()
      assert(host.in_use() == 1 and view[2] == 3)]]
  end)

  it("wraps an empty buffer at NULL, and releases that too", function()
    succeeds [[
      assert(#host.wrap_null(0) == 0)
      refuses("no buffer to release", host.wrap_null, 1)
      collectgarbage()
      assert(host.in_use() == 0)]]
  end)

  it("refuses buffers that kernels could not use", function()
    succeeds [[
      refuses("not aligned", host.wrap, 4, 0, 2)
      refuses("size is negative", host.wrap, 0, 0, -1)
      refuses("more than memory can address", host.wrap, 0, 0, 1 << 40, 1 << 40)
      refuses("element type", host.wrap, 0, 5, 2)
      refuses("does not wrap", host.detach, a)
      refuses("must be an array", host.address, {})
      refuses("out must be another array", pl.kernels.scan, host.wrap(0, 0, 4), { out = host.wrap(8, 0, 4) })]]
  end)

  it("runs the kernels on buffers that are aligned only to an element", function()
    succeeds [[
      for code, dtype in ipairs { "f64", "f32" } do
        local size, n = 16 // (2 * code), 90
        local function shifted(array, slot)
          local view = host.wrap(slot * 70000 // 64 * 64 + size, code - 1, n, n)
          for i = 1, n * n do view[i] = array[i] end
          return view
        end
        local m = pl.random({ n, n }, dtype, 1)
        for _, name in ipairs { "scan", "blur", "jacobi", "floyd_warshall", "matmul", "sort" } do
          local function run(x, out)
            local options = { p = 2, out = name ~= "sort" and out or nil }
            return pl.kernels[name](x, name == "matmul" and x or options, options)
          end
          local expected, actual = run(m:copy()), run(shifted(m, 0), shifted(m, 1))
          for i = 1, n * n do assert(math.abs(actual[i] - expected[i]) <= 1e-5 * expected[i], name) end
        end
      end]]
  end)

  it("runs a native workload like a built-in kernel", function()
    succeeds [[
      pl.measure { kernel = "sum", n = 10, p = 1, runs = 1 }
      host.add_workload("thrice")
      host.add_workload("thrice") -- as a module does that is loaded again
      refuses("already is a kernel thrice", host.add_workload, "thrice", 9)
      for _, schedule in ipairs { "block", "cyclic", "guided" } do
        assert(pl.kernels.thrice(1000, { p = 3, schedule = schedule }) == 3 * 500500)
      end
      local study = assert(pl.measure { kernel = "thrice", n = 1e4, p = { 1, 2 }, runs = 3, ignore_load = true })
      assert(#study:rows() == 2 and tostring(study):find("imbalance"))

      local help = require("parlab.help").text
      assert(help(pl.kernels.thrice):find("^pl.kernels.thrice%(n.*of the host.*schedule"))
      assert(help("thrice") == help(pl.kernels.thrice))

      local g = pl.dag.new():task("a", { run = { kernel = "thrice", n = 4 } })
      g:task("b", { after = "a", run = function(results) return results.a + 1 end })
      assert(g:run({ p = 2 }).results.b == 31)

      assert(select(2, pl.kernels.thrice(13, { p = 2 })) == "thirteen is unlucky")
      assert(select(2, pl.measure { kernel = "thrice", n = 13, p = 1 }):find("unlucky"))
      refuses("seven cannot be prepared", pl.kernels.thrice, 7)
      refuses("give n", pl.measure, { kernel = "thrice" })
      refuses("already is a kernel sum", host.add_workload, "sum")
      refuses("the name must be", host.add_workload, "a b")
      refuses("the name must be", host.add_workload)]]
  end)

  it("runs a kernel with arrays and numbers under any schedule or partition", function()
    succeeds [[
      for _, name in ipairs { "axpy", "axpy", "neighbours", "largest_row", "scalars" } do
        host.add_kernel(name)
      end
      local k, n = pl.kernels, 10000
      for _, schedule in ipairs { "block", "cyclic", "guided" } do
        local y, how = pl.zeros(n), { p = 3, schedule = schedule }
        assert(rawequal(k.axpy(y, pl.range(1, n):copy("f64"), 2, how), y))
        for i = 1, n do assert(y[i] == 2 * i) end
        how.range = 7
        assert(k.scalars(0.5, 0.25, 1 << 40, -3, 200, how) == 14 * (197.75 + 2 ^ 40))
      end
      local part = k.axpy(pl.zeros(3), a, 1, { range = { 2, 3 } })
      assert(table.concat(part:totable(), " ") == "0.0 2.0 3.0")

      local u = pl.range(1, 63):copy("i32"):reshape { 7, 9 }
      for _, partition in ipairs { false, "tiles", "columns" } do
        local v = k.neighbours(pl.zeros({ 7, 9 }, "i32"), u, { p = 4, partition = partition or nil })
        for i = 1, 7 do
          for j = 1, 9 do
            local is_inside = i > 1 and i < 7 and j > 1 and j < 9
            assert(v:get(i, j) == (is_inside and 4 * u:get(i, j) or 0))
          end
        end
      end
      k.neighbours(pl.zeros({ 1, 1 }, "i32"), pl.zeros({ 1, 1 }, "i32"))

      local profile, m = {}, pl.array({ { -5, -2 }, { -1, -3 }, { -9, 0 } }, "f32")
      assert(k.largest_row(m, { p = 4, profile = profile }) == -4)
      assert(profile.flops == 6 and profile.bytes == 24)
      assert(select(2, k.axpy(pl.zeros(3), a, 13, { p = 2 })) == "thirteen is unlucky")]]
  end)

  it("lets no call take such a kernel outside its arrays", function()
    succeeds [[
      host.add_kernel("axpy")
      host.add_kernel("neighbours")
      local k, y, u = pl.kernels, pl.zeros(3), pl.zeros({ 4, 4 }, "i32")
      refuses("pl.kernels.axpy: x must have 2 elements, got 3", k.axpy, pl.zeros(2), a, 1)
      refuses("y must be a vector of f64", k.axpy, pl.zeros(3, "f32"), a, 1)
      refuses("must not overlap", k.axpy, y, y, 1)
      refuses("x must be contiguous", k.axpy, y, pl.zeros({ 3, 2 }):column(1), 1)
      refuses("the range ends at 4, but the first array at 3", k.axpy, y, a, 1, { range = 4 })
      refuses("it takes 3 arguments", k.axpy, y, a, 1, 2, {})
      refuses("unknown option", k.axpy, y, a, 1, { check = true })
      refuses("a margin of at least 1", k.neighbours, u:copy(), u, { margin = 0 })
      refuses("a margin of at least 1", k.neighbours, u:copy(), u, { range = { { 2, 3 }, { 2, 4 } } })
      refuses("has no kernel axpy", pl.measure, { kernel = "axpy", backend = "mpi" })

      refuses("already is a kernel axpy", host.add_kernel, "axpy", "float y[n]")
      refuses("parlab_add_kernel: the type of y must be", host.add_kernel, "axpy", "short y[n]")
      refuses("must be a matrix", host.add_kernel, "neighbours", "int v[n]")
      refuses("no function to run", host.add_kernel, "other")]]
  end)

  it("has such a kernel studied, swept, explained and run in a graph", function()
    succeeds [[
      host.add_kernel("axpy")
      local function measure(options)
        options.kernel, options.p, options.runs, options.ignore_load = "axpy", 1, 1, true
        return assert(pl.measure(options))
      end
      assert(measure({ args = { pl.zeros(3), a, 1 } }):rows()[1].n == 3)
      local rows = measure({ params = { a = { 1, 2 } }, margin = 1 }):rows()
      assert(#rows == 2 and rows[2].params.a == 2 and rows[2].n == 1000)
      refuses("give the kernel's scalar a", measure, {})
      refuses("has no parameter flags", measure, { params = { flags = { "-O1" } } })
      refuses("has no option check", measure, { args = { a = 1 }, check = true })

      local help = require("parlab.help").text
      assert(help(pl.kernels.axpy):find("^pl.kernels.axpy%(y, x, a, options%?%).*double y%[n%]"))

      local g = pl.dag.new():task("a", { run = { kernel = "axpy", pl.zeros(3), a, 2 } })
      g:task("b", { run = { kernel = "sum", pl.dag.result "a" } })
      assert(g:run({ p = 2 }).results.b == 12)]]
  end)

  it("takes such a kernel from a C module, in workers too", function()
    local dir <close> = support.folder()
    local line = "cc -shared -fPIC -Icsrc/include $(pkg-config --cflags $LUA_PACKAGE) %s -lm -o %s"
    assert.equal(0, support.shell(line:format("spec/host/kernels.c", dir "axpy.so")).code)
    succeeds(([[
      package.cpath = %q .. package.cpath
      require "axpy"
      local last = pl.parallel.map(2, function(factor)
        require "axpy"
        return pl.kernels.axpy(pl.zeros(3), a, factor)[3]
      end, { p = 2 })
      assert(last[1] == 3 and last[2] == 6)]]):format(dir.path .. "/?.so;"))
  end)
end)

describe("the manual's host #unsanitized", function()
  it("prints what the manual says", function()
    local dir <close> = support.folder()
    local source = dir("host.c", support.read("docs/embedding.md"):match("```c\n(.-)```"))
    assert.matches("^32.0\naxpy: .*speedup", support.shell(compile("manual", source)).out)
  end)
end)

describe("examples/host.c #unsanitized", function()
  local EXPECTED = "^pi is 3.141593\ncircle: .*Cause: .*is now 2000, and they add up to 1001000"

  it("runs on the shared module", function()
    assert.matches(EXPECTED, support.shell(compile("example", "examples/host.c")).out)
  end)

  it("runs without any file when it is linked statically", function()
    local made = support.shell("make -s static BUILD=" .. support.quote(support.build))
    assert.equal(0, made.code, made.err)
    local archive = support.quote(support.build .. "/lib/libparlab.a")
    local program = compile("static", "-DSTATIC_PARLAB examples/host.c " .. archive .. " -lhwloc")
    local no_paths = ("LUA_PATH#= LUA_CPATH#= "):gsub("#", support.LUA_SUFFIX)
    assert.matches(EXPECTED, support.shell(no_paths .. program).out)
  end)
end)
