local pl = require "parlab"
local support = require "spec.support"

local parallel = pl.parallel

describe("among workers", function()
  for name, check in pairs(require "spec.parallel.races") do
    it(name, function()
      for _, p in ipairs { 1, 2, 5 } do
        check(p)
      end
    end)
  end
end)

describe("a deadlock", function()
  it("names who waits for what, and where", function()
    local locks = { parallel.lock(), parallel.lock() }
    local problem = support.error_of(parallel.spmd, function(worker)
      locks[worker]:acquire()
      parallel.barrier()
      locks[3 - worker]:acquire()
    end, { p = 2 })
    for worker = 1, 2 do
      assert.matches(
        "worker " .. worker .. " waits for a lock %(spec/parallel/sync_spec.lua:%d+%)",
        problem
      )
    end
    assert.equal("lock, free", tostring(locks[1]))
  end)

  it("is found when a worker ends without coming to the barrier", function()
    local function body(worker)
      return worker > 1 and parallel.barrier()
    end
    assert.matches(
      "at a barrier.*and 2 more wait",
      support.error_of(parallel.spmd, body, { p = 7 })
    )
  end)

  it("is found outside a parallel call", function()
    local channel = parallel.channel(1)
    support.contains(
      "waits to receive on an empty channel",
      support.error_of(channel.receive, channel)
    )
    channel:send(1)
    support.contains("waits to send on a full channel", support.error_of(channel.send, channel, 2))
    assert.equal(1, channel:receive())
  end)

  it("is not found while a worker is only slow", function()
    local channel = parallel.channel()
    assert.same(
      { "late", false },
      parallel.spmd(function(worker)
        if worker == 1 then
          return channel:receive()
        end
        pl.dag.chain({ n = 1, cost = 0.1 }):run { p = 1 }
        return channel:send "late" or false
      end, { p = 2 })
    )
  end)
end)

describe("locks and channels", function()
  it("refuse misuse", function()
    local lock, channel = parallel.lock(), parallel.channel()
    support.raises("lock:release: this worker does not hold the lock", lock.release, lock)
    support.raises("lock:acquire: this worker holds the lock already", lock.acquire, lock:acquire())
    support.raises("lock:acquire: call it on a lock, with a colon", lock.acquire, channel)
    local changed = parallel.condition()
    support.contains("does not hold", support.error_of(changed.wait, changed, parallel.lock()))
    support.contains("cannot be nil", support.error_of(channel.send, channel))
    support.contains("shared only by capturing", support.error_of(channel.send, channel, { lock }))
    support.raises("channel:send: the channel is closed", channel.send, channel:close(), 1)
    support.contains("capacity must be", support.error_of(parallel.channel, 0))
  end)

  it("copy the arrays in a message", function()
    local channel, a = parallel.channel(), pl.array { 1 }
    channel:send(a)
    a[1] = 2
    assert.equal(1, channel:receive()[1])
  end)

  it("are of no use to a worker that keeps them past their call, nor are arrays", function()
    local lock, a, one = parallel.lock(), pl.zeros(3), { p = 1 }
    parallel.spmd(function()
      debug.getregistry().kept = { lock, a }
    end, one)
    local found = parallel.spmd(function()
      local kept = debug.getregistry().kept
      debug.getregistry().kept = nil
      return { #kept[2], select(2, pcall(kept[1].acquire, kept[1])) }
    end, one)
    assert.same(
      { { 0, "lock:acquire: this lock belongs to a parallel call that has ended" } },
      found
    )
  end)
end)

describe("pl.parallel.atomic", function()
  it("returns the value before, wraps integers, and checks its arguments", function()
    local atomic, a = parallel.atomic, pl.array({ 250, 7 }, "u8")
    assert.same({ 250, 4 }, { atomic.add(a, 1, 10), atomic.set(a, 1, 9) })
    assert.same({ false, 7 }, { atomic.compare_and_set(a, 2, 8, 1) })
    assert.same({ 9, 7 }, a:totable())
    assert.equal(-5, atomic.min(pl.array({ -5 }, "i32"), 1, 3))
    support.contains("index must be", support.error_of(atomic.get, a, 3))
    support.contains("from 0 to 255", support.error_of(atomic.set, a, 1, 256))
  end)
end)
