-- Times parlab and a peer in turns, and reports the median of the ratios of neighbouring runs.
local core = require "parlab.core"
local pl = require "parlab"
local text = require "parlab.base.text"

local race = {}

function race.median(values)
  return core.stats.summarize(values).median
end

-- Every thread pool spins for a while after its work, OpenBLAS's for a tenth of a second. Each
-- turn therefore starts when the process is quiet, and with a run that is not timed.
function race.wait_until_quiet(pause)
  pause = pause or 0.02
  repeat
    local cpu = core.machine.cpu_clock()
    core.load.pause(pause)
  until core.machine.cpu_clock() - cpu < pause / 4
end

local function turn(work, calls, prepare)
  race.wait_until_quiet()
  local start
  for _ = 1, 2 do
    prepare()
    start = pl.clock()
    for _ = 1, calls do
      work()
    end
  end
  return (pl.clock() - start) / calls
end

--- Returns the median seconds of one call of each, and the summary of peer's time over ours.
--- `prepare` runs untimed before each batch of calls.
function race.run(ours, peer, calls, prepare)
  prepare = prepare or function() end
  local our_times, peer_times, ratios = {}, {}, {}
  for round = 1, math.tointeger(os.getenv("ROUNDS")) or 15 do
    for side = 0, 1 do
      if (round + side) % 2 == 0 then
        our_times[round] = turn(ours, calls, prepare)
      else
        peer_times[round] = turn(peer, calls, prepare)
      end
    end
    ratios[round] = peer_times[round] / our_times[round]
  end
  return race.median(our_times), race.median(peer_times), core.stats.summarize(ratios)
end

--- Runs the wanted races, each { name, peer, target, run }, and prints their table.
function race.report(races, wanted)
  local cells = { { "work", "parlab", "peer", "", "speed ratio", "95% interval", "target" } }
  for _, one in ipairs(races) do
    if wanted(one.name) then
      local ours, theirs, ratio = one.run()
      cells[#cells + 1] = {
        one.name,
        text.seconds(ours),
        text.seconds(theirs),
        one.peer,
        text.number(ratio.median),
        text.number(ratio.low) .. " to " .. text.number(ratio.high),
        one.target
          and text.format("%g", one.target) .. (ratio.median >= one.target and " met" or " MISSED"),
      }
      collectgarbage()
    end
  end
  if #cells > 1 then
    print(text.columns(cells, { true, [4] = true, [7] = true }))
  end
end

return race
