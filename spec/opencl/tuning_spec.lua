local opencl = require "spec.opencl.support"
local support = require "spec.support"

describe("the built-in kernels on a device #unsanitized", function()
  if not opencl.device(it, pending) then
    return
  end

  --- A cache without tunings. What the driver has compiled stays in the usual one.
  local function empty_cache()
    local dir = support.folder()
    support.shell(('ln -s "${XDG_CACHE_HOME:-$HOME/.cache}"/* %s'):format(dir.path))
    os.remove(dir "parlab")
    return dir
  end

  local function file_in(dir)
    return support.shell("ls " .. dir "parlab/opencl-*.txt").out:sub(1, -2)
  end

  it("are tuned once for each device, and survive a damaged or unwritable file", function()
    local dir <close> = empty_cache()
    local function blur(side, more)
      local code = [[local profile = {}
        for _ = 1, 2 do
          assert(pl.kernels.blur(device:zeros({ %d, 2048 }, "f32"), { profile = profile, %s }))
          io.write(profile.tuning > 0 and "tuned " or "", profile.tile, " ")
        end]]
      return opencl.run(code:format(side, more or ""), "XDG_CACHE_HOME=" .. dir.path)
    end
    assert.equal("16 16 ", blur(8))
    assert.equal("16 16 ", blur(2048, "tune = false"))
    local tile = assert(blur(2048):match "^tuned (%d+) %1 $")
    local file = file_in(dir)
    assert.equal(("blur vector f32: 1 %s\n"):format(tile), support.read(file))
    local saved = support.read "spec/release/saved/tuning.txt"
    support.write(file, "\0\0\0" .. saved .. "blur vector f32: 1 0\n\255")
    assert.equal("4 4 ", blur(2048))
    assert.matches("^tuned %d+ tuned %d+ $", blur(8, "tune = true"))
    assert.matches("\255\nblur vector f32: 1 %d+\nblur vector f32: 1 %d+\n$", support.read(file))
    support.shell("rm -r " .. dir "parlab")
    dir("parlab", "a file in the folder's place")
    assert.matches("^tuned (%d+) %1 $", blur(2048))
  end)

  it("tune a product for each class of size, and else take the tuning for n = 1024", function()
    local dir <close> = empty_cache()
    local function multiply(calls)
      local code = [[for _, call in ipairs { %s } do
          local rows, depth, cols = table.unpack(call)
          local a, b, profile = device:zeros({ rows, depth }, "f32"), device:zeros({ depth, cols }, "f32"), {}
          assert(pl.kernels.matmul(a, b, { profile = profile, variant = call.variant }))
          io.write(profile.tuning > 0 and "tuned" or profile.tile, " ")
        end]]
      return opencl.run(code:format(calls), "XDG_CACHE_HOME=" .. dir.path)
    end
    assert.matches(
      "^12 12 tuned %d+ tuned $",
      multiply "{ 255, 300, 255 }, { 512, 9, 512 }, { 300, 256, 511 }, { 256, 999, 256 }, { 20, 1024, 1030 }"
    )
    local file = file_in(dir)
    assert.matches(
      "^matmul vector f32 256x256: 1 %d+\nmatmul vector f32 16x1024: 1 %d+\n$",
      support.read(file)
    )
    local lines = "matmul vector f32: 1 6\nmatmul vector f32 256x256: 1 8\n"
    support.write(file, support.read "spec/release/saved/tuning.txt" .. lines)
    assert.equal(
      "8 6 6 8 ",
      multiply "{ 300, 300, 300 }, { 1024, 1024, 1500 }, { 9, 9, 9 }, { 9, 9, 9, variant = 'registers' }"
    )
  end)
end)
