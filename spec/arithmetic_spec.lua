local pl = require "parlab"
local support = require "spec.support"

local raises = support.raises
local DTYPES = { "f64", "f32", "i64", "i32", "u8" }

-- Lua's own arithmetic is the reference, and works on arrays as on numbers.
local OPERATORS = {}
for symbol, method in pairs {
  ["+"] = "add",
  ["-"] = "subtract",
  ["*"] = "multiply",
  ["/"] = "divide",
  ["//"] = "floor_divide",
  ["%"] = "modulo",
  ["^"] = "power",
} do
  OPERATORS[method] = load("local a, b = ... return a " .. symbol .. " b")
end

-- Of both signs, without a zero, and exact in f32.
local function operand(shape, dtype, seed)
  local values = pl.random(shape, "u8", seed):copy(dtype)
  for i, byte in ipairs(values) do
    local value = byte % 9 + 1
    value = dtype ~= "u8" and byte > 128 and -value or value
    values[i] = dtype:find "^f" and value / 4 or value
  end
  return values
end

local function expect(found, reference, a, b, tolerance)
  tolerance = found.dtype == "f32" and 1e-6 or tolerance or 0
  for i, value in ipairs(found) do
    local expected = reference(tonumber(a) or a[i], b and (tonumber(b) or b[i]))
    local is_near = value == expected or math.abs(value - expected) <= tolerance * math.abs(expected)
    if not is_near and (value == value or expected == expected) then
      error(("element %d is %s, not %s, for\n%s\n%s"):format(i, value, expected, a, b))
    end
  end
end

describe("arithmetic on arrays", function()
  for method, operator in pairs(OPERATORS) do
    it(method .. " is Lua's, for all types and for numbers", function()
      for _, left in ipairs(DTYPES) do
        local a = operand(150, left, 1)
        for _, b in ipairs { 3, -2, 0.5, 2.0, table.unpack(DTYPES) } do
          b = tonumber(b) or operand(150, b, 2)
          expect(operator(a, b), operator, a, b)
          expect(operator(b, a), operator, b, a)
          expect(a[method](a, b, { p = 3 }), operator, a, b)
        end
      end
    end)
  end

  it("has Lua's functions", function()
    local functions = {
      negate = function(x) return -x end,
      tanh = function(x) return 1 - 2 / (math.exp(2 * x) + 1) end,
    }
    for name in ("abs floor ceil sqrt exp log sin cos tan"):gmatch "%a+" do
      functions[name] = math[name]
    end
    for _, dtype in ipairs(DTYPES) do
      local a = operand(150, dtype, 3)
      for name, reference in pairs(functions) do
        expect(a[name](a), function(x) return reference(x) end, a, nil, 2e-15)
      end
      expect(-a, functions.negate, a)
      expect(a:minimum(1), math.min, a, 1)
      expect(a:maximum(-a), math.max, a, -a)
    end
  end)

  it("chooses the result's type by the rules", function()
    local of = {}
    for _, dtype in ipairs(DTYPES) do
      of[dtype] = pl.array({ 200 }, dtype)
    end
    for expected, results in pairs {
      i64 = { of.u8 + of.u8, of.i32 * 2, of.i32 // of.i64, -of.u8, of.i32:floor() },
      f32 = { of.f32 * 0.1, of.f32 + of.u8, 1 / of.f32, of.f32:sqrt() },
      f64 = { of.u8 / 2, of.i64 * 2.0, of.f32 + of.f64, of.f32 + of.i32, of.u8 ^ 2, of.u8:exp() },
    } do
      for _, result in ipairs(results) do
        assert.equal(expected, result.dtype)
      end
    end
  end)

  it("treats the edges as Lua does", function()
    local a = pl.array({ math.mininteger, math.maxinteger, -1 }, "i64")
    local floats = pl.array { math.huge, -math.huge, 0 / 0, 0, -3 }
    for _, operator in pairs(OPERATORS) do
      expect(operator(a, -1), operator, a, -1)
      expect(operator(a, a), operator, a, a)
      for _, number in ipairs(floats) do
        expect(operator(floats, number), operator, floats, number)
      end
    end
    raises("array //: an integer is divided by zero", OPERATORS.floor_divide, a, 0)
    raises("array %: an integer is divided by zero", OPERATORS.modulo, 1, a + 1)
    assert.same({ 0, 3 }, (pl.zeros { 0, 3 } + 1).shape)
  end)

  it("gives the same bits for every p", function()
    local x = pl.random(1001, "f64", 1)
    assert.equal(x:exp({ p = 1 }):tostring(), x:exp({ p = 7 }):tostring())
    assert.equal(x:exp():view({ 4, 1000 }):tostring(), x:view({ 4, 1000 }):exp():tostring())
  end)

  it("takes views, and leaves their neighbours alone", function()
    local m = operand({ 40, 150 }, "f64", 4)
    local before = m:copy()
    local a, b = m:view({ 1, 33 }, { 1, 33 }), m:view({ 2, 34 }, { 40, 72 }):transpose()
    for _, out in ipairs { m:view({ 3, 35 }, { 80, 112 }), a:transpose(), b } do
      local old_a, old_b = a:copy(), b:copy()
      assert.equal(out, a:subtract(b, { out = out, p = 2 }))
      expect(out, OPERATORS.subtract, old_a, old_b)
    end
    assert.equal(before:view(nil, { 113, 150 }):tostring(), m:view(nil, { 113, 150 }):tostring())
  end)

  it("converts to the type of out, or leaves it as it was", function()
    local bytes = pl.array({ 1, 200 }, "u8")
    bytes:add(50, { out = bytes })
    local problem = "array:add: element 2 must be a whole number from 0 to 255, got 300"
    raises(problem, bytes.add, bytes, 50, { out = bytes })
    assert.same({ 51, 250 }, bytes:totable())
  end)

  it("names what is wrong", function()
    local x, add = pl.zeros(4, "f32"), OPERATORS.add
    local problem = "the arrays must have one shape, got an f32 vector of 4 and an f64 2x2 matrix"
    raises("array +: " .. problem, add, x, pl.zeros { 2, 2 })
    raises("array +: the other operand must be an array or a number, got a table", add, {}, x)
    raises("array +: the other operand must be a number that f32 can hold, got 1e+99", add, x, 1e99)
    problem = "array:exp: out must have the shape of an f32 vector of 4, got an f64 vector of 3"
    raises(problem, x.exp, x, { out = pl.zeros(3) })
  end)
end)

describe("a large result", function()
  local x = pl.range(1.0, 1 << 18)

  it("is right when it is stored past the caches", function()
    local long = pl.range(1.0, 5e6 + 3)
    assert.equal(3 * #long * (#long + 1) / 2, pl.kernels.sum(long * 3))
  end)

  it("keeps its elements while a view or a finalizer can reach it", function()
    local view, rescued = (x + 1):view { 1, 2 }, nil
    setmetatable({ x + 2 }, { __gc = function(holder) rescued = holder[1] end })
    for _ = 1, 100 do
      assert.equal(-3, (2 * x - x * 5)[1])
    end
    collectgarbage()
    assert.same({ 2, 3, 3, 4 }, { view[1], view[2], rescued[1], rescued[2] })
  end)

  it("leaves no memory behind", function()
    collectgarbage()
    collectgarbage()
    local before = collectgarbage "count"
    for _ = 1, 100 do
      assert.equal(1, (2 * x - x)[1])
    end
    collectgarbage()
    collectgarbage()
    assert.is_true(collectgarbage "count" - before < 1024)
  end)
end)
