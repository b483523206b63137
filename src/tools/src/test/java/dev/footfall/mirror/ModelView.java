package dev.footfall.mirror;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import dev.footfall.config.Settings;
import dev.footfall.schema.Column;
import dev.footfall.schema.Profile;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.hbase.Deadline;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.hbase.ScanPage;
import dev.footfall.store.meta.ColumnOwnership;
import dev.footfall.store.meta.KeyGroupAssignment;
import dev.footfall.store.meta.MirroredView;
import dev.footfall.store.mirror.Gate;
import dev.footfall.store.mirror.MirrorKeys;
import dev.footfall.store.mirror.MirrorRows;
import dev.footfall.store.mirror.RedisConnection;
import dev.footfall.store.mirror.RedisServers;
import dev.footfall.value.ValueType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Jedis;

/**
 * A mirrored view of one string, on a real Redis, with a map in place of HBase. Its writers have no
 * threads, so a test decides the order of everything. A key is the number of its key group.
 */
final class ModelView implements AutoCloseable {
  static final String ABSENT = "(absent)";
  static final String UNKNOWN = "(ask HBase)";
  static final Duration TTL = Duration.ofDays(1);

  private static final int PAGE_ROWS = 8;
  private static final ColumnOwnership OWNER =
      new ColumnOwnership(
          "main",
          new ViewSchema(
              "v",
              List.of(new Column("id", ValueType.STRING)),
              List.of(new Column("stat:s", ValueType.STRING))),
          List.of("id"),
          0,
          Map.of("stat:s", new ColumnOwnership.Meaning("f", List.of(), 0, 0, null, false)),
          Map.of(),
          false,
          0,
          0);

  private record Cell(long timestamp, String value) {}

  final RedisServers servers;
  final MirrorMetrics metrics = new MirrorMetrics();
  MirroredView record;

  private final RowEncoder encoder = new RowEncoder(OWNER, TTL);
  private final TreeMap<String, Cell> table = new TreeMap<>();
  private final List<Writer> running = new ArrayList<>();
  private long clock = System.currentTimeMillis();

  /** For each key group, the last cell timestamp of its writers. */
  private final long[] ceilings = new long[KeyGroupAssignment.KEY_GROUPS];

  private @Nullable ViewCopy copy;
  private Runnable afterRead = () -> {};

  ModelView(String url, int shards) {
    servers = RedisServers.open(new Settings(Map.of("footfall.mirror.url", url)));
    String id = UUID.randomUUID().toString();
    record = new MirroredView("v", id, shards, url, Set.of("main"), 1, 0, Set.of());
  }

  /** A write that has been sent to the table. */
  final class Write {
    private final SentBatches.Batch batch;
    private final Profile profile;
    private final String value;

    private Write(SentBatches.Batch batch, int key, String value) {
      this.batch = batch;
      this.value = value;
      profile =
          new Profile(List.of("" + key), 0, new Object[] {value}, null, 0, value.equals(ABSENT));
    }

    /** Makes the write take effect in the table, where the higher timestamp wins. */
    Write apply() {
      table.merge(
          profile.key().get(0),
          new Cell(batch.timestamp, value),
          (old, next) -> next.timestamp > old.timestamp ? next : old);
      return this;
    }

    void acknowledge() {
      batch.acknowledged(List.of(profile), Long.MAX_VALUE);
    }
  }

  /** One subtask. */
  final class Writer {
    final int first;
    final int last;
    final SentBatches batches = new SentBatches();
    final LiveWriter live;
    private long latest;

    private Writer(int first, int last) {
      this.first = first;
      this.last = last;
      latest = Arrays.stream(ceilings, first, last + 1).max().orElseThrow();
      KeyGroupAssignment groups = new KeyGroupAssignment("job", first, last, 1);
      live =
          new LiveWriter(
              servers,
              new Subtask("main", "v", groups, latest, () -> true),
              encoder,
              batches,
              metrics);
    }

    Write send(int key, String value, long bytes) {
      latest = ++clock;
      Arrays.fill(ceilings, first, last + 1, latest);
      return new Write(batches.sending(latest, bytes), key, value);
    }

    Write send(int key, String value) {
      return send(key, value, 1);
    }

    void write(int key, String value) {
      send(key, value).apply().acknowledge();
    }

    void round() {
      var unused = live.round(record);
    }

    void stop() {
      live.stop(record, latest, Deadline.in(Duration.ofSeconds(10)));
      running.remove(this);
    }

    /** Ends the writer without a word to Redis. Its lease in HBase runs out. */
    void crash() {
      Arrays.fill(ceilings, first, last + 1, ++clock);
      running.remove(this);
    }
  }

  Writer start(int first, int last) {
    Writer writer = new Writer(first, last);
    running.add(writer);
    return writer;
  }

  Writer start() {
    return start(0, KeyGroupAssignment.KEY_GROUPS - 1);
  }

  List<Writer> running() {
    return List.copyOf(running);
  }

  List<Shard> shards() {
    return Shard.allOf(servers, record, "main", encoder.definitions());
  }

  /** Runs the writers, but no copy, until the condition holds. */
  void runUntil(Callable<Boolean> condition) {
    await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(2))
        .atMost(Duration.ofMinutes(1))
        .ignoreExceptions()
        .until(
            () -> {
              running.forEach(Writer::round);
              return condition.call();
            });
  }

  /** Runs the writers until they have sent every row, and all gates are open. */
  void drain() {
    runUntil(() -> isDrained() && everyShard(Shard.Reply::open));
  }

  /** Runs the writers and the copy until every shard is complete. */
  void converge() {
    runUntil(
        () -> {
          copyStep(() -> {});
          return isDrained() && gates().stream().allMatch(gate -> gate != null && gate.complete());
        });
  }

  boolean everyShard(Predicate<Shard.Reply> condition) {
    return shards().stream()
        .map(shard -> shard.call("inspect"))
        .allMatch(reply -> reply.status() == Shard.Status.OK && condition.test(reply));
  }

  /** Takes a step of the copy. If that reads a page, the action runs before Redis gets it. */
  void copyStep(Runnable action) {
    afterRead = action;
    if (copy == null || copy.isDone()) {
      copy = new ViewCopy(shards(), this::page, metrics);
    }
    copy.step();
  }

  String stored(int key) {
    Cell cell = table.get("" + key);
    return cell == null ? ABSENT : cell.value;
  }

  /** Returns what a reader gets from Redis. */
  String read(int key) {
    MirrorKeys keys = new MirrorKeys(record, "main");
    int shard = keys.shardOf(List.of("" + key));
    return at(
        keys.gate(shard),
        connection -> {
          List<byte[]> got = new Jedis(connection).mget(keys.gate(shard), rowKey(key));
          Gate gate = admitted(got.get(0), connection);
          MirrorRows rows = new MirrorRows(OWNER);
          return switch (gate == null ? MirrorRows.Verdict.UNKNOWN : rows.judge(got.get(1), gate)) {
            case UNKNOWN -> UNKNOWN;
            case ABSENT -> ABSENT;
            case PRESENT -> {
              Object[] values = new Object[1];
              var unused = rows.decode(got.get(1), new int[] {0}, values);
              yield (String) values[0];
            }
          };
        });
  }

  byte[] rowKey(int key) {
    MirrorKeys keys = new MirrorKeys(record, "main");
    return keys.row(keys.shardOf(List.of("" + key)), List.of("" + key));
  }

  @Override
  public void close() {
    servers.close();
  }

  private boolean isDrained() {
    return running.stream().allMatch(writer -> writer.live.isDrained());
  }

  private List<@Nullable Gate> gates() {
    MirrorKeys keys = new MirrorKeys(record, "main");
    List<@Nullable Gate> gates = new ArrayList<>();
    for (int shard = 0; shard < keys.shards(); shard++) {
      byte[] key = keys.gate(shard);
      gates.add(at(key, connection -> admitted(new Jedis(connection).get(key), connection)));
    }
    return gates;
  }

  private @Nullable Gate admitted(byte @Nullable [] value, RedisConnection connection) {
    Gate gate = Gate.decode(value);
    return gate != null && gate.admits(connection.runId(), record.epoch()) ? gate : null;
  }

  private <T extends @Nullable Object> T at(byte[] key, Function<RedisConnection, T> commands) {
    try (RedisConnection connection =
        servers.borrow(RedisServers.slot(key), Deadline.in(Duration.ofSeconds(10)))) {
      return commands.apply(connection);
    }
  }

  private ScanPage<EncodedRow> page(KeyRange range) {
    List<EncodedRow> rows = new ArrayList<>();
    KeyRange rest = null;
    for (Map.Entry<String, Cell> row : table.tailMap(new String(range.start(), UTF_8)).entrySet()) {
      Cell cell = row.getValue();
      if (rows.size() == PAGE_ROWS) {
        rest = new KeyRange(row.getKey().getBytes(UTF_8), range.stop());
        break;
      } else if (!cell.value.equals(ABSENT)) {
        Profile profile = new Profile(List.of(row.getKey()), 0, new Object[] {cell.value}, null);
        rows.add(encoder.stored(profile, cell.timestamp));
      }
    }
    afterRead.run();
    return new ScanPage<>(rows, rows.size(), rest);
  }
}
