-- What kernels move to and from global memory, as `oclgrind --inst-counts` counts it.
local traffic = {}

--- The loads, their bytes, and the bytes of loads and stores together.
function traffic.add_up(output)
  -- A built-in function that reaches global memory counts only as a call.
  local hidden = output:match "call [^\n]*AS1[^\n]*" or output:match "call llvm%.mem[^\n]*%.p1[^\n]*"
  assert(not hidden, hidden)
  local sums = { loads = 0, loaded = 0, bytes = 0 }
  for count, kind, bytes in output:gmatch "(%d+) %- (%a+) global %((%d+) bytes%)" do
    sums.bytes = sums.bytes + tonumber(bytes)
    if kind == "load" then
      sums.loads, sums.loaded = sums.loads + tonumber(count), sums.loaded + tonumber(bytes)
    end
  end
  assert(sums.bytes > 0, output)
  return sums
end

--- Lua code, which has `pl` and `device`.
function traffic.sort(n, dtype)
  return ([[local a = pl.random(%d, %q, 1)
    local sorted = assert(pl.kernels.sort(device:upload(a), { tune = 1 })):download()
    assert(sorted:tostring() == pl.kernels.sort(a):tostring())]]):format(n, dtype)
end

function traffic.blur(side, steps)
  local code = [[assert(pl.kernels.blur(device:zeros({ %d, %d }, "f32"), { steps = %d, tune = 1 }))]]
  return code:format(side, side, steps)
end

function traffic.matmul(side, depth)
  return ([[local a, b = device:zeros({ %d, %d }, "f32"), device:zeros({ %d, %d }, "f32")
    assert(pl.kernels.matmul(a, b, { tune = 2 }))]]):format(side, depth, depth, side)
end

return traffic
