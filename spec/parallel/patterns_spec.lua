local pl = require "parlab"
local support = require "spec.support"

local parallel = pl.parallel
local SCHEMES = { "block", "block_ceil", "cyclic", "block_cyclic", "dynamic", "guided", "weighted", "static" }

local function concat(a, b)
  return a .. b
end

describe("pl.parallel", function()
  for _, schedule in ipairs(SCHEMES) do
    it("loops, maps and reduces in order with " .. schedule, function()
      for _, n in ipairs { 0, 1, 2, 37, 500 } do
        local words, loud = {}, {}
        for i = 1, n do
          words[i], loud[i] = "w" .. i, "W" .. i
        end
        for _, p in ipairs { 1, 2, 5 } do
          local options, visits = { p = p, schedule = schedule }, pl.zeros(n)
          assert.is_true(parallel.loop(n, function(first, last)
            for i = first, last do
              visits[i] = visits[i] + 1
            end
          end, options))
          assert.equal(("1.0"):rep(n), table.concat(visits:totable()))
          assert.same(loud, parallel.map(words, string.upper, options))
          options.initial = ">"
          assert.equal(">" .. table.concat(words), parallel.reduce(words, concat, options))
        end
      end
    end)
  end

  it("runs on the partition that can be inspected", function()
    local function cost(i)
      return i * i
    end
    for _, scheme in ipairs { "block", "cyclic", "weighted" } do
      local partition = pl.partition.loop { last = 40, p = 3, scheme = scheme, costs = cost }
      local owners = parallel.map(40, parallel.worker, { partition = partition })
      for i = 1, 40 do
        assert.equal(partition:owner(i), owners[i])
      end
    end
    assert.same({ 1, 2, 2, 2 }, parallel.map(4, parallel.worker, { p = 2, costs = { 3, 1, 1, 1 } }))
  end)

  it("maps arrays and counts, and keeps false and nil apart", function()
    assert.same({ 2, 3 }, parallel.map(pl.array { 4, 9 }, math.sqrt))
    assert.same(
      { false, nil, 3 },
      parallel.map(3, function(i)
        return ({ false, nil, 3 })[i]
      end)
    )
    local function both(a, b)
      return a and b
    end
    assert.is_false(parallel.reduce({ false, true, true }, both, { p = 3 }))
    assert.equal("123", parallel.reduce(3, concat, { map = tostring }))
  end)

  it("forks recursively, sharing out the processors", function()
    local function fibonacci(n)
      local both = n >= 2
        and parallel.fork {
          function()
            return fibonacci(n - 1)
          end,
          function()
            return fibonacci(n - 2)
          end,
        }
      return both and both[1] + both[2] or n
    end
    assert.equal(144, fibonacci(12))
    local function endless()
      return parallel.fork { endless }
    end
    support.contains("parallel calls may nest 200 deep", support.error_of(endless))
  end)

  it("divides and conquers, also lopsided trees", function()
    local list = pl.random(300, "i32", 1):totable()
    local quicksort = {
      split = function(part)
        local low, high = {}, {}
        for i = 2, #part do
          table.insert(part[i] < part[1] and low or high, part[i])
        end
        return #part > 1 and { low, high } or nil
      end,
      solve = function(part)
        return part
      end,
      combine = function(sorted, part)
        table.insert(sorted[1], part[1])
        return table.move(sorted[2], 1, #sorted[2], #sorted[1] + 1, sorted[1])
      end,
    }
    local expected = table.move(list, 1, #list, 1, {})
    table.sort(expected)
    for _, p in ipairs { 1, 3 } do
      quicksort.p = p
      assert.same(expected, parallel.divide(list, quicksort))
      assert.same(expected, parallel.divide(expected, quicksort))
      assert.same({}, parallel.divide({}, quicksort))
    end
  end)

  it("lets combine see what split did to the problem, at every level", function()
    local function split(range)
      range.middle = (range[1] + range[2]) // 2
      return range[1] <= range[2]
        and { { range[1], range.middle - 1 }, { range.middle + 1, range[2] } }
    end
    local function combine(sums, range)
      return sums[1] + (range.middle or 0) + sums[2]
    end
    local options = { split = split, solve = load "return 0", combine = combine, p = 2 }
    assert.equal(500500, parallel.divide({ 1, 1000 }, options))
  end)

  it("pushes a farm's tasks in turn", function()
    local results, workers = parallel.farm({ 1, false, 3, 4 }, tostring, { p = 3, mode = "push" })
    assert.same({ { "1", "false", "3", "4" }, { 1, 2, 3, 1 } }, { results, workers })
    assert.same({}, (parallel.farm({}, tostring)))
  end)

  it("refuses to spawn from a nested call, whose tasks the farm would miss", function()
    local function work(task, spawn)
      return task == 0 and parallel.map(1, spawn)
    end
    support.contains("not in a nested call", support.error_of(parallel.farm, { 0 }, work))
  end)

  it("names what is wrong with its arguments", function()
    local two = pl.partition.loop { last = 2, p = 2 }
    for part, call in pairs {
      ["body must be a function"] = { parallel.map, {}, 1 },
      ['has the key "x"'] = { parallel.map, { x = 1 }, print },
      ["must be a list without holes"] = { parallel.map, { 1, nil, 3 }, print },
      ["unknown schedule"] = { parallel.loop, 1, print, { schedule = "steady" } },
      ["chunk goes with"] = { parallel.loop, 1, print, { schedule = "block", chunk = 2 } },
      ["3 iterations, but 1 costs"] = { parallel.loop, 3, print, { costs = { 1 } } },
      ["is for 1 to 2, not 1 to 3"] = { parallel.loop, 3, print, { partition = two } },
      ["at most 4096 threads"] = { parallel.spmd, print, { p = 5000 } },
      ["give the option initial"] = { parallel.reduce, {}, concat },
      ["functions[2] must be a function"] = { parallel.fork, { print, 2 } },
      ["split must be a function"] = { parallel.divide, 1, {} },
    } do
      support.contains(part, support.error_of(table.unpack(call)))
    end
  end)
end)

describe("an error in a worker", function()
  it("comes with its traceback, or as the value that it was", function()
    local function inner()
      error("boom")
    end
    local problem = support.error_of(parallel.spmd, function(worker)
      return worker == 2 and inner()
    end, { p = 2 })
    assert.matches(
      "^spec/parallel/patterns_spec.lua:%d+: boom\nstack traceback of worker 2:.*'inner'",
      problem
    )
    assert.same(
      { code = 4 },
      support.error_of(parallel.map, 1, function()
        error { code = 4 }
      end)
    )
    support.contains(
      "stack overflow",
      support.error_of(parallel.map, 1, function()
        local function down()
          return 1 + down()
        end
        return down()
      end)
    )
  end)

  local ENDLESS = [[
    local function spin() while true do end end
    local loops = {
      spin,
      function() while true do pcall(spin) end end,
      function() coroutine.wrap(spin)() end,
      function() while true do coroutine.resume(coroutine.create(spin)) end end,
      function() coroutine.wrap(function() while true do pcall(pl.kernels.queens, 20) end end)() end,
      function() pl.parallel.fork({ spin, spin }, { p = 2 }) end,
      function() pl.dag.new():task("a", { run = spin }):run() end,
      function() pl.parallel.channel():send(pl.parallel.reduce(1e15, math.max)) end,
    }
  ]]

  it("stops the others' endless loops #timed", function()
    local run = support.lua(ENDLESS .. [[
      loops[#loops + 1] = function() os.execute("sleep 0.2") error("the last", 0) end
      print(select(2, pcall(pl.parallel.fork, loops, { p = #loops })):match("[^\n]*"))
      print(pl.parallel.reduce(4, math.max, { p = 4 }))]])
    assert.same({ out = "the last\n4\n", err = "", code = 0 }, run)
  end)

  it("is what Ctrl-C gives, in every such loop #timed", function()
    local run = support.lua(ENDLESS .. [[
      os.execute("(sleep 0.4; kill -INT $PPID) &")
      print(pcall(pl.parallel.fork, loops, { p = #loops }))
      print(pl.parallel.reduce(4, math.max, { p = 4 }))]])
    assert.matches("^false\t[^\n]*interrupted!\n4\n$", run.out)
  end)
end)

describe("the workers' times #quiet #timed", function()
  -- Sleeping takes no processor, so a busy machine cannot make the two alike.
  local function lopsided(p, options)
    parallel.spmd(function(worker)
      local seconds = 0.06 * (worker == 1 and 1 or 0)
      pl.dag.chain({ n = 1, cost = seconds }):run { p = 1 }
      parallel.barrier()
    end, { p = p, profile = options })
  end

  it("leave out the waiting", function()
    local profile = {}
    lopsided(2)
    lopsided(2, profile)
    assert.is_true(
      profile.p == 2 and profile.busy[1] >= 0.06 and profile.busy[2] < profile.busy[1] / 2
    )
  end)

  it("let pl.measure explain a function", function()
    local study = pl.measure {
      fn = function(p)
        lopsided(p)
      end,
      p = { 1, 2 },
      runs = 5,
      processors = 2,
    }
    assert.equal("imbalance", study:diagnose().cause)
  end)

  it("come from a graph's run too", function()
    local g = pl.dag.new():task("long", { cost = 0.06 }):task("short", { run = load "" })
    local function run(p)
      g:run { p = p }
    end
    local study = pl.measure { fn = run, p = { 1, 2 }, runs = 5, processors = 2 }
    assert.equal("imbalance", study:diagnose().cause)
  end)
end)

describe("a Lua task", function()
  it("that fails gives a legible traceback", function()
    local _, message = pl.dag
      .new()
      :task("a", {
        run = function()
          error("boom")
        end,
      })
      :run()
    assert.matches("\n  %[C%]: in %a+ 'error'", message)
  end)

  it("gets the results of functions, kernels and commands", function()
    local g, a = pl.dag.new(), pl.array { 2, 1 }
    g:task("sort", { run = { kernel = "sort", a } })
    g:task("sum", { after = "sort", run = { kernel = "sum", a } })
    g:task("echo", { run = { "echo", "hi", capture = true } }):task("join")
    g:task("own", {
      run = function(_, name)
        return { name, pl.array { 5 } }
      end,
    })
    g:task("all", {
      after = { "sort", "sum", "echo", "join", "own" },
      run = function(r)
        return { r.sort, r.sum, r.echo, r.own[1], r.own[2][1] }
      end,
    })
    local run = assert(g:run { p = 3 })
    assert.same({ a, 3, "hi\n", "own", 5 }, run.results.all)
    assert.is_true(run.costs.join < 1)
  end)

  it("fails by an error or by nil and a message, and stops only its dependants", function()
    local g = pl.dag.new():task("fine", {
      run = function()
        return 1
      end,
    })
    g:task("raises", {
      run = function()
        error("boom")
      end,
    }):task("next", { after = "raises" })
    g:task("declines", {
      run = function()
        return nil, "no input"
      end,
    })
    g:task("odd", {
      run = function()
        error(setmetatable({}, {
          __tostring = function()
            return "odd one"
          end,
        }))
      end,
    })
    local done, message, run = g:run { p = 2 }
    assert.is_nil(done)
    assert.matches('task "raises" failed: [^\n]*boom\nstack traceback', message)
    assert.same({ "no input", "odd one" }, { run.failed.declines, run.failed.odd })
    assert.same({ { fine = 1 }, { "next" } }, { run.results, run.skipped })
  end)

  it("cannot wait at a barrier", function()
    local _, message = pl.dag.new():task("a", { run = parallel.barrier }):run { p = 2 }
    support.contains("order them by edges", message)
  end)

  it("may not change its copies, nor capture a lock", function()
    local count, lock = 0, parallel.lock()
    local g = pl.dag.new():task("a", {
      run = function()
        count = count + 1
      end,
    })
    support.contains("captured variable 'count'", support.error_of(g.run, g))
    assert.is_truthy(g:run { scratch = true })
    g:task("b", {
      run = function()
        lock:acquire()
      end,
    })
    support.contains("cannot capture a lock", support.error_of(g.run, g))
  end)
end)
