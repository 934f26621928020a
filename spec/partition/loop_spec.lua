local pl = require "parlab"
local support = require "spec.support"

local loop, raises = pl.partition.loop, support.raises
local SCHEMES = { "block", "block_ceil", "cyclic", "block_cyclic", "dynamic", "guided", "weighted" }
local CHUNKED = { block_cyclic = true, dynamic = true, guided = true }

local function owners(options)
  local part, list = loop(options), {}
  for i = part.first, part.last do
    list[#list + 1] = part:owner(i)
  end
  return table.concat(list, " ")
end

--- The least possible largest sum of p contiguous ranges, by trying every cut.
local function best_split(costs, from, p)
  local best, sum = math.huge, 0
  for last = from, #costs do
    sum = sum + costs[last]
    best = p > 1 and math.min(best, math.max(sum, best_split(costs, last + 1, p - 1))) or best
  end
  return math.min(best, sum)
end

describe("a loop partition", function()
  it("gives the textbook owners", function()
    assert.equal("1 1 1 1 2 2 2 2 3 3 3 4 4 4", owners { last = 14, p = 4, scheme = "block" })
    assert.equal("1 1 1 1 2 2 2 2 3 3 3 3 4 4", owners { last = 14, p = 4, scheme = "block_ceil" })
    assert.equal("1 1 2 2 3", owners { last = 5, p = 4, scheme = "block_ceil" })
    assert.equal("1 2 3 1 2 3 1 2 3 1 2", owners { last = 11, p = 3, scheme = "cyclic" })
    assert.equal(
      "1 1 2 2 3 3 1 1 2 2",
      owners { last = 10, p = 3, scheme = "block_cyclic", chunk = 2 }
    )
  end)

  it("plays self-scheduling out", function()
    assert.equal("1 2 2 2 1", owners { p = 2, scheme = "dynamic", costs = { 3, 1, 1, 1, 5 } })
    -- Chunks of 4, 2, 2, 1 and 1 go to whoever is free.
    assert.equal("1 1 1 1 2 2 3 3 2 3", owners { last = 10, p = 3, scheme = "guided" })
  end)

  it("gives each iteration exactly one owner, and accounts for every cost", function()
    math.randomseed(4)
    for _ = 1, 1500 do
      local scheme, first, count =
        SCHEMES[math.random(#SCHEMES)], math.random(-20, 20), math.random(0, 40)
      local costs = math.random(2) == 1 and {} or nil
      for i = 1, costs and count or 0 do
        costs[i] = math.random(0, 9)
      end
      local part = loop {
        first = first,
        last = first + count - 1,
        p = math.random(50) // math.random(9) + 1,
        scheme = scheme,
        chunk = CHUNKED[scheme] and math.random(6) or nil,
        costs = costs,
        chunk_cost = 2,
      }
      local seen, total, chunks, makespan = {}, 0, 0, 0
      for worker = 1, part.p do
        local own, load = 0, 0
        for from, to in part:ranges(worker) do
          assert(from <= to)
          load, chunks = load + 2, chunks + 1
          for i = from, to do
            assert(not seen[i] and part:owner(i) == worker)
            seen[i], own, load = true, own + 1, load + (costs and costs[i - first + 1] or 1)
          end
        end
        assert(own == part:count(worker) and load == part:load(worker))
        total, makespan = total + own, math.max(makespan, load)
      end
      assert.same(
        { count, chunks, makespan },
        { total, part:predict().chunks, part:predict().makespan }
      )
    end
  end)

  it("splits by weight optimally", function()
    math.randomseed(6)
    for _ = 1, 300 do
      local costs, p = {}, math.random(4)
      for i = 1, math.random(10) do
        costs[i] = math.random(0, 3) * math.random() ^ 3
      end
      assert.near(
        best_split(costs, 1, p),
        loop { p = p, costs = costs, scheme = "weighted" }:predict().makespan,
        1e-12
      )
    end
  end)

  it("takes any bounds", function()
    for _, scheme in ipairs(SCHEMES) do
      for _, bounds in ipairs { { 1, 1 << 62 }, { math.mininteger, -2 }, { 1, math.maxinteger } } do
        local part, total = loop { first = bounds[1], last = bounds[2], p = 7, scheme = scheme }, 0
        for worker = 1, 7 do
          total = total + part:count(worker)
        end
        assert.same({ bounds[2] - bounds[1] + 1, 1 }, { total, part:owner(bounds[1]) })
        assert.is_true(part:count(part:owner(bounds[2])) > 0 and #tostring(part) < 400)
      end
    end
    assert.equal(
      (1 << 62) % 1000003,
      loop { last = 1 << 62, p = 1000003, scheme = "cyclic" }:owner(1 << 62)
    )
    assert.equal(1 << 50, loop { last = 1 << 62, p = 1 << 50 }:owner(1 << 62))
  end)

  it("asks for costs at any bounds", function()
    assert.equal(
      45,
      loop {
        first = 1 << 60,
        last = (1 << 60) + 9,
        costs = function(i)
          return i - (1 << 60)
        end,
      }:predict().work
    )
  end)

  it("predicts the makespan and the imbalance", function()
    local outcome = loop {
      last = 8,
      p = 2,
      costs = function(i)
        return i
      end,
      chunk_cost = 2,
    }:predict()
    assert.same(
      { 36, 28, 36 / 28, 2 },
      { outcome.work, outcome.makespan, outcome.speedup, outcome.chunks }
    )
    support.close(0.4, outcome.imbalance)
  end)

  it("recommends a scheme and a grain", function()
    local best = pl.partition.best_loop
    assert.equal("block", best { last = 1000, p = 4 }.scheme)
    assert.equal(
      "weighted",
      best {
        last = 1000,
        p = 4,
        costs = function(i)
          return i
        end,
      }.scheme
    )
    -- No contiguous split gives each worker one large and one small iteration.
    assert.equal("cyclic", best { p = 2, costs = { 9, 9, 1, 1 } }.scheme)
    assert.equal("weighted", best { p = 2, costs = { 9, 9, 1, 1 }, chunk_cost = 5 }.scheme)
    assert.equal(2, best { p = 2, costs = { 9, 9, 9, 9, 2, 2, 2, 2 }, chunk_cost = 1 }.chunk)
  end)

  it("draws itself", function()
    local part = loop { last = 5, p = 2 }
    assert.equal(
      "block: 1 to 5 on 2 workers\n1 1 1 2 2\nmakespan 3, speedup 1.67, imbalance 20.0%, 2 chunks",
      tostring(part)
    )
    local dir <close> = support.folder()
    assert(part:report(dir "a.svg"))
    assert.equal(3 + 1, select(2, support.read(dir "a.svg"):gsub("<title>worker 1<", "")))
    assert(loop { last = 0, p = 2 }:report(dir "a.svg"))
  end)

  it("names what is wrong", function()
    local part, prefix = loop { first = -2, last = 2, p = 2 }, "pl.partition.loop: "
    raises(
      "loop:owner: the iteration must be a whole number from -2 to 2, got 3",
      part.owner,
      part,
      3
    )
    raises("loop:ranges: worker must be a whole number from 1 to 2, got 0", part.ranges, part, 0)
    raises("loop:count: call it on a partition, with a colon", part.count, 1)
    raises(prefix .. "last must be a whole number, got nil", loop, { p = 2 })
    raises(
      prefix .. "a loop has at most 2^63 - 1 iterations",
      loop,
      { first = 0, last = math.maxinteger }
    )
    raises(
      prefix .. 'unknown scheme "cylic" (did you mean "cyclic"?)',
      loop,
      { last = 2, scheme = "cylic" }
    )
    raises(
      prefix .. "chunk goes with the schemes static, block_cyclic, dynamic and guided",
      loop,
      { last = 2, chunk = 2 }
    )
    raises(prefix .. "there are 3 iterations, but 2 costs", loop, { last = 3, costs = { 1, 2 } })
    raises(
      prefix .. "costs[2] must be at least 0, with a finite sum, got -1",
      loop,
      { costs = { 1, -1 } }
    )
    raises(prefix .. 'costs[1] must be a number, got "x"', loop, { costs = { "x" } })
    assert.error_matches(function()
      loop { last = 1 << 62, p = 1 << 50, scheme = "guided" }
    end, "at most 65536 workers")
  end)
end)

describe("a kernel's schedule", function()
  local k = pl.kernels
  local numbers = pl.random(1001, "i64", 1)
  -- Small whole numbers add up exactly, however the product's sums are divided.
  local a = pl.random({ 37, 600 }, "u8", 2):copy "f64"
  local b = pl.random({ 600, 300 }, "u8", 3):copy "f64"

  for _, schedule in ipairs(SCHEMES) do
    it("does all the work once: " .. schedule, function()
      for _, variant in ipairs { "tuned", "textbook" } do
        local plain = { p = 1, variant = variant }
        local expected =
          { k.sum(numbers, plain), k.matmul(a, b, plain):totable(), k.blur(a, plain):totable() }
        for _, way in ipairs { { "pthreads", 3, 5 }, { "openmp", 2 } } do
          local options = {
            schedule = schedule,
            variant = variant,
            backend = way[1],
            p = way[2],
            chunk = CHUNKED[schedule] and way[3],
          }
          assert.same(expected, {
            k.sum(numbers, options),
            k.matmul(a, b, options):totable(),
            k.blur(a, options):totable(),
          })
        end
      end
    end)
  end

  it("is the partition that Lua sees", function()
    -- Floats round differently under each grouping, so the sum betrays who added what.
    local values, sums = pl.random(1000, "f64", 1), {}
    for i = 1, #values do
      values[i] = (values[i] - 0.5) * 10 ^ (i % 13)
    end
    for _, case in ipairs { { "block" }, { "block_ceil" }, { "cyclic" }, { "block_cyclic", 4 } } do
      local part, total = loop { last = #values, p = 7, scheme = case[1], chunk = case[2] }, 0
      for worker = 1, 7 do
        local own = 0
        for first, last in part:ranges(worker) do
          local piece = 0
          for i = first, last do
            piece = piece + values[i]
          end
          own = own + piece
        end
        total = total + own
      end
      assert.equal(
        total,
        k.sum(values, { variant = "textbook", p = 7, schedule = case[1], chunk = case[2] })
      )
      sums[case[1]] = total
    end
    assert.not_equal(sums.block, sums.cyclic)
  end)

  it("is an option of pl.measure, and takes a chunk only where it has one", function()
    assert.equal(
      "guided",
      assert(pl.measure { kernel = "blur", n = 50, schedule = "guided", chunk = 2, runs = 1 }).workload.schedule
    )
    raises(
      "pl.kernels.sum: chunk goes with the schedules static, block_cyclic, dynamic and guided",
      k.sum,
      a,
      { chunk = 2 }
    )
  end)
end)
