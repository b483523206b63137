package dev.footfall.mirror;

import dev.footfall.store.meta.KeyGroupAssignment;
import java.time.Duration;

/**
 * The Lua script that makes the job's changes to one shard, each of them atomically.
 *
 * <p>Its keys are the state, the gate, and then any rows. Its arguments are the operation, the run
 * id of the caller's connection, the caller's epoch and definitions, the operation's numbers, and
 * then each row's string and life. All times are milliseconds on the server's clock.
 *
 * <p>A server that is out of memory refuses only a script whose first write needs memory. So an
 * operation that adds rows begins with such a write, and one that frees them does not.
 */
public final class ShardScript {
  /** A row must reach Redis within this time of leaving for HBase, or the gate closes. */
  public static final Duration LEASE = Duration.ofSeconds(2);

  /** A copied row must reach Redis within this time of the start of its read from HBase. */
  public static final Duration COPY_WINDOW = Duration.ofSeconds(10);

  private static final String BODY =
      """
      local STATE, GATE = KEYS[1], KEYS[2]
      local run, epoch, definitions = ARGV[2], tonumber(ARGV[3]), ARGV[4]

      local MEMORY_CHECK, EPOCH_MEMORY, TOMBSTONE_BYTES = 500, 10000, 16
      local WRITER = '>i2i2i8i8i8i8i8'
      local FIELDS = {'run', 'definitions', 'epoch', 'generation', 'began', 'copied', 'evicted', 'intact',
        'evictable', 'checked'}

      local time = redis.call('TIME')
      local now = time[1] * 1000 + math.floor(time[2] / 1000)

      local state = {}
      for i, value in ipairs(redis.call('HMGET', STATE, unpack(FIELDS))) do
        state[FIELDS[i]] = i <= 2 and value or tonumber(value)
      end
      local current = state.run == run and state.epoch == epoch and state.definitions == definitions

      local function set(fields)
        for name, value in pairs(fields) do
          redis.call('HSET', STATE, name, value)
          state[name] = value
        end
      end

      local function isComplete()
        return state.copied == 1 and state.intact == 1
      end

      local function reply(status)
        return {status, now, state.generation or 0, state.copied or 0, isComplete() and 1 or 0,
          redis.call('EXISTS', GATE)}
      end

      -- Writers

      local function parseWriter(value)
        local w = {}
        w.first, w.last, w.floor, w.session, w.sequence, w.lease, w.stopped = struct.unpack(WRITER, value)
        return w
      end

      local function saveWriter(w)
        redis.call('HSET', STATE, 'writer:' .. w.first,
          struct.pack(WRITER, w.first, w.last, w.floor, w.session, w.sequence, w.lease, w.stopped))
      end

      local function writers()
        local found, all = {}, redis.call('HGETALL', STATE)
        for i = 1, #all, 2 do
          if string.sub(all[i], 1, 7) == 'writer:' then
            found[#found + 1] = parseWriter(all[i + 1])
          end
        end
        return found
      end

      -- Returns the caller's entry, unless the state has lost or never had what the caller wrote.
      local function ownWriter(first, session, confirmed)
        local value = current and redis.call('HGET', STATE, 'writer:' .. first)
        local w = value and parseWriter(value)
        return w and w.session == session and w.sequence >= confirmed and w
      end

      -- The gate

      local function setGate(expiry)
        if expiry > now then
          local flags = (isComplete() and 1 or 0) + 2 * state.evictable
          local gate = struct.pack('>i8i8B', epoch, state.generation, flags) .. run
          redis.call('SET', GATE, gate, 'PX', expiry - now)
        else
          redis.call('DEL', GATE)
        end
      end

      local function followLeases()
        local groups, expiry = 0, now + LEASE
        for _, w in ipairs(writers()) do
          groups, expiry = groups + w.last - w.first + 1, math.min(expiry, w.lease)
        end
        setGate(groups == KEY_GROUPS and expiry or 0)
      end

      -- Generations

      local function evictions()
        return tonumber(string.match(redis.call('INFO', 'stats'), '\\nevicted_keys:(%d+)')) or 0
      end

      -- Returns how full the server is, as a share of the size at which it evicts keys.
      local function pressure()
        local info = redis.call('INFO', 'memory')
        local limit = tonumber(string.match(info, '\\nmaxmemory:(%d+)')) or 0
        if limit == 0 or string.find(info, '\\nmaxmemory_policy:noeviction', 1, true) then
          return 0
        end
        return tonumber(string.match(info, '\\nused_memory:(%d+)')) / limit
      end

      -- Notes whether keys have been evicted, and whether the server may evict at all, since another
      -- client can fill it before the next check. Returns true if there is room to copy them again.
      local function checkMemory()
        if math.abs(now - state.checked) < MEMORY_CHECK then
          return false
        end
        local evicted, full = evictions() ~= state.evicted, pressure()
        set({checked = now, intact = evicted and 0 or 1, evictable = full > 0 and 1 or 0})
        return evicted and full < 0.5
      end

      local function beginGeneration(generation)
        if not current then
          redis.call('DEL', STATE)
          set({run = run, epoch = epoch, definitions = definitions})
        end
        set({generation = generation, began = now, copied = 0, evicted = evictions(), intact = 0,
          checked = 0})
        redis.call('DEL', GATE)
        checkMemory()
      end

      -- Whether a caller that knows a later epoch is using the shard.
      local function isOutdated()
        return state.run == run and state.epoch > epoch and now - state.checked < EPOCH_MEMORY
      end

      -- Rows

      -- Stores the rows, each unless the key has a later string. This is the per-row path.
      local function store(at, winsTies)
        if #KEYS == 2 then
          return
        end
        local call, decode, generation = redis.call, struct.unpack, state.generation
        local old = call('MGET', unpack(KEYS, 3))
        for i = 1, #old do
          local was, row, wins = old[i], ARGV[at], true
          if was and #was >= TOMBSTONE_BYTES then
            local itsGeneration, itsTimestamp = decode('>i8i8', was)
            if itsGeneration == generation then
              local timestamp = decode('>i8', row, 9)
              wins = timestamp > itsTimestamp or (winsTies and timestamp == itsTimestamp)
            end
          end
          if wins then
            call('SET', KEYS[i + 2], row, 'PX', ARGV[at + 1])
          end
          at = at + 2
        end
      end

      -- Operations. Each takes its numbers, and returns a status.

      local operations = {}

      -- Takes over key groups. The generation goes on only if their last writers stopped cleanly, at
      -- the floor of the caller's timestamps, and the caller has dropped nothing.
      function operations.join(first, last, floor, session, unbroken)
        if isOutdated() then
          return 'REFUSED'
        end
        local earlier, handed, stopped = {}, 0, -1
        for _, w in ipairs(current and writers() or {}) do
          if w.first <= last and first <= w.last then
            if w.floor > floor then
              return 'REFUSED'
            end
            earlier[#earlier + 1] = w
            if w.stopped >= 0 then
              handed = handed + math.min(last, w.last) - math.max(first, w.first) + 1
              stopped = math.max(stopped, w.stopped)
            end
          end
        end
        local continues = unbroken == 1 and handed == last - first + 1 and stopped >= floor
        if not continues then
          beginGeneration(session)
        end
        for _, w in ipairs(earlier) do
          redis.call('HDEL', STATE, 'writer:' .. w.first)
          for _, rest in ipairs({{w.first, first - 1}, {last + 1, w.last}}) do
            if w.stopped >= 0 and rest[1] <= rest[2] then
              w.first, w.last = rest[1], rest[2]
              saveWriter(w)
            end
          end
        end
        saveWriter({first = first, last = last, floor = floor, session = session, sequence = 0,
          lease = 0, stopped = -1})
        return continues and 'OK' or 'BEGUN'
      end

      -- Stores live rows. Unless `upTo` is 0, the shard then has all that the caller sent to HBase before
      -- that time, which renews the caller's lease.
      function operations.write(first, session, confirmed, sequence, generation, deadline, upTo)
        local w = ownWriter(first, session, confirmed)
        if not w then
          return 'LOST'
        elseif now > deadline or sequence <= w.sequence or w.stopped >= 0
            or generation ~= state.generation then
          return 'REFUSED'
        elseif upTo > 0 and checkMemory() then
          redis.call('HDEL', STATE, 'writer:' .. first)
          redis.call('DEL', GATE)
          return 'LOST'
        end
        store(12, true)
        w.sequence = sequence
        w.lease = upTo > 0 and math.min(upTo, now) + LEASE or w.lease
        saveWriter(w)
        if upTo > 0 then
          followLeases()
        end
        return 'OK'
      end

      -- Gives up the lease. `stopped` is the caller's last cell timestamp if the shard has all its
      -- rows, and otherwise -1.
      function operations.leave(first, session, confirmed, sequence, stopped)
        local w = ownWriter(first, session, confirmed)
        if not w then
          return 'LOST'
        end
        redis.call('DEL', GATE)
        w.sequence, w.lease, w.stopped = sequence, 0, stopped
        saveWriter(w)
        return 'OK'
      end

      -- Keeps the gate of imported columns, which have no writers. A generation lasts at most `life`.
      function operations.keep(generation, life)
        if isOutdated() then
          return 'REFUSED'
        end
        local begins = not current or now >= state.began + life or checkMemory()
        if begins then
          beginGeneration(generation)
        end
        setGate(math.min(now + LEASE, state.began + life))
        return begins and 'BEGUN' or 'OK'
      end

      function operations.inspect()
        return current and 'OK' or 'LOST'
      end

      -- Stores rows whose read from HBase began at `since`.
      function operations.copy(generation, since)
        if not current or generation ~= state.generation then
          return 'LOST'
        elseif now > since + COPY_WINDOW then
          return 'REFUSED'
        elseif evictions() ~= state.evicted then
          -- An evicted row may have been newer than its copy.
          return 'EVICTED'
        end
        store(7, false)
        return 'OK'
      end

      -- Deletes those of the rows that are not of the current generation, if there is one.
      function operations.sweep()
        local generation = state.generation and struct.pack('>i8', state.generation)
        for i = 3, #KEYS do
          if not generation or redis.pcall('GETRANGE', KEYS[i], 0, 7) ~= generation then
            redis.call('DEL', KEYS[i])
          end
        end
        return 'OK'
      end

      -- Records the end of the copy. The next renewal shows it in the gate.
      function operations.finish(generation)
        if not current or generation ~= state.generation then
          return 'LOST'
        end
        set({copied = 1, checked = 0})
        return 'OK'
      end

      -- Ends the mirror of an owner, unless it has begun again in a later epoch.
      function operations.retire()
        if isOutdated() then
          return 'REFUSED'
        end
        redis.call('DEL', STATE, GATE)
        return 'OK'
      end

      local numbers = {}
      for i = 5, #ARGV - 2 * (#KEYS - 2) do
        numbers[i - 4] = tonumber(ARGV[i])
      end
      return reply(operations[ARGV[1]](unpack(numbers)))
      """;

  static final String TEXT =
      "local LEASE, COPY_WINDOW, KEY_GROUPS = %s, %s, %s\n%s"
          .formatted(LEASE.toMillis(), COPY_WINDOW.toMillis(), KeyGroupAssignment.KEY_GROUPS, BODY);

  private ShardScript() {}
}
