local files = require "spec.formats.support"
local pl = require "parlab"
local support = require "spec.support"

local function reloaded(study, name)
  local dir <close> = support.folder()
  assert(study:save(dir(name)))
  return assert(pl.load(dir(name))), support.read(dir(name))
end

local function fields_of(study)
  return require("parlab.study.formats.native").document(study)
end

describe("study:save", function()
  it("keeps everything in JSON #timed", function()
    for _, study in ipairs {
      assert(
        pl.measure { kernel = "blur", n = 20, p = { 2, 64 }, runs = 2, name = 'a "ünï"\n\\ name' }
      ),
      assert(pl.measure { command = "test {p} = 1", shell = true, p = { 1, 2 }, runs = 2 }),
    } do
      assert.same(fields_of(study), fields_of((reloaded(study, "a.json"))))
    end
  end)

  it("opens format version 1, and says so of a later one", function()
    local saved = [[{"format": "parlab-study", "version": 1, "name": "x", "scaling": "strong",
      "machine": {"cores": 4}, "baselines": [{"samples": [6]}], "notes": [],
      "points": [{"p": 1, "samples": [8, 8]}, {"p": 2, "samples": [4], "failures": 1}]}]]
    local study = files.study(saved)
    assert.same(
      { 1.5, 1, 4 },
      { study:rows()[2].speedup, study:rows()[2].failures, study.machine.cores }
    )
    files.refused(saved:gsub('"version": 1', '"version": 99'), nil, "upgrade parlab")
    files.refused(saved:sub(1, -20), nil, "not valid JSON", "line 3")
  end)

  for _, name in ipairs { "a.json", "a.csv", "a.txt" } do
    it("keeps every digit in " .. name, function()
      math.randomseed(1)
      local times = { { 0.1 + 0.2, 1 / 3, 1.125, 1e-100 }, { 1e100, 123456789012345678 }, {} }
      for i = 1, 200 do
        times[3][i] = math.exp(40 * (math.random() - 0.5))
      end
      local study = pl.study { p = { 1, 2, 1024 }, n = 1.125, time = times, name = "sort" }
      local again = reloaded(study, name)
      assert.same({ study.points, "sort" }, { again.points, again.name })
    end)
  end

  it("keeps the scaling, the baseline and oversubscription in CSV #timed", function()
    assert.equal(
      "weak",
      reloaded(pl.study { p = { 1, 2 }, time = { 5, 6 }, scaling = "weak" }, "a.csv").scaling
    )
    assert.equal(
      2,
      reloaded(pl.study { p = { 2, 4 }, time = { 5, 3 }, baseline = 6 }, "a.csv"):rows()[2].speedup
    )
    local crowded =
      assert(pl.measure { fn = function() end, p = { 1, 2 }, processors = 1, runs = 2 })
    assert.same(crowded.points, reloaded(crowded, "a.csv").points)
  end)

  for _, name in ipairs { "a.txt", "a.md" } do
    it("keeps the baseline in " .. name, function()
      for _, fields in ipairs {
        { p = { 1, 4 }, time = { 8, 3 }, baseline = 6 },
        { p = { 2, 4 }, time = { 5, 3 }, baseline = 6, n = 100 },
      } do
        local rows = reloaded(pl.study(fields), name):rows()
        assert.same({ 2, 2 }, { #rows, rows[2].speedup })
      end
      local sized =
        files.study "p,n,time\nbaseline,1,6\n2,1,3\n4,1,2\nbaseline,2,12\n2,2,8\n4,2,3\n"
      local rows = reloaded(sized, name):rows()
      assert.same({ 4, 3, 4 }, { #rows, rows[3].speedup, rows[4].speedup })
    end)
  end

  it("refuses NaN in an optional field of its JSON", function()
    files.refused(
      '{"format": "parlab-study", "version": 1,\n"points": [{"p": 1, "n": NaN, "samples": [1]}]}',
      nil,
      "line 2: a number must be finite, got NaN"
    )
  end)

  it("keeps the scaling in Extra-P text and Markdown", function()
    for _, name in ipairs { "a.txt", "a.md" } do
      assert.equal(
        "weak",
        reloaded(pl.study { p = { 1, 2 }, time = { 5, 6 }, scaling = "weak" }, name).scaling
      )
      assert.equal(
        "strong",
        reloaded(pl.study { p = { 1, 2 }, n = { 1, 2 }, time = { 5, 6 }, scaling = "strong" }, name).scaling
      )
    end
  end)

  it("keeps a name from becoming a formula or markup", function()
    local name = '=HYPERLINK("x", <b>|*y*)'
    local study = pl.study { p = { 1, 2 }, time = { 8, 5 }, name = name }
    local again, csv = reloaded(study, "a.csv")
    support.contains([["'=HYPERLINK(""x"", <b>|*y*)"]], csv)
    assert.equal(name, again.name)
    local from_markdown, markdown = reloaded(study, "a.md")
    support.contains([[\<b\>\|\*y\*]], markdown)
    assert.equal("1=8 2=5", files.digest(from_markdown))
  end)

  it("leaves the old file whole when writing fails", function()
    local dir <close> = support.folder()
    local run = support.lua(
      ("io.write(select(2, pl.study { p = { 1 }, time = { pl.random(500):totable() } }:save(%q)))"):format(
        dir("a.json", "old")
      ),
      "trap '' XFSZ; ulimit -f 1;"
    )
    support.contains("File too large", run.out)
    assert.same(
      { "old", "a.json\n" },
      { support.read(dir "a.json"), support.shell("ls -A " .. dir.path).out }
    )
  end)

  it("names what is wrong", function()
    local study = pl.study { p = { 1 }, time = { 1 } }
    support.contains("No such file or directory", select(2, study:save("no/such/a.json")))
    support.raises(
      'study:save: path must be a name that ends in .json, .csv, .md or .txt, got "a.xls"',
      study.save,
      study,
      "a.xls"
    )
  end)
end)
