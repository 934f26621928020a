local assert = require "luassert"
local common = require "spec.mpi.on_ranks.common"
local pl = require "parlab"
local support = require "spec.support"

local checks, check = common.checks()
local LARGE = 1 << 15 -- elements: no MPI buffers so many

check("arrays keep their type and shape at every size", function(world)
  local after, before = common.neighbours(world)
  for _, dtype in ipairs { "f64", "f32", "i64", "i32", "u8" } do
    for _, shape in ipairs { 0, 1, 64, 65, 512, 513, LARGE, { 0, 3 }, { 1, 5 }, { 70, 9 } } do
      local found, from, tag = world:sendrecv(pl.random(shape, dtype, world.rank), after, before, 5)
      common.same_array(pl.random(shape, dtype, before), found)
      assert.same({ before, 5 }, { from, tag })
    end
  end
end)

check("other values arrive as they were", function(world)
  local after, before = common.neighbours(world)
  local values =
    table.pack(nil, false, true, math.mininteger, 3.0, -1 / 0, "", "a\0b", ("long"):rep(LARGE))
  for i = 1, values.n do
    local found = world:sendrecv(values[i], after, before)
    assert.equal(values[i], found)
    assert.equal(tostring(values[i]), tostring(found))
  end
  local rank = world.rank
  local sent = {
    array = pl.random(LARGE, "f32", 3),
    sender = function()
      return rank
    end,
  }
  sent.self = sent
  local found = world:sendrecv(sent, after, before)
  assert.is_true(found.self == found and found.sender() == before)
  common.same_array(sent.array, found.array)
end)

check("tags select messages, and each tag's keep their order", function(world)
  local after, before = common.neighbours(world)
  for i = 1, 20 do
    world:isend(pl.random(i % 3 == 0 and LARGE or i, "i32", i), after, i % 2)
  end
  for _, tag in ipairs { 0, 1 } do
    for i = 2 - tag, 20, 2 do
      common.same_array(pl.random(i % 3 == 0 and LARGE or i, "i32", i), (world:recv(before, tag)))
    end
  end
end)

check("a receive from any rank says who sent it", function(world)
  local request = world:isend(pl.random(LARGE, "f64", world.rank), 0, 100 + world.rank)
  local senders = 0
  for _ = 1, world.rank == 0 and world.size or 0 do
    local found, from, tag = world:recv()
    common.same_array(pl.random(LARGE, "f64", from), found)
    assert.equal(100 + from, tag)
    senders = senders | 1 << from
  end
  request:wait()
  assert.equal(world.rank == 0 and (1 << world.size) - 1 or 0, senders)
end)

check("into is filled in place, or left alone", function(world)
  local after, before = common.neighbours(world)
  for _, n in ipairs { 3, LARGE } do
    local into = pl.zeros(n)
    assert.is_true(into == world:sendrecv(pl.random(n, "f64", 1), after, before, 0, into))
    local message = ("world:sendrecv: into is an f64 vector of %d, but the message is "):format(n)
    support.raises(
      message .. "an f64 vector of " .. n + 1,
      world.sendrecv,
      world,
      pl.zeros(n + 1),
      after,
      before,
      0,
      into
    )
    support.raises(
      message .. "no array",
      world.sendrecv,
      world,
      ("x"):rep(n),
      after,
      before,
      0,
      into
    )
    common.same_array(pl.random(n, "f64", 1), into)
  end
end)

check("test does not block, and wait repeats its answer", function(world)
  local after, before = common.neighbours(world)
  local request = world:irecv(before, 9)
  assert.same({ false }, { request:test() })
  assert.equal("pending receive from rank " .. before, tostring(request))
  world:barrier()
  world:send({ world.rank }, after, 9)
  repeat
  until request:test()
  assert.same({ true, { before }, before, 9 }, { request:test() })
  assert.is_true(request:wait() == request:wait())
  assert.is_false(request:cancel())
end)

check("a cancelled receive takes no message", function(world)
  local request = world:irecv(world.rank, 4)
  assert.is_true(request:cancel())
  assert.equal("kept", (world:sendrecv("kept", world.rank, world.rank, 4)))
  assert.same({}, { request:wait() })
end)

check("a pending receive goes on while its rank is in a collective", function(world)
  local request = world.rank == 0 and world:irecv(world.size - 1)
  if world.rank == world.size - 1 then
    world:send(pl.random(LARGE, "f64", 2), 0)
  end
  assert.equal(world.size, world:allreduce(1, "sum"))
  if request then
    common.same_array(pl.random(LARGE, "f64", 2), (request:wait()))
  end
end)

check("a dropped request keeps its buffer, until it has finished", function(world)
  local after, before = common.neighbours(world)
  local watched = setmetatable({ pl.random(LARGE, "i64", 8) }, { __mode = "v" })
  collectgarbage("stop")
  world:isend(watched[1], after)
  collectgarbage("restart")
  collectgarbage()
  assert.is_not_nil(watched[1])
  world:barrier()
  common.same_array(pl.random(LARGE, "i64", 8), (world:recv(before)))
  world:barrier()
  world:barrier()
  collectgarbage()
  assert.is_nil(watched[1])
end)

check("misuse is named", function(world)
  local ranks = ("a whole number from 0 to %d, got "):format(world.size - 1)
  support.raises("world:send: to must be " .. ranks .. world.size, world.send, world, 1, world.size)
  support.raises("world:recv: from must be " .. ranks .. "-1", world.recv, world, -1)
  support.raises("world:sendrecv: to must be " .. ranks .. "nil", world.sendrecv, world, 1)
  support.raises(
    "world:irecv: into must be an array (see pl.array), got a table",
    world.irecv,
    world,
    0,
    0,
    {}
  )
  support.raises("world:send: call it on a communicator, with a colon", world.send, 1, 0)
  support.raises("world:gather: call it on a communicator, with a colon", world.gather, 1)
  support.raises("world:free: the world cannot be freed", world.free, world)
  assert.error_matches(function()
    world:send(1, 0, -1)
  end, "^world:send: tag must be a whole number from 0")
  assert.error_matches(function()
    world:send(coroutine.create(print), 0)
  end, "^world:send: .*coroutine")
  local problems = pl.parallel.spmd(function()
    return select(2, pcall(require("parlab.mpi").world))
  end, { p = 2 })
  assert.equal("mpi.world: the workers of a parallel call cannot use MPI", problems[1])
  assert.equal(problems[1], problems[2])
  local _, problem = pcall(pl.parallel.spmd, function(worker)
    return worker == 2 and require("parlab.mpi_core").start("start")
  end, { p = 2 })
  support.contains("start: only the thread that started MPI may use it", problem)
end)

check("views", function(world)
  local after, before = common.neighbours(world)
  local m = pl.range(1, 9):reshape { 3, 3 } + 10 * world.rank
  local theirs = (pl.range(1, 7, 3) + 10 * before):totable()
  local receiving = world:irecv(before, 1, m:column(2))
  local sending = { world:isend(m:column(1), after, 1), world:isend({ m:column(1) }, after, 2) }
  assert.same(theirs, world:recv(before, 2)[1]:totable())
  for _, request in ipairs { receiving, table.unpack(sending) } do
    request:wait()
  end
  assert.same(theirs, m:column(2):totable())
  world:broadcast(m:column(1), 0, m:column(1))
  world:allreduce(m:column(1), "sum", m:column(3))
  assert.same({ world.size, 4 * world.size, 7 * world.size }, m:column(3):totable())
  local x = pl.range(1, 4)
  world:allreduce(x:view { 1, 3 }, "max", x:view { 2, 4 })
  assert.same({ 1, 1, 2, 3 }, x:totable())
end)

return checks
