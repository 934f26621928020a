local pl = require "parlab"
local support = require "spec.support"

local parallel, atomic = pl.parallel, pl.parallel.atomic

local DEALS = {
  {},
  { schedule = "static" },
  { schedule = "static", chunk = 3 },
  { schedule = "block_ceil" },
  { schedule = "cyclic" },
  { schedule = "block_cyclic", chunk = 2 },
  { schedule = "dynamic" },
  { schedule = "dynamic", chunk = 4 },
  { schedule = "guided" },
  { costs = function(i) return i end },
}

local function nothing() end

local function fails(part, body)
  support.contains(part, support.error_of(parallel.spmd, body, { p = 2 }))
end

describe("a loop that spmd's workers share", function()
  it("runs each iteration once, through many loops without barriers", function()
    for _, p in ipairs { 1, 3, 7 } do
      local visits = pl.zeros({ 3 * #DEALS, 23 }, "i64")
      local sizes = { 23, 0, 2 }
      parallel.spmd(function()
        for row = 1, 3 * #DEALS do
          local deal = DEALS[(row - 1) % #DEALS + 1]
          parallel.share(sizes[row % 3 + 1], function(first, last)
            for i = first, last do atomic.add(visits, (row - 1) * 23 + i, 1) end
          end, { schedule = deal.schedule, chunk = deal.chunk, costs = deal.costs, barrier = false })
        end
      end, { p = p })
      for row = 1, 3 * #DEALS do
        for i = 1, 23 do
          assert.equal(i <= sizes[row % 3 + 1] and 1 or 0, visits:get(row, i))
        end
      end
    end
  end)

  it("is complete for every worker after its barrier", function()
    for _, deal in ipairs(DEALS) do
      local ones = pl.zeros(50)
      local sums = parallel.spmd(function()
        parallel.share(50, function(first, last)
          for i = first, last do ones[i] = 1 end
        end, deal)
        return pl.kernels.sum(ones, { p = 1 })
      end, { p = 4 })
      assert.same({ 50, 50, 50, 50 }, sums)
    end
  end)

  it("lets a worker run ahead without the barrier", function()
    local ahead, owners = parallel.semaphore(0), pl.zeros(6)
    parallel.spmd(function(worker)
      if worker == 2 then ahead:acquire() end
      for round = 0, 1 do
        parallel.share(3, function(i) owners[3 * round + i] = worker end, { chunk = 1, barrier = false })
      end
      ahead:release()
    end, { p = 2 })
    assert.same({ 1, 1, 1, 1, 1, 1 }, owners:totable())
  end)

  it("gives the owners of its partition", function()
    local function owners(options)
      local found = pl.zeros(10, "i32")
      parallel.spmd(function(worker)
        parallel.share(10, function(first, last)
          for i = first, last do found[i] = worker end
        end, options)
      end, { p = 3 })
      return table.concat(found:totable())
    end
    assert.equal("1111222333", owners { schedule = "static" })
    assert.equal("1122331122", owners { schedule = "static", chunk = 2 })
    assert.equal("1231231231", owners { partition = pl.partition.loop { last = 10, p = 3, scheme = "cyclic" } })
  end)

  it("runs whole outside a parallel call", function()
    for _, deal in ipairs(DEALS) do
      local sum = 0
      parallel.share(10, function(first, last) sum = sum + (first + last) * (last - first + 1) / 2 end, deal)
      assert.equal(55, sum)
    end
  end)

  it("tells the worker whose range failed", function()
    local messages = parallel.spmd(function()
      local done, message = parallel.share(4, function(first)
        if first == 3 then return nil, "no" end
      end)
      return done or message
    end, { p = 2 })
    assert.same({ true, "the range from 3 failed: no" }, messages)
  end)

  it("refuses what would lose or repeat iterations", function()
    local same = "every worker must go through the same shared loops"
    for _, schedule in ipairs { "block", "dynamic" } do
      fails(same, function(worker) parallel.share(10 + worker, nothing, { schedule = schedule }) end)
    end
    fails(same, function(worker)
      parallel.share(4, nothing, { costs = worker == 1 and { 9, 1, 1, 1 } or { 1, 1, 1, 9 } })
    end)
    fails(same, function(worker)
      if worker == 1 then parallel.share(4, nothing, { barrier = false }) end
    end)
    fails("deadlock", function(worker)
      if worker == 1 then parallel.share(4, nothing) end
    end)
    fails("cannot lie in another", function()
      parallel.share(4, function() parallel.share(4, nothing) end)
    end)
    fails("left a shared loop by an error", function() pcall(parallel.share, 4, error) end)
    fails("the partition is for p = 3, but 2 share the loop", function()
      parallel.share(4, nothing, { partition = pl.partition.loop { last = 4, p = 3 } })
    end)
    local function share() parallel.share(4, nothing) end
    support.contains("only the workers of pl.parallel.spmd", support.error_of(parallel.map, 2, share))
    support.contains("only the workers of pl.parallel.spmd", support.error_of(parallel.farm, { 1 }, share))
  end)
end)

describe("the schedule static", function()
  it("is blocks, or with a chunk those in turn", function()
    local function picture(options)
      return (tostring(pl.partition.loop(options)):match("^[^\n]*\n[^\n]*"))
    end
    assert.equal("static: 1 to 7 on 3 workers\n1 1 1 2 2 3 3", picture { last = 7, p = 3, scheme = "static" })
    assert.equal(
      "static, chunk 2: 1 to 7 on 3 workers\n1 1 2 2 3 3 1",
      picture { last = 7, p = 3, scheme = "static", chunk = 2 }
    )
    local function owner() return (parallel.worker()) end
    assert.same({ 1, 1, 2, 2 }, parallel.map(4, owner, { p = 2, schedule = "static" }))
    assert.same({ 1, 2, 1, 2 }, parallel.map(4, owner, { p = 2, schedule = "static", chunk = 1 }))
  end)

  it("is known to the kernels", function()
    local a = pl.array { 1, 2, 3, 4, 5 }
    assert.equal(15, pl.kernels.sum(a, { p = 2, schedule = "static" }))
    assert.equal(15, pl.kernels.sum(a, { p = 2, schedule = "static", chunk = 2 }))
  end)
end)
