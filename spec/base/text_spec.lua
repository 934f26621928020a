local pl = require "parlab"
local support = require "spec.support"
local text = require "parlab.base.text"

describe("the width of text", function()
  it("is two columns for a Chinese character, and none for an accent", function()
    for line, width in pairs { abc = 3, ["排序"] = 4, ["e\u{301}µ"] = 2, ["a\xFF"] = 2 } do
      assert.equal(width, text.width(line))
    end
  end)

  it("aligns, wraps and cuts", function()
    assert.equal("排序  1\nabc   2", text.columns({ { "排序", "1" }, { "abc", "2" } }, { true }))
    assert.equal(("排"):rep(30) .. "\n" .. ("序"):rep(10), text.wrap(("排"):rep(30) .. " " .. ("序"):rep(10)))
    assert.same({ "a排", "序b" }, { text.cut("a排序b", 4) })
    assert.same({ "e\u{301}", "x" }, { text.cut("e\u{301}x", 1) })
    assert.same({ "b", "序b", "a排序b" }, { text.tail("a排序b", 2), text.tail("a排序b", 3), text.tail("a排序b", 9) })
  end)

  it("keeps the rows of a Gantt chart in line", function()
    local graph = pl.dag.new():task("编译", { cost = 4 }):task(("链接"):rep(40), { cost = 2 }):task("x", { cost = 2 })
    local widths = {}
    for row in tostring(graph:schedule { p = 2 }):gmatch("[^\n]*│[^\n]*│") do
      table.insert(widths, utf8.len(row) + select(2, row:gsub("[\xE4-\xE9]", "")))
    end
    assert.same({ widths[1], widths[1] }, widths)
  end)

  it("leaves the host's locale as it was", function()
    local run = support.lua_with_decimal_comma [[
      print(require("parlab.base.text").width "排序", ("%.1f"):format(1.5))]]
    assert.equal("4\t1,5\n", run.out)
  end)
end)

describe("decoding", function()
  local function names(bytes)
    local dir <close> = support.folder()
    return assert(pl.dag.load(dir("g.csv", bytes))).names
  end

  it("knows all of Windows-1252, and keeps its undefined bytes apart", function()
    assert.same({ "Škoda", "œ€™é" }, names "from,to\n\x8Akoda,\x9C\x80\x99\xE9")
    assert.same({ "\u{81}a", "\u{8D}a" }, names "from,to\n\x81a,\x8Da")
  end)

  it("reads UTF-16 in both orders, and passes over half a surrogate pair", function()
    local start = "from,to\n"
    assert.same({ "😀", "\u{FFFD}" }, names(start:gsub(".", "%0\0") .. "\x3D\xD8\0\xDE,\0\x3D\xD8"))
    assert.same({ "\u{FFFD}", "b" }, names(start:gsub(".", "\0%0") .. "\xDE\0\0,\0b"))
  end)
end)
