-- What two ranks run for spec/bench/mpi.lua. The rivals take turns within one job.
local core = require "parlab.core"
local mpi = require "parlab.mpi"
local pl = require "parlab"
local text = require "parlab.base.text"

local world = mpi.world()
local ROUNDS = math.tointeger(os.getenv("ROUNDS")) or 15

local function show(cells)
  if world.rank == 0 then
    print(text.columns(cells, { true, [6] = true }) .. "\n")
  end
end

--- The slowest rank's seconds, after a run that is not timed.
local function turn(work)
  work()
  return world:profile(work).time
end

--- The seconds of each rival in each round. Their order is turned by one each time.
local function rounds_of(rivals, rounds)
  local times = {}
  for round = 1, rounds do
    times[round] = {}
    for i = 1, #rivals do
      local which = (i + round) % #rivals + 1
      times[round][which] = rivals[which]()
    end
  end
  return times
end

local function summary(times, figure)
  local values = {}
  for round, each in ipairs(times) do
    values[round] = figure(table.unpack(each))
  end
  return core.stats.summarize(values)
end

--- A row for rival number `ours` against `theirs`. `figure` compares their times.
local function row(name, times, ours, theirs, goal)
  local function median(which)
    return text.seconds(summary(times, function(...)
      return (select(which, ...))
    end).median)
  end
  local found = summary(times, function(...)
    return goal.figure(select(ours, ...), (select(theirs, ...)))
  end)
  local verdict = goal.is_met and goal.text .. (goal.is_met(found.median) and " met" or " MISSED")
  local interval = text.number(found.low) .. " to " .. text.number(found.high)
  return { name, median(ours), median(theirs), text.number(found.median), interval, verdict }
end

local function speed_ratio(least)
  return {
    figure = function(ours, theirs)
      return theirs / ours
    end,
    text = least and "at least " .. least,
    is_met = least and function(ratio)
      return ratio >= least
    end,
  }
end

local function lua_pingpong(ball, trips)
  local peer = 1 - world.rank
  for _ = 1, trips do
    if peer == 1 then
      world:send(ball, peer)
      world:recv(peer, 0, ball)
    else
      world:recv(peer, 0, ball)
      world:send(ball, peer)
    end
  end
end

local function one_way_times(bytes, trips)
  local ball, rivals = pl.random(bytes, "u8", 1), {}
  for i, loop in ipairs { lua_pingpong, (require "mpi_peer") } do
    rivals[i] = function()
      return turn(function()
        loop(ball, trips)
      end) / trips / 2
    end
  end
  return rounds_of(rivals, 3 * ROUNDS)
end

local benchmarks = {}

benchmarks["ping-pong"] = function()
  show {
    { "ping-pong, one way", "Lua", "C", "figure", "95% interval", "target" },
    row("1 MiB: bandwidth ratio", one_way_times(1 << 20, 40), 1, 2, speed_ratio(0.95)),
    row("8 B: µs more", one_way_times(8, 5000), 1, 2, {
      figure = function(ours, theirs)
        return 1e6 * (ours - theirs)
      end,
      text = "under 1",
      is_met = function(more)
        return more < 1
      end,
    }),
  }
end

--- Rank 0 works alone. The other sleeps meanwhile, since a rank that waits in MPI spins.
local function alone(work, prepare)
  local seconds, finished = 0, world.rank == 1 and world:irecv(0)
  if finished then
    repeat
      core.process.run({ "sleep", "0.25" }, {})
    until finished:test()
  else
    for _ = 1, 2 do
      if prepare then
        prepare()
      end
      local start = pl.clock()
      work()
      seconds = pl.clock() - start
    end
    world:send(true, 1)
  end
  return world:broadcast(seconds)
end

function benchmarks.jacobi()
  local n, steps, depth, dtype = 4096, 96, 24, "f32" -- 24 is also the threads' depth at this size
  local options = { dtype = dtype, partition = "rows" }
  local grid, out = world:random({ n, n }, options), world:zeros({ n, n }, options)
  local whole, whole_out = grid:collect(), out:collect()

  local function on_ranks(overlap)
    return function()
      return turn(function()
        mpi.kernels.jacobi(grid, { steps = steps, halo = depth, overlap = overlap, out = out })
      end)
    end
  end

  local function on_threads()
    return alone(function()
      pl.kernels.jacobi(whole, { steps = steps, p = 2, out = whole_out })
    end)
  end

  -- The model never sees the distributed kernel. It gets a ping-pong, and the time of a cell from
  -- the one-process kernel on a smaller grid, with both cores busy as they will be.
  local sample, sample_out = pl.random({ 2048, 2048 }, dtype, 2), pl.zeros({ 2048, 2048 }, dtype)
  local network = pl.network.new { topology = "ring", link = world:pingpong() }
  local function predicted()
    local for_each_cell = turn(function()
      pl.kernels.jacobi(sample, { steps = steps, p = 1, out = sample_out })
    end) / #sample
    return pl.scenario({
      parallel = function(side)
        return side ^ 2 * for_each_cell
      end,
      overhead = function(side, p)
        local halo = { n = side, bytes = 4, depth = depth, partition = "rows" }
        return steps / depth * network:at(p):halo(halo) + network:at(p):collective("allreduce", 8)
      end,
    }):time(n, 2)
  end

  local times = rounds_of({ on_ranks(false), on_ranks(true), on_threads, predicted }, ROUNDS)
  local found = out:collect()
  assert(
    not found
      or pl.kernels.dot(found, whole, { p = 1 }) == pl.kernels.dot(whole_out, whole, { p = 1 })
  )
  show {
    { "jacobi 4096² f32, 96 steps", "this", "against", "figure", "95% interval", "target" },
    row("2 ranks against 2 threads: speed ratio", times, 1, 3, speed_ratio(0.85)),
    row("the same with overlap", times, 2, 3, speed_ratio()),
    row("the model against 2 ranks: time ratio", times, 4, 1, {
      figure = function(model, measured)
        return model / measured
      end,
      text = "0.8 to 1.2",
      is_met = function(ratio)
        return math.abs(ratio - 1) <= 0.2
      end,
    }),
  }
end

function benchmarks.others()
  local cells =
    { { "2 ranks against 2 threads", "ranks", "threads", "speed ratio", "95% interval" } }
  for _, case in ipairs {
    { "sum of 64M f64", "sum", 1 << 26 },
    { "scan of 64M f64", "scan", 1 << 26, has_out = true },
    { "sort of 10M f64", "sort", 10000000 },
    { "matmul f64, 2048", "matmul", { 2048, 2048 }, has_out = true },
    { "floyd_warshall f64, 1024", "floyd_warshall", { 1024, 1024 }, has_out = true },
  } do
    local name, shape = case[2], case[3]
    local a, out = world:random(shape), case.has_out and world:zeros(shape) or nil
    local whole, whole_out = a:collect(), out and out:collect()
    local function run(kernels, input, options)
      return kernels[name](input, name == "matmul" and input or options, options)
    end
    local function on_ranks()
      local input = name == "sort" and world:random(shape) or a
      return world:profile(function()
        run(mpi.kernels, input, { out = out })
      end).time
    end
    local function on_threads()
      local input
      return alone(function()
        run(pl.kernels, input, { p = 2, out = whole_out })
      end, function()
        input = name == "sort" and whole:copy() or whole
      end)
    end
    on_ranks()
    cells[#cells + 1] =
      row(case[1], rounds_of({ on_ranks, on_threads }, ROUNDS), 1, 2, speed_ratio())
    collectgarbage()
  end
  show(cells)
end

mpi.run(benchmarks[arg[1]])
