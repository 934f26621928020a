-- pl.kernel: the examples' own kernels against the same loops in C, and what a call costs.
local peer = require "experiments_peer"
local pl = require "parlab"
local race = require "spec.bench.race"
local support = require "spec.support"
local text = require "parlab.base.text"

local TWO = { p = 2 }

--- Runs an example in silence, and returns the kernels that it has made.
local function kernels_of(name)
  local made = {}
  local spy = setmetatable({ measure = function() end }, { __index = pl })
  function spy.kernel(options)
    table.insert(made, assert(pl.kernel(options)))
    return made[#made]
  end
  local env = setmetatable({ print = function() end }, { __index = _G })
  function env.require()
    return spy
  end
  assert(loadfile("examples/" .. name .. ".lua", "t", env))()
  return table.unpack(made)
end

local function agree(ours, theirs)
  for i = 1, #ours, 97 do
    support.close(theirs[i], ours[i])
  end
end

local function heat(n, calls)
  return function()
    local step, u = kernels_of "heat_equation", pl.random { n, n }
    local v, options = pl.zeros { n, n }, { p = 2, margin = 1 }
    peer.heat(v, u, 0.2)
    agree(step(pl.zeros { n, n }, u, 0.2, options), v)
    return race.run(function()
      step(v, u, 0.2, options)
    end, function()
      peer.heat(v, u, 0.2)
    end, calls)
  end
end

local function squared_differences()
  local distance, x, y = kernels_of "squared_differences", pl.random(1 << 24), pl.random(1 << 24)
  support.close(peer.distance(x, y), distance(x, y))
  return race.run(function()
    distance(x, y, TWO)
  end, function()
    peer.distance(x, y)
  end, 2)
end

local function sparse_product(n, each, calls)
  return function()
    local product, start = kernels_of "sparse_product", pl.range(0, each * n, each, "i64")
    local column, value = pl.zeros(each * n, "i32"), pl.random(each * n)
    local x, y = pl.random(n), pl.zeros(n)
    for k = 1, #column do
      column[k] = math.random(0, n - 1)
    end
    peer.product(y, start, column, value, x)
    agree(product(pl.zeros(n), start, column, value, x), y)
    return race.run(function()
      product(y, start, column, value, x, TWO)
    end, function()
      peer.product(y, start, column, value, x)
    end, calls)
  end
end

--- `run(t, a, b, n)` and the peer each fill the whole table.
local function lcs(run, their_run)
  local n = 6000
  local a, b, t = pl.random(n, "u8"), pl.random(n, "u8"), pl.zeros({ n + 1, n + 1 }, "i32")
  run(t, a, b, n)
  local our_table = t:copy()
  their_run(t:fill(0), a, b)
  agree(our_table, t)
  return race.run(function()
    run(t, a, b, n)
  end, function()
    their_run(t, a, b)
  end, 1)
end

local function lcs_in_tiles()
  local wave = kernels_of "lcs_wavefront"
  return lcs(function(t, a, b, n)
    local tiles = math.ceil(n / 128)
    for d = 0, 2 * tiles - 2 do
      wave(t, a, b, d, { range = { math.max(1, d - tiles + 2), math.min(d + 1, tiles) }, p = 2 })
    end
  end, peer.lcs_in_tiles)
end

-- Without tiles, a diagonal takes only a few times as long as a call from Lua.
local function lcs_in_cells()
  local wave = assert(pl.kernel {
    args = "int t[n + 1][m + 1], const char a[n], const char b[m], long d",
    body = [[long j = d - i;
      t[i][j] = a[i - 1] == b[j - 1] ? t[i - 1][j - 1] + 1 : max(t[i - 1][j], t[i][j - 1]);]],
  })
  return lcs(function(t, a, b, n)
    for d = 2, 2 * n do
      wave(t, a, b, d, { range = { math.max(1, d - n) + 1, math.min(n, d - 1) + 1 }, p = 2 })
    end
  end, peer.lcs_in_cells)
end

local function k_means()
  local assign, move = kernels_of "k_means"
  local x, of, start = pl.random { 200000, 8 }, pl.zeros(200000, "i32"), pl.random { 16, 8 }
  local ours, theirs = start:copy(), start:copy()
  local our_time, their_time, ratio = race.run(function()
    assign(of, x, ours:assign(start), TWO)
    move(ours, x, of, TWO)
  end, function()
    peer.assign(of, x, theirs:assign(start))
    peer.move(theirs, x, of)
  end, 1)
  agree(ours, theirs)
  return our_time, their_time, ratio
end

local RACES = {
  { name = "heat equation, 4096²", run = heat(4096, 2) },
  { name = "heat equation, 512²", run = heat(512, 100) },
  { name = "squared differences, 16M", run = squared_differences },
  { name = "sparse product, 1M rows of 8", run = sparse_product(1 << 20, 8, 2) },
  { name = "sparse product, 20k rows of 32", run = sparse_product(20000, 32, 50) },
  { name = "LCS wavefront, 6000², in tiles", run = lcs_in_tiles },
  { name = "LCS wavefront, 6000², cell by cell", run = lcs_in_cells },
  { name = "k-means, 200k points, k = 16", run = k_means },
}
for _, each in ipairs(RACES) do
  each.name, each.peer, each.target = "pl.kernel: " .. each.name, "C with OpenMP", 0.9
end

-- From before the definition until the first call has returned, in a new process.
local FIRST_CALL = [[
  local u, v, start = pl.zeros { 4, 4 }, pl.zeros { 4, 4 }, pl.clock()
  assert(pl.kernel {
    args = "double v[rows][cols], const double u[rows][cols], double alpha",
    body = "v[i][j] = u[i][j] + alpha * (u[i-1][j] + u[i+1][j] + u[i][j-1] + u[i][j+1] - 4 * u[i][j]);",
  })(v, u, 0.2, { margin = 1 })
  print(pl.clock() - start)]]

local function warm_call()
  local axpy = assert(pl.kernel {
    args = "double y[n], const double x[n], double a",
    body = "y[i] += a * x[i];",
  })
  local x, y, calls, start = pl.random(16), pl.zeros(16), 100000, pl.clock()
  for _ = 1, calls do
    axpy(y, x, 2)
  end
  return (pl.clock() - start) / calls
end

local function report_calls()
  local first, cached, warm = {}, {}, {}
  for round = 1, 9 do
    local cache <close> = support.folder()
    first[round] = tonumber(support.lua(FIRST_CALL, "XDG_CACHE_HOME=" .. cache.path).out)
    cached[round] = tonumber(support.lua(FIRST_CALL, "XDG_CACHE_HOME=" .. cache.path).out)
    warm[round] = warm_call()
  end
  local cells = { { "pl.kernel", "median of 9", "target" } }
  for _, row in ipairs {
    { "definition and first call", first, 0.5 },
    { "the same from the cache", cached, 5e-3 },
    { "a warm call on 16 elements", warm, 2e-6 },
  } do
    local time = race.median(row[2])
    local verdict = text.seconds(row[3]) .. (time < row[3] and " met" or " MISSED")
    table.insert(cells, { row[1], text.seconds(time), verdict })
  end
  print(text.columns(cells, { true, [3] = true }))
end

return function(wanted)
  race.report(RACES, wanted)
  if wanted "pl.kernel: calls" then
    report_calls()
  end
end
