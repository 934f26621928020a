-- Workers give what plain Lua would, or an error.
local patterns = require "spec.parallel.differential.patterns"
local pl = require "parlab"
local programs = require "spec.parallel.differential.programs"
local support = require "spec.support"

local parallel = pl.parallel

local function output(number, pattern, p)
  local code = "require 'spec.parallel.differential.run' (%d, %q, %d)"
  return support.output(support.lua(code:format(number, pattern, p)))
end

describe("every pattern, against plain Lua,", function()
  for number, program in ipairs(programs) do
    it((program.refused and "refuses " or "agrees on ") .. program.name, function()
      local expected = output(number, "plain", 1)
      assert.matches("^{", expected)
      local runs = { { "map", 1 } }
      for pattern in pairs(patterns) do
        runs[#runs + 1] = pattern ~= "plain" and { pattern, 3 } or nil
      end
      for _, run in ipairs(runs) do
        local found = output(number, run[1], run[2])
        if program.refused then
          assert.matches("^error: ", found, run[1])
          support.contains(program.refused, found)
        else
          assert.equal(expected, found, run[1])
        end
      end
    end)
  end
end)

describe("what a worker read in one call", function()
  it("is read anew in the next if the caller has changed it, or the worker has", function()
    local run = support.lua [[
      local function read()
        return math.abs(-1) .. math.pi // 1 .. tostring(LATER) .. ("a"):rep(2)
      end
      local function spoil() read() tostring = type end
      local function show() print(pl.parallel.map(1, read)[1] == read()) end
      for _, change in ipairs {
        function() end,
        function() math.abs = math.floor end,
        function() math.pi = 4 end,
        function() math.pi = 4.0 end,
        function() setmetatable(_G, { __index = { LATER = 1 } }) end,
        function() setmetatable(_G, nil).LATER = 2 end,
        function() LATER = 3 end,
        function() string.rep = string.sub end,
        function() math = setmetatable({ pi = 5 }, { __index = math }) end,
        function() pcall(pl.parallel.map, 1, spoil) end,
        function() pl.parallel.map(1, spoil, { scratch = true }) end,
      } do
        show()
        change()
        show()
      end]]
    assert.same({ out = ("true\n"):rep(22), err = "", code = 0 }, run)
  end)
end)

describe("a change that a later task undoes", function()
  for name, source in pairs {
    ["variable 'sign'"] = "local sign = 1 return function() sign = -sign return sign end",
    ["table 't'"] = "local t = { sign = 1 } return function() t.sign = -t.sign return t.sign end",
    ["global 'SIGN'"] = "return function() SIGN = -SIGN return SIGN end",
  } do
    it("is refused, in the " .. name, function()
      local body = load(source, "=program", "t", setmetatable({ SIGN = 1 }, { __index = _G }))()
      for _, pattern in ipairs { "map", "fork", "farm", "divide", "mapreduce", "graph" } do
        for p = 1, 2 do
          support.contains(name, support.error_of(patterns[pattern], 4, body, p))
        end
      end
    end)
  end

  it("is refused if it comes late, and harmless within one range", function()
    local is_inside = false
    local function body(i)
      if i == 71 or i == 75 then
        is_inside = not is_inside
      end
      return is_inside
    end
    local problem = support.error_of(parallel.map, 100, body, { p = 2, schedule = "cyclic" })
    support.contains("variable 'is_inside'", problem)
    local results = parallel.map(100, body, { p = 2, schedule = "block" })
    assert.same(patterns.plain(100, body), results)
  end)
end)

describe("a proxy", function()
  local data = { 3, 4, 5 }
  local function length()
    return #data
  end
  local function count(input)
    return (pl.mapreduce {
      input = input,
      map = function(item, emit, key)
        emit(key, item)
      end,
    })
  end

  it("gives its items", function()
    local proxy = setmetatable({}, { __index = data, __len = length })
    assert.same({ "3", "4", "5" }, parallel.map(proxy, tostring))
    assert.same({ "3", "4", "5" }, (parallel.farm(proxy, tostring)))
    assert.equal(5, parallel.reduce(proxy, math.max))
    assert.same({ { 3 }, { 4 }, { 5 } }, count(proxy))
    local function entries()
      return pairs { a = 1 }
    end
    assert.same({ a = { 1 } }, count(setmetatable({}, { __pairs = entries })))
  end)

  it("is refused if it has no length", function()
    local proxy = setmetatable({}, { __index = data })
    support.contains("no __len", support.error_of(parallel.map, proxy, tostring))
  end)
end)

describe("scratch", function()
  it("lets a worker change all its copies, for that call alone", function()
    local run = support.lua [[
      package.loaded.cfg, COUNT = { n = 0 }, 0
      local function bump()
        local cfg = require "cfg"
        cfg.n, COUNT, string.n, NEW = cfg.n + 1, COUNT + 1, (string.n or 0) + 1, (NEW or 0) + 1
        return cfg.n .. COUNT .. string.n .. NEW
      end
      for _ = 1, 2 do print(table.unpack(pl.parallel.map(2, bump, { p = 1, scratch = true }))) end
      print(package.loaded.cfg.n, COUNT, string.n, NEW)]]
    assert.equal("1111\t2222\n1111\t2222\n0\t0\tnil\tnil\n", run.out)
  end)

  it("gives back a changed table as a copy, and a class as itself", function()
    local Class, buffer = { made = 0 }, { {} }
    local result = parallel.map(1, function()
      Class.made, buffer[1].x = 1, 2
      return setmetatable({ buffer }, Class)
    end, { scratch = true })[1]
    assert.same({ { { { x = 2 } } }, { {} } }, { result, buffer })
    assert.is_true(getmetatable(result) == Class and Class.made == 0)
  end)
end)

describe("an item", function()
  local function mark(item)
    item.inner.marked = true
    return item
  end

  it("comes back as itself, or with its changes", function()
    for _, pattern in ipairs { parallel.map, parallel.farm } do
      local items = { { inner = {} }, { inner = {}, other = {} } }
      items[2].inner.outer = items[2]
      local results = pattern(items, function(item)
        return item.other and mark(item) or item
      end)
      assert.is_true(results[1] == items[1] and results[2].other == items[2].other)
      assert.is_true(results[2].inner.marked and results[2].inner.outer == results[2])
      assert.is_nil(items[2].inner.marked)
    end
  end)

  it("may not change unless it is returned, nor if others can reach it", function()
    local shared = {}
    for _, pattern in ipairs { parallel.map, parallel.farm } do
      local function refused(part, items, body)
        support.contains(part, support.error_of(pattern, items, body, { p = 2 }))
      end
      refused("an item that it did not return", { { inner = {} } }, function(item)
        return mark(item) and 1
      end)
      refused("several items share", { { inner = shared }, { inner = shared } }, mark)
      refused("can reach through the captured table 'shared'", { { inner = shared } }, function(item)
        return shared and mark(item)
      end)
    end
  end)

  it("keeps its length if it has holes", function()
    local holed = { 10, 20, 30, 40, 50 }
    assert.equal(5, #holed)
    holed[2], holed[3] = nil, nil
    assert.same({ #holed }, parallel.map({ holed }, rawlen))
    local channel = parallel.channel()
    channel:send(holed)
    assert.equal(#holed, #channel:receive())
  end)

  it("may not change if the function has the list, which is named", function()
    local rows = { { v = 1 }, { v = 2 } }
    local problem = support.error_of(parallel.map, rows, function(row)
      row.v = row.v / #rows
      return row
    end)
    support.contains("other items can reach through the captured variable 'rows'", problem)
  end)

  it("may not change if another worker reads it later through a global", function()
    local run = support.lua [[
      ITEMS = { {}, {} }
      local turn = pl.parallel.semaphore(0)
      print(pcall(pl.parallel.map, ITEMS, function(item)
        if pl.parallel.worker() == 1 then
          item.x = turn:release() and 1
          return item
        end
        turn:acquire()
        os.execute("sleep 0.05")
        return ITEMS[1].x
      end, { p = 2, schedule = "block" }))]]
    assert.matches("^false.*a worker changed an item", run.out)
  end)

  it("of divide may be used up, unless it is the caller's", function()
    local options = { p = 1 }
    function options.split(list)
      return #list > 2 and { { table.unpack(list, 1, 2) }, { table.unpack(list, 3) } }
    end
    options.solve = table.remove
    function options.combine(answers)
      return table.remove(answers) + table.remove(answers)
    end
    assert.equal(2 + 4 + 5, parallel.divide({ 1, 2, 3, 4, 5 }, options))
    support.contains("a part of the problem", support.error_of(parallel.divide, { 1, 2 }, options))
  end)

  it("that a task gets from its parent is held to the same", function()
    local function run(child)
      local graph = pl.dag.new():task("a", { run = load "return { inner = {} }" })
      return graph:task("b", { after = "a", run = child }):run()
    end
    assert.is_true(run(function(results)
      return mark(results.a)
    end).results.b.inner.marked)
    local _, message = run(function(results)
      return mark(results.a) and 1
    end)
    support.contains("a parent's result that it did not return", message)
  end)
end)

describe("nil and a message", function()
  local function body(i)
    if i % 2 == 0 then
      return nil, "even " .. i
    end
    return i
  end

  it("fail the call, which gives the first message and the other results", function()
    for p = 1, 3 do
      local options, partial = { p = p }, { 1, nil, 3 }
      assert.same({ nil, "item 2 failed: even 2", partial }, { parallel.map(4, body, options) })
      assert.same(
        { nil, "task 2 failed: even 2", partial },
        { parallel.farm({ 1, 2, 3, 4 }, body, options) }
      )
      assert.same({ nil, "function 2 failed: even 2", partial }, { patterns.fork(4, body, p) })
      assert.same({ nil, "worker 2 failed: even 2", partial }, { patterns.spmd(4, body) })
      assert.same(
        { nil, "item 2 failed: even 2" },
        { parallel.reduce(4, math.max, { p = p, map = body }) }
      )
    end
  end)

  it("do so from every function of every pattern", function()
    local function fail()
      return nil, "no luck"
    end
    local function split(n)
      return n > 1 and { n // 2, n - n // 2 }
    end
    local function emit_one(_, emit)
      emit(1, 1)
    end
    for _, call in ipairs {
      { parallel.loop, 4, fail },
      { parallel.reduce, 2, fail, { p = 1 } },
      { parallel.reduce, 2, fail, { p = 2 } },
      { parallel.divide, 99, { split = fail, solve = tostring, combine = table.concat } },
      { parallel.divide, 99, { split = split, solve = fail, combine = table.concat } },
      { parallel.divide, 99, { split = split, solve = tostring, combine = fail } },
      { pl.mapreduce, { input = { 1 }, map = fail } },
      { pl.mapreduce, { input = { 1 }, map = emit_one, combine = fail } },
      { pl.mapreduce, { input = { 1 }, map = emit_one, reduce = fail } },
    } do
      local result, message = call[1](table.unpack(call, 2))
      assert.is_nil(result)
      support.contains("no luck", message)
    end
  end)
end)

describe("reduce", function()
  it("passes nil on as plain Lua does, at every p", function()
    local function join(left, right)
      return (left or "-") .. (right or "-")
    end
    local function map(i)
      return i % 2 == 0 and "x" or nil
    end
    for p = 1, 4 do
      assert.equal("-x-x", parallel.reduce(4, join, { map = map, p = p }))
    end
  end)
end)

describe("an LPeg pattern", function()
  it("that a worker makes can be its result", function()
    local pattern = parallel.map({ "ab" }, require("lpeg").P)[1]
    assert.equal(3, pattern:match "abc")
  end)
end)

describe("a class", function()
  it("of parlab's is the caller's own in what a worker has made", function()
    local made = parallel.map(1, function()
      local times = { { 1, 2, 4, 1, 2, 4 }, { 8, 8, 8, 16, 16, 16 }, { 9, 5, 3, 17, 9, 5 } }
      local study = pl.study { p = times[1], n = times[2], time = times[3] }
      local fit = study:fit { model = "sized" }
      return { fit, pl.dag.chain({ n = 10001 }):analyze { width = false } }
    end)[1]
    assert.near(9, made[1]:time(2, 16), 0.01)
    assert.equal(10001, #made[2].earliest)
    assert.is_true(getmetatable(made[2]) == getmetatable(pl.dag.chain({ n = 1 }):analyze()))
  end)

  it("keeps its identity in an error", function()
    local Problem = {}
    local problem = support.error_of(parallel.map, 1, function()
      error(setmetatable({}, Problem))
    end)
    assert.equal(Problem, getmetatable(problem))
  end)
end)

describe("Ctrl-C", function()
  it("stops a call whose hook was set before it began to watch, but a debugger does not", function()
    local run = support.lua [[
      local run = require("parlab.core").process.run
      debug.sethook(function() end, "cr", 1)
      print(run({ "sleep", "0.1" }, {}).exit_code)
      debug.sethook(function(event) -- it is first due once the C function has begun
        if event == "call" and debug.getinfo(3, "f").func == run then
          debug.sethook()
          error("interrupted!", 0)
        end
      end, "cr", 1)
      print(pcall(function() run({ "sleep", "1000" }, {}) end))]]
    assert.matches("^0\nfalse\t[^\n]*interrupted!\n$", run.out)
  end)

  for name, call in pairs {
    ["os.execute"] = "os.execute(command)",
    ["io.popen"] = "io.popen(command):read 'a'",
    ["a command that ignores it"] = [[os.execute("trap '' INT TERM; " .. command)]],
    ["a nested call"] = "pl.parallel.map({ command }, os.execute)",
  } do
    -- The pipe that the spec reads stays open as long as any `sleep` lives.
    it("ends a map, and its commands, in " .. name, function()
      local script = ([[
        local pl = require "parlab"
        local pid, started = io.open("/proc/self/stat"):read "n", pl.zeros(1)
        print(pcall(pl.parallel.map, 100, function()
          local is_last = pl.parallel.atomic.add(started, 1, 1) == 1
          local command = (is_last and "kill -INT " .. pid .. "; " or "") .. "sleep 1000; true"
          return %s
        end, { p = 2, chunk = 1 }))
        print(started[1] < 10)]]):format(call)
      local run = support.shell("$LUA -e " .. support.quote(script) .. " 2>&1 | cat", 60)
      assert.matches("false\t[^\n]*interrupted!\ntrue\n$", run.out)
      assert.equal(0, run.code)
    end)
  end
end)
