local pl = require "parlab"
local support = require "spec.support"

local function words(line, emit)
  for word in line:gmatch("%S+") do
    emit(word, 1)
  end
end

local function sum(_, values)
  local total = 0
  for _, value in ipairs(values) do
    total = total + value
  end
  return total
end

describe("pl.mapreduce", function()
  it("counts words as sort and uniq do, however the file is split", function()
    local expected = {}
    local counted = support.shell("tr -s ' \\n' '\\n' < LICENSE | LC_ALL=C sort | uniq -c").out
    local order = {}
    for count, word in counted:gmatch("(%d+) (%S+)\n") do
      expected[word], order[#order + 1] = tonumber(count), word
    end
    for _, splits in ipairs { 1, 2, 7, 300, 4096 } do
      local counts, details =
        pl.mapreduce { files = "LICENSE", map = words, combine = sum, splits = splits, p = 3 }
      assert.same(expected, counts)
      assert.same(order, details.keys)
    end
  end)

  it("gives each line once and in order, with any line ends", function()
    local dir <close> = support.folder()
    for _, ending in ipairs { "\n", "\r\n", "\r" } do
      for _, last in ipairs { "", ending } do
        local path =
          dir("a", "\xEF\xBB\xBF" .. table.concat({ "one", "", "three x", "4" }, ending) .. last)
        for splits = 1, 24 do
          local output = pl.mapreduce {
            files = { dir("empty", ""), path },
            splits = splits,
            map = function(line, emit, source)
              emit(source, line)
            end,
          }
          assert.same({ [path] = { "one", "", "three x", "4" } }, output)
        end
      end
    end
  end)

  it("splits at every kind of line end, and in lines of any length", function()
    local dir <close> = support.folder()
    local function lengths_by_split(contents, splits)
      local job = { files = dir("a", contents), splits = splits }
      function job.map(line, emit)
        emit("lengths", #line)
      end
      function job.combine(_, lengths)
        return table.concat(lengths, " ")
      end
      function job.reduce(_, parts)
        return table.concat(parts, "|")
      end
      return pl.mapreduce(job).lengths
    end
    for _, ending in ipairs { "\n", "\r\n", "\r" } do
      assert.equal("9 9 9|9", lengths_by_split(("123456789" .. ending):rep(4), 2))
      for length = 4094, 4097 do
        local contents = ("x"):rep(length):rep(3, ending) .. ending .. ending
        for _, splits in ipairs { 3, 50, 4096 } do
          local found = lengths_by_split(contents, splits):gsub("|", " ")
          assert.equal(("%d "):format(length):rep(3) .. "0", found)
        end
      end
    end
    assert.is_nil(lengths_by_split("\xEF\xBB\xBF", 1))
  end)

  it("gives the same floats and orders for every p", function()
    local input, first = pl.random(5000, "f64", 1):totable(), nil
    for _, p in ipairs { 1, 2, 3, 8 } do
      local output = {
        pl.mapreduce {
          input = input,
          p = p,
          map = function(x, emit, index)
            emit(index % 7, 1 / x)
          end,
          combine = sum,
        },
      }
      first = first or output
      assert.same(first, output)
    end
  end)

  it("groups keys and values of every kind as a plain loop does", function()
    local long = ("long"):rep(11)
    local keys = { "a", "", "a\0b", 1, 1.0, -0.0, 0, 2.5, math.mininteger, math.huge, "1" }
    local values = { 1, 1.0, 0, -1, 300, math.maxinteger, false, "", "8 bytes.", long, { 7 } }
    local function map(seed, emit)
      for i = 1, seed % 97 do
        local key = keys[seed * i % 13] or long:sub(1, 39 + i % 4) -- long strings have many copies
        emit(i % 5 == 0 and "word " .. seed * i or key, values[(seed + i // 30) % #values + 1])
      end
    end
    local function show(_, list)
      local shown = {}
      for i, value in ipairs(list) do
        shown[i] = type(value) == "table" and "{" .. value[1] or ("%q"):format(value)
      end
      return table.concat(shown, " ")
    end
    local input, expected = {}, {}
    for i = 1, 300 do
      input[i] = i * 7919
      map(input[i], function(key, value)
        expected[key] = expected[key] or {}
        table.insert(expected[key], value)
      end)
    end
    for key, list in pairs(expected) do
      expected[key] = show(key, list)
    end
    local function join(_, parts)
      return table.concat(parts, " ")
    end
    for _, p in ipairs { 1, 3 } do
      local job = { input = input, map = map, reduce = show, p = p }
      assert.same(expected, (pl.mapreduce(job)))
      job.combine, job.reduce = show, join
      assert.same(expected, (pl.mapreduce(job)))
    end
  end)

  it("knows a short key again that was read into a large buffer", function()
    local dir <close> = support.folder()
    local output = pl.mapreduce {
      input = { dir("a", "key") },
      map = function(path, emit)
        local file <close> = assert(io.open(path))
        emit("key", 1)
        emit(file:read(1 << 16), 2)
        emit("key", 3)
      end,
    }
    assert.same({ key = { 1, 2, 3 } }, output)
  end)

  it("combines each task's values once, even after a combine has failed", function()
    local tried = pl.zeros(1, "u8")
    local counts, details = pl.mapreduce {
      input = { ("a b "):rep(5000) .. "c", "c a dropped" },
      map = words,
      combine = function(word, ones)
        if word == "c" and pl.parallel.atomic.set(tried, 1, 1) == 0 then
          return nil, "flaky"
        end
        return word ~= "dropped" and #ones or nil
      end,
      reduce = sum,
      p = 1,
    }
    assert.same({ { a = 5001, b = 5000, c = 2 }, 1 }, { counts, details.retries })
  end)

  it("gives each item of a long input with its key, from a table or a file", function()
    local dir <close> = support.folder()
    local list, named = {}, {}
    for i = 1, 700 do
      list[i] = ("%d,"):format(i):rep(i % 350 == 0 and 40000 or i % 40)
      named[("%03d"):format(i)] = list[i]
    end
    local function map(item, emit, source)
      emit("items", item)
      emit("sources", source)
    end
    local listed, by_name, filed =
      pl.mapreduce { input = list, map = map, splits = 2 },
      pl.mapreduce { input = named, map = map, splits = 2 },
      pl.mapreduce { files = dir("a", table.concat(list, "\r\n")), map = map, splits = 1 }
    assert.same({ list, list, list }, { listed.items, by_name.items, filed.items })
    for i = 1, #list do
      assert.same({ i, ("%03d"):format(i) }, { listed.sources[i], by_name.sources[i] })
    end
  end)

  it("needs far less memory than a list of what is emitted #unsanitized", function()
    local run = support.lua [[
      local counts = pl.mapreduce {
        input = { 1, 2, 3, 4 },
        map = function(_, emit) for i = 1, 1000000 do emit(i % 100, 1) end end,
        reduce = function(_, ones) return #ones end,
        p = 2,
      }
      print(counts[7], io.open("/proc/self/status"):read("a"):match("VmHWM:%s*(%d+)"))
    ]]
    local count, kib = run.out:match("(%d+)%s+(%d+)")
    assert.equal("40000", count)
    assert.is_true(tonumber(kib) < 32e3, kib) -- the lists would take 64 MB
  end)

  it("refuses a partition that changes its mind, whichever worker sees it", function()
    for p = 1, 2 do
      local calls = pl.zeros(1, "i32")
      local job = { input = { "a", "a" }, p = p }
      function job.map(word, emit)
        emit(word, {})
      end
      function job.partition()
        return pl.parallel.atomic.add(calls, 1, 1) + 1
      end
      support.contains("put the key a in two partitions", support.error_of(pl.mapreduce, job))
    end
  end)

  it("sorts keys within the user's partitions, and drops what reduces to nil", function()
    local output, details = pl.mapreduce {
      input = { b = 1, a = 2, B = 3, [10] = 4, [9.5] = 5, gone = 6 },
      map = function(value, emit, key)
        emit(key, value)
      end,
      partitions = 2,
      partition = function(key)
        return type(key) == "string" and 1 or 2
      end,
      reduce = function(key, values)
        return key ~= "gone" and values[1] or nil
      end,
    }
    assert.same({ b = 1, a = 2, B = 3, [10] = 4, [9.5] = 5 }, output)
    assert.same({ { "B", "a", "b" }, { 9.5, 10 } }, details.partitions)
    assert.same({ 9.5, 10, "B", "a", "b" }, details.keys)
  end)

  it("runs a failed task again, and counts it once", function()
    local tries, add = pl.zeros(3, "i32"), pl.parallel.atomic.add
    local job = {
      input = { "a b", "a" },
      map = function(line, emit, index)
        words(line, emit)
        assert(add(tries, index, 1) >= index, "flaky")
      end,
      reduce = function(key, ones)
        local count = #ones
        ones[#ones + 1] = 1
        return assert(key == "b" or add(tries, 3, 1) > 0) and count
      end,
    }
    local counts, details = pl.mapreduce(job)
    assert.same({ { a = 2, b = 1 }, 4 }, { counts, details.retries })

    tries[2], job.attempts = 0, 2
    local output, message = pl.mapreduce(job)
    assert.same({ nil, 2 }, { output, tries[2] })
    assert.matches(
      "^the map of the items from 2 to 2 failed 2 times: [^\n]*flaky\nstack traceback",
      message
    )
  end)

  it("refuses a map that uses up its item, which a second attempt would miss", function()
    local job = {
      input = { { 1, 2 } },
      map = function(list, emit)
        emit("last", table.remove(list))
      end,
    }
    support.contains("changed an item", support.error_of(pl.mapreduce, job))
    job.scratch = true
    assert.same({ last = { 2 } }, (pl.mapreduce(job)))
  end)

  it("names what is wrong", function()
    local dir <close> = support.folder()
    local function emitting(key, value)
      return function(_, emit)
        emit(key, value)
      end
    end
    for part, job in pairs {
      ["No such file"] = { files = dir "none", map = words },
      ["Is a directory"] = { files = dir.path, map = words },
      ["UTF-16"] = { files = dir("wide", "\xFF\xFEa\0"), map = words },
      ["the key must be a string or a number, got true"] = {
        input = { 1 },
        map = emitting(true, 1),
      },
      ["the key must be a string or a number, got nil"] = { input = { 1 }, map = emitting(nil, 1) },
      ["the value is nil"] = { input = { 1 }, map = emitting(1) },
      ["must be from 1 to 32, got 0"] = {
        input = { "a" },
        map = words,
        partition = function()
          return 0
        end,
      },
    } do
      local output, message = pl.mapreduce(job)
      assert.is_nil(output)
      support.contains(part, message)
    end
    support.contains(
      "exactly one of input and files",
      support.error_of(pl.mapreduce, { map = words })
    )
    assert.same({}, (pl.mapreduce { input = {}, map = words }))
  end)
end)
