local pl = require "parlab"
local samples = require "spec.report.samples"
local support = require "spec.support"
local text = require "parlab.base.text"

local studies = samples.all()

--- Writes a report, has an XML parser check an SVG one, and returns it.
local function written(subject, name, options)
  local dir <close> = support.folder()
  assert(subject:report(dir(name), options))
  if name:find("svg$") then
    assert.equal("", support.shell("env -u LD_PRELOAD xmllint --noout --nonet " .. dir(name)).err)
  end
  local content = support.read(dir(name))
  assert.not_matches("%f[%a]nan%f[%A]", content)
  assert.not_matches("%f[%a]inf%f[%A]", content)
  return content
end

describe("every shape of study", function()
  for name, study in pairs(studies) do
    it("prints within 80 columns, and is reported: " .. name, function()
      local printed = tostring(study)
      assert.not_matches("[\0-\9\11-\31]", printed)
      for line in printed:gmatch("[^\n]+") do
        assert.is_true(text.width(line) <= 80 and utf8.len(line) ~= nil, line)
      end
      support.contains(study:diagnose().headline:match("^[%a ]+"), written(study, "a.html"))
      for _, plot in ipairs { "time", "speedup", "efficiency" } do
        support.contains("<svg", written(study, "a.svg", { plot = plot }))
      end
    end)
  end
end)

describe("a printed study", function()
  it("shows a few of many sizes whole, and says which one it judges", function()
    local fields = { p = {}, n = {}, time = {} }
    for i = 1, 50 do
      local p, n = (i - 1) % 5 + 1, (i + 4) // 5 * 100
      fields.p[i], fields.n[i], fields.time[i] = p, n, n / p
    end
    local printed, rows = tostring(pl.study(fields)), {}
    for p, n in printed:gmatch("\n(%d) +(%d+00) ") do
      rows[n] = (rows[n] or "") .. p
    end
    local all = "12345"
    assert.same({ ["100"] = all, ["400"] = all, ["700"] = all, ["1000"] = all }, rows)
    support.contains("Showing 4 of 10 sizes", printed)
    support.contains("This is for n = 1000.", printed)
  end)

  it("does not call a task graph's schedules measured", function()
    local graph = pl.dag.fork_join { n = 8 }
    support.contains("(█ scheduled, · ideal)", tostring(graph:sweep { p = "1,2" }))
    support.contains("(● scheduled, · ideal)", tostring(graph:sweep { p = "1-8" }))
    support.contains(">scheduled<", written(graph:sweep { p = "1,2" }, "a.svg"))
  end)

  it("turns to log-log axes where the ideal would dwarf the speedup", function()
    local function heading(serial)
      local function time(p)
        return serial + (1 - serial) / p
      end
      local study = support.study_of(time, { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10 })
      return tostring(study):match("Speedup over p[^(]*")
    end
    assert.same({ "Speedup over p ", "Speedup over p, log-log " }, { heading(0.1), heading(0.6) })
  end)

  it("has the table, the plot and the diagnosis", function()
    assert.equal(
      [[
Strong scaling

p    time  speedup  efficiency  Karp-Flatt
1  6.00 s     1.00        100%
2  4.00 s     1.50         75%        0.33
4  3.00 s     2.00         50%        0.33

Baseline: the time at p = 1.

Speedup (█ measured, · ideal)
1  ████████████ 1.00
2  ██████████████████······ 1.50
4  ████████████████████████························ 2.00

Cause:    Serial code]],
      tostring(pl.study { p = { 1, 2, 4 }, time = { 6, 4, 3 } }):match("^.-Serial code")
    )
  end)

  it("explains its marks", function()
    assert.matches(
      "8 +failed.*%* More workers than.*~ 1 outlier.*! 4 runs failed.*Cannot allocate.*Interrupted",
      tostring(studies.troubled)
    )
  end)
end)

describe("the verdict on offloading", function()
  it("rounds a size that was interpolated", function()
    local found = { { n = 1e4 }, { n = 1e6 }, pays_from = 734401, pays_from_resident = 1e4 }
    assert.matches(
      "from about n = 730000%. .* from n = 10000,",
      require("parlab.study.document.offload").verdict(found)
    )
  end)
end)

describe("a page", function()
  it("has the verdict, then the plots, the table and the machine", function()
    assert.matches(
      "holds it back.*Time.*Speedup.*Efficiency.*Karp%-Flatt.*imbalance.*<table.*Example CPU",
      (written(studies.kernel, "a.html"):gsub("<style.-</style>", ""))
    )
  end)

  it("needs nothing else, and has dark colours", function()
    local page = written(studies.kernel, "a.html")
    support.contains("prefers-color-scheme", page)
    for _, outside in ipairs { "<script", "<link", " src=", "@import", "https://" } do
      assert.is_nil(page:find(outside, 1, true), outside)
    end
  end)

  it("draws the forecast as far as it is asked to", function()
    support.contains("<td>1000</td>", written(studies.amdahl, "a.html", { predict = 1000 }))
    assert.not_matches("Forecast", written(studies.amdahl, "a.html", { predict = false }))
  end)

  it("keeps names as text", function()
    for _, name in ipairs { "a.html", "a.svg" } do
      for _, subject in ipairs { studies.hostile, pl.overlay { studies.hostile, studies.amdahl } } do
        local content = written(subject, name)
        assert.not_matches("<script", content)
        support.contains("&lt;script&gt;", content)
      end
    end
  end)

  it("overlays studies", function()
    local overlay = pl.overlay { studies.amdahl, studies.slowdown }
    assert.matches("A  amdahl\nB  slowdown", tostring(overlay))
    assert.matches("amdahl.*slowdown", written(overlay, "a.svg"))
  end)

  it("names what is wrong", function()
    local study = studies.amdahl
    support.raises(
      'study:report: path must be a name that ends in .html or .svg, got "a.pdf"',
      study.report,
      study,
      "a.pdf"
    )
    assert.error_matches(function()
      study:report("a.svg", { plot = "losses" })
    end, "the losses plot needs")
    support.raises("pl.overlay: studies[2] must be a study, got 3", pl.overlay, { study, 3 })
  end)
end)
