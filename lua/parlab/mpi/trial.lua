-- What the ranks of a study run. Rank 0 reports the number of ranks, and then the slowest one's
-- seconds, their mean seconds of communication, and each one's seconds of computation.
local KERNELS = require "parlab.mpi.kernel_table"
local launch = require "parlab.mpi.launch"
local mpi = require "parlab.mpi"
local text = require "parlab.base.text"

local FN = "pl.measure"

-- A launch takes far longer than this, and a short kernel is repeated for so long.
local BATCH_SECONDS = 0.05

---@param profiles parlab.RankProfile[]
---@param repeats integer
---@return number[]
local function mean_of(profiles, repeats)
  local numbers = { 0, 0 }
  for _, profile in ipairs(profiles) do
    numbers[1] = numbers[1] + profile.time / repeats
    for i, seconds in ipairs(profile.computation) do
      numbers[2] = numbers[2] + profile.communication[i] / #profile.computation / repeats
      numbers[2 + i] = (numbers[2 + i] or 0) + seconds / repeats
    end
  end
  return numbers
end

---@param world parlab.Communicator
---@param task parlab.RankTask
---@return number[]
local function time_kernel(world, task)
  local kernel, options, arguments = KERNELS[task.kernel], { threads = task.threads }, {}
  local verify = require "parlab.mpi.verify"
  local rank = require("parlab.measure.ranks").describe(FN, task.kernel).rank
  for _, name in ipairs(kernel.settings) do
    options[name] = task[name]
  end
  arguments[#kernel.inputs + 1] = options
  ---@param n any
  local function make_inputs(n)
    for i = 1, #kernel.inputs do
      local how = { dtype = task.dtype, partition = task.partition, seed = i }
      arguments[i] = world:random(rank == 2 and { n, n } or n, how)
    end
  end
  local function run()
    local result = assert(mpi.kernels[task.kernel](table.unpack(arguments)))
    options.out = kernel.result == "array" and result or nil
    return result
  end

  -- The first run also touches fresh memory, and opens the ranks' connections.
  local checked_n = verify.size_for(task.n --[[@as integer]], rank)
  make_inputs(checked_n)
  verify.result(task.kernel, arguments, options, run())
  if checked_n < task.n then
    options.out = nil
    make_inputs(task.n)
    run()
  end
  collectgarbage() -- of the whole arrays, which must not be freed while the clock runs
  local profiles, spent, repeats, batch = {}, 0, 0, 1
  while spent < BATCH_SECONDS and #profiles < 100 do
    if kernel.result == "in_place" then
      make_inputs(task.n)
    end
    profiles[#profiles + 1] = world:profile(function()
      for _ = 1, batch do
        run()
      end
    end)
    spent, repeats = spent + profiles[#profiles].time, repeats + batch
    batch = kernel.result == "in_place" and 1 or repeats
  end
  return mean_of(profiles, repeats)
end

---@param world parlab.Communicator
---@param task parlab.RankTask
---@return number[]
local function time_script(world, task)
  local script, timing, chosen = assert(loadfile(task.script)), require "parlab.mpi.timing", {}
  local words = { task.n and text.count(task.n) }
  -- This process is ours, and the script expects what the interpreter would give it.
  rawset(_G, "arg", { [0] = task.script, words[1] })
  local whole = world:profile(function()
    function timing.listener(communicator, profile)
      chosen[#chosen + 1] = communicator.size == world.size and profile or nil
    end
    script(table.unpack(words))
  end)
  return mean_of(#chosen > 0 and chosen or { whole }, 1)
end

---Sizes and times in turn.
---@param world parlab.Communicator
---@return number[]
local function time_messages(world)
  local link, numbers = world:pingpong(), {}
  for i, bytes in ipairs(link.bytes) do
    numbers[2 * i - 1], numbers[2 * i] = bytes, link.time[i]
  end
  return numbers
end

---@param task parlab.RankTask
return function(task)
  if task.size then
    local size = mpi.world().size
    assert(size == task.size, ("the job has %d ranks, not %d"):format(size, task.size))
    return
  end
  mpi.run(function(world)
    local measure = task.kernel and time_kernel or task.script and time_script or time_messages
    local words = { launch.MARK, world.size }
    for i, number in ipairs(measure(world, task)) do
      words[2 + i] = text.format("%.9g", number)
    end
    if world.rank == 0 then
      io.stdout:write("\n" .. table.concat(words, " ") .. " .\n"):flush()
    end
  end)
end
