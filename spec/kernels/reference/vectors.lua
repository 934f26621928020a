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
  rising_but_for_the_last = function(i, n) return i % n end,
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

local function shuffled(list)
  local copy = table.move(list, 1, #list, 1, {})
  for i = #copy, 2, -1 do
    local j = math.random(i)
    copy[i], copy[j] = copy[j], copy[i]
  end
  return copy
end

function checks.sort_of_every_small_length()
  math.randomseed(1)
  for _, dtype in ipairs { "i64", "i32" } do
    local expected = {}
    for n, value in pairs(pl.random(800, dtype, 3)) do
      local at = 1
      while at < n and expected[at] < value do
        at = at + 1
      end
      table.insert(expected, at, value)
      local keys = pl.array(shuffled(expected), dtype)
      assert(k.sort(keys):tostring() == pl.array(expected, dtype):tostring(), n)
    end
  end
end

--- Long enough for several workers to count the keys, or to cut their parts into pieces.
function checks.sort_of_long_arrays()
  local n = 270001
  local places = pl.range(0, n - 1, 1, "i64")
  local scattered = places * 166871 % n -- the factor is prime to n, so each place occurs once
  for name, rising in pairs {
    distinct = function(i) return i - n // 2 end,
    ["100 values"] = function(i) return i * 100 // n - 50 end,
    ["100 values and 600 rare ones"] = function(i) return (i * 100 // n):maximum(i - n + 700) end,
    ["mostly zeros"] = function(i) return (i - n * 9 // 10):maximum(0) end,
  } do
    for _, dtype in ipairs { "f64", "i32" } do
      local expected, keys = rising(places):copy(dtype):tostring(), rising(scattered):copy(dtype)
      for p = 1, 3 do
        assert(k.sort(keys:copy(), { p = p }):tostring() == expected, name)
      end
    end
  end
end

-- As bits: -inf, -1.5, the negative float nearest 0, -0, +0, the least above it, 2 and +inf. Then
-- NaNs of either sign, with the least and the greatest payloads.
local SPECIAL_FLOATS = {
  f64 = {
    format = "i8",
    numbers = { 0xFFF << 52, 0xBFF8 << 48, 1 << 63 | 1, 1 << 63, 0, 1, 1 << 62, 0x7FF << 52 },
    nans = { 0xFFF << 52 | 1, -1, 0x7FF << 52 | 1, math.maxinteger },
  },
  f32 = {
    format = "I4",
    numbers = { 0xFF800000, 0xBFC00000, 0x80000001, 0x80000000, 0, 1, 0x40000000, 0x7F800000 },
    nans = { 0xFF800001, 0xFFFFFFFF, 0x7F800001, 0x7FFFFFFF },
  },
}

--- The numbers must come out in their order and the NaNs after them, each with the bits it had.
local function check_special_floats(dtype, numbers, nans, arrange)
  local format = SPECIAL_FLOATS[dtype].format
  local function bytes_of(list)
    return string.pack(format:rep(#list), table.unpack(list))
  end
  local all = table.move(nans, 1, #nans, #numbers + 1, { table.unpack(numbers) })
  local input, expected = bytes_of(arrange(all)), bytes_of(numbers)
  table.sort(nans)
  each_way("sort", dtype, function(options)
    local sorted = k.sort(pl.array(input, dtype), options):tostring()
    assert(sorted:sub(1, #expected) == expected, "the numbers differ")
    local last = { string.unpack(format:rep(#nans), sorted, #expected + 1) }
    table.remove(last)
    table.sort(last)
    assert(bytes_of(last) == bytes_of(nans), "the NaNs differ")
  end)
end

function checks.sort_of_special_floats()
  math.randomseed(2)
  local function some_of(values, most)
    local list = {}
    for _, value in ipairs(values) do
      for _ = 1, most > 1 and math.random(most // 2, most) or math.random(0, 1) do
        table.insert(list, value)
      end
    end
    return list
  end
  for dtype, floats in pairs(SPECIAL_FLOATS) do
    local function as_integers(list)
      local shift = dtype == "f32" and 32 or 0
      table.sort(list, function(a, b) return a << shift < b << shift end)
      return list
    end
    for _, most in ipairs { 1, 1, 1, 1, 1, 1, 40, 800 } do
      local numbers, nans = some_of(floats.numbers, most), some_of(floats.nans, most)
      check_special_floats(dtype, numbers, nans, shuffled)
      check_special_floats(dtype, numbers, most > 1 and {} or nans, as_integers)
    end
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
