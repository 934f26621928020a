local pl = require "parlab"
local support = require "spec.support"

local raises = support.raises

--- Measures a function that does nothing, and also returns the points in the order of their runs.
local function trace(options)
  local calls = {}
  options.fn = function(p, n) calls[#calls + 1] = n and p .. ":" .. n or p end
  options.warmup, options.runs = options.warmup or 0, options.runs or 1
  options.ignore_load = true
  return assert(pl.measure(options)), table.concat(calls, " ")
end

--- A command's reported time stands in for the clock, so that the schedule is exact.
local function runs_taken(times, options)
  local count = 0
  options.ignore_load = true
  options.command, options.p, options.warmup = { "true" }, 1, 0
  function options.time_from()
    count = count + 1
    return times(count)
  end
  return assert(pl.measure(options)):rows()[1]
end

describe("a sweep", function()
  it("warms up, then interleaves its points", function()
    local study, calls = trace { p = { 1, 2, 3 }, warmup = 1, runs = 2 }
    assert.equal("1 2 3 3 2 1 1 2 3", calls)
    assert.equal(2, #study.points[1].samples)
  end)

  for given, expected in pairs {
    ["1,2,4"] = "1 2 4",
    ["1-4"] = "1 2 3 4",
    ["1..3, 8"] = "1 2 3 8",
    ["2-8+3"] = "2 5 8",
    ["1-20x2"] = "1 2 4 8 16",
    ["2,2 1"] = "2 1",
    [3] = "3",
  } do
    it(
      "understands p = " .. given,
      function() assert.equal(expected, select(2, trace { p = given })) end
    )
  end

  it("goes up to the usable processors by default", function()
    assert.equal("1 2 3", select(2, trace { processors = 3 }))
    assert.equal("1 2 4 8 12", select(2, trace { processors = 12 }))
    local rows = trace({}):rows()
    assert.equal(pl.machine().processors, rows[#rows].p)
  end)

  it("crosses p with n, or grows n with p", function()
    local strong, crossed = trace { p = { 1, 2 }, n = { 10, 20 } }
    assert.same({ "strong", "1:10 1:20 2:10 2:20" }, { strong.scaling, crossed })
    for _, n in ipairs { 10, { 10, 20 }, function(p) return 10 * p end } do
      local weak, calls = trace { p = { 1, 2 }, n = n, scaling = "weak" }
      assert.same({ "weak", "1:10 2:20" }, { weak.scaling, calls })
    end
  end)

  it("stops when the interval is tight", function()
    assert.equal(6, runs_taken(function() return 1 end, {}).runs)
    assert.equal(30, runs_taken(function(run) return 1 + run % 2 end, { max_runs = 30 }).runs)
    assert.equal(6, runs_taken(function(run) return 1 + run % 2 end, { precision = 0.5 }).runs)
    assert.equal(9, runs_taken(function() return 1 end, { min_runs = 9 }).runs)
  end)

  it("stops when the budget is spent", function()
    assert.equal(1, runs_taken(function(run) return run end, { budget = 1e-6 }).runs)
    assert.equal(4, runs_taken(function(run) return run end, { budget = 1e-6, min_runs = 4 }).runs)
  end)

  it("summarises a number of samples that is linear in the runs", function()
    local stats, summarized = require("parlab.core").stats, 0
    local summarize = stats.summarize
    finally(function() stats.summarize = summarize end)
    function stats.summarize(samples)
      summarized = summarized + #samples
      return summarize(samples)
    end
    local endless = { max_runs = 3000, precision = 1e-9, budget = 1e9 }
    for _, options in ipairs { { runs = 3000 }, endless } do
      options.p, options.ignore_load, summarized = 1, true, 0
      function options.fn()
        for _ = 1, math.random(5000) do end
      end
      assert.equal(3000, #assert(pl.measure(options)).points[1].samples)
      assert.is_true(summarized < 30 * 3000)
    end
  end)

  it("keeps an outlier, and flags it", function()
    local row = runs_taken(function(run) return run == 3 and 9 or 1 end, { runs = 7 })
    assert.same({ 1, { 3 }, { 1, 1, 9, 1, 1, 1, 1 } }, { row.time, row.outliers, row.samples })
  end)

  it("marks oversubscribed points, and leaves them out of fits", function()
    local study = assert(pl.measure {
      command = { "echo", "{p}" },
      p = { 1, 2, 4 },
      processors = 2,
      runs = 1,
      time_from = function(output) return ({ 8, 4, [4] = 100 })[tonumber(output)] end,
    })
    assert.same({ false, true }, { study:rows()[2].oversubscribed, study:rows()[3].oversubscribed })
    support.close(2, study:predict(4).time, 0.1)
    assert.equal(2, #study:fit { model = "amdahl" }.residuals)
    support.contains("Two points tell little", tostring(study):gsub("%s+", " "))
  end)

  it("names what is wrong", function()
    local function refuses(message, options)
      options.fn = options.fn == nil and function() end or options.fn or nil
      raises("pl.measure: " .. message, pl.measure, options)
    end
    refuses("give exactly one of kernel, command, fn and script", { fn = false })
    refuses("give exactly one of kernel, command, fn and script", { kernel = "sum" })
    refuses("p must be a whole number of at least 1, got 0", { p = 0 })
    refuses("p[2] must be a whole number of at least 1, got 1.5", { p = { 1, 1.5 } })
    refuses("p must have from 1 to 10000 values", { p = "1-1e9" })
    refuses("p must have from 1 to 10000 values", { p = {} })
    refuses('unknown option "warmups" (did you mean "warmup"?)', { warmups = 1 })
    refuses("the option shell does not go with fn", { shell = true })
    refuses("the option min_runs is above the option max_runs", { min_runs = 3, max_runs = 2 })
    refuses(
      "weak scaling needs one n, or one for each of the 3 p",
      { p = "1-3", n = { 1, 2 }, scaling = "weak" }
    )
    refuses("fn must be a function of p and n, got 3", { fn = 3 })
    for _, p in ipairs { "", "4-1", "1-8x1", "1,,2", "two" } do
      assert.error_matches(function() pl.measure { fn = print, p = p } end, 'text such as "1,2,4"')
    end
  end)
end)

describe("measuring a function #timed", function()
  it("hands it what prepare made", function()
    local seen
    pl.measure {
      p = 2,
      n = 5,
      runs = 1,
      prepare = function(p, n) return p * n end,
      fn = function(...) seen = { ... } end,
    }
    assert.same({ 2, 5, 10 }, seen)
  end)

  it("counts an error as a failed run", function()
    local study =
      assert(pl.measure { p = { 1, 2 }, runs = 5, fn = function(p) assert(p == 1, "no") end })
    assert.same(
      { 5, 0, 3 },
      { #study.points[1].samples, #study.points[2].samples, study.points[2].failures }
    )
    assert.same(
      { nil, "every run failed; at p = 1: never" },
      { pl.measure { p = 1, fn = function() error("never", 0) end } }
    )
  end)

  it("understands what os.execute returns", function()
    assert.equal(
      "every run failed; at p = 1: exit 3",
      select(2, pl.measure { p = 1, fn = function() return os.execute("exit 3") end })
    )
    local calls = 0
    local study = assert(pl.measure {
      p = 1,
      runs = 5,
      ignore_load = true,
      fn = function()
        calls = calls + 1
        return os.execute(calls < 3 and "true" or "exit 130")
      end,
    })
    assert.same({ true, 1 }, { study.interrupted, study:rows()[1].runs })
  end)

  it("keeps its samples when prepare fails later on", function()
    local calls = 0
    local row = assert(pl.measure {
      p = 1,
      runs = 5,
      fn = function() end,
      prepare = function()
        calls = calls + 1
        assert(calls ~= 4, "download interrupted!")
      end,
    }):rows()[1]
    assert.same({ 4, 1 }, { row.runs, row.failures })
  end)

  it("tells Ctrl-C from an error that reads like it", function()
    for _, message in ipairs { "download: interrupted!", "interrupted!" } do
      local function fails(p) return p == 2 and error(message, 0) end
      local study = assert(pl.measure { p = { 1, 2 }, runs = 2, fn = fails })
      assert.same({ message }, { study.points[2].failure, study.interrupted })
    end
    local function limited()
      debug.sethook(function()
        debug.sethook()
        error("too many steps", 0)
      end, "", 100)
      for _ = 1, 1000 do end
    end
    assert.equal("every run failed; at p = 1: too many steps", select(2, pl.measure { p = 1, fn = limited }))
    local run = support.lua [[
      local calls = 0
      local study = pl.measure { p = 1, runs = 9, warmup = 0, ignore_load = true, fn = function()
        calls = calls + 1
        pcall(function() -- this swallows it
          if calls == 3 then
            io.popen("kill -INT $PPID"):close()
            while true do end
          end
        end)
      end }
      print(study.interrupted, calls)]]
    assert.equal("true\t3\n", run.out)
  end)

  it("stops on Ctrl-C inside a coroutine", function()
    local run = support.lua [[
      os.execute("(sleep 0.5; kill -INT $PPID) &")
      coroutine.wrap(function()
        print(pl.measure { p = 1, runs = 1e6, fn = function() for _ = 1, 1e6 do end end }.interrupted)
      end)()]]
    assert.equal("true\n", run.out)
  end)

  it("times a baseline beside it", function()
    local study =
      assert(pl.measure { p = 2, runs = 3, fn = function() end, baseline = function() end })
    assert.same({ 1, 3 }, { #study.points, #study.baselines[1].samples })
  end)
end)

describe("measuring a kernel #timed", function()
  for kernel in pairs(pl.kernels) do
    it("verifies " .. kernel .. ", and splits its time", function()
      local study = assert(pl.measure {
        kernel = kernel,
        n = kernel == "queens" and 8 or 150,
        p = { 1, 2 },
        runs = 3,
        processors = 2,
        ignore_load = true,
      })
      assert.same(
        { kernel, 2, 2 },
        { study.workload.kernel, #study:rows(), #study.points[2].busy[3] }
      )
      assert.is_nil(study.points[2].failures)
      local losses = study:rows()[2].losses
      support.close(
        1,
        losses.useful + losses.inflation + losses.serial + losses.imbalance + losses.overhead
      )
    end)
  end

  it("verifies every element type, boundary and variant", function()
    for _, options in ipairs {
      { kernel = "sum", dtype = "i64" },
      { kernel = "histogram", dtype = "i32" },
      { kernel = "life", steps = 60, boundary = "wrap", partition = "tiles" },
      { kernel = "scan", dtype = "u8", exclusive = true },
      { kernel = "sort", dtype = "i32", variant = "hypercube" },
      { kernel = "sum", dtype = "f32", variant = "textbook" },
      { kernel = "matmul", dtype = "f32", backend = "openmp" },
      { kernel = "blur", dtype = "f32", steps = 30, boundary = "wrap" },
    } do
      options.n, options.p, options.runs = 100, 3, 1
      assert.is_nil(assert(pl.measure(options)).points[1].failures)
    end
  end)

  it("takes a sequential baseline when p = 1 is not measured", function()
    local study = assert(pl.measure { kernel = "synthetic", n = 100, p = 2, runs = 2 })
    assert.same(
      { "the textbook variant on one thread", 2 },
      { study.baselines[1].name, #study.baselines[1].samples }
    )
  end)

  it("holds a slow variant against the fastest one #unsanitized", function()
    local study =
      assert(pl.measure { kernel = "matmul", variant = "textbook", n = 300, p = 1, runs = 1 })
    assert.equal("the tuned variant on one thread", study.baselines[1].name)
  end)

  it("grows the work, not the side, under weak scaling", function()
    local study =
      assert(pl.measure { kernel = "matmul", n = 20, p = { 1, 8 }, scaling = "weak", runs = 1 })
    assert.equal(40, study.points[2].n)
  end)

  it("knows a sum over more than the caches for memory-bound", function()
    local caches = pl.machine().caches
    local large = (caches[1] and caches[#caches].bytes or 0) // 8 + 1000
    assert.is_true(
      assert(pl.measure { kernel = "sum", n = large, p = 1, runs = 1 }).points[1].memory_bound
    )
    assert.is_nil(
      assert(pl.measure { kernel = "matmul", n = 64, p = 1, runs = 1 }).points[1].memory_bound
    )
  end)

  it(
    "ends a run at its time-out",
    function()
      assert.same(
        { nil, "every run failed; at p = 1: timed out after 0.05 s" },
        { pl.measure { kernel = "synthetic", n = 1e12, p = 1, timeout = 0.05 } }
      )
    end
  )

  it("names what is wrong", function()
    raises(
      'pl.measure: unknown kernel "matmull" (did you mean "matmul"?)',
      pl.measure,
      { kernel = "matmull" }
    )
    raises(
      "pl.measure: the kernel sum has no option steps",
      pl.measure,
      { kernel = "sum", steps = 2 }
    )
    raises(
      "pl.measure: n must be a whole number of at least 1, got 0.5",
      pl.measure,
      { kernel = "sum", n = 0.5 }
    )
    assert.error_matches(
      function() pl.measure { kernel = "matmul", n = 1e8 } end,
      "^pl.measure: not enough memory"
    )
  end)
end)
