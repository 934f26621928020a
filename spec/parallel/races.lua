-- Workers that depend on each other, in plain Lua so that they also run under ThreadSanitizer.
local pl = require "parlab"

local parallel, atomic, races = pl.parallel, pl.parallel.atomic, {}

local function fails(part, ...)
  local succeeded, problem = pcall(...)
  assert(not succeeded and problem:find(part), tostring(problem))
end

races["a lock keeps updates apart"] = function(p)
  local lock, total = parallel.lock(), pl.zeros(1, "i64")
  parallel.spmd(function()
    for _ = 1, 2000 do
      local _ <close> = lock:acquire()
      total[1] = total[1] + 1
    end
  end, { p = p })
  assert(total[1] == 2000 * p)
end

races["atomics lose nothing"] = function(p)
  for _, dtype in ipairs { "f64", "f32", "i64", "i32", "u8" } do
    local cells = pl.array({ 0, 99, 0, 0 }, dtype)
    parallel.spmd(function(worker)
      for _ = 1, 1000 do
        atomic.add(cells, 1, 3)
        atomic.add(cells, 1, -3)
      end
      atomic.add(cells, 1, worker)
      atomic.min(cells, 2, worker)
      atomic.max(cells, 3, worker)
      repeat
        local seen = atomic.get(cells, 4)
      until atomic.compare_and_set(cells, 4, seen, seen + 2)
    end, { p = p })
    assert(cells[1] == p * (p + 1) // 2 and cells[2] == 1 and cells[3] == p and cells[4] == 2 * p)
  end
end

races["barriers separate supersteps"] = function(p)
  local ring = pl.zeros(p)
  parallel.spmd(function(worker)
    ring[worker] = worker
    for _ = 1, 20 * p + 1 do
      parallel.barrier()
      local next_one = ring[worker % p + 1]
      parallel.barrier()
      ring[worker] = next_one
    end
  end, { p = p })
  for worker = 1, p do
    assert(ring[worker] == worker % p + 1)
  end
end

races["a semaphore admits only so many"] = function(p)
  local seats, count = parallel.semaphore(2), pl.zeros(2, "i32")
  parallel.spmd(function()
    for _ = 1, 300 do
      local _ <close> = seats:acquire()
      atomic.max(count, 2, atomic.add(count, 1, 1) + 1)
      atomic.add(count, 1, -1)
    end
  end, { p = p })
  assert(count[2] >= 1 and count[2] <= 2 and tostring(seats) == "semaphore with 2 permits")
end

races["a condition passes the turn"] = function(p)
  local lock, changed, turn = parallel.lock(), parallel.condition(), pl.zeros(1, "i64")
  parallel.spmd(function(worker)
    for round = 0, 29 do
      local _ <close> = lock:acquire()
      while turn[1] ~= round * p + p - worker do
        changed:wait(lock)
      end
      turn[1] = turn[1] + 1
      changed:broadcast()
    end
  end, { p = p })
  assert(turn[1] == 30 * p)
end

races["a bounded channel delivers each message once, in order"] = function(p)
  local channel = parallel.channel(2)
  local sums = parallel.spmd(function(worker)
    if worker == 1 then
      for i = 1, 500 do
        channel:send { i }
        assert(#channel <= 2)
      end
      return channel:close() and 0
    end
    local sum, last = 0, 0
    for message in channel.receive, channel do
      assert(message[1] > last)
      sum, last = sum + message[1], message[1]
    end
    return sum
  end, { p = p + 1 })
  assert(pl.kernels.sum(pl.array(sums)) == 125250)
end

races["nested calls share a lock and an array"] = function(p)
  local lock, total = parallel.lock(), pl.zeros(1)
  parallel.spmd(function()
    parallel.map(50, function(i)
      local _ <close> = lock:acquire()
      total[1] = total[1] + i
    end, { p = 2 })
  end, { p = p })
  assert(total[1] == 1275 * p)
end

races["an error ends every kind of wait"] = function(p)
  local lock, channel = parallel.lock(), parallel.channel()
  local waits = {
    function()
      error("the first", 0)
    end,
    parallel.barrier,
    function()
      channel:receive()
    end,
    function()
      parallel.condition():wait(lock:acquire())
    end,
    function()
      parallel.spmd(function()
        channel:receive()
      end, { p = p })
    end,
    function()
      pl.kernels.pi(1e15, { p = 1 })
    end,
  }
  fails("^the first\n", parallel.spmd, function(worker)
    waits[worker]()
  end, { p = #waits })
  assert(tostring(lock) == "lock, free")
end

races["a deadlock is reported, even if it is caught"] = function(p)
  local channel = parallel.channel()
  fails("deadlock", parallel.spmd, function()
    parallel.spmd(function()
      pcall(channel.receive, channel)
    end, { p = 2 })
  end, { p = p })
end

races["a farm does each task once"] = function(p)
  for _, mode in ipairs { "pull", "push" } do
    local results = parallel.farm({ 1 }, function(node, spawn)
      for child = 2 * node, node < 64 and 2 * node + 1 or 0 do
        spawn(child)
      end
      return node
    end, { p = p, mode = mode })
    for i = 1, 128 do
      assert(results[i] == (i < 128 and i or nil))
    end
  end
end

races["a spawned task shares the caller's arrays"] = function(p)
  local visits = pl.zeros(50)
  parallel.farm({ { array = visits, at = 1 } }, function(task, spawn)
    task.array[task.at] = task.array[task.at] + 1
    if task.at < #task.array then
      spawn { array = task.array, at = task.at + 1 }
    end
  end, { p = p, mode = "push" })
  assert(table.concat(visits:totable()) == ("1.0"):rep(50))
end

races["workers fetch globals and modules side by side"] = function(p)
  local globals = _G
  for i = 1, 40 do
    globals["RACE_" .. i] = { i }
    package.preload["race_" .. i] = function()
      return { value = i }
    end
  end
  local function total()
    local sum = 0
    for i = 1, 40 do
      sum = sum + _G["RACE_" .. i][1] + require("race_" .. i).value
    end
    return sum
  end
  local sums = parallel.spmd(function()
    assert(os.execute("true") and io.popen("true"):close())
    return parallel.reduce(2, math.min, { map = total, p = 2 })
  end, { p = p })
  for i = 1, 40 do
    globals["RACE_" .. i] = nil
    package.preload["race_" .. i], package.loaded["race_" .. i] = nil, nil
  end
  assert(math.min(table.unpack(sums)) == 1640 and math.max(table.unpack(sums)) == 1640)
end

races["seeded workers share loops, with and without barriers"] = function(p)
  local visits = pl.zeros(100)
  parallel.spmd(function()
    for round = 1, 20 do
      for half = 0, 1 do
        parallel.share(50, function(i)
          visits[50 * half + i] = visits[50 * half + i] + math.random(1, 1)
        end, { schedule = round % 2 == 0 and "dynamic" or "guided", barrier = half == 1 })
      end
    end
  end, { p = p, seed = 1 })
  assert(pl.kernels.sum(visits) == 2000)
end

races["Lua tasks pass results along their edges"] = function(p)
  local g, n = pl.dag.new(), 12
  local function count_paths(results)
    local paths = next(results) and 0 or 1
    for _, result in pairs(results) do
      paths = paths + result.paths
    end
    return { paths = paths }
  end
  for cell = 0, n * n - 1 do
    local after = { cell >= n and cell - n or nil }
    after[#after + 1] = cell % n > 0 and cell - 1 or nil
    g:task(cell, { after = after, run = count_paths })
  end
  assert(g:run({ p = p }).results[n * n - 1].paths == 705432) -- 22 choose 11
end

races["map tasks read a list from their caller, while others fetch globals"] = function(p)
  local lines = {}
  for i = 1, 2000 do
    lines[i] = "a line with the number " .. i
  end
  local function map(line, emit)
    emit(tostring(#line > 0), math.abs(1))
  end
  assert(#pl.mapreduce({ input = lines, map = map, p = p })["true"] == #lines)
end

return races
