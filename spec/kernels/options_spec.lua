local kernel = require "parlab.kernel"
local pl = require "parlab"
local support = require "spec.support"

local ON_RANKS = "sum, dot, min, max, scan, sort, matmul, blur, jacobi, life and floyd_warshall"

describe("the options of a kernel", function()
  local function settings(name, backend, given)
    return kernel.settings("f", kernel.find("f", name, backend), backend, given)
  end

  it("are picked from a study's, and checked as a call checks them", function()
    local picked = settings("jacobi", "mpi", { n = 9, steps = 2.0, halo = 3, boundary = "wrap" })
    assert.same({ steps = 2, halo = 3, boundary = "wrap" }, picked)
    assert.equal("integer", math.type(picked.steps))
    for message, call in pairs {
      ["f: halo must be a whole number from 1 to 24, got 99"] = { "jacobi", "mpi", { halo = 99 } },
      ["f: the kernel sum has no option halo"] = { "sum", "mpi", { halo = 2 } },
      ["f: the kernel sum has no option combine"] = { "sum", "mpi", { combine = "tree" } },
      ["f: the kernel sum has no option chunk on a device"] = { "sum", "opencl", { chunk = 2 } },
      ["f: the kernel synthetic has no option chunk"] = { "synthetic", "threads", { chunk = 2 } },
      ["f: the back end mpi has no kernel queens, only " .. ON_RANKS] = { "queens", "mpi", {} },
    } do
      support.raises(message, settings, table.unpack(call))
    end
  end)

  it("are checked without loading a back end", function()
    local run = support.lua [[
      local kernel = require "parlab.kernel"
      for _, backend in ipairs { "opencl", "mpi" } do
        kernel.settings("f", kernel.find("f", "jacobi", backend), backend, { steps = 2 })
      end
      print(package.loaded["parlab.opencl_core"], package.loaded["parlab.mpi_core"])]]
    assert.equal("nil\tnil\n", run.out)
  end)
end)

describe("the check of a kernel's result", function()
  it("passes the right one, and no other", function()
    local scan, how = kernel.find("f", "scan"), { exclusive = true }
    local inputs = kernel.inputs("f", scan, 100, "i32")
    assert.is_true(kernel.verify("f", scan, inputs, how, pl.kernels.scan(inputs[1], how)))
    assert.same(
      { nil, "the result is wrong" },
      { kernel.verify("f", scan, inputs, how, pl.kernels.scan(inputs[1])) }
    )
  end)
end)

describe("a back end #unsanitized", function()
  it("holds no copy of the core", function()
    local folder = support.build .. "/lib/parlab"
    local function defines(files)
      return support.shell(("cd %s; nm --defined-only %s"):format(folder, files)).out
    end
    assert.matches(" pl_raise\n", defines "core.so")
    assert.not_matches(" pl_raise\n", defines "*_core.so")
  end)
end)
