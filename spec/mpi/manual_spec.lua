-- The samples and the examples that need ranks.
local mpi = require "spec.mpi.support"
local support = require "spec.support"

local it = mpi.is_expected and it or pending

local function samples_of(page)
  local blocks = {}
  for block in support.read(page):gmatch("```lua\n(.-)```") do
    blocks[#blocks + 1] = block
  end
  return table.concat(blocks)
end

local function output_of(run)
  assert.same({ "", 0 }, { run.err, run.code })
  return run.out
end

describe("the manual #unsanitized", function()
  it("has working code in docs/mpi.md", function()
    support.contains("3 ranks make it 500500", output_of(mpi.run(3, samples_of("docs/mpi.md"))))
  end)

  it("has working code in docs/clusters.md", function()
    local dir <close> = support.folder()
    assert.matches(
      "^Wrote 4 jobs.*no job of sweep has a result yet.*jacobi on MPI ranks",
      output_of(support.lua(samples_of("docs/clusters.md"), mpi.prefix(dir)))
    )
  end)

  it("has examples that run on ranks", function()
    local dir <close> = support.folder()
    local launch = mpi.mpirun(dir, 3) .. "$LUA .parlab/examples/mpi/"
    assert.matches(
      "^After %d+ steps the plate has 2[45]%.%d to 25%.%d degrees.*waiting",
      output_of(support.shell(launch .. "heat.lua 32"))
    )
    dir("text", "To be, or not\nto BE\nbe")
    assert.matches(
      "^ +3  be\n +2  to\n +1  not\n +1  or\n$",
      output_of(support.shell(launch .. "word_count.lua text"))
    )
  end)
end)
