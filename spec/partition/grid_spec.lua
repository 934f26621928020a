local pl = require "parlab"
local support = require "spec.support"

local grid, raises = pl.partition.grid, support.raises

--- Follows the definition: every cell asks for every cell of its stencil.
local function count_traffic(part, options)
  local function inside(at, count)
    return options.boundary == "wrap" and (at - 1) % count + 1 or math.max(1, math.min(count, at))
  end
  local read, written, reads, writes = {}, {}, 0, 0
  local workers = {}
  for worker = 1, part.p do
    workers[worker] = { reads = 0, writes = 0 }
  end
  for cell = 0, part.rows * part.cols - 1 do
    local row, col = cell // part.cols + 1, cell % part.cols + 1
    for i = -options.radius, options.radius do
      for j = -options.radius, options.radius do
        local r, c, worker =
          inside(row + i, part.rows), inside(col + j, part.cols), part:owner(row, col)
        local key = r * 100 + c
        if (options.stencil == "box" or i * j == 0) and part:owner(r, c) ~= worker then
          reads, writes = reads + (read[key * 100 + worker] or 1), writes + (written[key] or 1)
          local reader, writer = workers[worker], workers[part:owner(r, c)]
          reader.reads = reader.reads + (read[key * 100 + worker] or 1)
          writer.writes = writer.writes + (written[key] or 1)
          read[key * 100 + worker], written[key] = 0, 0
        end
      end
    end
  end
  return { reads, writes }, workers
end

describe("a grid partition", function()
  for _, case in ipairs {
    { 8, 8, "rows", "wrap", 128, 64, 768, 0.75 },
    { 8, 4, "rows_cyclic", "wrap", 128, 64, 768, 0.75 },
    { 8, 4, "rows", "wrap", 64, 64, 512, 1.125 },
    { 8, 4, "tiles", "wrap", 80, 48, 512, 1.125 },
    { 8, 4, "rows", "clamp", 48, 48, 384, 1.5 },
    { 8, 4, "tiles", "clamp", 36, 28, 256, 2.25 },
    { 64, 16, "rows", "wrap", 2048, 2048, 16384, 2.25 },
    { 64, 16, "tiles", "wrap", 1088, 960, 8192, 4.5 },
  } do
    it(("has the textbook traffic: side %d on %d, %s, %s"):format(table.unpack(case)), function()
      local found = grid { rows = case[1], cols = case[1], p = case[2], scheme = case[3] }:traffic {
        boundary = case[4],
        bytes = 4,
        flops = 9,
      }
      assert.same(
        { table.unpack(case, 5) },
        { found.reads, found.writes, found.bytes, found.intensity }
      )
      assert.equal(case[5] + case[1] ^ 2, found.cold_reads)
    end)
  end

  it("counts cells and traffic as the definition does, for schemes and for maps", function()
    math.randomseed(8)
    local schemes = { "rows", "rows_cyclic", "columns", "tiles", "block_cyclic" }
    for _ = 1, 400 do
      local scheme, options =
        schemes[math.random(6)],
        { rows = math.random(9), cols = math.random(9), p = math.random(12) }
      options.scheme, options.chunk =
        scheme, scheme and scheme:find("cyclic") and { math.random(3), math.random(3) } or nil
      options.owners = not scheme and function()
        return math.random(options.p)
      end or nil
      local part, cells = grid(options), {}
      for cell = 0, part.rows * part.cols - 1 do
        local owner = part:owner(cell // part.cols + 1, cell % part.cols + 1)
        assert(owner >= 1 and owner <= options.p)
        cells[owner] = (cells[owner] or 0) + 1
      end
      for worker = 1, options.p do
        assert(part:count(worker) == (cells[worker] or 0))
      end
      local stencil = {
        stencil = math.random(2) == 1 and "box" or "cross",
        radius = math.random(0, 5),
        boundary = math.random(2) == 1 and "wrap" or "clamp",
      }
      local found = part:traffic(stencil)
      local total, workers = count_traffic(part, stencil)
      assert.same(total, { found.reads, found.writes })
      local rows = part:worker_traffic(stencil)
      assert(#rows == options.p)
      for worker, row in ipairs(rows) do
        assert(row.reads == workers[worker].reads and row.writes == workers[worker].writes)
        assert(row.cells == (cells[worker] or 0) and row.cold_reads == row.reads + row.cells)
      end
    end
  end)

  it("gives the inner strips twice the traffic of the outer ones", function()
    local rows = grid({ rows = 8, cols = 8, p = 4, scheme = "rows" }):worker_traffic()
    assert.same(
      { worker = 2, cells = 16, reads = 16, writes = 16, cold_reads = 32, bytes = 128, share = 1 / 3, intensity = 1.125 },
      rows[2]
    )
    assert.matches("^worker  cells.*\n +1 +16 +8 +8 +64 +17%% +2.250\n", tostring(rows))
  end)

  it("factors p to suit the grid", function()
    for _, case in ipairs {
      { 100, 100, 12, { 4, 3 } },
      { 100, 1600, 16, { 1, 16 } },
      { 100, 400, 16, { 2, 8 } },
      { 2, 50, 7, { 1, 7 } },
    } do
      assert.same(case[4], grid { rows = case[1], cols = case[2], p = case[3] }.layout)
    end
  end)

  it("counts a large grid without visiting its cells", function()
    assert.equal(
      2 * 3 * 1e6,
      grid { rows = 1e6, cols = 1e6, p = 4, scheme = "rows" }:traffic().reads
    )
  end)

  it("names the best scheme", function()
    local best = pl.partition.best_grid
    assert.equal("tiles", best { rows = 64, cols = 64, p = 16, boundary = "wrap" }.scheme)
    assert.equal("rows", best { rows = 4096, cols = 16, p = 4 }.scheme)
    assert.equal("columns", best { rows = 1, cols = 64, p = 4 }.scheme) -- rows would leave three idle
  end)

  it("draws itself", function()
    local part = grid { rows = 4, cols = 4, p = 4, scheme = "block_cyclic", chunk = { 1, 2 } }
    assert.equal(
      "block_cyclic: 4 x 4 on 4 workers (2 x 2)\n1 1 2 2\n3 3 4 4\n1 1 2 2\n3 3 4 4",
      tostring(part)
    )
    assert.equal("owners: 1 x 3 on 5 workers\n1 5 1", tostring(grid { owners = { { 1, 5, 1 } } }))
    local dir <close> = support.folder()
    assert(grid { rows = 5000, cols = 9000, p = 100 }:report(dir "a.svg"))
    assert.equal("", support.shell("env -u LD_PRELOAD xmllint --noout --nonet " .. dir "a.svg").err)
    support.contains("worker 100", support.read(dir "a.svg"))
  end)

  it("names what is wrong", function()
    local part, prefix = grid { rows = 2, cols = 3, p = 2 }, "pl.partition.grid: "
    raises("grid:owner: column must be a whole number from 1 to 3, got 4", part.owner, part, 1, 4)
    raises(
      'grid:traffic: unknown stencil "star" (expected box or cross)',
      part.traffic,
      part,
      { stencil = "star" }
    )
    raises(
      prefix .. "rows must be a whole number from 1 to 67108864, got 0",
      grid,
      { rows = 0, cols = 1 }
    )
    raises(
      prefix .. "the owner of row 2, column 1 must be a whole number from 1 to 2, got 3",
      grid,
      { owners = { { 1 }, { 3 } }, p = 2 }
    )
    raises(prefix .. "owners must have 2 rows of 1", grid, { owners = { { 1 } }, rows = 2 })
    raises(prefix .. "give either scheme or owners", grid, { owners = { { 1 } }, scheme = "rows" })
    local map = grid {
      rows = 300,
      cols = 300,
      owners = function()
        return 1
      end,
    }
    assert.error_matches(function()
      map:traffic { radius = 300 }
    end, "at most 2e9")
  end)
end)
