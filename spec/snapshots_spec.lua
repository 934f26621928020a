-- What parlab prints and draws, held against spec/snapshots. After a change that is meant, run this
-- with PARLAB_SNAPSHOTS=write, and read the difference in git.
local pl = require "parlab"
local samples = require "spec.study.samples"
local support = require "spec.support"

local SAVED = "spec/release/saved/"

--- A page's elements with their text, a line each. Styles and geometry would drown those.
local function outline(subject, options)
  local dir <close> = support.folder()
  assert(subject:report(dir "page.html", options))
  local page = support.read(dir "page.html"):gsub("<style>.-</style>", ""):gsub("</t[dh]>%s*<t[dh][^>]*>", " | ")
  local lines = {}
  for tag, words in page:gmatch("<(%w+)[^>]*>([^<]*)") do
    if words:find("%S") then
      table.insert(lines, tag .. ": " .. words:match("^%s*(.-)%s*$"))
    end
  end
  return table.concat(lines, "\n")
end

local function command(...)
  local run = support.parlab(...)
  return ("%s%sexit status %d"):format(run.out, run.err, run.code)
end

local function graph()
  local made = pl.dag.new()
  for i, cost in ipairs { 2, 3, 1, 4, 2, 5, 1 } do
    made:task("t" .. i, { cost = cost, after = i > 2 and { "t" .. i // 2, "t" .. (i - 1) // 2 + 1 } or nil })
  end
  return made
end

local SUBJECTS = {}

function SUBJECTS.studies()
  local all, shown = samples.all(), {}
  for _, name in ipairs { "one", "two", "kernel", "slowdown", "dense", "weak", "sizes", "troubled", "hostile" } do
    table.insert(shown, all[name])
  end
  table.insert(shown, pl.load(SAVED .. "kernel.json"))
  table.insert(shown, pl.overlay { all.amdahl, all.perfect, all.sizes })
  table.insert(shown, pl.compare(all.amdahl, all.slowdown))
  return shown
end

function SUBJECTS.answers()
  local study, machine = samples.all().amdahl, assert(pl.load_machine(SAVED .. "machine.json"))
  local kernel = assert(pl.load(SAVED .. "kernel.json"))
  return {
    study:rows(),
    study:diagnose(),
    study:predict(4096),
    study:plan { deadline = 12 },
    study:fit { model = "usl" },
    machine,
    kernel:roofline { machine = machine },
  }
end

function SUBJECTS.study_pages()
  local all = samples.all()
  return {
    outline(all.kernel, { predict = 64 }),
    outline(all.troubled),
    outline(assert(pl.load(SAVED .. "kernel.json"))),
    outline(pl.compare(all.amdahl, all.slowdown)),
  }
end

function SUBJECTS.graphs()
  local g = graph()
  return {
    g,
    g:analyze(),
    g:bounds(2),
    g:schedule { p = 2 },
    g:saturation(),
    g:what_if { task = "t6", p = 2 },
    g:sweep { p = { 1, 2, 4 } },
    outline(g:schedule { p = 2 }),
  }
end

function SUBJECTS.models()
  local loop = pl.partition.loop { p = 2, costs = { 9, 9, 1, 1 } }
  local grid = pl.partition.grid { rows = 8, cols = 8, p = 4, scheme = "tiles" }
  return {
    loop,
    loop:predict(),
    grid,
    grid:traffic(),
    pl.partition.bernstein({ writes = { "a" } }, { reads = { "a" } }),
    pl.partition.nest { loops = { "i", "j" }, body = "a[i][j] = a[i - 1][j] + b[j]" },
  }
end

function SUBJECTS.commands()
  local csv, dot = SAVED .. "study.csv", SAVED .. "graph.dot"
  return {
    command("analyze", csv, "--predict", "8,64", "--deadline", "3", "--fit", "best"),
    command("analyze", csv, "--json", "--predict", 8, "--plan"),
    command("compare", csv, SAVED .. "study.json"),
    command("dag", dot, "-p", 2, "--what-if", "fetch"),
    command("dag", dot, "--json", "-p", 2),
    command("dag", dot),
    command("analyze", csv, "--max-p", 0),
    command("analyze", csv, "--time", "nothing"),
  }
end

describe("the snapshot #unsanitized of", function()
  for name, make in pairs(SUBJECTS) do
    it(name, function()
      local parts, path = {}, ("spec/snapshots/%s.txt"):format(name)
      for i, subject in ipairs(make()) do
        parts[i] = tostring(subject)
      end
      -- The last digits of a fit differ between compilers and processors.
      local shown = table.concat(parts, "\n\n====\n\n"):gsub("(%.%d%d%d%d%d%d)%d+", "%1") .. "\n"
      if os.getenv("PARLAB_SNAPSHOTS") == "write" then
        support.write(path, shown)
      end
      local dir <close> = support.folder()
      assert.equal("", support.shell(("diff -u %s %s"):format(path, dir("now.txt", shown))).out)
    end)
  end
end)
