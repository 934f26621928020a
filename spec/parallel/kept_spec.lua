local pl = require "parlab"
local support = require "spec.support"

local keep = pl.parallel.keep

local function points(count)
  local list = {}
  for i = 1, count do
    list[i] = { x = i, tags = { "point number " .. i } }
  end
  return list
end

describe("pl.parallel.keep", function()
  it("gives what the same steps give in plain Lua, for every p", function()
    for _, p in ipairs { 1, 2, 3, 20 } do
      local plain, step = points(11), 0
      local kept <close> = keep(plain, { p = p })
      local function move(point, index)
        point.x = 2 * point.x + step + index
        return point.x
      end
      for _ = 1, 3 do
        step = step + 5
        local expected = {}
        for index, point in ipairs(plain) do
          expected[index] = move(point, index)
        end
        pl.parallel.spmd(function() end, { p = 2 }) -- other calls do not disturb it
        assert.same(expected, kept:map(move))
      end
      assert.same(plain, kept:totable())
    end
    assert.same({}, keep({}):map(print))
  end)

  it("is a list of its own, like an array that was made from a table", function()
    local list = { { cells = pl.array { 1 } } }
    local kept, other = keep(list), keep(list)
    kept:map(function(item)
      item.cells[1] = 2
    end)
    kept:totable()[1].cells[1] = 3
    local function first(items)
      return items[1].cells[1]
    end
    assert.same({ 1, 2, 1 }, { first(list), kept:spmd(first)[1], other:spmd(first)[1] })
  end)

  it("lets blocks grow and shrink", function()
    local kept = keep({ "a", "b", "c", "d" }, { p = 2 })
    kept:spmd(function(items, first)
      if first == 1 then
        table.insert(items, "new")
      else
        table.remove(items, 1)
      end
    end)
    assert.same({ "a1", "b2", "new3", "d4" }, kept:map(function(item, index)
      return item .. index
    end))
  end)

  it("repeats seeded numbers for every p", function()
    local function draws(p)
      return keep(points(5), { p = p }):map(function()
        return math.random(0)
      end, { seed = 3 })
    end
    assert.same(draws(1), draws(3))
    assert.not_equal(draws(1)[1], draws(1)[2])
  end)

  it("keeps the items through a failure and an error", function()
    local kept = keep({ 1, 2, 3 }, { p = 2 })
    local function unless_2(n)
      return n ~= 2 and n or nil, "no"
    end
    assert.same({ nil, "item 2 failed: no", { 1, nil, 3 } }, { kept:map(unless_2) })
    support.contains("stop", support.error_of(kept.map, kept, load "error 'stop'"))
    assert.same({ 1, 2, 3 }, kept:totable())
  end)

  it("refuses what could go stale, and the uses of a table", function()
    local kept, closed, shared, seen = keep { 1 }, keep { 1 }, {}, {}
    local function note(n)
      table.insert(seen, n)
    end
    closed:close()
    for part, call in pairs {
      ["item 2 has a function"] = { keep, { 1, { { print } } } },
      ["item 1 has a table with a metatable"] = { keep, { setmetatable({}, {}) } },
      ["items 1 and 3 share a table"] = { keep, { { shared }, 2, { [shared] = true } } },
      ["cannot copy the list"] = { keep, { io.stdout } },
      ["the list is closed"] = { closed.totable, closed },
      ["changed the captured table 'seen'"] = { kept.map, kept, note },
      ["only the code that made"] = { pl.parallel.spmd, function() return kept:totable() end },
      ["the items are in the workers"] = { pl.parallel.map, kept, print },
      ["use :map"] = { pl.parallel.spmd, function() return kept[1] end },
    } do
      support.contains(part, support.error_of(table.unpack(call)))
    end
  end)

  it("never shows an earlier call's copy of what was captured", function()
    local centre, scale = { x = 1 }, 2
    local class, cells = { __index = centre }, pl.array { 1, 2 }
    local kept = keep { {} }
    kept:map(function(item)
      item.centre, item.own = centre, { x = centre.x }
      item.cells, item.view = cells, cells:view { 1, 1 }
      item.object = setmetatable({}, class)
      function item.scaled() return scale * 3 end
    end)
    centre.x, scale = 5, 7
    for _, use in ipairs {
      function(item) return item.centre.x end,
      function(item) return item.object.x end,
      function(item) return item.scaled() end,
      function(item) return item.centre end,
      function(item) return #item.cells end,
      function(item) return item.view:totable() end,
      function(item) return item.view end,
    } do
      support.contains("an earlier call captured", support.error_of(kept.map, kept, use))
    end
    assert.same({ 6 }, kept:map(function(item) return item.own.x + centre.x end))
  end)

  it("refuses an earlier call's function, though it only tests its variable", function()
    local verbose, mode = false, "fast"
    local function is_fast() return mode == "fast" end
    local kept = keep { {} }
    local function store(item)
      function item.level() return verbose and 2 or 1 end
      item.is_fast = is_fast
      return { item.level(), item.is_fast() }
    end
    assert.same({ { 1, true } }, kept:map(store))
    for _, use in ipairs {
      function(item) return (item.level()) end,
      function(item) return item.is_fast() end,
      function(item) return (pcall(item.level)) end,
      function(item) return coroutine.wrap(item.level)() end,
    } do
      support.contains("an earlier call captured", support.error_of(kept.map, kept, use))
    end
    verbose = true
    assert.same({ { 2, true } }, kept:map(store))
  end)

  it("frees the items when it is dropped #unsanitized", function()
    local run = support.lua [[
      local list = { ("x"):rep(20e6), ("y"):rep(20e6) }
      for _ = 1, 12 do
        pl.parallel.keep(list, { p = 2 })
        collectgarbage()
      end
      print(io.open("/proc/self/status"):read("a"):match("VmRSS:%s*(%d+)"))
    ]]
    assert.is_true(tonumber(run.out) < 250e3, run.out)
  end)
end)
