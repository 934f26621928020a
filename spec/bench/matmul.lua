-- matmul on two threads against the best of OpenBLAS, BLIS and MKL, shape by shape. The libraries
-- are looked for in $PEERS/lib, such as a conda environment's, and then among the system's.
-- PARLAB_ISA=avx2 limits them too.
local core = require "parlab.core"
local pl = require "parlab"
local race = require "spec.bench.race"
local text = require "parlab.base.text"

local matmul = {}

local P, LEAST_RATIO, LEAST_MEAN = 2, 0.9, 1.05
local PAUSE_SECONDS, TURN_SECONDS, RACE_SECONDS, LONG_SECONDS = 0.002, 0.004, 0.3, 0.3

local LIBRARIES = {
  { "OpenBLAS", "libopenblas.so.0", "openblas_set_num_threads" },
  { "BLIS", "libblis.so.4", "bli_thread_set_num_threads" },
  { "MKL", "libmkl_rt.so", "MKL_Set_Num_Threads" },
}

-- m, k and n. A side of 1 is a vector. The form says which operands are transposes: 1 a, 2 b.
local SHAPES = {
  { 32, 32, 32 },
  { 64, 64, 64 },
  { 100, 100, 100 },
  { 128, 128, 128 },
  { 256, 256, 256 },
  { 500, 500, 500 },
  { 1024, 1024, 1024 },
  { 1999, 1999, 1999 },
  { 2048, 2048, 2048 },
  { 4096, 4096, 4096 },
  { 1000, 1000, 1000, form = 1 },
  { 1000, 1000, 1000, form = 2 },
  { 8, 4096, 4096 },
  { 64, 2000, 2000 },
  { 4096, 4096, 8 },
  { 2000, 2000, 64 },
  { 4096, 8, 4096 },
  { 2000, 64, 2000 },
  { 16, 100000, 16 },
  { 100000, 16, 16 },
  { 16, 16, 100000 },
  { 4096, 4096, 1 },
  { 1, 4096, 4096 },
  { 500, 500, 1 },
  { 1, 500, 500 },
}

local function name_of(shape, dtype)
  local transposes = ({ ", a'", ", b'", ", a' b'" })[shape.form] or ""
  return ("matmul %s, %s%s"):format(dtype, table.concat(shape, " x "), transposes)
end

-- The libraries read these as they load. Their threads spin for about 2 ms after a call: long enough
-- to meet the next call, and short enough to wait out before another's turn. The Makefile tells
-- OpenBLAS the instruction set.
local function peers_environment()
  local settings = { "KMP_BLOCKTIME=2", "OPENBLAS_THREAD_TIMEOUT=22" }
  local file <close> = assert(io.open "/proc/cpuinfo")
  local about = file:read "a"
  if about:find "avx512vl" and pl.machine().isa == "avx2" then
    table.insert(settings, "MKL_ENABLE_INSTRUCTIONS=AVX2")
    table.insert(settings, "BLIS_ARCH_TYPE=" .. (about:find "GenuineIntel" and "haswell" or "zen3"))
  elseif about:find "avx512vl" then -- or BLIS falls back to AVX2 on a processor that it does not know
    table.insert(settings, "BLIS_ARCH_TYPE=skx")
  end
  return settings
end

local function open_libraries()
  local open, prefix, found = require("blas_peer").open, os.getenv "PEERS", {}
  for _, library in ipairs(LIBRARIES) do
    local name, file, setter = table.unpack(library)
    local multiply, set_threads
    if prefix then
      multiply, set_threads = open(prefix .. "/lib/" .. file, setter)
    end
    if not multiply then
      multiply, set_threads = open(file, setter)
    end
    if multiply then
      table.insert(found, { name = name, multiply = multiply, set_threads = set_threads })
    else
      print(name .. " was not found: set PEERS to a prefix that has lib/" .. file)
    end
  end
  return found
end

--- The seconds of one call. Short calls are timed in a batch, after one that wakes the threads.
local function turn(entrant)
  race.wait_until_quiet(PAUSE_SECONDS)
  entrant.prepare()
  local calls, seconds = 1, 0.0
  for batch = 1, 3 do
    local start = pl.clock()
    entrant.run(calls)
    seconds = (pl.clock() - start) / calls
    if seconds > 10 * TURN_SECONDS or batch > 1 and seconds > TURN_SECONDS then
      break
    end
    calls = math.ceil(TURN_SECONDS / seconds)
  end
  return seconds
end

--- What a BLAS is given, and what parlab is.
local function operand(rows, cols, dtype, is_transposed, seed)
  local shape = is_transposed and { cols, rows } or { rows, cols }
  local stored = pl.random(math.min(rows, cols) == 1 and rows * cols or shape, dtype, seed)
  return stored, is_transposed and stored:transpose() or stored
end

--- parlab, and each library on two threads and, for small work, on one.
local function entrants(libraries, shape, dtype)
  local m, k, n = table.unpack(shape)
  local form = shape.form or 0
  local stored_a, a = operand(m, k, dtype, form & 1 > 0, 1)
  local stored_b, b = operand(k, n, dtype, form & 2 > 0, 2)
  local out, peers = operand(m, n, dtype, false, 3), {}
  local function entrant(name, multiply, left, right, third, prepare)
    local function run(calls)
      for _ = 1, calls do
        multiply(left, right, third, form)
      end
    end
    return { name = name, run = run, prepare = prepare, times = {} }
  end
  for _, library in ipairs(libraries) do
    for threads = m * k * n < 3e7 and 1 or P, P do
      local name = library.name .. (threads == 1 and ", one thread" or "")
      local function prepare()
        library.set_threads(threads)
      end
      table.insert(peers, entrant(name, library.multiply, stored_a, stored_b, out, prepare))
    end
  end
  local multiply, options = pl.kernels.matmul, { p = P, out = out }
  local function run(calls)
    for _ = 1, calls do
      multiply(a, b, options)
    end
  end
  return { run = run, prepare = function() end, times = {} }, peers, out
end

local function samples(out)
  local values = {}
  for i = 1, #out, 97 do
    table.insert(values, out[i])
  end
  out:fill(0)
  return values
end

--- A first turn for all, which checks the results. It leaves the peers within reach of the best.
local function qualify(ours, peers, out)
  ours.first = turn(ours)
  local best, close = math.huge, {}
  local expected, tolerance = samples(out), out.dtype == "f64" and 1e-12 or 1e-3
  for _, peer in ipairs(peers) do
    peer.first = turn(peer)
    best = math.min(best, peer.first)
    for i, value in ipairs(samples(out)) do
      assert(math.abs(value - expected[i]) <= tolerance * value, "the results differ")
    end
  end
  for _, peer in ipairs(peers) do
    if peer.first < (best > LONG_SECONDS and 1.2 or 1.6) * best then
      table.insert(close, peer)
    end
  end
  return close
end

--- Our time, and the peer against which the median ratio of a round is the lowest.
local function run_race(libraries, shape, dtype)
  local ours, all, out = entrants(libraries, shape, dtype)
  local peers = qualify(ours, all, out)
  local field = { ours, table.unpack(peers) }
  local rounds = math.min(math.max(math.ceil(RACE_SECONDS / ours.first), 3), 9)
  if ours.first > LONG_SECONDS then -- a first call is then as good as any, and counts as a round
    for _, entrant in ipairs(field) do
      entrant.times[1] = entrant.first
    end
  end
  for round = #ours.times + 1, math.tointeger(os.getenv "ROUNDS") or rounds do
    for i = 1, #field do
      local entrant = field[(round + i) % #field + 1]
      entrant.times[round] = turn(entrant)
    end
  end
  for _, peer in ipairs(peers) do
    local ratios = {}
    for round, time in ipairs(ours.times) do
      ratios[round] = peer.times[round] / time
    end
    peer.ratio = race.median(ratios)
  end
  table.sort(peers, function(one, other)
    return one.ratio < other.ratio
  end)
  return race.median(ours.times), peers[1]
end

local function verdict(ratio, target)
  return text.number(ratio) .. (ratio >= target and " met" or " MISSED")
end

--- Each race is { m, k, n, form =, dtype = }.
function matmul.report(races)
  local libraries, logs = open_libraries(), 0.0
  local cells = { { "m x k x n", "parlab", "Gflop/s", "best peer", "", "speed ratio (0.9)" } }
  for _, shape in ipairs(races) do
    local seconds, peer = run_race(libraries, shape, shape.dtype)
    table.insert(cells, {
      name_of(shape, shape.dtype),
      text.seconds(seconds),
      text.number(2e-9 * shape[1] * shape[2] * shape[3] / seconds),
      text.seconds(race.median(peer.times)),
      peer.name,
      verdict(peer.ratio, LEAST_RATIO),
    })
    logs = logs + math.log(peer.ratio)
    collectgarbage()
  end
  print(text.columns(cells, { true, [5] = true, [6] = true }))
  local mean = verdict(math.exp(logs / #races), LEAST_MEAN)
  print(("Geometric mean with %s (%g): %s"):format(pl.machine().isa, LEAST_MEAN, mean))
end

--- The races get a process of their own, with the libraries' settings and no other BLAS in it.
function matmul.run(wanted)
  local races = {}
  for _, dtype in ipairs { "f64", "f32" } do
    for _, shape in ipairs(SHAPES) do
      if wanted(name_of(shape, dtype)) then
        local sides = table.concat(shape, ",")
        table.insert(races, ("{%s,form=%d,dtype=%q}"):format(sides, shape.form or 0, dtype))
      end
    end
  end
  if #races > 0 then
    local script = ("require 'spec.bench.matmul'.report{%s}"):format(table.concat(races, ","))
    local words = { arg[-1], "-e", script }
    io.stdout:flush()
    local outcome = assert(core.process.run(words, peers_environment(), { pass_streams = true }))
    assert(outcome.status == 0, "the races of matmul failed")
  end
end

return matmul
