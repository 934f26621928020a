local find = require "parlab.help.find"
local help = require("parlab.help").text
local index = require "parlab.help.index"
local pl = require "parlab"
local read_comments = require "parlab.help.comments"
local support = require "spec.support"

describe("pl.help", function()
  local study = pl.study { p = { 1, 2, 4 }, time = { 6, 4, 3 } }

  it("prints a function's signature, meaning and example, under lua -l", function()
    local run = support.shell "$LUA -l pl=parlab -e 'pl.help(pl.laws.cost)'"
    assert.equal(
      [[
pl.laws.cost(tp, p)
  The processor time p Tp that a run takes up.

Parameters
  tp  number
  p   integer

Returns
  number

Example
  print(pl.laws.cost(20, 4)) --> 80.0
]],
      run.out
    )
  end)

  it("lists the library, and a module, which also prints so", function()
    assert.matches("\n  pl%.measure +A study from.*\nModules\n  pl%.laws +The laws", help())
    assert.matches("^pl%.laws\n.*\n  gustafson +Gustafson's law", help(pl.laws))
    assert.equal(help(), tostring(pl))
    assert.equal(help(pl.dag), tostring(pl.dag))
    assert.not_matches("set_bytes", help())
  end)

  it("describes objects, and lists of results", function()
    assert.matches("^study .*\n  points +Point%[%].*\n  study:predict +The time", help(study))
    assert.matches("^array .*array:totable", help(pl.zeros(1)))
    assert.matches("^prediction .*90%% interval", help(study:predict(8)))
    assert.matches("^row .*karp_flatt%?", help(study:rows()))
  end)

  it("knows methods, whether in Lua or in C", function()
    assert.matches("^study:predict%(p, options%?%)", help(study.predict))
    assert.matches("^array:get%(row, col%)", help(pl.zeros(1).get))
    assert.matches("^scenario:best_p%(n%)", help(pl.scenario({ serial = 1 }).best_p))
    assert.matches("^schedule:save%(path%)", help(pl.dag.chain({ n = 1 }):schedule().save))
  end)

  it("spells out options, with those that are inherited", function()
    assert.matches(
      '\n  boundary%? +"clamp"|"wrap" +default: clamp\n.*\n  pin%? ',
      help(pl.kernels.blur)
    )
  end)

  it("takes a name, or its end", function()
    for _, name in ipairs { "pl.laws.amdahl", "laws.amdahl", "amdahl", "Amdahl" } do
      assert.equal(help(pl.laws.amdahl), help(name))
    end
    assert.equal(help(study.rows), help "study.rows")
    assert.equal(help(study), help "parlab.Study")
    assert.matches("See also\n  pl%.study ", help "study")
    assert.matches("^Several.*array:save.*study:save", help "save")
    assert.matches('"block"|.*"weighted"', (help("LoopScheme"):gsub("%s", "")))
  end)

  it("searches the meanings", function()
    assert.matches("^Nothing has that name.*pl%.laws%.karp_flatt\n", help "serial fraction")
  end)

  it("searches the options and the manual, and shows what it names", function()
    assert.matches('In the library\n.*backend: [^\n]*openmp', help "openmp")
    support.contains("Work-group", help "opencl.md#cudas-terms")
    support.contains("opencl.md#cudas-terms", help "cuda")
    support.contains("diagnosis.md#", help "hyperthreading")
    support.contains("mpi.md#a-rank-that-has-ended", help "mpi deadlock") -- the page's name counts
    support.contains("\n  tracing.md\n", help "openmp") -- a page's opening example weighs more
    local found = help "False Sharing"
    assert.matches("In the manual\n.*tracing%.md#", found)
    assert.not_matches("pl%.parallel%.share", found)
    local section = help(found:match('To read one: pl.help "(.-)"'))
    assert.matches("false[%s_]+sharing", section:lower())
    assert.matches("\n  prompt%.md +The prompt\n", help "manual")
    assert.matches("^The prompt.*\nSections\n.*prompt%.md#help\n", help "prompt")
  end)

  it("reads the manual's Markdown", function()
    local sections = require("parlab.help.manual").parse(
      "a.md",
      "# A\n\nSee [b](b.md#c),\n**now**:\n- one\n  more\n- two\n\n## It's `b`\n"
        .. "```sh\n# no title\n\nx\n```\n| K | V |\n|---|---|\n| a \\| b | c |"
    )
    assert.same({
      { kind = "paragraph", text = "See b, now:" },
      { kind = "item", text = "one more" },
      { kind = "item", text = "two" },
    }, sections[1].blocks)
    assert.same({ 2, "A", "a.md#its-b" }, { #sections, sections[1].title, sections[2].name })
    assert.equal("# no title\n\nx", sections[2].blocks[1].text)
    assert.same({ "a | b", "c" }, sections[2].blocks[2].cells)
  end)

  it("suggests the nearest name, and refuses what is not parlab's", function()
    local hint = 'pl.help: nothing is called "%s" (did you mean "%s"?)'
    support.raises(hint:format("amdhal", "pl.laws.amdahl"), help, "amdhal")
    support.raises(hint:format("study:perdict", "study:predict"), help, "study:perdict")
    support.raises('pl.help: nothing is called "%[\\x1B" (pl.help() has a list)', help, "%[\27")
    support.raises(
      "pl.help: got nil; to get suggestions for a misspelt name, put it in quotes",
      help,
      nil
    )
    for _, value in ipairs { print, {}, 5, false, io.stdout, string } do
      assert.error_matches(function()
        help(value)
      end, "^pl.help: the subject must be a name")
    end
  end)

  it("finds every page by its name, and keeps its text within 80 columns", function()
    for _, page in ipairs(index.get().all) do
      assert.equal(page.name, help(page.name):match("^[%w_.:]+"))
      assert.is_truthy(find.name(page.name)[1])
      for line in help(page.name):gsub("\nExample\n.*", ""):gmatch("[^\n]+") do
        assert(utf8.len(line) <= 80, line)
      end
    end
  end)

  it("is not loaded with the library", function()
    local run = support.lua "for name in pairs(package.loaded) do print(name) end"
    support.contains("parlab.core", run.out)
    assert.not_matches("parlab.help", run.out)
  end)

  it("says what it lacks in a host without io", function()
    local run = support.lua "io = nil print(pl, select(2, pcall(pl.help)))"
    assert.matches("^table: .*pl.help: it needs io", run.out)
  end)
end)

describe("a doc comment", function()
  it("gives paragraphs, an example, and types with spaces in them", function()
    local doc = read_comments([[
---One
---sentence.
---
---Another.
---```lua
---f()
---
---  g()
---```
---@param f? fun(a: integer, b: { c: string }): number, string goes
---on
---@param mode "a" | "b" # which
---@return table<string, number> counts by word
function Class:method(f, mode) end]]).members[1]
    assert.same({
      owner = "Class",
      key = "method",
      line = 14,
      prose = "One sentence.\nAnother.",
      example = "f()\n\n  g()",
      params = {
        {
          name = "f?",
          type = "fun(a: integer, b: { c: string }): number, string",
          about = "goes on",
        },
        { name = "mode", type = '"a" | "b"', about = "which" },
      },
      returns = { { name = "counts", type = "table<string, number>", about = "by word" } },
    }, doc)
  end)
end)
