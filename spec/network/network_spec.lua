local graphs = require "spec.network.graphs"
local pl = require "parlab"
local support = require "spec.support"

local new = pl.network.new

local CASES = {}
local function add(options, graph)
  CASES[#CASES + 1] = { network = new(options), graph = graph }
end
for p = 1, 9 do
  add({ topology = "ring", p = p }, graphs.lattice({ p }, true))
end
for _, sides in ipairs {
  { 6 },
  { 2, 2 },
  { 3, 2 },
  { 2, 7 },
  { 3, 3 },
  { 4, 3 },
  { 4, 5 },
  { 5, 5 },
  { 1, 4 },
  { 3, 2, 2 },
  { 3, 3, 2 },
  { 3, 3, 3 },
  { 2, 3, 4 },
  { 2, 3, 5 },
  { 8, 8 },
  { 7, 4, 3 },
} do
  add({ topology = "mesh", sides = sides }, graphs.lattice(sides, false))
  add({ topology = "torus", sides = sides }, graphs.lattice(sides, true))
end
for levels = 1, 6 do
  add(
    { topology = "hypercube", p = 1 << levels },
    graphs.lattice({ table.unpack({ 2, 2, 2, 2, 2, 2 }, 1, levels) })
  )
  add({ topology = "butterfly", p = 1 << levels }, graphs.butterfly(levels))
end
for _, tree in ipairs {
  { 2, 1 },
  { 2, 2 },
  { 2, 3 },
  { 2, 5 },
  { 3, 2 },
  { 3, 3 },
  { 4, 2 },
  { 4, 3 },
  { 5, 1 },
} do
  add(
    { topology = "fat_tree", arity = tree[1], p = tree[1] ^ tree[2] },
    graphs.fat_tree(tree[1], tree[2])
  )
end

describe("a network's", function()
  it("figures are those of its real graph", function()
    for _, case in ipairs(CASES) do
      local metrics, expected, mean_distance = case.network:metrics(), graphs.metrics(case.graph)
      for name, value in pairs(expected) do
        assert.equal(value, metrics[name], name .. " of " .. tostring(case.network))
      end
      assert.near(mean_distance, metrics.mean_distance, 1e-12)
      if case.graph.nodes <= 30 then
        assert.equal(
          graphs.bisection_width(case.graph),
          metrics.bisection_width,
          tostring(case.network)
        )
      end
    end
  end)

  it("routes are shortest paths of that graph, and its loads are theirs", function()
    for _, case in ipairs(CASES) do
      local loads, most, total, used, wrong = {}, 0, 0, 0, 0
      for from = 0, case.graph.processors - 1 do
        local distance = graphs.distances(case.graph, from)
        for to = 0, case.graph.processors - 1 do
          local route = case.network:route(from, to)
          wrong = wrong
            + (route[1] == from and route[#route] == to and #route == distance[to] + 1 and 0 or 1)
          for i = 2, #route do
            local link = route[i - 1] .. " " .. route[i]
            wrong = wrong + (case.graph.next[route[i - 1]][route[i]] and 0 or 1)
            used, total = used + (loads[link] and 0 or 1), total + 3
            loads[link] = (loads[link] or 0) + 3
            most = math.max(most, loads[link])
          end
        end
      end
      local load = case.network:load("alltoall", 3)
      assert.same(
        { 0, most, total, used },
        { wrong, load.most, load.total, load.links },
        tostring(case.network)
      )
      assert.equal(most, load.from and loads[load.from .. " " .. load.to] or 0)
    end
  end)

  it("routes go along X before Y, and through the dimensions in order", function()
    assert.same({ 13, 14, 15, 11, 7 }, new({ topology = "mesh", p = 16 }):route(13, 7))
    assert.same({ 0, 3, 7, 11 }, new({ topology = "torus", p = 16 }):route(0, 11))
    assert.same({ 2, 3, 1, 5 }, new({ topology = "hypercube", p = 8 }):route(2, 5))
  end)

  it("known bottlenecks show in its loads", function()
    assert.equal(7, new({ topology = "mesh", p = 64 }):load("transpose").most)
    -- Of the eight whose routes meet, one is its own partner.
    assert.equal(8 - 1, new({ topology = "butterfly", p = 128 }):load("bit_reversal").most)
    assert.equal(4, new({ topology = "mesh", p = 64 }):load("complement").most)
    assert.equal(1, new({ topology = "fat_tree", p = 64 }):load("shift").most)
    local line = new { topology = "mesh", sides = { 4 }, latency = 1, bandwidth = 10 }
    local load = line:load({ { 0, 2, 100 }, { 1, 3 }, { 3, 0, 120 } }, 50)
    assert.same({ 150, 1, 2, 16 }, { load.most, load.from, load.to, load.time })
  end)

  it("size follows p", function()
    local function sides(options, p)
      return new(options):at(p):metrics().sides
    end
    assert.same({ 64, 32 }, sides({ topology = "torus" }, 2048))
    assert.same({ 4, 3 }, sides({ topology = "mesh", sides = { 9, 9 } }, 11))
    assert.same({ 10, 10, 10 }, sides({ topology = "torus", dimensions = 3 }, 1000))
    assert.same({ 16, 16, 16 }, sides({ topology = "fat_tree", arity = 16 }, 257))
    assert.equal(40, new({ topology = "hypercube", p = 2 ^ 40 }):metrics().diameter)
  end)
end)

describe("the cost of", function()
  local TS, TW, TH = 1e-6, 1e-9, 5e-8

  local function timed(options)
    options.latency, options.bandwidth = TS, 1 / TW
    return new(options)
  end

  it("a message follows the switching", function()
    local function time(switching, bytes)
      return timed({
        topology = "ring",
        hop_latency = TH,
        switching = switching,
        header = 40,
        flit = 4,
      }):message(bytes, 5)
    end
    support.close(TS + 5 * (TH + 1000 * TW), time("store_and_forward", 1000))
    support.close(TS + 5 * TH + (1000 + 4 * 40) * TW, time("cut_through", 1000))
    support.close(TS + 5 * TH + (1000 + 4 * 4) * TW, time("wormhole", 1000))
    support.close(time("store_and_forward", 2), time("wormhole", 2))
  end)

  it("collectives on a hypercube is the textbook's", function()
    local cube, m, long = timed { topology = "hypercube", p = 64 }, 100, 1e7
    for name, expected in pairs {
      barrier = 6 * TS,
      broadcast = 6 * (TS + m * TW),
      reduce = 6 * (TS + m * TW),
      allreduce = 6 * (TS + m * TW),
      scan = 6 * (TS + m * TW),
      scatter = 6 * TS + 63 * m * TW,
      gather = 6 * TS + 63 * m * TW,
      allgather = 6 * TS + 63 * m * TW,
    } do
      support.close(expected, cube:collective(name, m))
      assert.equal(0, cube:at(1):collective(name, m))
    end
    support.close(
      63 * (TS + m * TW),
      timed({ topology = "hypercube", p = 64, header = 0 }):collective("alltoall", m)
    )
    support.close(12 * TS + 2 * 63 / 64 * long * TW, cube:collective("allreduce", long))
    support.close(12 * TS + 2 * 63 / 64 * long * TW, cube:collective("broadcast", long))
    support.close(3 * TS + 4 * m * TW, cube:at(5):collective("gather", m))
  end)

  it("collectives elsewhere counts their hops and their shared links", function()
    local mesh = timed { topology = "mesh", p = 64, hop_latency = TH, header = 0 }
    support.close(6 * (TS + 100 * TW) + 2 * 7 * TH, mesh:collective("broadcast", 100))
    support.close(
      63 * (TS + TH + 1e6 * TW),
      timed({ topology = "ring", p = 64, hop_latency = TH }):collective("allgather", 1e6)
    )
    for _, topology in ipairs { "ring", "mesh", "torus", "hypercube", "butterfly", "fat_tree" } do
      local network, expected =
        timed { topology = topology, p = 64, hop_latency = TH, header = 0 }, 0
      for bit = 0, 5 do
        local flows = {}
        for i = 0, 63 do
          flows[i + 1] = { i, i ~ 1 << bit }
        end
        local load = network:load(flows, 100)
        expected = expected + TS + load.longest * TH + load.most * TW
      end
      support.close(expected, network:collective("scan", 100))
    end
  end)

  it("a superstep is w + g h + l", function()
    local seconds, gap, barrier =
      timed({ topology = "mesh", p = 256 }):superstep { work = 1e-3, bytes = 500 }
    support.close(4 * TW, gap) -- 64 h bytes each way, over 16 links
    support.close(8 * TS, barrier)
    support.close(1e-3 + 500 * gap + barrier, seconds)
    support.close(TW, select(2, timed({ topology = "fat_tree", p = 256 }):superstep {}))
  end)

  it("a halo is that of the edges of a tile or a strip", function()
    local torus = timed { topology = "torus", p = 64, hop_latency = TH, header = 0 }
    support.close(4 * (TS + TH + 100 * 8 * TW), torus:halo { n = 800 })
    support.close(
      2 * (TS + TH + 800 * 12 * TW),
      torus:halo { n = 800, partition = "rows", bytes = 4, depth = 3 }
    )
    support.close(TS + TH + 800 * 8 * TW, torus:at(2):halo { n = 800 })
    support.close(
      4 * (TS + 6 * TH + 800 * TW),
      timed({ topology = "fat_tree", p = 64, hop_latency = TH, header = 0 }):halo { n = 800 }
    )
    assert.equal(0, torus:at(1):halo { n = 800 })
  end)

  it("a halo on a grid of another shape than the tiles is that of their real layout", function()
    local function wind(i, side) -- back and forth, so that a fold keeps its place on the axis
      return i // side % 2 == 0 and i % side or side - 1 - i % side
    end
    for sides, place in pairs {
      [{ 16, 16, 16 }] = function(row, col)
        return wind(col, 16) + 16 * wind(row, 16) + 256 * (col // 16 + 4 * (row // 16))
      end,
      [{ 2, 32 }] = function(row, col)
        return wind(col, 2) + 2 * (col // 2 + 4 * row)
      end,
    } do
      local mesh = timed { topology = "mesh", sides = sides, hop_latency = TH, header = 0 }
      local side, downwards, sideways = math.tointeger(math.sqrt(mesh.p)), {}, {}
      for i = 0, side - 1 do
        for j = 1, side - 1 do
          table.insert(downwards, { place(j - 1, i), place(j, i) })
          table.insert(sideways, { place(i, j - 1), place(i, j) })
        end
      end
      local expected = 0
      for _, flows in ipairs { downwards, sideways } do
        local load = mesh:load(flows, 800)
        expected = expected + 2 * (TS + load.longest * TH + load.most * TW)
      end
      support.close(expected, mesh:halo { n = 100 * side })
    end
  end)

  it("a scenario's overhead gives the textbook's isoefficiency", function()
    local cube = new { topology = "hypercube", latency = 1, bandwidth = 1 }
    local reduction = pl.scenario {
      parallel = function(n)
        return n
      end,
      overhead = function(_, p)
        return cube:at(p):collective("reduce", 0)
      end,
    }
    support.close(1536, reduction:isoefficiency(64, 0.8))
    assert.equal(1024, reduction:best_p(1024 * 1.5))
  end)
end)

describe("pl.network", function()
  it("fits a link by relative error, so small messages count too", function()
    local bytes, time = { 0, 64, 4096, 1 << 20, 1 << 24 }, {}
    for i, size in ipairs(bytes) do
      time[i] = (2e-6 + size / 5e9) * (i % 2 == 0 and 1.02 or 0.98)
    end
    local link = pl.network.fit { bytes = bytes, time = time }
    support.close(2e-6, link.latency, 0.02)
    support.close(5e9, link.bandwidth, 0.02)
    assert.is_true(link.error > 0.019 and link.error < 0.04)
    assert.matches("^Latency [%d.]+ µs, bandwidth [%d.]+ GB/s", tostring(link))
  end)

  it("names misuse", function()
    local function refuses(message, f, ...)
      local succeeded, problem = pcall(f, ...)
      assert.is_false(succeeded)
      support.contains(message, problem)
    end
    local ring = new { topology = "ring" }
    refuses('unknown topology "tours" (did you mean "torus"?)', new, { topology = "tours" })
    refuses("arity goes with a fat tree", new, { topology = "mesh", arity = 2 })
    refuses(
      "sides[2] must be a whole number of at least 1, got 0",
      new,
      { topology = "mesh", sides = { 2, 0 } }
    )
    refuses("at most 2^48 processors", new, { topology = "mesh", sides = { 2 ^ 30, 2 ^ 30 } })
    refuses("give both a latency and a bandwidth", new, { topology = "ring", latency = 1 })
    refuses("network:metrics: this network has no size", ring.metrics, ring)
    refuses("network:message: this network has no speeds", ring.message, ring, 1)
    refuses("call it on a network, with a colon", ring.route, 0, 1)
    refuses("to must be a whole number from 0 to 3, got 4", ring.route, ring:at(4), 0, 4)
    refuses("p must be a square for transpose, got 8", ring.load, ring:at(8), "transpose")
    refuses("too many to follow", ring.load, ring:at(1e6), "alltoall")
    refuses("at least two sizes", pl.network.fit, { bytes = { 8, 8 }, time = { 1, 2 } })
    refuses("the times do not rise", pl.network.fit, { bytes = { 8, 16 }, time = { 2, 1 } })
  end)
end)

describe("a fat tree of one processor", function()
  it("has collectives that take no time", function()
    local tree = pl.network.new { topology = "fat_tree", p = 1, latency = 1e-6, bandwidth = 1e9 }
    assert.equal(0, tree:collective("broadcast", 8))
  end)
end)
