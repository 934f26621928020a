local bars = require "parlab.view.bars"
local chart = require "parlab.view.chart"
local support = require "spec.support"
local view = require "parlab.view"

local function written(name, document, title)
  local dir <close> = support.folder()
  assert(view.write(dir(name), document, title))
  return (support.read(dir(name)):gsub("<style>.-</style>", ""))
end

local function counted(count, fields)
  local items = {}
  for i = 1, count do
    items[i] = { i = i, square = i * i }
  end
  return view.tabulate(items, { { "i", "i", key = true }, { "none", "none" }, { "square", "square" } }, fields)
end

local STACK = {
  title = "Shares",
  parts = { { label = "done" }, { label = "left" } },
  bars = { { label = "a", shares = { 1 / 16, 1 / 24 }, value = "3" } },
}

local DOCUMENT = {
  title = "Name",
  subtitle = "kind",
  view.section("Squares", { counted(2), false, view.paragraph("Careful.", { prominent = true }) }),
  nil,
  view.section("Empty", { view.terms {} }),
  view.figure(bars, STACK),
  view.either("Brief.", function()
    return { "Full." }
  end),
  view.verdict { headline = "Good.", tone = "good" },
}

describe("a document", function()
  it("is printed in its own order", function()
    local expected = "Name: kind\n\nSquares\ni  square\n1       1\n2       4\nCareful.\n\n"
      .. "Shares (█ done, · left)\na  ███·· 3\n\nBrief.\n\nGood."
    assert.equal(expected, view.text(DOCUMENT))
  end)

  it("has the verdict first on a page, and then the figures", function()
    local page = written("a.html", DOCUMENT)
    assert.matches("<h1>Name.*kind.*Good%..*Careful%..*<svg.*<h2>Squares.*Full%.", page)
    assert.not_matches("Brief", page)
    assert.not_matches("Empty", page)
  end)

  it("gives its first figure as SVG", function()
    assert.matches("^<svg.*>Mine<.*>done<", written("a.svg", DOCUMENT, "Mine"))
  end)

  it("has all rows on a page, and a few in the terminal", function()
    local document = { title = "Long", counted(50, { noun = "numbers" }) }
    assert.matches("\n50 +2500\nShowing 20 of 50 numbers", view.text(document))
    assert.equal(51, select(2, written("a.html", document):gsub("<tr>", "")))
  end)

  it("shows a verdict's list, its commands and the line that it blames", function()
    local document = {
      title = "Name",
      view.verdict {
        headline = "make -j8 waits for `date`.",
        cause = "lock",
        evidence = "Long.",
        advice = "Either:\nRun `parlab machine --probe`.\nGive --cores.",
        source = { line = 17, code = "if (a < b)" },
      },
    }
    local list = "Try:      Either:\n          - Run `parlab machine --probe`.\n          - Give --cores.\n"
    support.contains(list .. "      17│ if (a < b)", view.text(document))
    local page = written("a.html", document)
    support.contains("<p>make <code>-j8</code> waits for `date`.</p>\n<pre>17│ if (a &lt; b)</pre>", page)
    support.contains("<li>Run <code>parlab machine --probe</code>.</li>\n<li>Give <code>--cores</code>.</li>", page)
  end)

  it("keeps text as text in every block", function()
    local raw = "<i>\27\255"
    local line = { label = raw, colour = 1, points = { { x = 1, y = 1 }, { x = 2, y = 3 } } }
    local document = {
      title = raw,
      subtitle = raw,
      view.section(raw, { raw, view.output { raw }, view.terms { { raw, raw } } }),
      view.table { heads = { raw }, rows = { { raw } }, footnotes = { raw } },
      view.verdict { headline = raw, evidence = raw, advice = raw, cause = raw },
      view.figure(chart, { title = raw, x = { title = "x" }, y = { title = "y" }, lines = { line } }),
    }
    assert.not_matches("[\27\255]", view.text(document))
    assert.not_matches("[\27\255]", written("a.html", document))
    assert.not_matches("<i>", written("a.html", document))
  end)
end)
