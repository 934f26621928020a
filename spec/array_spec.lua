local pl = require "parlab"
local support = require "spec.support"

local raises = support.raises
local DTYPES = { "f64", "f32", "i64", "i32", "u8" }

describe("an array", function()
  for _, dtype in ipairs(DTYPES) do
    it("holds a vector and a matrix of " .. dtype, function()
      local vector, matrix =
        pl.array({ 1, 2, 3 }, dtype), pl.array({ { 1, 2, 3 }, { 4, 5, 6 } }, dtype)
      assert.same({ 3, 3, dtype, 2 }, { #vector, vector.shape, vector.dtype, vector[2] })
      assert.same({ 6, { 2, 3 }, 4, 6 }, { #matrix, matrix.shape, matrix[4], matrix:get(2, 3) })
      local copy = matrix:copy()
      matrix:set(1, 2, 9)
      matrix[6] = 8
      assert.same({ { 1, 9, 3 }, { 4, 5, 8 } }, matrix:totable())
      assert.same({ { 1, 2, 3 }, { 4, 5, 6 } }, copy:totable())
      assert.equal(dtype:find("^f") and "float" or "integer", math.type(vector[1]))
      assert.same({ { 0, 0 }, { 0, 0 }, { 0, 0 } }, pl.zeros({ 3, 2 }, dtype):totable())
    end)
  end

  it("may be empty", function()
    assert.same({}, pl.array({}):totable())
    assert.same({ {}, {} }, pl.zeros({ 2, 0 }):totable())
  end)

  it("keeps every bit of an i64, and rounds to f32", function()
    assert.equal(math.maxinteger, pl.array({ math.maxinteger }, "i64")[1])
    assert.equal(("f"):unpack(("f"):pack(0.1)), pl.array({ 0.1 }):copy("f32")[1])
  end)

  it("can be walked with pairs and ipairs", function()
    for _, walk in ipairs { pairs, ipairs } do
      local seen = {}
      for i, value in walk(pl.array({ 5, 6 }, "i32")) do
        seen[i] = value
      end
      assert.same({ 5, 6 }, seen)
    end
  end)

  it("is made from a string, and gives one", function()
    assert.same({ 97, 0, 255 }, pl.array("a\0\255"):totable())
    assert.same({ 1.5, -2 }, pl.array(("dd"):pack(1.5, -2), "f64"):totable())
    assert.equal(("i4i4"):pack(7, -1), pl.array({ 7, -1 }, "i32"):tostring())
    local problem = "pl.array: a string of 3 bytes is no whole number of i32, which takes 4"
    raises(problem, pl.array, "abc", "i32")
  end)

  it("prints its ends", function()
    assert.equal("f64 vector of 2 {1.5, 2}", tostring(pl.array { 1.5, 2 }))
    assert.equal(
      "u8 vector of 9 {1, 2, 3, 4, ..., 6, 7, 8, 9}",
      tostring(pl.array({ 1, 2, 3, 4, 5, 6, 7, 8, 9 }, "u8"))
    )
    assert.equal(
      "f64 2x3 matrix\n  {   1, 200,    3}\n  {4000,   5, -6.5}",
      tostring(pl.array { { 1, 200, 3 }, { 4000, 5, -6.5 } })
    )
  end)

  it("is indexed beyond 32 bits #unsanitized", function()
    local huge = pl.zeros((1 << 31) + 2, "u8")
    huge[#huge] = 7
    assert.same({ 7, 0 }, { huge[(1 << 31) + 2], huge[2] })
    assert.equal(7, pl.kernels.sum(huge))
  end)

  it("names what is wrong", function()
    local a, m = pl.array({ 1, 2, 3 }, "u8"), pl.zeros { 2, 3 }
    local range = " is out of range: it must be a whole number from 1 to "
    for index, shown in pairs { [0] = "0", [4] = "4", [1.5] = "1.5", [true] = "true" } do
      raises("array: index " .. shown .. range .. 3, function()
        return a[index]
      end)
      raises("array: index " .. shown .. range .. 3, function()
        a[index] = 1
      end)
    end
    raises("array:get: row 3" .. range .. 2, m.get, m, 3, 1)
    raises("array:set: column 0" .. range .. 3, m.set, m, 1, 0, 1)
    raises("array:get: this is a vector: index it with a[i]", a.get, a, 1, 1)
    raises("array:copy: call it on an array, with a colon", a.copy)
    raises("array: the value must be a whole number from 0 to 255, got 256", function()
      a[1] = 256
    end)
    raises('array: only elements can be assigned, not the field "shape"', function()
      a.shape = 1
    end)
    raises(
      "array:copy: element 2 must be a whole number that i32 can hold, got 0.5",
      m.copy,
      pl.array { 1, 0.5 },
      "i32"
    )
    raises("pl.array: row 2 has 1 values, but row 1 has 2", pl.array, { { 1, 2 }, { 3 } })
    raises('pl.array: values[2][1] must be a number, got "x"', pl.array, { { 1 }, { "x" } })
    raises(
      "pl.array: values[1] must be a number that f32 can hold, got 1e+300",
      pl.array,
      { 1e300 },
      "f32"
    )
    raises(
      "pl.array: values must be a list without holes, but it has the key 9",
      pl.array,
      { 1, [9] = 2 }
    )
    raises('pl.zeros: unknown dtype "f46" (did you mean "f64"?)', pl.zeros, 1, "f46")
    raises("pl.zeros: shape must be a whole number of at least 0, got -1", pl.zeros, -1)
    raises("pl.zeros: shape must be n or {rows, cols}, got a list of 3", pl.zeros, { 1, 2, 3 })
    raises("pl.random: seed must be a whole number, got 0.5", pl.random, 1, "f64", 0.5)
  end)

  it("is refused when memory cannot hold it", function()
    for _, shape in ipairs { 1e15, { 2 ^ 40, 2 ^ 40 }, { 2 ^ 32, 2 ^ 32 } } do
      assert.error_matches(function()
        pl.zeros(shape)
      end, "^pl.zeros: not enough memory for the array")
    end
    assert.error_matches(function()
      pl.zeros({ 2 ^ 50, 0 }):totable()
    end, "not enough memory for the table")
  end)

  it("counts towards the collector's debt", function()
    collectgarbage()
    local before = collectgarbage("count")
    local kept = pl.zeros(1 << 20)
    assert.is_true(collectgarbage("count") - before >= #kept * 8 / 1024)
  end)
end)

describe("pl.range", function()
  it("counts as a numeric for does", function()
    local top = math.maxinteger
    local cases = { { 1, 4 }, { 4, 1 }, { 9, -3, -4 }, { 1, 3.5 }, { 0.5, 3 }, { top - 3, top, 2 } }
    for _, case in ipairs(cases) do
      local expected = {}
      for value = case[1], case[2], case[3] or 1 do
        table.insert(expected, value)
      end
      local range = pl.range(table.unpack(case))
      assert.same(expected, range:totable())
      assert.equal(math.type(case[1]) == "integer" and "i64" or "f64", range.dtype)
    end
  end)

  it("reaches a last value that only rounding would miss", function()
    assert.same({ 0, 0.1, 0.2, 0.3 }, pl.range(0, 0.3, 0.1):totable())
  end)

  it("names what is wrong", function()
    raises("pl.range: step must not be 0", pl.range, 1, 2, 0)
    local problem = "pl.range: element 2 must be a whole number from 0 to 255, got 256"
    raises(problem, pl.range, 255, 256, 1, "u8")
    assert.error_matches(function()
      pl.range(math.mininteger, math.maxinteger)
    end, "not enough memory")
  end)
end)

describe("pl.random", function()
  local function splitmix(stream, index)
    local z = stream + (index + 1) * 0x9E3779B97F4A7C15
    z = (z ~ z >> 30) * 0xBF58476D1CE4E5B9
    z = (z ~ z >> 27) * 0x94D049BB133111EB
    return z ~ z >> 31
  end

  it("is SplitMix64, so a seed means the same everywhere", function()
    assert.equal(0xE220A8397B1DCDAF, splitmix(0, 0)) -- the published first output for seed 0
    local stream = splitmix(42, 0)
    assert.same({ splitmix(stream, 0), splitmix(stream, 1) }, pl.random(2, "i64", 42):totable())
    assert.equal((splitmix(stream, 0) >> 11) / 2 ^ 53, pl.random(1, "f64", 42)[1])
  end)

  it("differs from call to call without a seed", function()
    assert.not_same(pl.random(4):totable(), pl.random(4):totable())
  end)

  for dtype, range in pairs {
    f32 = { 0, 1 },
    f64 = { 0, 1 },
    u8 = { 0, 256 },
    i32 = { -2 ^ 31, 2 ^ 31 },
  } do
    it("covers the range of " .. dtype, function()
      local values = pl.random(5000, dtype, 1):totable()
      table.sort(values)
      local span = range[2] - range[1]
      assert.is_true(values[1] >= range[1] and values[5000] < range[2])
      assert.is_true(values[5000] - values[1] > 0.99 * span)
      assert.near(range[1] + span / 2, values[2500], 0.03 * span)
    end)
  end
end)
