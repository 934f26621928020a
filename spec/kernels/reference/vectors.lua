local common = require "spec.kernels.reference.common"
local pl = require "parlab"

local k, compare, each_way, checks = pl.kernels, common.compare, common.each_way, {}

local function each_vector(sizes, body)
  for _, dtype in ipairs(common.DTYPES) do
    for _, n in ipairs(sizes) do
      body(pl.random(n, dtype, n), n .. " " .. dtype)
    end
  end
end

local SIZES = { 0, 1, 5, 63, 256, 1031, 20011 }

local function same_number(expected, actual)
  assert(math.type(actual) == math.type(expected), "the type differs")
  assert(
    actual == expected
      or math.type(actual) == "float" and math.abs(actual - expected) < 1e-13 * expected,
    actual
  )
end

function checks.reductions()
  each_vector(SIZES, function(a, what)
    local b, zero = pl.random(#a, a.dtype, 99), a.dtype:find("^f") and 0.0 or 0
    local expected = { sum = zero, dot = zero }
    for i, value in pairs(a) do
      expected.sum, expected.dot = expected.sum + value, expected.dot + value * b[i]
      expected.min, expected.max =
        math.min(expected.min or value, value), math.max(expected.max or value, value)
    end
    for kernel, value in pairs(expected) do
      each_way(kernel, what, function(options)
        for _, combine in ipairs { "linear", "tree" } do
          options.combine = combine
          same_number(value, kernel == "dot" and k.dot(a, b, options) or k[kernel](a, options))
        end
      end)
    end
  end)
end

local OPERATIONS = {
  sum = function(a, b) return a + b end,
  product = function(a, b) return a * b end,
  min = math.min,
  max = math.max,
}
local RANGES = { i64 = { math.mininteger, math.maxinteger }, i32 = { -1 << 31, ~(-1 << 31) } }
RANGES.u8 = { 0, 255 }

local function check_scan(a, what, operation)
  local range = RANGES[a.dtype] or { -math.huge, math.huge }
  local total = ({ sum = 0, product = 1, min = range[2], max = range[1] })[operation]
  local inclusive, exclusive = {}, {}
  for i, value in pairs(a) do
    exclusive[i], total = total, OPERATIONS[operation](total, value)
    inclusive[i] = total
  end
  each_way("scan", operation .. " of " .. what, function(options)
    options.exclusive, options.operation = options.p % 2 == 0, operation
    compare(options.exclusive and exclusive or inclusive, k.scan(a, options))
  end)
end

function checks.scan()
  each_vector({ 0, 1, 5, 63, 1031, 40009 }, function(a, what)
    check_scan(a, what, "sum")
  end)
  each_vector({ 0, 1, 301 }, function(a, what)
    check_scan(a, what, "min")
    check_scan(a, what, "max")
    -- Floats near 1 and odd integers keep a product away from 0.
    local factors = a.dtype:find "^f" and a + 0.5 or a // 2 * 2 + 1
    check_scan(factors:copy(a.dtype), what, "product")
  end)
end

function checks.compact()
  each_vector({ 0, 1, 5, 1031, 40009 }, function(a, what)
    local expected = {}
    for i, value in pairs(a) do
      a[i] = (i * i % 7 < 2 or i // 20 % 5 == 1) and 0 or value
      expected[#expected + 1] = a[i] ~= 0 and a[i] or nil
    end
    each_way("compact", what, function(options) compare(expected, k.compact(a, options)) end)
  end)
end

local PATTERNS = {
  rising = function(i) return i end,
  falling = function(i, n) return n - i end,
  equal = function() return 7 end,
  few = function(i) return i * i % 5 end,
  organ_pipe = function(i, n) return math.min(i, n - i) end,
  sawtooth = function(i, n) return i % (n // 15) end,
}

function checks.sort()
  local function check(a, what)
    local expected = common.elements(a)
    table.sort(expected)
    each_way("sort", what, function(options)
      local sorted = a:copy()
      assert(k.sort(sorted, options) == sorted)
      for i, value in pairs(sorted) do
        assert(value == expected[i], i)
      end
    end)
  end
  each_vector({ 0, 1, 2, 17, 33, 100, 129, 257, 1000, 9001 }, check)
  for name, pattern in pairs(PATTERNS) do
    local a = pl.zeros(9001, name:find("l") and "i32" or "f64")
    for i = 1, #a do
      a[i] = pattern(i, #a)
    end
    check(a, name)
  end
  local extremes = pl.zeros(5000, "i64")
  for i = 1, #extremes do
    extremes[i] = i % 3 == 0 and math.mininteger or math.maxinteger
  end
  check(extremes, "extremes")
end

--- Plays against the scalar quicksort as McIlroy does: a key gets its value, the next smallest, only
--- when it is sampled for a pivot. Every split then sheds a few keys, and heapsort has to finish.
local function quicksort_killer(n)
  local order, values, frozen, first = {}, pl.random(n, "i32", 1), {}, 1
  for i = 1, n do
    order[i], values[i] = i, 1000 + values[i] % 100000
  end
  local function median(list)
    table.sort(list)
    return list[2]
  end
  for round = 1, 40 do
    local medians = {}
    for i = 0, 2 do
      local sample = {}
      for j = i, 8, 3 do
        local id = order[first + (n - first + 1) // 9 * j]
        frozen[id] = frozen[id] or 9 * round + j
        values[id] = frozen[id]
        table.insert(sample, frozen[id])
      end
      table.insert(medians, median(sample))
    end
    local pivot = median(medians)
    for i = first, n do
      local id = order[i]
      order[i], order[first] = order[first], id
      first = first + (values[id] < pivot and 1 or 0)
    end
  end
  return values
end

function checks.sort_against_an_adversary()
  local a = quicksort_killer(2000)
  local expected = a:totable()
  table.sort(expected)
  compare(expected, k.sort(a, { p = 1 }))
end

function checks.sort_on_many_workers()
  for _, distinct in ipairs { 1, 3, 1 << 40 } do
    local a = pl.random(30011, "i64", 2)
    for i, value in pairs(a) do
      a[i] = value % distinct - distinct // 2
    end
    local expected = a:totable()
    table.sort(expected)
    for _, p in ipairs { 5, 13, 64 } do
      compare(expected, k.sort(a:copy(), { p = p }))
    end
  end
end

function checks.sort_of_special_floats()
  local ordered = { -math.huge, -1.5, -1e-40, -0.0, 0.0, 1e-40, 2, math.huge, 0 / 0, -(0 / 0) }
  for _, dtype in ipairs { "f64", "f32" } do
    local a, values = pl.zeros(6000, dtype), pl.array(ordered, dtype)
    for i = 1, #a do
      a[i] = ordered[i * 7 % 10 + 1]
    end
    each_way("sort", dtype, function(options)
      for i, value in pairs(k.sort(a:copy(), options)) do
        local expected = values[(i - 1) // 600 + 1]
        assert(expected ~= expected and value ~= value or 1 / value == 1 / expected, i)
      end
    end)
  end
end

function checks.triad()
  for _, dtype in ipairs { "f64", "f32" } do
    for _, n in ipairs(SIZES) do
      local a, b, expected = pl.random(n, dtype, 1), pl.random(n, dtype, 2), {}
      for i, value in pairs(a) do
        expected[i] = value + 3 * b[i]
      end
      each_way(
        "triad",
        n .. " " .. dtype,
        function(options) compare(expected, k.triad(a, b, options)) end
      )
    end
  end
end

function checks.histogram()
  each_vector({ 0, 1, 5003 }, function(a, what)
    local expected = { 0, 0, 0, 0, 0, 0, 0 }
    for i, value in pairs(a) do
      a[i] = math.type(value) == "integer" and value % 7 or value
      local bin = 1 + (math.type(value) == "integer" and a[i] or math.floor(7 * value))
      expected[bin] = expected[bin] + 1
    end
    each_way("histogram", what, function(options)
      options.bins = 7
      compare(expected, k.histogram(a, options))
    end)
  end)
end

return checks
