-- How close the default schedule comes to the lower bound, and to the optimum.
local pl = require "parlab"
local text = require "parlab.base.text"

local DATA = (os.getenv("PARLAB_DATA") or "../shared/data") .. "/graphs/"

local function public_graphs()
  local list <close> = io.open(DATA .. "expected.csv")
  if not list then
    return print("The public graphs are absent: set PARLAB_DATA.")
  end
  local count, gap, heft_gap, worst, longest, proved, beaten = 0, 0, 0, 0, 0, 0, 0
  for file in list:read("a"):gmatch("\n([^,\n]+),") do
    local graph = assert(pl.dag.load(DATA .. file))
    for p = 2, 16 do
      local start = pl.clock()
      local best = graph:schedule { p = p }
      longest = math.max(longest, pl.clock() - start)
      local heft = graph:schedule { p = p, algorithm = "heft" }
      local lower = graph:bounds(p).lower
      count, worst = count + 1, math.max(worst, best.makespan / lower - 1)
      gap, heft_gap = gap + best.makespan / lower - 1, heft_gap + heft.makespan / lower - 1
      proved = proved + (best.optimal and 1 or 0)
      beaten = beaten + (best.makespan > heft.makespan and 1 or 0)
    end
  end
  print(
    text.format(
      "%d schedules of public graphs: %.2f%% above the lower bound (HEFT %.2f%%, target 1.5%%),\n"
        .. "at worst %.2f%%; %d proved optimal; %d longer than HEFT; the slowest took %s",
      count,
      100 * gap / count,
      100 * heft_gap / count,
      100 * worst,
      proved,
      beaten,
      text.seconds(longest)
    )
  )
end

local function excess(graph, p, optimum, algorithm)
  local share = graph:schedule({ p = p, algorithm = algorithm }).makespan / optimum - 1
  return math.abs(share) < 1e-12 and 0 or share
end

-- The optimum comes from the exact search alone, which the specs hold against brute force.
local function small_graphs()
  local cells = { { "tasks", "graphs", "HEFT", "default", "at worst" } }
  for _, n in ipairs { 10, 13, 16 } do
    local count, heft, mean, worst = 0, 0, 0, 0
    for _, communication in ipairs { 0.3, 1, 3 } do
      for seed = 1, 12 do
        local graph, p =
          pl.dag.random { n = n, communication = communication, seed = seed }, 2 + seed % 3
        local optimum = graph:schedule({ p = p, algorithm = "exact", effort = 0 }).makespan
        local ours = excess(graph, p, optimum)
        count, heft = count + 1, heft + excess(graph, p, optimum, "heft")
        mean, worst = mean + ours, math.max(worst, ours)
      end
    end
    cells[#cells + 1] = { tostring(n), tostring(count) }
    for _, share in ipairs { heft / count, mean / count, worst } do
      table.insert(cells[#cells], text.format("%.2f%%", 100 * share))
    end
  end
  print(
    "Above the optimum, with communication, on 2 to 4 workers (target: 2%)\n" .. text.columns(cells)
  )
end

return function(wanted)
  if wanted("schedules of public graphs") then
    public_graphs()
  end
  if wanted("schedules of small graphs") then
    small_graphs()
  end
end
