-- The default OpenCL device against CLBlast, the naive kernel, parlab's CPU kernels and plain C.
local peers = require "opencl_peers"
local pl = require "parlab"
local race = require "spec.bench.race"
local text = require "parlab.base.text"

local k = pl.kernels

local SHAPE, LENGTH, LAUNCHES, MOST_ADDED = { 1024, 1024 }, 32 << 20, 2000, 10e-6
local TOUCH = "kernel void touch(global float *y, global const float *x, float a) { *y = a * *x; }"

local device, a, b

local function open()
  if not device then
    device, a, b =
      assert(pl.opencl.device()), pl.random(SHAPE, "f32", 1), pl.random(SHAPE, "f32", 2)
    peers.open(device.name, TOUCH, a, b)
    print("OpenCL: " .. device.name)
  end
end

local function assert_same(ours, theirs, tolerance)
  for i = 1, #ours, 997 do
    assert(math.abs(ours[i] - theirs[i]) <= tolerance * theirs[i], "the results differ")
  end
end

local function resident_matmul(variant)
  open()
  local x, y = device:upload(a), device:upload(b)
  local options = { out = device:zeros(SHAPE, "f32"), variant = variant }
  return function()
    return assert(k.matmul(x, y, options))
  end
end

local function against_clblast()
  local ours, theirs = resident_matmul(), pl.zeros(SHAPE, "f32")
  peers.matmul()
  peers.product(theirs)
  assert_same(ours():download(), theirs, 1e-4)
  return race.run(ours, peers.matmul, 1)
end

local function against_naive()
  local ours, naive = resident_matmul(), resident_matmul("naive")
  assert_same(ours():download(), naive():download(), 1e-4)
  return race.run(ours, naive, 1)
end

local function sum()
  open()
  local here = pl.random(2 * LENGTH, "f64", 1)
  local there <close> = assert(device:upload(here))
  assert_same({ k.sum(there) }, { k.sum(here) }, 1e-10)
  return race.run(function()
    k.sum(there)
  end, function()
    k.sum(here)
  end, 4)
end

local function triad()
  open()
  local x, y, here =
    pl.random(LENGTH, "f64", 1), pl.random(LENGTH, "f64", 2), { out = pl.zeros(LENGTH) }
  local u, v, there = device:upload(x), device:upload(y), { out = device:zeros(LENGTH) }
  assert_same(k.triad(u, v, there):download(), k.triad(x, y, here), 1e-15)
  return race.run(function()
    k.triad(u, v, there)
  end, function()
    k.triad(x, y, here)
  end, 4)
end

--- What a launch from Lua takes beyond one from C, with a new table of arguments each time.
local function launches(name, waits)
  open()
  local touch, y, x = assert(device:kernel(TOUCH)), device:zeros(1, "f32"), device:zeros(1, "f32")
  local ours, theirs = race.run(function()
    for _ = 1, LAUNCHES do
      local event = touch:launch { y, x, 2, range = 1, group = 1 }
      if waits then
        event:wait()
      end
    end
    assert(device:finish())
  end, function()
    peers.launch(LAUNCHES, waits)
  end, 1)
  local added = (ours - theirs) / LAUNCHES
  print(
    text.format(
      "%s: %s from Lua, %s from C; it adds %.2f µs, target under %s %s",
      name,
      text.seconds(ours / LAUNCHES),
      text.seconds(theirs / LAUNCHES),
      added * 1e6,
      text.seconds(MOST_ADDED),
      added < MOST_ADDED and "met" or "MISSED"
    )
  )
end

return function(wanted)
  race.report({
    { name = "opencl matmul f32, n = 1024", peer = "CLBlast", target = 4, run = against_clblast },
    {
      name = "opencl matmul against its naive variant",
      peer = "naive kernel",
      target = 30,
      run = against_naive,
    },
    { name = "opencl sum of 64M f64", peer = "parlab's CPU", target = 0.7, run = sum },
    { name = "opencl triad of 32M f64", peer = "parlab's CPU", target = 0.7, run = triad },
  }, wanted)
  for _, name in ipairs { "opencl launch", "opencl launch and wait" } do
    if wanted(name) then
      launches(name, name:find("wait") ~= nil)
    end
  end
  require("spec.bench.opencl_counts")(wanted)
end
