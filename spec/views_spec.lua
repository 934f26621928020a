local pl = require "parlab"
local support = require "spec.support"

local raises, kernels = support.raises, pl.kernels
local DTYPES = { "f64", "f32", "i64", "i32", "u8" }

-- Each element is its own number, so a view's values say which elements it has.
local function numbered(rows, cols, dtype)
  return pl.range(1, rows * cols, 1, dtype):reshape { rows, cols }
end

local function random_range(count)
  local first = math.random(count + 1)
  return { first, math.random(first - 1, count) }
end

-- Any kind of view of 120 elements.
local function random_view(vector)
  local rows = ({ 1, 4, 10, 10, 10, 15, 120 })[math.random(7)]
  local view = vector:reshape { rows, 120 // rows }
  view = math.random(3) == 1 and view:transpose() or view
  local kind = math.random(8)
  if kind == 1 then
    return view:row(math.random(view.shape[1]))
  elseif kind == 2 then
    return view:column(math.random(view.shape[2]))
  elseif kind == 3 then
    return vector:view(random_range(120))
  end
  view = view:view(random_range(view.shape[1]), random_range(view.shape[2]))
  return kind == 4 and view:diagonal() or view
end

describe("a view", function()
  for _, dtype in ipairs(DTYPES) do
    it("reads and writes its parent's elements of " .. dtype, function()
      local m = numbered(3, 4, dtype)
      local block = m:view({ 2, 3 }, { 2, 4 })
      assert.same({ { 6, 7, 8 }, { 10, 11, 12 } }, block:copy():totable())
      assert.same({ { 6, 10 }, { 7, 11 }, { 8, 12 } }, block:transpose():copy():totable())
      assert.same({ 7, 11 }, block:column(2):totable())
      assert.same({ 10, 11, 12 }, block:row(2):totable())
      assert.same({ 6, 11 }, block:diagonal():totable())
      assert.same({ 7, 11 }, m:view({ 2, 3 }, 3):totable())
      assert.same({ { 3 }, { 7 }, { 11 } }, m:column(3):reshape({ 3, 1 }):totable())
      assert.same({ false, true }, { block.contiguous, m:view({ 2, 3 }).contiguous })
      assert.equal(tostring(block:copy()), tostring(block))
      block:transpose()[2] = 0
      block:set(1, 3, 99)
      m:column(1):fill(50)
      assert.same({ { 50, 2, 3, 4 }, { 50, 6, 7, 99 }, { 50, 0, 11, 12 } }, m:totable())
    end)
  end

  it("keeps its parent alive, and no longer", function()
    local parents = setmetatable({ pl.range(1, 1000) }, { __mode = "v" })
    local holder = { parents[1]:view({ 2, 9 }):view { 2, 3 } }
    collectgarbage()
    assert.same({ 1000, { 3, 4 } }, { #parents[1], holder[1]:totable() })
    holder[1] = nil
    collectgarbage()
    assert.is_nil(parents[1])
  end)

  it("overlaps another exactly when they share an element", function()
    math.randomseed(16)
    local all, overlapping = pl.range(1, 120), 0
    for _ = 1, 5000 do
      local a, b, in_a, shared = random_view(all), random_view(all), {}, false
      for _, number in ipairs(a) do
        in_a[number] = true
      end
      for _, number in ipairs(b) do
        shared = shared or in_a[number] == true
      end
      if a:overlaps(b) ~= shared then
        error(("%s\n%s"):format(a, b))
      end
      overlapping = overlapping + (shared and 1 or 0)
    end
    assert.is_true(overlapping > 200)
    assert.is_false(all:overlaps(all:copy()))
  end)

  it("is assigned as if the source were copied first", function()
    math.randomseed(16)
    for _ = 1, 300 do
      local m, rows, cols = numbered(12, 12), math.random(9), math.random(9)
      local function block()
        local top, left = math.random(13 - rows), math.random(13 - cols)
        local whole = math.random(2) == 1 and m or m:transpose()
        return whole:view({ top, top + rows - 1 }, { left, left + cols - 1 })
      end
      local target, source, expected = block(), block(), pl.range(1, 144):totable()
      for i, number in ipairs(target) do
        expected[number] = source[i]
      end
      target:assign(source)
      assert.equal(table.concat(expected, " "), table.concat(m, " "))
    end
  end)

  it("is assigned lists and other types, or stays as it was", function()
    local m = numbered(2, 2, "u8")
    m:column(1):assign { 7, 8 }
    m:column(2):assign(pl.array({ { 0, 5 }, { 0, 6 } }):column(2))
    local problem = "array:assign: element 2 must be a whole number from 0 to 255, got 256"
    raises(problem, m.assign, m:row(1), pl.array({ 1, 256 }, "i32"))
    assert.same({ { 7, 5 }, { 8, 6 } }, m:totable())
  end)

  it("names what is wrong", function()
    local x, m = pl.zeros(5), pl.zeros { 2, 3 }
    raises("array:view: the range {2, 6} must run upwards, within 1 to 5", x.view, x, { 2, 6 })
    raises("array:view: the rows {0, 1} must run upwards, within 1 to 2", m.view, m, { 0, 1 })
    raises("array:view: the range must be {first, last}, got a table", x.view, x, { 1, 5, 2 })
    raises("array:view: a vector takes one range, as in x:view{first, last}", x.view, x, 2, 4)
    raises("array:row: this is a vector, not a matrix: reshape it first", x.row, x, 1)
    local misfit = "an f64 vector of 5 has not as many elements as an f64 2x3 matrix"
    raises("array:reshape: " .. misfit, x.reshape, x, { 2, 3 })
    local gaps = "array:reshape: this view is not contiguous: reshape a copy of it"
    raises(gaps, m.reshape, m:transpose(), 6)
    misfit = "cannot assign an f64 vector of 5 to an f64 2x3 matrix: their shapes differ"
    raises("array:assign: " .. misfit, m.assign, m, x)
  end)

  it("is saved as its elements", function()
    local block = numbered(3, 4, "u8"):view({ 1, 3 }, { 2, 3 }):transpose()
    for _, extension in ipairs { ".npy", ".pgm" } do
      local base = os.tmpname()
      assert(block:save(base .. extension))
      assert.same({ { 2, 6, 10 }, { 3, 7, 11 } }, pl.load_array(base .. extension):totable())
      os.remove(base .. extension)
      os.remove(base)
    end
  end)

  it("gives a partition its costs and its owners", function()
    local m = pl.array { { 9, 1 }, { 9, 2 }, { 1, 1 }, { 1, 2 } }
    assert.equal("cyclic", pl.partition.best_loop({ p = 2, costs = m:column(1) }).scheme)
    local owners = m:view(nil, { 2, 2 })
    local grid = pl.partition.grid { rows = 4, cols = 1, owners = owners }
    assert.same({ 1, 2 }, { grid:owner(3, 1), grid:owner(4, 1) })
  end)
end)

describe("a view on workers", function()
  it("is shared, also for atomics", function()
    local m = pl.zeros({ 3, 3 }, "i64")
    local last = m:column(3)
    pl.parallel.map({ 1, 2, 3 }, function(i)
      m:row(i):view({ 1, 2 }):fill(i)
      pl.parallel.atomic.add(last, 2, i)
    end, { p = 2 })
    assert.same({ { 1, 1, 0 }, { 2, 2, 6 }, { 3, 3, 0 } }, m:totable())
  end)

  it("is returned as a copy", function()
    local m = numbered(2, 2)
    local columns = pl.parallel.map(m:column(1), function(number)
      return m:column((number + 1) // 2)
    end, { p = 2 })
    assert.same({ { 1, 3 }, { 2, 4 } }, { columns[1]:totable(), columns[2]:totable() })
  end)

  it("is empty once the call that lent its parent has ended", function()
    local m = numbered(2, 2)
    local function keep()
      local registry = debug.getregistry()
      local old = registry.kept_view
      registry.kept_view = m:transpose():row(1)
      return old and #old or -1
    end
    pl.parallel.map({ 1 }, keep, { p = 1 })
    assert.same({ 0 }, pl.parallel.map({ 1 }, keep, { p = 1 }))
  end)
end)

describe("a kernel", function()
  local INPUTS = { dot = 2, matmul = 2, triad = 2 }
  local TAKES_OUT = "scan matmul blur jacobi life floyd_warshall triad"
  local function plain(result)
    return type(result) == "number" and result or result:totable()
  end

  for name in ("sum dot min max compact sort histogram " .. TAKES_OUT):gmatch("%S+") do
    it(name .. " gives the same on views as on their copies", function()
      local m = pl.random({ 30, 41 }, "f64", 1)
      local a, b = m:view({ 2, 10 }, { 3, 11 }), m:view({ 12, 20 }, { 4, 12 }):transpose()
      local expected = m:copy()
      local options = { p = 2 }
      local inputs = INPUTS[name] and { a:copy(), b:copy(), options } or { a:copy(), options }
      local result = kernels[name](table.unpack(inputs))
      if TAKES_OUT:find(name) then
        options.out = m:view({ 2, 10 }, { 12, 20 })
        expected:view({ 2, 10 }, { 12, 20 }):assign(result)
      elseif name == "sort" then
        expected:view({ 2, 10 }, { 3, 11 }):assign(result)
      end
      inputs = INPUTS[name] and { a, b, options } or { a, options }
      assert.same(plain(result), plain((kernels[name](table.unpack(inputs)))))
      assert.equal(expected:tostring(), m:tostring())
    end)
  end

  it("refuses a result that overlaps an input", function()
    local x = pl.zeros(9)
    local problem = "pl.kernels.scan: out must be another array than a, and share no element with it"
    raises(problem, kernels.scan, x:view { 1, 5 }, { out = x:view { 5, 9 } })
  end)

  it("reads a view when its task runs, and hands it on", function()
    local m, graph = pl.zeros { 3, 2 }, pl.dag.new()
    local input, out = m:column(1), m:column(2)
    graph:task("fill", { run = function() input:fill(2) end })
    graph:task("scan", { after = "fill", run = { kernel = "scan", input, out = out } })
    graph:task("read", { after = "scan", run = function(results) return results.scan[3] end })
    assert.equal(6, assert(graph:run { p = 2 }).results.read)
    assert.same({ { 2, 2 }, { 2, 4 }, { 2, 6 } }, m:totable())
  end)
end)
