local assert = require "luassert"
local common = require "spec.mpi.on_ranks.common"
local pl = require "parlab"
local support = require "spec.support"

local checks, check = common.checks()

local OPERATIONS = {
  sum = function(a, b)
    return a + b
  end,
  product = function(a, b)
    return a * b
  end,
  min = math.min,
  max = math.max,
  ["and"] = function(a, b)
    return a & b
  end,
  ["or"] = function(a, b)
    return a | b
  end,
}
local WRAP = {
  i32 = function(value)
    return (value + (1 << 31) & 0xFFFFFFFF) - (1 << 31)
  end,
  u8 = function(value)
    return value & 255
  end,
}

--- What ranks 0 to `last` give together, if each has the random array of its own number.
local function folded(name, dtype, last)
  local values = pl.random(150, dtype, 0):totable()
  for rank = 1, last do
    for i, value in pairs(pl.random(150, dtype, rank)) do
      values[i] = (WRAP[dtype] or tonumber)(OPERATIONS[name](values[i], value))
    end
  end
  return pl.array(values, dtype)
end

check("a barrier holds everyone until the last has come", function(world)
  pl.kernels.synthetic(5000 * world.rank, { p = 1 })
  local came = pl.clock()
  world:barrier()
  local left = pl.clock()
  assert.is_true(world:allreduce(came, "max") <= left)
end)

check("a broadcast takes any value from any root", function(world)
  for root = 0, world.size - 1 do
    for _, value in ipairs { 7, "text", ("x"):rep(9000), { a = { 1.5 } }, false } do
      assert.same(value, world:broadcast(world.rank ~= root and "ignored" or value, root))
    end
    assert.is_nil(world:broadcast(nil, root))
    for _, shape in ipairs { 2, { 300, 70 } } do
      local a = pl.random(shape, "f32", world.rank)
      common.same_array(pl.random(shape, "f32", root), world:broadcast(a, root))
      assert.is_true(a == world:broadcast(a, root, a))
      common.same_array(pl.random(shape, "f32", root), a)
    end
  end
end)

check("arrays combine element by element", function(world)
  local last = world.size - 1
  for _, dtype in ipairs { "f64", "f32", "i64", "i32", "u8" } do
    local tolerance = ({ f64 = 1e-14, f32 = 1e-6 })[dtype]
    for _, name in ipairs {
      "sum",
      "product",
      "min",
      "max",
      not tolerance and "and" or nil,
      not tolerance and "or" or nil,
    } do
      local own = pl.random(150, dtype, world.rank)
      common.same_array(folded(name, dtype, last), world:allreduce(own, name), tolerance)
      common.same_array(folded(name, dtype, world.rank), world:scan(own, name), tolerance)
      local result = world:reduce(own, name, last, own)
      assert.is_true(result == (world.rank == last and own or nil))
      common.same_array(
        result and folded(name, dtype, last) or pl.random(150, dtype, world.rank),
        own,
        tolerance
      )
    end
  end
end)

check("numbers and booleans combine as in Lua", function(world)
  local p, is_last = world.size, world.rank == world.size - 1
  assert.equal(tostring((1 << 60) * p + p), tostring(world:allreduce((1 << 60) + 1, "sum")))
  assert.equal(p - 0.5, world:allreduce(is_last and 0.5 or 1, "sum"))
  assert.equal(world.rank == 0 and p - 1 or nil, world:reduce(world.rank, "max"))
  assert.equal(1 << world.rank + 1, world:scan(2, "product"))
  assert.same({ p == 1, true }, { world:allreduce(is_last, "and"), world:allreduce(is_last, "or") })
  for spoilt = 0, p - 1 do
    local least = world:allreduce(world.rank == spoilt and 0 / 0 or 1, "min")
    assert.is_true(least ~= least)
  end
end)

check("a function combines in the order of the ranks", function(world)
  local function join(a, b)
    return a .. b
  end
  local letters = ("abcd"):sub(1, world.size)
  local own = letters:sub(world.rank + 1, world.rank + 1)
  assert.equal(letters, world:allreduce(own, join))
  assert.equal(letters:sub(1, world.rank + 1), world:scan(own, join))
  for root = 0, world.size - 1 do
    assert.equal(world.rank == root and letters or nil, world:reduce(own, join, root))
  end
end)

check("scatter, gather and all-to-all take values of any size", function(world)
  local function message(from, to)
    return pl.random(1 + 20000 * from + to, "i32", 10 * from + to)
  end
  local mine, ranks = {}, {}
  for to = 0, world.size - 1 do
    mine[to + 1], ranks[to + 1] = message(world.rank, to), { to }
  end
  local stray = world:irecv()
  local received = world:alltoall(mine)
  for root = 0, world.size - 1 do
    common.same_array(message(root, world.rank), received[root + 1])
    common.same_array(message(root, world.rank), world:scatter(mine, root))
    assert.same(world.rank == root and ranks or nil, world:gather({ world.rank }, root))
  end
  assert.same(ranks, world:allgather { world.rank })
  assert.same({}, world:alltoall {})
  assert.is_true(stray:cancel(), "a user's receive took a collective's message")
end)

check("all ranks get the same zero and the same NaN, wherever the other one is", function(world)
  local function bits(x)
    return string.pack("d", x)
  end
  local nan = string.unpack("d", string.pack("i8", 0x7FF8 << 48))
  local function check_all(operation, odd_one, others, odd_rank)
    local own = world.rank == odd_rank and odd_one or others
    local expected = bits(odd_one ~= odd_one and nan or odd_one)
    assert.equal(expected, bits(world:allreduce(own, operation)))
    local at_root, so_far = world:reduce(own, operation), world:scan(own, operation)
    assert.is_true(world.rank > 0 or bits(at_root) == expected)
    assert.is_true(world.rank < odd_rank or bits(so_far) == expected)
    for _, dtype in ipairs { "f64", "f32" } do
      local many = pl.zeros(3000, dtype)
      many[1], many[3000] = own, own
      many = world:allreduce(many, operation)
      assert.same({ expected, expected }, { bits(many[1]), bits(many[3000]) })
    end
    local kernel, scattered = require("parlab.mpi").kernels[operation], world:zeros(world.size)
    scattered.part[1] = own
    assert.is_true(not kernel or bits(kernel(scattered)) == expected)
  end
  for rank = 0, world.size - 1 do
    check_all("min", -0.0, 0.0, rank)
    check_all("max", 0.0, -0.0, rank)
    for _, operation in ipairs { "min", "max", "sum", "product" } do
      check_all(operation, -nan, nan, rank)
      check_all(operation, -nan, 1.0, rank)
    end
  end
end)

check("communicators can be made and freed without end", function(world)
  for _ = 1, world.size == 2 and 1100 or 1 do -- MPICH has room for about 1,000
    local _ <close> = world:split(0)
  end
end)

check("split orders its ranks by their keys, and keeps their messages apart", function(world)
  local half = world:split(world.rank % 2, -world.rank)
  local members = {}
  for rank = world.size - 1, 0, -1 do
    members[#members + 1] = rank % 2 == world.rank % 2 and rank or nil
  end
  assert.same(members, half:allgather(world.rank))
  assert.same({ #members, world.rank }, { half.size, members[half.rank + 1] })
  local request = half:irecv()
  assert.equal("outer", (world:sendrecv("outer", world.rank, world.rank)))
  support.raises("world:free: wait for this communicator's requests first", half.free, half)
  assert.is_true(request:cancel())
  half:free()
  support.raises("world:barrier: this communicator has been freed", half.barrier, half)
  do
    local freed_early <close> = world:split(0)
    freed_early:free()
  end
  local first <close> = world:split(world.rank == 0 and 0 or nil)
  assert.equal(world.rank == 0 and "rank 0 of 1" or "nil", tostring(first))
end)

check("ranks that disagree all hear of it", function(world)
  local last = world.size - 1
  if last == 0 then
    return
  end
  local sum = 'world:allreduce "sum" on an f64 vector of '
  support.raises(
    ("world:allreduce: the ranks disagree: rank 0 calls %s3, but rank %d calls %s4"):format(
      sum,
      last,
      sum
    ),
    world.allreduce,
    world,
    pl.zeros(world.rank == last and 4 or 3),
    "sum"
  )
  assert.error_matches(function()
    world[world.rank == 0 and "barrier" or "broadcast"](world)
  end, "rank 0 calls world:barrier, but rank 1 calls world:broadcast with root 0$")
  assert.error_matches(function()
    world:gather(1, world.rank)
  end, "root 0, but rank 1 calls world:gather with root 1$")
end)

check("misuse is named", function(world)
  support.raises(
    'world:reduce: unknown operation "summ" (did you mean "sum"?)',
    world.reduce,
    world,
    1,
    "summ"
  )
  support.raises('world:scan: "or" is for integers and booleans', world.scan, world, 0.5, "or")
  support.raises(
    'world:allreduce: the value must be a number or an array, unless the operation is a function, got "1"',
    world.allreduce,
    world,
    "1",
    "sum"
  )
  support.raises(
    "world:allreduce: out must be an f64 vector of 2, got an f32 vector of 2",
    world.allreduce,
    world,
    pl.zeros(2),
    "sum",
    pl.zeros(2, "f32")
  )
  assert.error_matches(function()
    world:alltoall { [0] = 1 }
  end, "each key of values must be from 1 to %d, .* got 0$")
end)

check("a profile tells computing from waiting", function(world)
  local last = world.size
  local profile = world:profile(function()
    pl.kernels.synthetic(world.rank == last - 1 and 30000 or 0, { p = 1 })
    world:barrier()
  end)
  assert.is_true(profile.computation[last] >= 0.03)
  for i = 1, last do
    support.close(
      profile.time,
      profile.computation[i] + profile.communication[i] + profile.waiting[i]
    )
    assert.is_true(
      i == last or profile.waiting[i] > profile.computation[i] + profile.communication[i]
    )
  end
end)

return checks
