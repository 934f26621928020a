-- How close the default schedule comes to the lower bound, and to the optimum.
local pl = require "parlab"
local tables = require "parlab.base.tables"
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

-- Their tasks cost about 1.
local SHAPES = {
  { "random, 50 tasks", "random", { n = 50 } },
  { "random, 200 tasks", "random", { n = 200 } },
  { "random, deep", "random", { n = 200, reach = 20 } },
  { "random, dense", "random", { n = 100, edges = 400 } },
  { "Cholesky", "cholesky", { n = 8, cost = 0.25 } },
  { "wavefront", "wavefront", { n = 12 } },
  { "butterfly", "butterfly", { n = 32 } },
  { "tree", "tree", { n = 128 } },
  { "fork and join", "fork_join", { n = 16, stages = 4 } },
}

-- The search counts its steps, so the gaps are the same on any machine. This is the mean, in
-- percent, that the function below prints with the library of commit 994b2d5.
local RELEASED = 70.6

local function heavy_communication()
  local cells, total, longest = { { "graphs", "mean gap", "at worst", "makespan over HEFT's" } }, 0, 0
  for _, shape in ipairs(SHAPES) do
    local gap, worst, ratio = 0, 0, 0
    for seed, case in ipairs { { 3, 4 }, { 3, 16 }, { 10, 4 }, { 10, 16 } } do
      local options, p = tables.update({ communication = case[1] }, shape[3]), case[2]
      options.seed = shape[2] == "random" and 100 + seed or nil
      local graph, start = pl.dag[shape[2]](options), pl.clock()
      local best = graph:schedule { p = p }
      longest = math.max(longest, pl.clock() - start)
      gap, worst = gap + best.gap / 4, math.max(worst, best.gap)
      ratio = ratio + best.makespan / graph:schedule({ p = p, algorithm = "heft" }).makespan / 4
    end
    total = total + gap / #SHAPES
    table.insert(cells, { shape[1], text.percent(gap), text.percent(worst), text.number(ratio) })
  end
  print("Above the lower bound, with delays of 3 and 10 costs, on 4 and 16 workers")
  print(text.columns(cells))
  local template = "Mean gap %.1f%% (target: %.1f%%, half of commit 994b2d5's); the slowest took %s"
  print(text.format(template, 100 * total, RELEASED / 2, text.seconds(longest)))
end

local function with_resources()
  local cells = { { "tasks need", "critical_path", "heft", "default" } }
  for _, need in ipairs { "pool", "memory", "cores" } do
    local gaps = { 0, 0, 0 }
    for seed = 1, 6 do
      local rolls = pl.random(300, "f64", seed)
      local function needs(_, task)
        local amount = 1 + math.floor(8 * rolls[task])
        return { [need] = need ~= "pool" and amount or amount <= 2 and "link" or nil }
      end
      local graph = pl.dag.random({ n = 300, seed = seed, each = needs }):set_pool("link", 2)
      for i, algorithm in ipairs { "critical_path", "heft", "best" } do
        gaps[i] = gaps[i] + graph:schedule({ p = 16, memory = 24, algorithm = algorithm }).gap / 6
      end
    end
    table.insert(cells, { need, table.unpack(tables.map(gaps, text.percent)) })
  end
  print("Above the lower bound, 300 tasks on 16 workers\n" .. text.columns(cells))
end

return function(wanted)
  if wanted("schedules with heavy communication") then
    heavy_communication()
  end
  if wanted("schedules with resources") then
    with_resources()
  end
  if wanted("schedules of public graphs") then
    public_graphs()
  end
  if wanted("schedules of small graphs") then
    small_graphs()
  end
end
