-- A limit on the size of files stands in for a full disk. Unless its signal is ignored, it kills
-- the process in the middle of the write.
local index = require "parlab.help.index"
local support = require "spec.support"

local PRELUDE = [[
  local study = pl.study { p = { 1, 2, 4 }, time = { pl.random(200):totable(), 0.4, 0.3 } }
  local graph = pl.dag.chain { n = 60, cost = 0 }
  local teams = {}
  for p = 1, 60 do teams[p] = { p = p, peak = 1e9 } end
  local objects = {
    array = pl.random({ 40, 40 }, "u8"),
    study = study,
    comparison = pl.compare(study, study),
    overlay = pl.overlay { study, study },
    machine = pl.machine { processors = 64, peak = 1e9, bandwidth = 1e9, teams = teams },
    loop = pl.partition.loop { last = 99, p = 4, scheme = "cyclic" },
    grid = pl.partition.grid { rows = 9, cols = 9, p = 4 },
    plot = pl.plot { y = pl.random(200) },
    graph = graph,
    schedule = graph:schedule { p = 2, algorithm = "heft" },
    run = graph:run { p = 1 },
    trace = pl.load_trace "spec/release/saved/trace.json",
  }
]]

local EXTENSIONS = {
  save = "json",
  report = "html",
  ["loop:report"] = "svg",
  ["grid:report"] = "svg",
  ["plot:save"] = "svg",
  ["array:save"] = "npy",
  ["graph:save"] = "dot",
}

for _, page in ipairs(index.get().all) do
  if page.doc and EXTENSIONS[page.doc.key] then
    it(page.name .. " leaves the old file whole on a full disk, or when it is killed", function()
      local dir <close> = support.folder()
      local name = "file." .. (EXTENSIONS[page.name] or EXTENSIONS[page.doc.key])
      local path = dir(name, "old")
      local code = PRELUDE .. ("print(objects.%s(%q))"):format(page.name, path)

      local full = support.lua(code, "trap '' XFSZ; ulimit -f 1;")
      assert.equal(("nil\tcannot write %s: File too large\n"):format(path), full.out, full.err)
      assert.equal(name .. "\n", support.shell("ls -A " .. support.quote(dir.path)).out)
      assert.equal("old", support.read(path))

      local SIGXFSZ = 25
      assert.equal(128 + SIGXFSZ, support.lua(code, "ulimit -c 0; ulimit -f 1;").code)
      assert.equal("old", support.read(path))
    end)
  end
end
