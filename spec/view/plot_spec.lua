local pl = require "parlab"
local support = require "spec.support"
local text = require "parlab.base.text"

local raises = support.raises

--- The stretches of each solid line, with coordinates from 0 to 1 within the axes.
local function lines_of(plot)
  local source, lines = plot:svg(), {}
  local left, bottom, right = source:match('class="frame" d="M([%d.]+) 0L[%d.]+ ([%d.]+)L([%d.]+)')
  source = source:gsub('<g transform="translate%([%d.]+ [%d.]+%)">\n?<g class.*', function(rest)
    return rest:find('class="frame"') and rest or ""
  end)
  for path in source:gmatch('<path d="([^"]*)" fill="none" stroke%-linejoin="round" stroke%-width="2"') do
    local line = {}
    for stretch in path:gmatch("M([^M]+)") do
      local points = {}
      for x, y in stretch:gmatch("([-%d.]+) ([-%d.]+)") do
        table.insert(points, { (x - left - 10) / (right - left - 20), (bottom - 10 - y) / (bottom - 20) })
      end
      table.insert(line, points)
    end
    table.insert(lines, line)
  end
  return lines
end

local function is_drawn(expected, options)
  local drawn = lines_of(pl.plot(options))[1]
  assert.equal(#expected, #drawn)
  for s, stretch in ipairs(expected) do
    assert.equal(#stretch, #drawn[s])
    for i, point in ipairs(stretch) do
      assert.near(point[1], drawn[s][i][1], 0.002)
      assert.near(point[2], drawn[s][i][2], 0.002)
    end
  end
end

local function is_well_formed(source)
  local dir <close> = support.folder()
  local run = support.shell("xmllint --noout " .. dir("a.svg", source))
  assert.equal(0, run.code, run.err)
end

local function widest(plot)
  local most = 0
  for line in tostring(plot):gmatch("[^\n]+") do
    most = math.max(most, text.width(line))
  end
  return most
end

describe("a plot", function()
  it("puts lists, arrays and functions in the same places", function()
    local expected = { { { 0, 0 }, { 0.5, 0.25 }, { 1, 1 } } }
    is_drawn(expected, { series = { { x = { 0, 5, 10 }, y = { 0, 25, 100 } } } })
    is_drawn(expected, { x = pl.array({ 0, 5, 10 }, "i32"), y = pl.array { 0, 25, 100 } })
    is_drawn(expected, { x = { 0, 5, 10 }, y = function(x) return x * x end })
    is_drawn(expected, { y = { 0, 25, 100 } })
  end)

  it("spaces a log axis by ratios", function()
    local options = { x = "1-4x2", y = { 1, 1000, 1e6 }, x_log = true, y_log = true }
    is_drawn({ { { 0, 0 }, { 0.5, 0.5 }, { 1, 1 } } }, options)
    assert.matches("10^6 ┤", tostring(pl.plot(options)), 1, true)
  end)

  it("samples a function over the range, or over the other series", function()
    local own = pl.plot({ y = math.sqrt, x_range = { 1, 100 }, x_log = true }).series[1]
    assert.same({ 1, 10, 100, 10 }, { own.x[1], own.x[129], own.x[257], own.y[257] })
    local shared = pl.plot({ series = { { y = math.sqrt }, { x = { 4, 9 }, y = { 1, 1 } } } }).series[1]
    assert.same({ 2, 3 }, { shared.y[1], shared.y[#shared.y] })
  end)

  it("breaks a line where a value has no place, and says so unless it is NaN", function()
    local expected = { { { 0, 0 }, { 0.25, 1 } }, { { 0.75, 1 }, { 1, 0 } } }
    for _, case in ipairs { { 0 / 0 }, { math.huge, true }, { 0, true }, { -1, true } } do
      local options = { y = { 1, 10, case[1], 10, 1 }, y_log = true }
      is_drawn(expected, options)
      assert.equal(case[2] or false, pl.plot(options):svg():find("Left out: 1 point ") ~= nil)
    end
    assert.not_matches("Left out", tostring(pl.plot { y = { 1, math.huge }, note = "" }))
  end)

  it("cuts lines at the ends of its ranges", function()
    is_drawn(
      { { { 0, 0 }, { 0.25, 1 } }, { { 0.75, 1 }, { 1, 0 } } },
      { x = { -10, 0, 2, 4 }, y = { 0, 0, 2, 0 }, x_range = { 0, 4 }, y_range = { 0, 1 } }
    )
    is_drawn(
      { { { 0, 0.4 }, { 1, 0.6 } } },
      { series = { { x = { 0, 10 }, y = { 0, 10 } } }, x_range = { 4, 6 }, y_range = { 0, 10 } }
    )
  end)

  it("draws one point, a constant, and extreme values", function()
    local cases = { { 0 }, { 7 }, { 3, 3 }, { 1e-320, 2e-320 }, { -1e300, 1e300 }, { 1, 1 + 1e-15 } }
    table.insert(cases, { math.mininteger, math.maxinteger })
    table.insert(cases, { 1e-300, 1e300 })
    for _, values in ipairs(cases) do
      for _, log in ipairs { false, values[1] >= 1e-300 } do
        local plot = pl.plot { x = values, y = values, x_log = log, y_log = log }
        assert.not_matches("nan", plot:svg())
        assert.not_matches("inf", plot:svg())
        assert.matches("●", tostring(plot))
        assert.is_true(widest(plot) <= 80)
      end
    end
  end)

  it("has ticks on a short log axis over many powers", function()
    assert.matches("2^%d+ ┤.*2^%d+ ┤", tostring(pl.plot { y = { 2, 2 ^ 63 }, y_log = 2, rows = 4 }))
  end)

  it("draws an upright line in the terminal", function()
    local plot = pl.plot { x = { 8, 8 }, y = { 0, 6 }, rows = 7 }
    assert.equal(5, select(2, tostring(plot):gsub(":", "")))
  end)

  it("tells close values apart", function()
    assert.matches("1700000001 .* 1700000003", tostring(pl.plot { x = { 1700000001, 1700000003 }, y = { 1, 2 } }))
  end)

  it("keeps the spikes of a long series in a small file", function()
    local y = pl.zeros(100000)
    y[33333], y[33334] = 1, -1
    local plot, low, high = pl.plot { y = y }, 1, 0
    for _, point in ipairs(lines_of(plot)[1][1]) do
      low, high = math.min(low, point[2]), math.max(high, point[2])
    end
    assert.near(0, low, 0.002)
    assert.near(1, high, 0.002)
    assert.is_true(#plot:svg() < 200000)
  end)

  it("has the size that it is given, however many series and whatever their names", function()
    local series, raw = {}, ("<b a='\"&\27[2J\255\n漢"):rep(30)
    for i = 1, 100 do
      series[i] = { name = raw .. i, y = { i, 2 * i }, style = i > 90 and "dashed" or nil }
    end
    local plot = pl.plot { series = series, title = raw, x_label = raw, y_label = raw, note = raw }
    assert.equal(80, widest(plot))
    plot.width, plot.height, plot.columns, plot.rows = 240, 300, 50, 6
    assert.matches('^<svg[^>]* height="300"[^>]* width="240"', plot:svg())
    assert.matches(">and %d+ more<", plot:svg())
    assert.equal(50, widest(plot))
    assert.equal(6, select(2, tostring(plot):gsub("┤", "│"):gsub("│", "")))
    assert.not_matches("[\27\255]", tostring(plot) .. plot:svg())
    assert.not_matches("<b", plot:svg())
    is_well_formed(plot:svg())
  end)

  it("keeps its values when the user's change, and takes a further series", function()
    local list, array = { 1, 2 }, pl.array { 1, 2 }
    local plot = pl.plot { series = { { y = list }, { y = array } } }
    local before = plot:svg()
    list[1], array[1] = 9, 9
    assert.equal(before, plot:svg())
    table.insert(plot.series, { name = "third", y = math.sqrt })
    assert.matches("C third", tostring(plot))
  end)

  it("is the same under a decimal comma #unsanitized", function()
    local code = "io.write(pl.plot { x = { 0.5, 1.5 }, y = { 1e-7, 2.5e-7 } }:svg())"
    assert.equal(support.lua(code).out, support.lua_with_decimal_comma(code).out)
  end)

  it("is saved as SVG, PDF and PNG #unsanitized", function()
    local dir <close> = support.folder()
    local plot = pl.plot { y = { 1, 4, 9 }, width = 384, height = 288 }
    for _, name in ipairs { "a.svg", "-a $b.PDF", "a.png" } do
      assert(plot:save(dir(name)))
    end
    assert.equal(plot:svg(), support.read(dir "a.svg"))
    assert.matches("^%%PDF%-", support.read(dir "-a $b.PDF"))
    local signature, width, height = (">c8 xxxxxxxx I4 I4"):unpack(support.read(dir "a.png"))
    assert.same({ "\137PNG\r\n\26\n", 4 * 300, 3 * 300 }, { signature, width, height })
    assert.is_nil((plot:save(dir "missing/a.png")))
  end)

  it("names a missing converter, and leaves the old file #unsanitized", function()
    local dir <close> = support.folder()
    local code = ("print(pl.plot { y = { 1 } }:save %q)"):format(dir("a.pdf", "old"))
    support.shell("ln -s $(command -v $LUA) " .. dir.path)
    assert.matches("^nil\t.*need rsvg%-convert", support.lua(code, "PATH=" .. dir.path).out)
    assert.equal("old", support.read(dir "a.pdf"))
  end)

  it("names what is wrong", function()
    for message, options in pairs {
      ["give either series, a list of curves, or y, the values of one"] = {},
      ["series[1].y has 1 value, but x has 2"] = { series = { { x = { 1, 2 }, y = { 1 } } } },
      ['series[1].y[2] must be a number, got "2"'] = { series = { { y = { 1, "2" } } } },
      ["y[2] must be a number, got nil"] = { y = { 1, nil, 3 } },
      ["y is a function, so give x or x_range"] = { y = math.sin },
      ['y(1) must be a number or nil, got "1"'] = { x = { 1 }, y = tostring },
      ["y(0.5) failed: pl.laws.amdahl_limit: serial must be a fraction from 0 to 1, got 2"] = {
        x = { 0.5 },
        y = function(x) return pl.laws.amdahl_limit(math.floor(1 / x)) end,
      },
      ["y(1) failed: mine"] = { x = { 1 }, y = function() error("mine", 0) end },
      ["y is a matrix: give one of its rows or columns"] = { y = pl.zeros { 2, 2 } },
      ["series must be a list of curves: put another pair of braces around it"] = { series = { y = { 1 } } },
      ["there is no point to draw: x and y must be finite"] = { y = {} },
      ["there is no point to draw: x and y must be finite, and above 0 on a log axis"] = { y = { 0 }, y_log = true },
      ["y_range must be above 0 on a log axis"] = { y = { 1 }, y_log = true, y_range = { 0, 1 } },
      ["x_range must be two numbers, the lower one first"] = { y = { 1 }, x_range = { 1, 1 } },
      ['unknown option "xlabel" (did you mean "x_label"?)'] = { y = { 1 }, xlabel = "p" },
    } do
      raises("pl.plot: " .. message, pl.plot, options)
    end
    local plot = pl.plot { y = { 1 } }
    raises('plot:save: path must be a name that ends in .svg, .pdf or .png, got "a.gif"', plot.save, plot, "a.gif")
  end)
end)

describe("a law's plot", function()
  local function values(law, options)
    return pl.laws.plot(law, options).series[1].y
  end

  it("has the textbook's values", function()
    assert.same({ 1, 2.5 }, values("amdahl", { serial = 0.2, p = { 1, 4 } }))
    support.close(3.4, values("gustafson", { serial = 0.2, p = 4 })[1])
    assert.same({ 4 }, values("sun_ni", { serial = 0.25, p = 5, growth = function(p) return p end }))
    support.close(5 / 2.4, values("usl", { contention = 0.1, coherency = 0.05, p = 5 })[1])
    local roof = pl.laws.plot("roofline", { peak = 166.4e9, bandwidth = 25.6e9 }).series[1]
    for i, intensity in ipairs(roof.x) do
      support.close(math.min(166.4, 25.6 * intensity), roof.y[i])
    end
  end)

  it("has a curve for each combination", function()
    local plot = pl.laws.plot("usl", { contention = { 0, 0.1 }, coherency = { 0.01, 0.02 } })
    assert.equal(5, #plot.series)
    assert.equal("contention = 0.1, coherency = 0.01", plot.series[3].name)
    raises("pl.laws.plot: usl needs the option coherency", pl.laws.plot, "usl", { contention = 0 })
  end)
end)
