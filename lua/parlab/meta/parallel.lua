---@meta

---@class parlab.core.packing
local packing = {}

---A value as a string, for this build of parlab only.
---@param fn string
---@param value any
---@param what? string for the message if it cannot be copied
---@param known? table<any, integer> objects that the receiver has, which go by these numbers
---@return string
function packing.encode(fn, value, what, known) end

---As `encode`, but modules are copied, and do not go by their names.
---@param fn string
---@param value any
---@param what string
---@param known? table<any, integer>
---@return string bytes
---@return table<integer, any> objects its tables, functions and userdata, by their numbers
---@return table<integer, string|true> lacking why one is not in the bytes, or true for an `_ENV`
function packing.export(fn, value, what, known) end

---It may load bytecode, so the string must come from a source that is trusted.
---@param fn string
---@param bytes string
---@param captured? any[] from `parallel.encode`, or the known objects by their numbers
---@param made? table<integer, any> for an export: has what that lacks, and gets the other objects
---@return any
function packing.decode(fn, bytes, captured, made) end

---While a module of parlab's is being loaded: lets a metatable that it has made go by name.
---@param metatable table
---@param name string
function packing.name_class(metatable, name) end

---@class parlab.core.shuffle
local shuffle = {}

---What the map tasks of one worker emit.
---@class parlab.core.Groups
local Groups = {}

---Starts a task, and drops what a failed attempt has left.
function Groups:begin() end

---Ends the task's emitting, and combines the values of each of its keys.
---@param split integer
---@param combine? fun(key: parlab.Key, values: any[]): any
---@param partition? fun(key: parlab.Key): integer
---@return table<integer, any[]> objects the values that are not in the tokens, by partition
function Groups:finish(split, combine, partition) end

---Keeps what `finish` has made.
---@param split integer
function Groups:commit(split) end

---@param fn string
---@return table<integer, parlab.Array> tokens by partition, where it has keys
function Groups:pieces(fn) end

---@param partitions integer
---@return parlab.core.Groups
---@return parlab.Emit
function shuffle.groups(partitions) end

---@param fn string
---@param tokens parlab.Array[] of one partition
---@param objects? table<integer, any[]> of that partition, by split
---@return table<parlab.Key, integer> places
---@return fun(place: integer): any[] values_at gives a key's values in order, once
function shuffle.merge(fn, tokens, objects) end

---Numbers first, then strings by their bytes.
---@param fn string
---@param map table
---@return parlab.Key[]
function shuffle.sorted_keys(fn, map) end

---@class parlab.core.parallel
---@field most_workers integer
local parallel = {}

---@param fn string
---@param pattern "spmd"|"loop"|"map"|"reduce"
---@param options parlab.TeamOptions|{ stream: integer?, lent: any[]?, pool: userdata? }
---@param body? function
---@param partition? userdata
---@param items? table|parlab.Array
---@param combine? function
---@param lost? table<table, true> gets the changed items that were not returned, which then pass
---@return table? results by worker, by item, or in a table by the first item of their range
---@return any problem why no thread started, or what the first call that failed gave after nil
---@return integer? failed the index of that call
function parallel.run(fn, pattern, options, body, partition, items, combine, lost) end

---Whether the table is a list of strings, numbers and booleans, which `run` can take as `lent`.
---@param list table
---@return boolean
function parallel.can_lend(list) end

---In a worker: items of the lent list, from `first` on. They may end before `last`.
---@param first integer
---@param last integer
---@return any[]
function parallel.borrow(first, last) end

---States for `run` that no other call uses. With the same p, each worker gets its own again.
---@return userdata
function parallel.pool() end

---@param pool userdata
function parallel.close_pool(pool) end

---The workers that would share a loop here.
---@param fn string
---@return integer
function parallel.sharers(fn) end

---Runs this worker's ranges of a shared loop.
---@param fn string
---@param partition userdata
---@param body function
---@return any problem what the first call that failed gave after nil
---@return integer? failed its first iteration
function parallel.share(fn, partition, body) end

---The root of a call's random streams: from its seed, or else from the seeded task that makes it.
---@param seed? integer
---@return integer? stream
function parallel.stream(seed) end

---@param stream? integer
---@param number integer
---@return integer? stream
function parallel.branch(stream, number) end

---In a worker: seeds `math.random` with a branch of the stream, if there is one.
---@param stream? integer
---@param number integer
function parallel.seed_task(stream, number) end

---In a worker: one of the items that `run` was given.
---@param fn string
---@param index integer
---@return any
function parallel.item(fn, index) end

---In a worker: as `packing.encode`, but what the call captured is not copied.
---@param fn string
---@param value any
---@param what string for the message if it cannot be copied
---@param captured any[] gets that
---@return string
function parallel.encode(fn, value, what, captured) end

---In a worker, before a task that may come out of order: raises if it has changed what is captured.
---@param fn string
function parallel.check_between_tasks(fn) end

---@return integer
function parallel.default_p() end

---In a worker: a value as a string for another worker of the same call. What the caller lent stays
---shared.
---@param fn string
---@param value any
---@param what string for the message if it cannot be copied
---@return string
function parallel.pass_on(fn, value, what) end

---@param fn string
---@param bytes string from `pass_on`
---@return any
function parallel.take_over(fn, bytes) end

---Which worker of how many this code runs on; 1 of 1 outside a parallel call.
---```lua
---local owners = pl.parallel.map(8, function() return (pl.parallel.worker()) end, { p = 2 })
---```
---@return integer worker
---@return integer p
function parallel.worker() end

---Waits until every worker of this call has come here.
---```lua
---pl.parallel.spmd(function() pl.parallel.barrier() end, { p = 3 })
---```
function parallel.barrier() end

---A lock for the workers that capture it.
---```lua
---local lock, total = pl.parallel.lock(), pl.zeros(1)
---pl.parallel.spmd(function(worker)
---  local held <close> = lock:acquire()
---  total[1] = total[1] + worker
---end)
---```
---@return parlab.Lock
function parallel.lock() end

---A counting semaphore for the workers that capture it.
---```lua
---local seats = pl.parallel.semaphore(2)
---pl.parallel.spmd(function() local seat <close> = seats:acquire() end, { p = 4 })
---```
---@param permits integer
---@return parlab.Semaphore
function parallel.semaphore(permits) end

---A condition variable for the workers that capture it.
---```lua
---local lock, changed, ready = pl.parallel.lock(), pl.parallel.condition(), pl.zeros(1)
---pl.parallel.spmd(function(worker)
---  local held <close> = lock:acquire()
---  if worker == 1 then ready[1] = 1 changed:broadcast() end
---  while ready[1] == 0 do changed:wait(lock) end
---end, { p = 3 })
---```
---@return parlab.Condition
function parallel.condition() end

---A queue of messages for the workers that capture it. `#channel` is how many it holds.
---```lua
---local squares = pl.parallel.channel()
---pl.parallel.spmd(function(worker) squares:send(worker ^ 2) end, { p = 3 })
---print(#squares, squares:receive())
---```
---@param capacity? integer default: no limit
---@return parlab.Channel
function parallel.channel(capacity) end

---What one worker at a time can hold. When a call ends, its workers' locks are released.
---@class parlab.Lock
local Lock = {}

---Waits for the lock and takes it. A `<close>` variable that holds the result releases it.
---```lua
---local held <close> = pl.parallel.lock():acquire()
---```
---@return parlab.Lock self
function Lock:acquire() end

---Releases the lock, which this worker must hold.
---```lua
---pl.parallel.lock():acquire():release()
---```
---@return parlab.Lock self
function Lock:release() end

---A count of permits, for which workers wait.
---@class parlab.Semaphore
local Semaphore = {}

---Waits for a permit and takes it. A `<close>` variable that holds the result gives it back.
---```lua
---local seat <close> = pl.parallel.semaphore(1):acquire()
---```
---@return parlab.Semaphore self
function Semaphore:acquire() end

---Adds a permit.
---```lua
---print(pl.parallel.semaphore(0):release())
---```
---@return parlab.Semaphore self
function Semaphore:release() end

---Where workers that hold a lock wait for a change.
---@class parlab.Condition
local Condition = {}

---Releases the lock, waits for a signal, and takes the lock again. Call it in a loop.
---```lua
---local lock, changed, turn = pl.parallel.lock(), pl.parallel.condition(), pl.array { 1 }
---pl.parallel.spmd(function(worker)
---  local held <close> = lock:acquire()
---  while turn[1] ~= worker do changed:wait(lock) end
---  turn[1] = worker + 1
---  changed:broadcast()
---end, { p = 3 })
---```
---@param lock parlab.Lock
---@return parlab.Condition self
function Condition:wait(lock) end

---Wakes the worker that has waited longest, if any waits.
---```lua
---pl.parallel.condition():signal()
---```
---@return parlab.Condition self
function Condition:signal() end

---Wakes every worker that waits.
---```lua
---pl.parallel.condition():broadcast()
---```
---@return parlab.Condition self
function Condition:broadcast() end

---A queue of messages between workers.
---@class parlab.Channel
---@operator len: integer
local Channel = {}

---Queues a copy of the message, arrays included. It waits while the channel is full.
---```lua
---pl.parallel.channel():send { step = 1, edge = pl.zeros(8) }
---```
---@param message any but nil
function Channel:send(message) end

---Waits for the oldest message, and takes it. Nil once the channel is closed and empty.
---```lua
---local channel = pl.parallel.channel()
---channel:send "hello"
---print(channel:receive())
---```
---@return any message
function Channel:receive() end

---Says that no more will be sent, which ends the waits for more.
---```lua
---local channel = pl.parallel.channel():close()
---for message in channel.receive, channel do print(message) end
---```
---@return parlab.Channel self
function Channel:close() end

---Indivisible changes to an element of an array.
---@class parlab.atomic
local atomic = {}

---Reads an element that other workers may be changing.
---```lua
---print(pl.parallel.atomic.get(pl.array { 7 }, 1))
---```
---@param array parlab.Array
---@param index integer
---@return number
function atomic.get(array, index) end

---Stores the value, and returns the one before.
---```lua
---print(pl.parallel.atomic.set(pl.array { 7 }, 1, 8))
---```
---@param array parlab.Array
---@param index integer
---@param value number
---@return number before
function atomic.set(array, index, value) end

---Adds to an element, and returns what it was. Integers wrap around.
---```lua
---local hits = pl.zeros(1, "i64")
---pl.parallel.map(100, function() pl.parallel.atomic.add(hits, 1, 1) end)
---```
---@param array parlab.Array
---@param index integer
---@param amount number
---@return number before
function atomic.add(array, index, amount) end

---Lowers an element to the value if that is less, and returns what it was.
---```lua
---print(pl.parallel.atomic.min(pl.array { 7 }, 1, 5))
---```
---@param array parlab.Array
---@param index integer
---@param value number
---@return number before
function atomic.min(array, index, value) end

---Raises an element to the value if that is more, and returns what it was.
---```lua
---print(pl.parallel.atomic.max(pl.array { 7 }, 1, 9))
---```
---@param array parlab.Array
---@param index integer
---@param value number
---@return number before
function atomic.max(array, index, value) end

---Stores the value only if the element equals `expected`.
---```lua
---print(pl.parallel.atomic.compare_and_set(pl.array { 7 }, 1, 7, 8))
---```
---@param array parlab.Array
---@param index integer
---@param expected number
---@param value number
---@return boolean stored
---@return number before
function atomic.compare_and_set(array, index, expected, value) end
