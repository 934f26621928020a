-- No rank waits for ever for one that has ended, or after Ctrl-C.
local mpi = require "spec.mpi.support"
local support = require "spec.support"

local it = mpi.is_expected and it or pending

local FAILS = [[local function fails(message, f, ...)
    local succeeded, problem = pcall(f, ...)
    assert(not succeeded, "expected the error: " .. message)
    assert(problem:find(message, 1, true), problem)
  end
  ]]

local function passes(p, code)
  local run = mpi.run(p, FAILS .. code)
  assert.same({ "", 0 }, { run.err, run.code })
end

describe("a rank that has ended", function()
  for way, ending in pairs { returning = "return", ["os.exit(0)"] = "os.exit(0)" } do
    it("by " .. way .. " fails each kind of wait for it", function()
      passes(7, ([[
        local reversed = world:split(0, -world.rank)
        local unsent = "rank 0 has ended without sending"
        local unreceived = "rank 0 has ended without receiving"
        local waits = {
          function() fails("world:recv: " .. unsent, world.recv, world, 0) end,
          function() fails("world:send: " .. unreceived, world.send, world, pl.zeros(1e6), 0) end,
          function()
            local request = world:isend(pl.zeros(1e6), 0)
            fails("request:wait: " .. unreceived, request.wait, request)
            fails("request:test: " .. unreceived, request.test, request)
            assert(tostring(request) == "failed send to rank 0")
          end,
          function()
            local request = world:irecv(0)
            fails("request:test: " .. unsent, function() repeat until request:test() end)
          end,
          function() fails("world:sendrecv: " .. unsent, world.sendrecv, world, 1, 0, 0) end,
          function() fails("rank 6 has ended without sending", reversed.recv, reversed, 6) end,
        }
        if world.rank == 0 then %s end
        waits[world.rank]()
        collectgarbage()]]):format(ending))
    end)
  end

  it("still delivers all that it sent", function()
    passes(
      2,
      [[if world.rank == 0 then
        for i = 1, 1000 do world:send(i, 1, i % 2) end
        return
      end
      fails("rank 0 has ended", world.recv, world, 0, 2)
      for i = 1, 1000 do assert(world:recv(0) == i) end]]
    )
  end)

  it("by os.exit(0) with open requests delivers its send, and fails one to it", function()
    passes(
      2,
      [[if world.rank == 0 then
        world:irecv(1)
        world:isend(pl.random(1e7, "u8", 1), 1)
        os.exit(0)
      end
      fails("rank 0 has ended", world.barrier, world)
      fails("rank 0 has ended without receiving", world.send, world, pl.zeros(1e6), 0)
      assert(pl.kernels.sum((world:recv(0))) == pl.kernels.sum(pl.random(1e7, "u8", 1)))]]
    )
  end)

  it("fails a receive from any rank only when it is the last", function()
    passes(
      3,
      [[if world.rank == 1 then
        fails("rank 0 has ended", world.recv, world, 0)
        fails("rank 0 has ended", world.recv, world, 0)
        world:send("late", 2)
      elseif world.rank == 2 then
        assert(world:recv() == "late")
        fails("world:recv: no rank is left that could send the message", world.recv, world)
      end]]
    )
  end)

  it("lets a rank that works look for a message from any, but not one that only looks #timed", function()
    passes(
      2,
      [[if world.rank == 0 then return end
      local request = world:irecv()
      for _ = 1, 15 do
        assert(not request:test())
        os.execute("sleep 0.1")
      end
      fails("no rank is left", function() repeat until request:test() end)]]
    )
  end)

  it("fails every later collective of its communicators, and of no other", function()
    passes(
      4,
      [[local half = world:split(world.rank % 2)
      local three = world:split(world.rank > 0 and 0 or nil)
      local a = world:random(100)
      if world.rank == 3 then return end
      for _ = 1, 2 do
        fails("world:allreduce: rank 3 has ended", world.allreduce, world, 1, "sum")
        fails("mpi.kernels.sort: rank 3 has ended", mpi.kernels.sort, a)
        if three then fails("world:gather: rank 2 has ended", three.gather, three, 1) end
      end
      if world.rank == 1 then
        fails("world:barrier: rank 1 has ended", half.barrier, half)
      else
        assert(half:allreduce(world.rank, "sum") == 2)
      end]]
    )
  end)

  it("fails a collective of a communicator that it closed on its way out", function()
    passes(
      3,
      [[local all <close> = world:split(0)
      if world.rank == 1 then return end
      fails("world:barrier: rank 1 has freed this communicator", all.barrier, all)]]
    )
  end)

  it("fails a collective that it left after the others had come", function()
    passes(
      2,
      [[local function add(a, b) return a + b end
      if world.rank == 1 then
        fails("coroutine", world.reduce, world, coroutine.create(print), add)
      else
        fails("world:reduce: rank 1 has ended", world.reduce, world, 1, add)
      end]]
    )
    passes(
      2,
      [[local grid = world:random { 8, 8 }
      local wanted = world.rank == 1 and "halo must be" or "rank 1 has ended"
      fails(wanted, mpi.kernels.jacobi, grid, { halo = world.rank == 1 and 99 or 1 })]]
    )
  end)

  it("waits for a receiver that takes its time", function()
    passes(
      2,
      [[if world.rank == 0 then world:isend(pl.random(1e5, "u8", 1), 1) return end
      fails("rank 0 has ended", world.barrier, world)
      assert(pl.kernels.sum((world:recv(0))) == pl.kernels.sum(pl.random(1e5, "u8", 1)))]]
    )
  end)
end)

describe("a rank that has freed a communicator", function()
  for place, wait in pairs { collective = "world:barrier()", message = "world:recv(0)" } do
    it("fails the waits for it there, while it waits for a " .. place, function()
      passes(4, ([[
        local all = world:split(0)
        local freed = "rank 3 has freed this communicator without "
        if world.rank == 0 then
          fails(freed .. "sending the message", all.recv, all, 3, 1)
          assert(all:recv(3) == "last")
          world:send("go on", 3)
        elseif world.rank == 1 then
          fails(freed .. "receiving the message", all.send, all, pl.zeros(1e6), 3)
        elseif world.rank == 2 then
          fails("rank 3 has freed this communicator", all.barrier, all)
          fails(freed .. "sending the message", all.recv, all, 3)
        else
          all:send("last", 0)
        end
        all:free()
        if world.rank == 3 then %s else world:barrier() return end
        pcall(world.barrier, world)]]):format(wait))
    end)
  end

  it("gives it back to MPI, which has room for only some thousands #slow", function()
    passes(2, "for _ = 1, 40000 do world:split(0):free() end")
  end)
end)

describe("Ctrl-C #timed", function()
  local INTERRUPT = [[local function interrupt(f, ...)
      fails("interrupted!", function(...)
        local _ = io.popen("sleep 0.3; kill -INT $PPID")
        f(...)
      end, ...)
    end
    ]]

  it("ends a wait for a message, and loses none", function()
    passes(5, INTERRUPT .. [[
      local request = world.rank == 2 and world:irecv(0)
      if world.rank == 1 then interrupt(world.recv, world, 0) end
      if world.rank == 2 then interrupt(request.wait, request) end
      if world.rank == 3 then interrupt(world.sendrecv, world, 1, 0, 0) end
      if world.rank == 4 then interrupt(world.send, world, pl.random(1e6, "u8", 1), 0) end
      collectgarbage()
      world:barrier()
      if world.rank == 0 then
        for rank = 1, 3 do world:send("after", rank) end
        assert(world:recv(3) == 1)
        assert(pl.kernels.sum((world:recv(4))) == pl.kernels.sum(pl.random(1e6, "u8", 1)))
      elseif world.rank < 4 then
        assert((request and request:wait() or world:recv(0)) == "after")
      end
      world:barrier()]])
  end)

  it("ends a wait in a collective, and then the job", function()
    local run = mpi.run(2, FAILS .. INTERRUPT .. [[
      if world.rank == 1 then world:recv(0) end
      interrupt(world.barrier, world)]], mpi.NO_BANNER)
    assert.equal(1, run.code)
    support.contains("ends the job: MPI has failed: a collective was interrupted", run.err)
  end)
end)
